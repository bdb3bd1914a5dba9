import { percent } from "./format";

/** A null end is unbounded. */
export interface Estimate {
  value: number | null;
  low: number | null;
  high: number | null;
}

/** A table's cell with one estimate, on a scale that has room for `all`. */
export function ErrorBar({ estimate, all }: { estimate: Estimate; all: Estimate[] }) {
  const known = all
    .flatMap((each) => [each.low, each.value, each.high])
    .filter((at) => at !== null);
  const [least, most] = [Math.min(...known), Math.max(...known)];
  const share = (at: number) => (most > least ? (at - least) / (most - least) : 0.5);
  const { value, low, high } = estimate;
  const [from, to] = [share(low ?? least), share(high ?? most)];
  return (
    <td class="error-bar">
      <div aria-hidden="true">
        <span style={{ left: percent(from, 2), width: percent(to - from, 2) }} />
        {value !== null && <i style={{ left: percent(share(value), 2) }} />}
      </div>
    </td>
  );
}
