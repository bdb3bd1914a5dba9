/** The things in the arena, as meshes. */

import * as THREE from "three";
import { along, type Look, minus, type Pose, SIDES, scaled, type Vector } from "./frame";

const AHEAD = new THREE.Vector3(0, 0, -1);
const BALL = new THREE.SphereGeometry(1, 16, 10);
const ROD = new THREE.CylinderGeometry(1, 1, 1, 12).rotateX(Math.PI / 2);
const PLATE = new THREE.CylinderGeometry(1, 1, 1, 40).rotateX(Math.PI / 2);
const BOX = new THREE.BoxGeometry();
const materials = new Map<string, THREE.Material>();

/** Shared, so that nothing has to be freed when a thing goes. */
export function material(color: string, { glows = false, opacity = 1 } = {}): THREE.Material {
  const key = `${color} ${glows} ${opacity}`;
  const settings = { color, opacity, transparent: opacity < 1, depthWrite: opacity === 1 };
  const kind = glows ? THREE.MeshBasicMaterial : THREE.MeshLambertMaterial;
  if (!materials.has(key)) materials.set(key, new kind(settings));
  return materials.get(key) as THREE.Material;
}

function piece(shape: THREE.BufferGeometry, skin: THREE.Material, size: Vector, at?: Vector) {
  const mesh = new THREE.Mesh(shape, skin);
  mesh.scale.set(...size);
  if (at) mesh.position.set(...at);
  return mesh;
}

export const ball = (skin: THREE.Material, radius: number) =>
  piece(BALL, skin, [radius, radius, radius]);
export const box = (skin: THREE.Material, size: Vector, at?: Vector) => piece(BOX, skin, size, at);
export const disc = (skin: THREE.Material, radius: number, depth = 0.015) =>
  piece(PLATE, skin, [radius, radius, depth]);

export function point(thing: THREE.Object3D, at: Vector, direction: Vector): void {
  const way = new THREE.Vector3(...direction);
  thing.position.set(...at);
  if (way.lengthSq() < 1e-9) way.copy(AHEAD);
  const turn = new THREE.Matrix4().lookAt(new THREE.Vector3(), way, THREE.Object3D.DEFAULT_UP);
  thing.quaternion.setFromRotationMatrix(turn);
}

export class Capsule extends THREE.Group {
  private readonly parts: [THREE.Mesh, THREE.Mesh, THREE.Mesh];

  constructor(skin: THREE.Material) {
    super();
    this.parts = [ball(skin, 1), ball(skin, 1), new THREE.Mesh(ROD, skin)];
    this.add(...this.parts);
  }

  set(a: Vector, b: Vector, radius: number): this {
    const [first, last, rod] = this.parts;
    const way = minus(b, a);
    first.position.set(...a);
    last.position.set(...b);
    for (const end of [first, last]) end.scale.setScalar(radius);
    point(rod, along(a, way, 0.5), way);
    rod.scale.set(radius, radius, Math.hypot(...way) || 1e-4);
    last.visible = rod.visible = Math.hypot(...way) > 1e-3;
    return this;
  }
}

export function weapon([kind, colour, radius]: Look): THREE.Group {
  const [skin, grip] = [material(colour, { glows: true }), material("#4a5068")];
  const parts = {
    grenade: () => [ball(skin, radius), box(grip, [0.03, 0.05, 0.03], [0, radius, 0])],
    shield: () => [
      disc(material(colour, { glows: true, opacity: 0.45 }), radius),
      disc(skin, 0.04, 0.03),
    ],
    barrier: () => [disc(skin, 0.07), box(grip, [0.03, 0.03, 0.1], [0, 0, 0.05])],
  }[kind];
  const bore = Math.min(0.04 + radius / 4, 0.11);
  const gun = () => [
    box(skin, [bore, bore, 0.22], [0, 0.03, -0.07]),
    box(grip, [0.035, 0.11, 0.045], [0, -0.03, 0.02]),
  ];
  return new THREE.Group().add(...(parts ?? gun)());
}

/** The sizes are those of the server's `body`. */
export class Duellist extends THREE.Group {
  /** All but the hands, which is what a headset's wearer must not see from inside. */
  readonly trunk = new THREE.Group();
  private readonly head = new THREE.Group();
  private readonly torso: Capsule;
  private readonly arms: Capsule[];
  private readonly hands: THREE.Mesh[];

  constructor(colour: string, opacity = 1) {
    super();
    const [skin, pale] = [material(colour, { opacity }), material("#dfe3ee", { opacity })];
    const visor = box(material("#101218", { opacity }), [0.19, 0.075, 0.08], [0, 0.01, -0.09]);
    this.head.add(ball(pale, 0.12), visor);
    this.torso = new Capsule(skin);
    this.arms = SIDES.map(() => new Capsule(skin));
    this.hands = SIDES.map(() => ball(material("#dfe3ee"), 0.045));
    this.add(this.trunk.add(this.head, this.torso, ...this.arms), ...this.hands);
  }

  /** `middle` is the foot of its podium, and `facing` 1 for the near duellist or -1 for the far. */
  set(pose: Pose, middle: Vector, facing: number): void {
    const [x, y, z] = minus(pose.head, middle);
    point(this.head, pose.head, pose.gaze);
    this.torso.set(
      along(pose.head, [0, -0.32, 0]),
      along(middle, [0.7 * x, y - 0.7, 0.7 * z]),
      0.17,
    );
    SIDES.forEach((side, nth) => {
      const shoulder = along(
        pose.head,
        along([0, -0.24, 0], scaled([0.19, 0, 0], facing), 2 * nth - 1),
      );
      this.arms[nth]?.set(shoulder, pose[side], 0.028);
      this.hands[nth]?.position.set(...pose[side]);
    });
  }
}

export function podium(colour: string): THREE.Group {
  const top = disc(material("#262b40"), 0.75, 0.3).translateZ(-0.15);
  const rim = new THREE.Mesh(
    new THREE.TorusGeometry(0.75, 0.018, 6, 48),
    material(colour, { glows: true }),
  );
  return new THREE.Group().add(new THREE.Group().add(top, rim).rotateX(-Math.PI / 2));
}

/** It empties toward its left end. */
export class HealthBar extends THREE.Group {
  private readonly level: THREE.Mesh;

  constructor(colour: string) {
    super();
    this.level = box(material(colour, { glows: true }), [1, 0.06, 0.03]);
    this.add(box(material("#343a55", { glows: true }), [1, 0.05, 0.02]), this.level);
  }

  set(share: number): void {
    this.level.visible = share > 0;
    this.level.scale.x = share || 1;
    this.level.position.x = (share - 1) / 2;
  }
}

/** Keeps one object for each thing that is there, by its id. */
export class KeyedGroup<T extends THREE.Object3D> extends THREE.Group {
  private members = new Map<number, T>();

  show<Thing extends { id: number }>(
    things: Thing[],
    make: (thing: Thing) => T,
    place: (member: T, thing: Thing) => void,
  ): void {
    const old = this.members;
    this.members = new Map(things.map((thing) => [thing.id, old.get(thing.id) ?? make(thing)]));
    for (const [id, member] of old) if (!this.members.has(id)) this.remove(member);
    for (const thing of things) {
      const member = this.members.get(thing.id) as T;
      if (!member.parent) this.add(member);
      place(member, thing);
    }
  }
}
