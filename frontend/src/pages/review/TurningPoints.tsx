/** Where a stored game went wrong for those who lost it: on the timeline, and in a panel. */

import { useAbout, useGet } from "../../app/hooks";
import { Panel } from "../../arena/parts";
import { capital, percent, whole } from "../../ui/format";
import type { Playhead } from "../watch/Transport";
import { type Figures, ReviewCharts, ReviewTables } from "./figures";

interface Point {
  step: number;
  detail: string;
}

interface Explanation extends Point {
  cause: string;
  turning_points: Point[];
  curves: Figures;
  tables: Figures;
}

interface Props {
  review: ReturnType<typeof useReview>;
  head: Playhead;
  unit: string;
}

/** Only a game of a run has one, and a public server gives none. */
export function useReview(source: string) {
  const [, run, game] = (!useAbout().public && /^run-(\d+)-(\d+)$/.exec(source)) || [];
  const path = run ? `runs/${run}/games/${game}/review` : null;
  const { data, error } = useGet<{ seat: number; explanation: Explanation }[]>(path);
  return { losses: data ?? [], error, pending: path !== null && !data && !error };
}

function pointsOf(explanation: Explanation) {
  const all = [explanation, ...explanation.turning_points].map(({ step, detail }, nth) => ({
    step,
    detail,
    kind: nth ? "" : "decisive",
  }));
  return all.sort((a, b) => a.step - b.step);
}

function stopAt(head: Playhead, step: number) {
  head.nudge(0);
  head.seek(step);
}

export function TurningMarks({ review, head, unit }: Props) {
  const points = review.losses.flatMap(({ explanation }) => pointsOf(explanation));
  return (
    <div class="turning-marks">
      {points.map(({ step, detail, kind }, nth) => (
        <button
          key={nth}
          type="button"
          class={kind}
          style={{ left: percent(Math.min(1, step / (head.last || 1)), 2) }}
          aria-label={`Turning point at ${unit} ${whole(step)}`}
          title={detail}
          onClick={() => stopAt(head, step)}
        />
      ))}
    </div>
  );
}

export function TurningPoints({ review, head, unit, names }: Props & { names: string[] }) {
  const { losses, error, pending } = review;
  if (!losses.length && !error && !pending) return null;
  return (
    <Panel title="Turning points">
      {(pending || error) && <p class="quiet">{error ?? "Reviewing the game…"}</p>}
      {losses.map(({ seat, explanation }) => (
        <div key={seat} class="turning-points">
          <p>
            <bdi>{names[seat]}</bdi> lost: <b>{explanation.cause}</b>
          </p>
          {pointsOf(explanation).map(({ step, detail, kind }, nth) => (
            <button
              key={nth}
              type="button"
              class={kind}
              aria-current={step === head.step ? "step" : undefined}
              onClick={() => stopAt(head, step)}
            >
              <b>
                {capital(unit)} {whole(step)}:
              </b>{" "}
              {detail}
            </button>
          ))}
          {Object.keys({ ...explanation.curves, ...explanation.tables }).length > 0 && (
            <details>
              <summary>Figures</summary>
              <ReviewCharts curves={explanation.curves} />
              <ReviewTables tables={explanation.tables} />
            </details>
          )}
        </div>
      ))}
    </Panel>
  );
}
