/** The server's scenes. Metres; +y is up, and the opponent is toward -z. Pairs are [me, foe]. */

import type { Frames, Score } from "../renderer";

export type Vector = [number, number, number];
export type Side = "left" | "right";
export type Who = "me" | "foe";

export interface Pose {
  head: Vector;
  gaze: Vector;
  left: Vector;
  left_aim: Vector;
  right: Vector;
  right_aim: Vector;
}

export interface Shot {
  id: number;
  time: number;
  who: Who;
  thrown: boolean;
  weapon: string;
  radius: number;
  position: Vector;
  velocity: Vector;
  life: number;
  acceleration: Vector;
  coil: [Vector, Vector];
  turns: number;
  span: Vector;
  trail: number;
  blast: number;
}

export interface Item {
  id: number;
  who: Who;
  weapon: string;
  position: Vector;
  hand: Side | null;
  ammo: number;
}

export interface Scene {
  time: number;
  bell: { phase: string; round: number; until: number; wins: number[]; winner: Who | null };
  health: [number, number];
  bodies: [Pose, Pose];
  emotes: [string, string];
  items: Item[];
  shots: Shot[];
  barriers: { id: number; weapon: string; position: Vector; normal: Vector; radius: number }[];
}

export type Look = [kind: string, colour: string, radius: number];

export interface Frame {
  /** With no seat, the scene is that of seat 0, seen from outside. With no health, no bars. */
  setting: { seat: number | null; distance: number; health: number; looks: Record<string, Look> };
  scene: Scene;
}

export const SIDES: Side[] = ["left", "right"];
export const STEPS_PER_SECOND = 90;
export const POSE_PARTS = ["head", "gaze", "left", "left_aim", "right", "right_aim"] as const;
export const AT_EASE: Pose = {
  head: [0, 1.7, 0],
  gaze: [0, 0, -1],
  left: [-0.25, 1.2, -0.25],
  left_aim: [0, 0, -1],
  right: [0.25, 1.2, -0.25],
  right_aim: [0, 0, -1],
};

export const along = (a: Vector, b: Vector, amount = 1): Vector => [
  a[0] + b[0] * amount,
  a[1] + b[1] * amount,
  a[2] + b[2] * amount,
];
export const minus = (a: Vector, b: Vector) => along(a, b, -1);
export const scaled = (a: Vector, factor: number) => along([0, 0, 0], a, factor);
export const unit = (a: Vector) => scaled(a, 1 / (Math.hypot(...a) || 1));
export const gap = (a: Vector, b: Vector) => Math.hypot(...minus(a, b));
export const rounded = (a: Vector) => a.map((part) => Math.round(part * 1e3) / 1e3) as Vector;

export function blend(from: Pose, to: Pose, share: number): Pose {
  const parts = POSE_PARTS.map((part) => [
    part,
    along(from[part], minus(to[part], from[part]), share),
  ]);
  return Object.fromEntries(parts);
}

export function shotAt(shot: Shot, time: number): Vector {
  const age = Math.min(Math.max(time - shot.time, 0), shot.life);
  const angle = 2 * Math.PI * shot.turns * age;
  const centre = along(shot.position, along(shot.velocity, shot.acceleration, age / 2), age);
  return along(along(centre, shot.coil[0], Math.cos(angle)), shot.coil[1], Math.sin(angle));
}

export const heldIn = ({ items }: Scene, side: Side) =>
  items.find((item) => item.who === "me" && item.hand === side);

export const healthShare = ({ setting, scene }: Frame, side: number) =>
  (scene.health[side] ?? 0) / setting.health;

export function scores({ setting, scene }: Frame): Score[] {
  const sides = setting.seat ? [1, 0] : [0, 1];
  return sides.map((side) => ({
    values: [scene.health[side] ?? 0, scene.bell.wins[side] ?? 0],
    out: false,
  }));
}

/** A scene every few steps. Bodies are blended between two, and shots follow from their paths. */
export class DuelFrames implements Frames<Frame> {
  private readonly setting: Frame["setting"];
  private readonly scenes: [step: number, scene: Scene][];

  constructor(bytes: ArrayBuffer) {
    const { setting, shots, scenes } = JSON.parse(new TextDecoder().decode(bytes));
    for (const [, scene] of scenes) scene.shots = scene.shots.map((id: number) => shots[id]);
    this.setting = setting;
    this.scenes = scenes;
  }

  get length() {
    return 1 + (this.scenes.at(-1)?.[0] ?? 0);
  }

  at(step: number): Frame {
    let [low, high] = [0, this.scenes.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((this.scenes[middle]?.[0] ?? 0) <= step) low = middle;
      else high = middle;
    }
    const [from, scene] = this.scenes[low] as [number, Scene];
    const [to, next] = this.scenes[high] ?? [from + 1, scene];
    const body = (side: 0 | 1) =>
      blend(scene.bodies[side], next.bodies[side], (step - from) / (to - from));
    const time = step / STEPS_PER_SECOND;
    return { setting: this.setting, scene: { ...scene, time, bodies: [body(0), body(1)] } };
  }

  scores(step: number): Score[] {
    return scores(this.at(step));
  }

  append(frame: Frame): void {
    this.put(this.length, frame);
  }

  put(step: number, frame: Frame): void {
    this.scenes.push([step, frame.scene]);
  }
}
