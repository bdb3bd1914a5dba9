/** The debug view: a bot's grid, predictions, path and view cone. */

import * as THREE from "three";
import type { Vector } from "./frame";
import type { DuelOverlay } from "./overlay";
import { ball, material, point } from "./shapes";

const MOST_CELLS = 5000;
const [SAFE, HURTS, HEAVY] = ["#35d07f", "#ffa126", "#ff3b3b"].map((each) => new THREE.Color(each));
/** From this much damage a cell is red, and below it orange. */
const SEVERE = 15;

export class OverlayMesh extends THREE.Group {
  private readonly cells = new THREE.InstancedMesh(
    new THREE.IcosahedronGeometry(1, 0),
    new THREE.MeshBasicMaterial(),
    MOST_CELLS,
  );
  private readonly lines = new THREE.LineSegments(
    new THREE.BufferGeometry(),
    new THREE.LineBasicMaterial({ vertexColors: true }),
  );
  private readonly cone = new THREE.Mesh(
    undefined,
    material("#7db4f7", { glows: true, opacity: 0.3 }).clone(),
  );
  private readonly marker = ball(material("#ffffff", { glows: true }), 0.05);
  private degrees = 0;

  constructor() {
    super();
    this.cells.frustumCulled = this.lines.frustumCulled = false;
    this.cells.setColorAt(0, SAFE as THREE.Color);
    Object.assign(this.cone.material, { wireframe: true });
    this.add(this.cells, this.lines, this.cone, this.marker);
  }

  /** `ahead` is the seconds into its plan that the grid is shown for. */
  show({ cone, grid, predictions, path }: DuelOverlay, ahead: number): void {
    const slice = Math.min(Math.round(ahead / (grid.step || 1)), grid.damage.length - 1);
    const damage = new Map(grid.damage[slice]);
    this.cells.count = Math.min(grid.cells.length, MOST_CELLS);
    grid.cells.slice(0, MOST_CELLS).forEach((cell, nth) => {
      const hurt = damage.get(nth) ?? 0;
      const size = hurt ? 0.03 : 0.014;
      this.cells.setMatrixAt(
        nth,
        new THREE.Matrix4().makeScale(size, size, size).setPosition(...cell),
      );
      this.cells.setColorAt(nth, (hurt >= SEVERE ? HEAVY : hurt ? HURTS : SAFE) as THREE.Color);
    });
    for (const buffer of [this.cells.instanceMatrix, this.cells.instanceColor]) {
      if (buffer) buffer.needsUpdate = true;
    }

    const strokes: [Vector[], string][] = [
      ...predictions.map(({ points, blocked }): [Vector[], string] => [
        points,
        blocked ? "#6b7280" : "#ff7ab8",
      ]),
      [path, "#ffffff"],
    ];
    const ends = strokes.flatMap(([points, colour]) =>
      points.slice(1).flatMap((to, nth) => [points[nth], to].map((at) => ({ at, colour }))),
    );
    const floats = (numbers: number[]) => new THREE.Float32BufferAttribute(numbers, 3);
    this.lines.geometry.dispose();
    this.lines.geometry = new THREE.BufferGeometry()
      .setAttribute("position", floats(ends.flatMap(({ at }) => at ?? [0, 0, 0])))
      .setAttribute(
        "color",
        floats(ends.flatMap(({ colour }) => new THREE.Color(colour).toArray())),
      );
    this.marker.visible = Boolean(path[slice]);
    this.marker.position.set(...(path[slice] ?? [0, 0, 0]));

    if (cone.degrees !== this.degrees) {
      this.degrees = cone.degrees;
      this.cone.geometry.dispose();
      const half = THREE.MathUtils.degToRad(cone.degrees / 2);
      const rim = new THREE.ConeGeometry(Math.sin(half), Math.cos(half), 16, 1, true);
      this.cone.geometry = rim.translate(0, -Math.cos(half) / 2, 0).rotateX(Math.PI / 2);
    }
    point(this.cone, cone.apex, cone.direction);
  }
}
