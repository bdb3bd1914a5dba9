/** A body driven by mouse and keys, or by touch. A click makes a hand do whatever suits what it holds. */

import { isTaken } from "../../app/hooks";
import {
  AT_EASE,
  along,
  type Frame,
  gap,
  heldIn,
  type Item,
  minus,
  SIDES,
  type Side,
  scaled,
  unit,
  type Vector,
} from "./frame";
import type { Action, Input, InputDevice } from "./input";

const LEANS: Record<string, Vector> = {
  KeyW: [0, 0, -0.5],
  KeyS: [0, 0, 0.5],
  KeyA: [-0.55, 0, 0],
  KeyD: [0.55, 0, 0],
  KeyC: [0, -0.7, 0],
  ShiftLeft: [0, -0.7, 0],
  ShiftRight: [0, -0.7, 0],
};
const DROPS: Record<string, Side> = { KeyQ: "left", KeyE: "right" };
/** Of a throw, in the game's seconds: winding up, and then swinging until it lets go. */
const [WINDING, SWINGING] = [0.3, 0.1];
/** Seconds after which a throw that never happened, as the connection broke, is given up. */
const GIVE_UP = 2;
/** The metres a second at which a throw crosses the arena. The rest are the game's own. */
const [THROW_SPEED, GRAVITY, BURST_HEIGHT] = [7.5, 6, 1.25];

/** The velocity of a throw that comes down on `target`. */
function arc(from: Vector, target: Vector): Vector {
  const flight = gap(from, target) / THROW_SPEED;
  return along(scaled(minus(target, from), 1 / flight), [0, GRAVITY, 0], flight / 2);
}

export class Desktop implements InputDevice {
  /** The point that the mouse is on. */
  aim: Vector = [0, 1.4, -5];
  private readonly keys = new Set<string>();
  private readonly pressed = new Set<Side>();
  private readonly clicked = new Set<Side>();
  private readonly fetching = new Map<Side, number>();
  private readonly throwing = new Map<Side, { wound: number; swung?: true }>();
  private dropped: Side[] = [];

  constructor(canvas: HTMLElement, under: (x: number, y: number) => Vector, signal: AbortSignal) {
    const buttons = (event: PointerEvent) => {
      const { left, top, width, height } = canvas.getBoundingClientRect();
      this.aim = under(
        (2 * (event.clientX - left)) / width - 1,
        1 - (2 * (event.clientY - top)) / height,
      );
      // A finger has one button, which works both hands.
      const held = event.pointerType === "touch" ? 3 * event.buttons : event.buttons;
      SIDES.forEach((side, nth) => {
        const down = Boolean(held & (1 << nth));
        const changed = event.type === "pointerdown" || event.button >= 0;
        if (down && changed && !this.pressed.has(side)) this.clicked.add(side);
        this.pressed[down ? "add" : "delete"](side);
      });
    };
    const key = (event: KeyboardEvent) => {
      const { type, code, ctrlKey, metaKey, altKey } = event;
      const down = type === "keydown" && !(ctrlKey || metaKey || altKey || isTaken(event));
      this.keys[down ? "add" : "delete"](code);
      if (down && DROPS[code]) this.dropped.push(DROPS[code]);
    };
    const pad = ({ type, target }: PointerEvent) => {
      const code = (target as HTMLElement).dataset?.key;
      if (code) this.keys[type === "pointerdown" ? "add" : "delete"](code);
    };
    for (const type of ["pointerdown", "pointermove", "pointerup"] as const)
      canvas.addEventListener(type, buttons, { signal });
    canvas.addEventListener("pointerleave", () => this.pressed.clear(), { signal });
    for (const type of ["pointerdown", "pointerup", "pointerout"] as const)
      addEventListener(type, pad, { signal });
    canvas.addEventListener("contextmenu", (event) => event.preventDefault(), { signal });
    addEventListener("keydown", key, { signal });
    addEventListener("keyup", key, { signal });
    addEventListener("blur", () => this.keys.clear(), { signal });
  }

  input({ scene, setting }: Frame): Input {
    const [me, now] = [scene.bodies[0], scene.time];
    const leans = [...this.keys].flatMap((code) => (LEANS[code] ? [LEANS[code]] : []));
    const head = leans.reduce((sum, lean) => along(sum, lean), AT_EASE.head);
    head[1] = Math.max(head[1], 1);
    const actions: Action[] = this.dropped.splice(0).map((hand) => ({ type: "drop", hand }));
    const input: Input = {
      pose: { ...AT_EASE, head, gaze: unit(minus(this.aim, head)) },
      speeds: {},
      actions,
    };
    const floating = scene.items.filter((item) => item.who === "me" && !item.hand);

    SIDES.forEach((hand, nth) => {
      const outward = 2 * nth - 1;
      const shoulder = along(me.head, [0.19 * outward, -0.24, 0]);
      const held = heldIn(scene, hand);
      const [clicked, pressed] = [this.clicked.delete(hand), this.pressed.has(hand)];
      const kind = held && setting.looks[held.weapon]?.[0];
      if (held) this.fetching.delete(hand);
      if (!held || now > (this.throwing.get(hand)?.wound ?? now) + GIVE_UP)
        this.throwing.delete(hand);
      if (clicked && !held) this.fetch(hand, shoulder, floating);
      if (clicked && held && (kind === "grenade" || !held.ammo) && !this.throwing.has(hand))
        this.throwing.set(hand, { wound: now });

      const wanted = floating.find((item) => item.id === this.fetching.get(hand));
      const thrown = this.throwing.get(hand);
      let place = along(shoulder, [
        0.04 * outward,
        pressed && !scene.items.length ? 0.45 : -0.05,
        -0.4,
      ]);
      if (wanted) {
        place = wanted.position;
        actions.push({ type: "grab", hand });
        const short = gap(place, along(AT_EASE.head, [0.19 * outward, -0.24, 0])) - 0.55;
        if (!leans.length && short > 0)
          input.pose.head = along(head, unit(minus(place, head)), short + 0.1);
      } else if (thrown) {
        place = along(shoulder, [0.15 * outward, -0.14, 0.2]);
        if (now > thrown.wound + WINDING) {
          const [x, y, z] = this.aim;
          const target: Vector = [x, kind === "grenade" ? BURST_HEIGHT : y, z];
          const velocity = arc(along(place, unit(arc(place, target)), 0.25), target);
          place = along(place, unit(velocity), 0.7);
          input.speeds = { ...input.speeds, [hand]: Math.hypot(...velocity) / 2 };
          if (!thrown.swung) actions.push({ type: "throw", hand, after: SWINGING });
          thrown.swung = true;
        }
      } else if (held && (clicked || pressed)) {
        actions.push({ type: "trigger", hand });
      }
      input.pose[hand] = place;
      input.pose[`${hand}_aim`] = unit(minus(this.aim, place));
    });
    return input;
  }

  private fetch(hand: Side, shoulder: Vector, floating: Item[]): void {
    const claimed = [...this.fetching].flatMap(([side, id]) => (side === hand ? [] : [id]));
    const [nearest] = floating
      .filter((item) => !claimed.includes(item.id))
      .sort((one, other) => gap(one.position, shoulder) - gap(other.position, shoulder));
    if (nearest) this.fetching.set(hand, nearest.id);
  }
}
