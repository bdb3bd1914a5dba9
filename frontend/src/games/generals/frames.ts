/** A whole game in memory: the changes of each half-turn, and now and then a whole board.
 *
 * A board is kept whenever the changes since the last add up to a few boards, so reaching any
 * half-turn costs about as much as copying one. The game's `web/frames.py` has the format.
 */

import type { Frames, Score } from "../renderer";
import { type Frame, scores } from "./frame";

interface Planes {
  owner: Int8Array;
  marks: Uint8Array;
  army: Int32Array;
}

const BOARDS_APART = 4;

const copy = ({ owner, marks, army }: Planes): Planes => ({
  owner: owner.slice(),
  marks: marks.slice(),
  army: army.slice(),
});

export class GeneralsFrames implements Frames<Frame> {
  private readonly shape: Pick<Frame, "width" | "height" | "torus" | "competition">;
  private readonly players: number;
  private readonly entries: { numbers: Int32Array; base: Planes; baseStep: number }[] = [];
  private readonly newest: Planes;
  private sinceBase = 0;

  constructor(bytes: ArrayBuffer) {
    const numbers = new Int32Array(bytes);
    const [width = 0, height = 0, players = 0, variant] = numbers.subarray(0, 4);
    this.shape = { width, height, torus: variant === 1, competition: variant === 2 };
    this.players = players;
    const tiles = width * height;
    this.newest = {
      owner: new Int8Array(tiles),
      marks: new Uint8Array(tiles),
      army: new Int32Array(tiles),
    };
    for (let start = 4; start < numbers.length; ) {
      const end = start + 3 * players + 1 + 2 * (numbers[start + 3 * players] ?? 0);
      this.add(numbers.subarray(start, end));
      start = end;
    }
  }

  get length(): number {
    return this.entries.length;
  }

  at(step: number): Frame {
    const { base, baseStep, numbers } = this.entry(step);
    const planes = copy(base);
    for (let each = baseStep + 1; each <= step; each++)
      this.apply(planes, this.entry(each).numbers);
    return { ...this.shape, ...planes, ...this.totals(numbers), turn: step, queue: [] };
  }

  scores(step: number): Score[] {
    return scores(this.totals(this.entry(step).numbers));
  }

  append(frame: Frame): void {
    const [looks, armies]: [number[], number[]] = [[], []];
    const last = this.newest;
    last.army.forEach((was, tile) => {
      const [owner = 0, marks = 0] = [frame.owner[tile], frame.marks[tile]];
      const army = frame.army[tile] ?? 0;
      if (army === was && owner === last.owner[tile] && marks === last.marks[tile]) return;
      looks.push((tile << 16) | (marks << 8) | (owner & 255));
      armies.push(army);
    });
    const scores = [frame.totalLand, frame.totalArmy, frame.alive].flatMap((of) => Array.from(of));
    this.add(Int32Array.from([...scores, looks.length, ...looks, ...armies]));
  }

  private entry(step: number) {
    const found = this.entries[step];
    if (!found) throw new RangeError(`There is no half-turn ${step}.`);
    return found;
  }

  private totals(numbers: Int32Array) {
    const part = (nth: number) => numbers.subarray(nth * this.players, (nth + 1) * this.players);
    return { totalLand: part(0), totalArmy: part(1), alive: part(2) };
  }

  private add(numbers: Int32Array): void {
    this.sinceBase += 1 + this.apply(this.newest, numbers);
    const last = this.entries.at(-1);
    if (last && this.sinceBase < BOARDS_APART * this.newest.army.length) {
      this.entries.push({ ...last, numbers });
    } else {
      this.entries.push({ numbers, base: copy(this.newest), baseStep: this.length });
      this.sinceBase = 0;
    }
  }

  /** Returns how many tiles changed. */
  private apply(planes: Planes, numbers: Int32Array): number {
    const first = 3 * this.players + 1;
    const count = numbers[first - 1] ?? 0;
    for (let at = first; at < first + count; at++) {
      const look = numbers[at] ?? 0;
      planes.owner[look >> 16] = look; // Each array keeps the low byte.
      planes.marks[look >> 16] = look >> 8;
      planes.army[look >> 16] = numbers[at + count] ?? 0;
    }
    return count;
  }
}
