/** Stepping through a dataset. */

import { useState } from "preact/hooks";
import { address, get, type Overlay } from "../../app/api";
import { useGet, useKeys, useLoad } from "../../app/hooks";
import { askedNumber, useAddress } from "../../app/router";
import { OverlayPanel, useLayers } from "../../arena/OverlayPanel";
import { rendererOf } from "../../games";
import { Player } from "../../ui/colours";
import { Button, IconButton, Select } from "../../ui/controls";
import { capital, clamp, counted, percent, whole } from "../../ui/format";
import { Loading, Note, Problem } from "../../ui/states";
import { type Plane, Planes, spoken } from "./Planes";

export interface DatasetInfo {
  name: string;
  game: string;
  games: number;
  samples: number;
}

interface Sample {
  number: number;
  game: number;
  id: string;
  split: string;
  player: number;
  name: string;
  turn: number;
  outcome: number;
  move: unknown;
  valid: boolean;
  /** With the move that was played on it. */
  frame: unknown;
  width: number;
  height: number;
  planes: Plane[];
  /** The same player's samples before and after this one. */
  earlier: number | null;
  later: number | null;
  prediction: Overlay | null;
  /** Why there is none. */
  problem: string | null;
}

interface Audit {
  /** The share of the games. */
  checked: number;
  count: number;
  /** The first of them. */
  invalid: number[];
}

const NOTHING: Overlay = { text: "", winning: null, heat: {}, paths: {}, moves: [] };

export function Samples({ datasets, models }: { datasets: DatasetInfo[]; models: string[] }) {
  const [set, setSet] = useState(Math.min(askedNumber("set") ?? 0, datasets.length - 1));
  const [wanted, setWanted] = useState(askedNumber("sample") ?? 0);
  const [model, setModel] = useState(models.length ? (askedNumber("model") ?? 0) : null);
  const [plane, setPlane] = useState<string | null>(null);
  const { game = "", games = 0, samples = 0 } = datasets[set] ?? {};
  const number = clamp(wanted, 0, samples - 1);
  const path = address(`data/datasets/${set}/samples/${number}`, { model });
  const { data: sample, error, stale } = useGet<Sample>(path);
  useAddress(address("/data/samples", { set: set || null, sample: number, model: model || null }));

  const renderer = rendererOf(game);
  const layers = useLayers(sample?.prediction ?? null);
  const walk = (way: "earlier" | "later") => sample && !stale && setWanted(sample[way] ?? number);
  const shuffle = () => setWanted(Math.floor(Math.random() * samples));
  useKeys(({ key, shiftKey }) => {
    const action = {
      ArrowLeft: () => (shiftKey ? walk("earlier") : setWanted(number - 1)),
      ArrowRight: () => (shiftKey ? walk("later") : setWanted(number + 1)),
      r: shuffle,
    }[key];
    action?.();
    return Boolean(action);
  });

  const laid = sample?.planes.find((each) => each.name === plane);
  const tiles = sample ? sample.width * sample.height : 0;
  const heat =
    laid && Array.from({ length: tiles }, (_, at) => laid.values[at] ?? laid.values[0] ?? 0);
  const overlay = heat ? { ...(layers.shown ?? NOTHING), heat: { plane: heat } } : layers.shown;
  const describe = (move: unknown) => renderer.describe(move, sample?.frame);
  return (
    <>
      <div class="card toolbar">
        <Select
          label="Dataset"
          options={datasets.map(({ name }, index) => [index, name] as const)}
          value={set}
          onChange={setSet}
        />
        <div class="cluster">
          <IconButton icon="back" label="The sample before" onClick={() => setWanted(number - 1)} />
          <input
            type="number"
            aria-label="Sample"
            min={0}
            max={samples - 1}
            value={number}
            onInput={({ currentTarget: { valueAsNumber } }) =>
              Number.isInteger(valueAsNumber) && setWanted(valueAsNumber)
            }
          />
          <IconButton icon="next" label="The next sample" onClick={() => setWanted(number + 1)} />
          <IconButton icon="shuffle" label="Any sample" onClick={shuffle} />
        </div>
        <span class="quiet">
          {counted(samples, "sample")} from {counted(games, "game")}
        </span>
        <Check key={set} set={set} number={number} onFound={setWanted} />
      </div>
      <Problem text={error} />
      {!sample && !error && <Loading>Making the planes</Loading>}
      {sample && (
        <div class="sample" data-sample={sample.number}>
          <section class="card" aria-label="View">
            <div class="picture">
              <renderer.Board frame={sample.frame} overlay={overlay} rulers still />
            </div>
            <p class="quiet">
              The white arrow is the move played.
              {laid && ` The squares are “${spoken(laid.name)}”.`}
            </p>
          </section>
          <div class="stack">
            <section class="card" aria-label="Sample">
              {!sample.valid && (
                <Note kind="error" text="Invalid: the rules do not allow this move in this view." />
              )}
              <div class="row">
                <IconButton
                  icon="back"
                  label="This player's move before"
                  disabled={sample.earlier === null}
                  onClick={() => walk("earlier")}
                />
                <Player seat={sample.player} name={sample.name} />
                <IconButton
                  icon="next"
                  label="This player's next move"
                  disabled={sample.later === null}
                  onClick={() => walk("later")}
                />
              </div>
              <dl class="facts">
                {Object.entries({
                  Played: describe(sample.move),
                  [capital(renderer.step)]: whole(sample.turn),
                  "Went on to": sample.outcome === 1 ? "win" : sample.outcome ? "draw" : "lose",
                  Game: sample.id || whole(sample.game),
                  Split: sample.split,
                }).map(([term, value]) => (
                  <div key={term}>
                    <dt>{term}</dt>
                    <dd>{value}</dd>
                  </div>
                ))}
              </dl>
            </section>
            {model !== null && (
              <section class="card" aria-label="Prediction">
                <header>
                  <h2>Prediction</h2>
                  <Select
                    label="Model"
                    options={models.map((name, index) => [index, name] as const)}
                    value={model}
                    onChange={setModel}
                  />
                </header>
                <OverlayPanel
                  state={{
                    overlay: sample.prediction,
                    waiting: false,
                    error: sample.problem ?? undefined,
                  }}
                  layers={layers}
                  describe={describe}
                  played={describe(sample.move)}
                />
              </section>
            )}
            <Planes {...sample} chosen={plane} onChoose={setPlane} />
          </div>
        </div>
      )}
    </>
  );
}

/** Each request has the server check some more of the dataset. */
function Check(props: { set: number; number: number; onFound(sample: number): void }) {
  const [every, setEvery] = useState<number | null>(null);
  const path = `data/datasets/${props.set}/audit`;
  const load = async () => {
    const audit = await get<Audit>(path);
    if (audit.checked === 1) setEvery(0);
    return audit;
  };
  const { data, error } = useLoad(every === null ? null : path, load, every ?? 0);
  if (error) return <Problem text={error} />;
  if (!data) {
    return (
      <Button icon="check" disabled={every !== null} onClick={() => setEvery(1)}>
        Find invalid samples
      </Button>
    );
  }
  const next = data.invalid.find((each) => each > props.number) ?? data.invalid[0];
  return (
    <span class="row" role="status">
      {data.checked < 1 && <span class="quiet">{percent(data.checked)} checked</span>}
      {next !== undefined && (
        <Button icon="alert" onClick={() => props.onFound(next)}>
          Next of {whole(data.count)} invalid
        </Button>
      )}
      {next === undefined && data.checked === 1 && <span class="tag good">All are valid</span>}
    </span>
  );
}
