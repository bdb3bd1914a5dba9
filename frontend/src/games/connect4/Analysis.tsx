/** A board on which to try moves, with the exact value of each column. */

import { useLayoutEffect, useState } from "preact/hooks";
import { address } from "../../app/api";
import { useGet, useKeys, useTitle } from "../../app/hooks";
import { asked, useAddress } from "../../app/router";
import { KeysPanel, Panel } from "../../arena/parts";
import { Button } from "../../ui/controls";
import { signed } from "../../ui/format";
import { Loading, Problem } from "../../ui/states";
import { COLOURS, type Frame, widthOf } from "./frame";
import { Rack } from "./Rack";

interface Values {
  verdict: string;
  columns: { column: number; score: number; verdict: string }[];
}

/** A number is a column. */
type Action = number | "undo" | "best";

const ARROWS: Record<string, Action> = { ArrowLeft: "undo", ArrowRight: "best" };
const KEYS = [
  ["1 … 7", "Drop a stone"],
  ["←", "Take a move back"],
  ["→", "Play a best move"],
] as const;

const tone = (score: number) => (score > 0 ? "good" : score < 0 ? "bad" : "even");

export function Analysis() {
  useTitle("Connect 4 analysis");
  const [moves, setMoves] = useState(asked("moves") ?? "");
  useAddress(address("/analysis", { moves: moves || null }));
  const board = useGet<Frame>(address("games/connect4/position", { moves }));
  const [lastGood, setLastGood] = useState<Frame>();
  if (board.data && board.data !== lastGood) setLastGood(board.data);
  const frame = board.data ?? lastGood;
  const valid = !board.stale && !board.error;
  /** Each waits here for the position that the one before it leads to. */
  const [actions, setActions] = useState<Action[]>([]);
  const [next] = actions;
  const solving = valid && (next === undefined || next === "best");
  const answer = useGet<Values>(solving ? address("games/connect4/analysis", { moves }) : null);
  const values = answer.stale || !valid ? undefined : answer.data;
  const top = Math.max(...(values?.columns.map(({ score }) => score) ?? []));

  const act = (action: Action) => setActions((waiting) => [...waiting, action]);
  const start = (typed: string) => {
    setActions([]);
    setMoves(typed);
  };
  useLayoutEffect(() => {
    if (next === undefined || board.stale || (next === "best" && solving && answer.stale)) return;
    setActions((waiting) => waiting.slice(1));
    const write = (all: number[]) => setMoves(all.join(frame && widthOf(frame) > 9 ? "," : ""));
    const column =
      next === "best" ? values?.columns.find(({ score }) => score === top)?.column : next;
    if (column === "undo") write(frame?.moves.slice(0, valid ? -1 : undefined) ?? []);
    else if (valid && column && frame?.legal.includes(column)) write([...frame.moves, column]);
  });
  useKeys(({ key }) => {
    const action = /^[1-9]$/.test(key) ? Number(key) : ARROWS[key];
    if (action) act(action);
    return Boolean(action);
  });
  const above = (column: number) => {
    const value = values?.columns.find((each) => each.column === column);
    if (!value) return undefined;
    const kind = `${tone(value.score)} ${value.score === top ? "best" : ""}`;
    return <b class={kind}>{signed(value.score)}</b>;
  };

  return (
    <div class="arena">
      <div class="board-area">
        <div class="board">
          {frame && <Rack frame={frame} onDrop={board.error ? undefined : act} above={above} />}
          {!frame && !board.error && <Loading />}
          <div class="orders">
            <Button icon="undo" disabled={!moves} onClick={() => act("undo")}>
              Back
            </Button>
            <Button icon="bulb" disabled={!values?.columns.length} onClick={() => act("best")}>
              Best move
            </Button>
            <Button icon="clear" disabled={!moves} onClick={() => start("")}>
              Clear
            </Button>
          </div>
        </div>
      </div>
      <aside class="side">
        <header class="panel row title">
          <h1 aria-live="polite">
            {values?.verdict ?? (valid && !answer.error ? "Solving" : "Analysis")}
          </h1>
        </header>
        <div class="panel">
          <input
            aria-label="Moves"
            placeholder="Moves, such as 4453"
            value={moves}
            onInput={(event) => start(event.currentTarget.value)}
          />
          <Problem text={board.error ?? answer.error} />
        </div>
        {frame && values && values.columns.length > 0 && (
          <Panel title={`If ${COLOURS[frame.moves.length % 2]} plays`}>
            <table class="values">
              <tbody>
                {values.columns.map(({ column, score, verdict }) => (
                  <tr key={column} class={score === top ? "best" : undefined}>
                    <th scope="row">Column {column}</th>
                    <td>{verdict}</td>
                    <td class={tone(score)}>{signed(score)}</td>
                  </tr>
                ))}
              </tbody>
            </table>
          </Panel>
        )}
        <KeysPanel keys={KEYS} />
      </aside>
    </div>
  );
}
