/** What mouse and keys, and a headset, have in common: a wanted pose, and actions. */

import { along, type Frame, type Pose, rounded, SIDES, type Side } from "./frame";

export interface Action {
  type: "grab" | "trigger" | "throw" | "drop";
  hand: Side;
  /** Seconds after the pose. The server keeps that gap, which a slow page could not. */
  after?: number;
}

export interface Input {
  pose: Pose;
  /** For a hand that is not to go as fast as it can. */
  speeds?: Partial<Record<Side, number>>;
  actions: Action[];
}

export interface InputDevice {
  input(frame: Frame): Input;
}

const FAR = 5;

/** Turns inputs into the game's commands, and leaves out those that say nothing new. */
export class Commands {
  private readonly said = new Map<string, string>();

  of({ pose, speeds, actions }: Input, time: number): object[] {
    const orders = {
      lean: { type: "lean", position: rounded(pose.head) },
      look: { type: "look", at: rounded(along(pose.head, pose.gaze, FAR)) },
      ...Object.fromEntries(
        SIDES.map((hand) => {
          const at = rounded(along(pose[hand], pose[`${hand}_aim`], FAR));
          return [
            hand,
            { type: "reach", hand, position: rounded(pose[hand]), at, speed: speeds?.[hand] },
          ];
        }),
      ),
    };
    const news = Object.entries(orders).flatMap(([part, order]) => {
      const text = JSON.stringify(order);
      const isNew = this.said.get(part) !== text;
      this.said.set(part, text);
      return isNew ? [order] : [];
    });
    const timed = actions.map(({ after = 0, ...action }) => ({ ...action, time: time + after }));
    return [...timed, ...news.map((order) => ({ ...order, time }))];
  }
}
