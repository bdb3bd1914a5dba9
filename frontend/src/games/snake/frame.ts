import type { Frames, Score } from "../renderer";

export interface Frame {
  width: number;
  height: number;
  /** From the head. A cell is `row * width + column`. */
  body: number[];
  /** 0 is up, and the rest follow clockwise. */
  heading: number;
  fruit: number | null;
}

type Step = [entered: number, length: number, heading: number, fruit: number | null];

const scored = (length: number): Score[] => [{ values: [length - 1], out: false }];
export const scores = (frame: Frame) => scored(frame.body.length);

/** Every cell that the head entered, and for each step which stretch of them is the body. */
export class SnakeFrames implements Frames<Frame> {
  private readonly game: { width: number; height: number; trail: number[]; steps: Step[] };

  constructor(bytes: ArrayBuffer) {
    this.game = JSON.parse(new TextDecoder().decode(bytes));
  }

  get length() {
    return this.game.steps.length;
  }

  at(step: number): Frame {
    const { width, height, trail, steps } = this.game;
    const [entered, length, heading, fruit] = steps[Math.min(step, steps.length - 1)] as Step;
    return {
      width,
      height,
      heading,
      fruit,
      body: trail.slice(entered - length, entered).reverse(),
    };
  }

  scores(step: number): Score[] {
    return scored(this.game.steps[step]?.[1] ?? 1);
  }

  append({ body, heading, fruit }: Frame): void {
    const { trail, steps } = this.game;
    if (body[0] !== trail.at(-1)) trail.push(body[0] ?? 0);
    steps.push([trail.length, body.length, heading, fruit]);
  }
}
