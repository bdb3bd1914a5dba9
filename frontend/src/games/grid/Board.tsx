import { useRef, useState } from "preact/hooks";
import { useKeys } from "../../app/hooks";
import { Button } from "../../ui/controls";
import { clamp, percent } from "../../ui/format";
import { MoveField } from "../json";
import { type BoardProps, COLD_COLOUR, HEAT_COLOUR, PATH_COLOURS } from "../renderer";
import {
  type Frame,
  hasMove,
  heatOf,
  keyOf,
  labelOf,
  nameOf,
  type Square,
  toneOf,
  widthOf,
} from "./frame";

const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const graphemes = new Intl.Segmenter();

/** As a share of a square's side. Text has `room` in a row that is shorter than the others. */
function fontSize(text: string, room: boolean): number {
  const length = text.length < 2 ? 1 : [...graphemes.segment(text)].length;
  return [0.54, 0.4, 0.32, 0.26][length - 1] ?? (room ? 0.26 : length < 8 ? 0.2 : 0.15);
}

export function Board({ frame, controls, overlay, still }: BoardProps<Frame>) {
  const { rows, other_moves: others } = frame;
  const width = widthOf(rows);
  const waiting = Boolean(controls?.pending.length);
  const play = frame.to_move && !waiting ? controls?.send : undefined;
  const chances = new Map(overlay?.moves.map(([move, chance]) => [keyOf(move), chance]));
  const heats = Object.values(overlay?.heat ?? {}).map((values) => heatOf(rows, values));
  const places = rows.flatMap((row, y) => row.map((square, x) => ({ square, x, y })));

  // One square is in the tab order, and the arrows move on from it.
  const element = useRef<HTMLDivElement>(null);
  const [focused, setFocused] = useState<string>();
  const cursor =
    places.find(({ x, y }) => nameOf(x, y) === focused) ??
    places.find(({ square }) => hasMove(square)) ??
    places[0];
  useKeys(({ key }) => {
    const arrow = ARROWS[key];
    if (!arrow || !controls || !cursor) return false;
    const [dx, dy] = element.current?.contains(document.activeElement) ? arrow : [0, 0];
    const y = dy ? (nextRow(rows, cursor.y, dy) ?? cursor.y) : cursor.y;
    const x = clamp(cursor.x + dx, 0, (rows[y]?.length ?? 1) - 1);
    element.current?.querySelector<HTMLElement>(`[data-square=${nameOf(x, y)}]`)?.focus();
    return true;
  });

  const draw = (square: Square, x: number, y: number) => {
    const { text = "", color, background, move } = square;
    const name = nameOf(x, y);
    const playable = play && hasMove(square);
    const chance = hasMove(square) && chances.get(keyOf(move));
    const room = (rows[y]?.length ?? 0) < width;
    return (
      <button
        key={x}
        type="button"
        class={background ? undefined : color && toneOf(color)}
        data-square={name}
        aria-label={[name, text, text ? color : background].filter(Boolean).join(" ")}
        aria-disabled={!playable}
        disabled={!controls}
        tabIndex={cursor?.x === x && cursor.y === y ? 0 : -1}
        style={{ color, backgroundColor: background, "--font": fontSize(text, room) }}
        onFocus={() => setFocused(name)}
        onClick={() => playable && play(move)}
      >
        {heats.map((heat, nth) => {
          const value = heat[y]?.[x] ?? 0;
          const backgroundColor = value > 0 ? HEAT_COLOUR : COLD_COLOUR;
          const style = { backgroundColor, opacity: 0.75 * Math.abs(value) };
          return value ? <i key={nth} class="heat" style={style} /> : null;
        })}
        {text ? (
          <bdi class={text === "●" ? "disc" : undefined}>{text}</bdi>
        ) : (
          playable && <i class="dot" />
        )}
        {chance ? <b class="chance">{percent(chance)}</b> : null}
      </button>
    );
  };
  const centre = (cell: number) => {
    const place = places[cell];
    return place ? [`${place.x + 0.5},${place.y + 0.5}`] : [];
  };

  return (
    <div class="board">
      <div class="grid-area">
        <div ref={element} class="grid" style={{ "--columns": width, "--rows": rows.length || 1 }}>
          {rows.map((row, y) => (
            <div key={y}>{row.map((square, x) => draw(square, x, y))}</div>
          ))}
          <svg viewBox={`0 0 ${width} ${rows.length}`} aria-hidden="true">
            {Object.values(overlay?.paths ?? {}).map((cells, nth) => (
              <polyline
                key={nth}
                points={cells.flatMap(centre).join(" ")}
                stroke={PATH_COLOURS[nth % PATH_COLOURS.length]}
              />
            ))}
          </svg>
        </div>
      </div>
      {controls && !still && (
        <div class="orders moves">
          <span role="status">{play ? "Your move" : "Waiting for the others"}</span>
          {play && others === null && <MoveField send={play} />}
          {play &&
            others?.map((move) => {
              const chance = chances.get(keyOf(move));
              return (
                <Button key={keyOf(move)} onClick={() => play(move)}>
                  <bdi>{labelOf(move)}</bdi>
                  {chance ? <b class="chance">{percent(chance)}</b> : null}
                </Button>
              );
            })}
        </div>
      )}
    </div>
  );
}

/** The nearest row with squares, up or down from `y`. */
function nextRow(rows: Square[][], y: number, dy: number): number | undefined {
  const row = rows[y + dy];
  return row && (row.length ? y + dy : nextRow(rows, y + dy, dy));
}
