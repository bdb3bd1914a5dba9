import { useGet, useTitle } from "../../app/hooks";
import { Empty, Failure, Loading, Problem } from "../../ui/states";
import { type DatasetInfo, Samples } from "./Samples";
import { Training } from "./Training";

interface Catalogue {
  /** The first game on offer that has such files. */
  game: string | null;
  /** Goes up whenever a dataset or a model has been written anew. */
  edition: number;
  datasets: DatasetInfo[];
  models: string[];
  trainings: string[];
}

export function DataPage({ tab }: { tab: string | undefined }) {
  const { data, error } = useGet<Catalogue>("data", 2000);
  useTitle("Data");
  if (!data)
    return error ? <Failure title="The data cannot be shown" cause={error} /> : <Loading />;
  const { datasets, models, trainings } = data;
  const game = data.game ?? "GAME";
  const curves = tab ? tab === "training" : !datasets.length && trainings.length > 0;
  return (
    <div class="page wide">
      <header class="heading">
        <div>
          <h1>Data</h1>
          <p>
            {curves ? "How each net is learning." : "What a net is shown, and what it makes of it."}
          </p>
        </div>
        <nav class="tabs" aria-label="Data">
          <a href="/data/samples" aria-current={curves ? undefined : "page"}>
            Samples
          </a>
          <a href="/data/training" aria-current={curves ? "page" : undefined}>
            Training
          </a>
        </nav>
      </header>
      {!curves && <Problem text={error} />}
      {!curves && datasets.length > 0 && (
        <Samples key={data.edition} datasets={datasets} models={models} />
      )}
      {!curves && !datasets.length && (
        <Empty icon="layers" title="No dataset is open">
          <p>
            <code>sparring {game} dataset</code> makes one from replays. Then start the app with it:
          </p>
          <code>sparring ui --dataset FILE</code>
        </Empty>
      )}
      {curves && trainings.map((name, index) => <Training key={index} index={index} name={name} />)}
      {curves && !trainings.length && (
        <Empty icon="layers" title="No training is open">
          <p>
            Name the folder of a <code>sparring {game} train</code> run, finished or not:
          </p>
          <code>sparring ui --training FOLDER</code>
        </Empty>
      )}
    </div>
  );
}
