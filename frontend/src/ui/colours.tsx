/** Players' colours. The first eight stay apart under each kind of colour blindness, which a test
 * checks. Further players get the same ones again, striped. */

import type { Character } from "../app/api";

const COLOURS = [
  "#1f6fd0",
  "#d4500f",
  "#f2d53c",
  "#10ab6b",
  "#7d2726",
  "#66dbff",
  "#e970b7",
  "#35028c",
];
const PALE = [2, 5, 6];

export const colour = (seat: number) => COLOURS[seat % COLOURS.length] ?? "#888";
export const isStriped = (seat: number) => seat >= COLOURS.length;
/** For text on that colour. */
export const ink = (seat: number) => (PALE.includes(seat % COLOURS.length) ? "#15171c" : "#ffffff");

interface Paint {
  seat: number;
  /** In place of the seat's. */
  colour?: string | null;
}

/** Where two characters have one colour, the later falls back to that of its seat. */
export function toldApart(characters: (Character | null)[]): (Character | null)[] {
  return characters.map((each, seat) => {
    const taken = characters.slice(0, seat).some((other) => other?.colour === each?.colour);
    return each && taken ? { ...each, colour: null } : each;
  });
}

export function Swatch({ seat, colour: own }: Paint) {
  const kind = isStriped(seat) ? "swatch striped" : "swatch";
  return <span class={kind} style={{ backgroundColor: own ?? colour(seat) }} />;
}

/** A name as its owner wrote it, kept from reordering the text around it. */
export function Player({ name, ...paint }: Paint & { name: string | undefined }) {
  return (
    <span class="player" title={name}>
      <Swatch {...paint} />
      <bdi>{name || "Anonymous"}</bdi>
    </span>
  );
}

const NAMED = 4;

/** Everybody in a game, in a line. */
export function Players({ names, palette }: { names: string[]; palette?: number[] }) {
  const shown = names.length > NAMED ? names.slice(0, NAMED - 1) : names;
  return (
    <span class="players">
      {shown.map((name, seat) => (
        <Player key={seat} seat={palette?.[seat] ?? seat} name={name} />
      ))}
      {shown.length < names.length && (
        <span class="quiet">and {names.length - shown.length} more</span>
      )}
    </span>
  );
}
