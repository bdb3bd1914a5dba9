import type { Character } from "../app/api";
import type { Renderer, Score } from "../games/renderer";
import { Player } from "../ui/colours";
import { capital, whole } from "../ui/format";

interface Props {
  renderer: Renderer<unknown>;
  step: number;
  names: string[];
  /** One less than the number of each seat's team. */
  sides: number[];
  characters?: (Character | null)[];
  scores: Score[];
  /** The person's seat. */
  own?: number | null;
  /** Told which player the pointer is on. */
  onPoint?: (seat: number | null) => void;
}

export function clock(renderer: Renderer<unknown>, step: number): string {
  return renderer.clock?.(step) ?? `${capital(renderer.step)} ${whole(step)}`;
}

/** The strongest come first, with teammates together. */
export function Scoreboard(props: Props) {
  const { renderer, step, names, sides, characters, scores, own, onPoint } = props;
  const inTeams = new Set(sides).size < sides.length;
  const seats = names.map((_, seat) => seat);
  const strength = (seat: number) => scores[seat]?.values[0] ?? 0;
  const together = (seat: number) =>
    seats.reduce((sum, other) => sum + (sides[other] === sides[seat] ? strength(other) : 0), 0);
  const team = (seat: number) => sides[seat] ?? 0;
  const ranked = seats.toSorted(
    (a, b) => together(b) - together(a) || team(a) - team(b) || strength(b) - strength(a),
  );
  return (
    <table class="scoreboard" aria-label="Scoreboard">
      <thead>
        <tr>
          <th class="clock">{clock(renderer, step)}</th>
          {renderer.measures.map((measure) => (
            <th key={measure}>{measure}</th>
          ))}
        </tr>
      </thead>
      <tbody onPointerLeave={() => onPoint?.(null)}>
        {ranked.map((seat) => (
          <tr
            key={seat}
            class={`${scores[seat]?.out ? "out" : ""} ${seat === own ? "own" : ""}`}
            onPointerEnter={(event) => event.pointerType === "mouse" && onPoint?.(seat)}
          >
            <th scope="row">
              <div class="row">
                <Player
                  seat={renderer.palette?.[seat] ?? seat}
                  name={names[seat]}
                  colour={characters?.[seat]?.colour}
                />
                {inTeams && <span class="tag">Team {team(seat) + 1}</span>}
                {scores[seat]?.out && <span class="unseen">is out</span>}
              </div>
            </th>
            {renderer.measures.map((measure, nth) => {
              const value = scores[seat]?.values[nth] ?? -1;
              return <td key={measure}>{value < 0 ? "?" : whole(value)}</td>;
            })}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
