/** A bot's overlay in words and figures, and the switches for its layers on the board. */

import { useState } from "preact/hooks";
import type { Overlay } from "../app/api";
import type { OverlayState } from "../app/live";
import { HEAT_COLOUR, PATH_COLOURS } from "../games/renderer";
import { capital, percent } from "../ui/format";
import { Problem } from "../ui/states";

const MOVES = "likely moves";
const LISTED = 5;

export interface Layers {
  /** The overlay without what is switched off. */
  shown: Overlay | null;
  isOn(name: string): boolean;
  toggle(name: string): void;
}

export function useLayers(overlay: Overlay | null): Layers {
  const [off, setOff] = useState<string[]>([]);
  const isOn = (name: string) => !off.includes(name);
  // A layer that is off stays in its place, so that the others keep their colours.
  const kept = (layers: Record<string, number[]>) =>
    Object.fromEntries(Object.entries(layers).map(([name, all]) => [name, isOn(name) ? all : []]));
  return {
    shown: overlay && {
      ...overlay,
      heat: kept(overlay.heat),
      paths: kept(overlay.paths),
      moves: isOn(MOVES) ? overlay.moves : [],
    },
    isOn,
    toggle: (name) => setOff(isOn(name) ? [...off, name] : off.filter((each) => each !== name)),
  };
}

function Meter(props: { label: string; share: number; strong?: boolean }) {
  return (
    <div class={props.strong ? "meter strong" : "meter"}>
      <span>{props.label}</span>
      <b>{percent(props.share)}</b>
      <div>
        <i style={{ width: percent(props.share, 1) }} />
      </div>
    </div>
  );
}

interface Props {
  state: OverlayState;
  layers: Layers;
  describe(move: unknown): string;
  /** The move that was really made, described. */
  played?: string;
}

export function OverlayPanel({
  state: { overlay, waiting, error },
  layers,
  describe,
  played,
}: Props) {
  if (error) return <Problem text={error} />;
  if (!overlay) {
    return (
      <p class="quiet row" role="status">
        {waiting && <span class="spinner" />}
        {waiting ? "The bot is reading the game." : "It has nothing to show here."}
      </p>
    );
  }
  const switches = [
    ...Object.keys(overlay.heat).map((name) => ({ name, kind: "heat", colour: HEAT_COLOUR })),
    ...Object.keys(overlay.paths).map((name, nth) => {
      return { name, kind: "path", colour: PATH_COLOURS[nth % PATH_COLOURS.length] };
    }),
    ...(overlay.moves.length ? [{ name: MOVES, kind: "arrow", colour: HEAT_COLOUR }] : []),
  ];
  return (
    <div class="thinking">
      {overlay.text && <blockquote>{overlay.text}</blockquote>}
      {overlay.winning !== null && (
        <Meter label="Chance of winning" share={overlay.winning} strong />
      )}
      {overlay.moves.slice(0, LISTED).map(([move, chance], nth) => {
        const text = describe(move);
        return (
          <Meter key={nth} label={text === played ? `${text} · played` : text} share={chance} />
        );
      })}
      <div class="layers">
        {switches.map(({ name, kind, colour }) => (
          <label key={`${kind} ${name}`}>
            <input
              type="checkbox"
              checked={layers.isOn(name)}
              onChange={() => layers.toggle(name)}
            />
            <i class={kind} style={{ backgroundColor: colour }} />
            {capital(name)}
          </label>
        ))}
      </div>
    </div>
  );
}
