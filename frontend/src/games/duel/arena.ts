/** The arena in three.js. It is loaded only by the pages that show it. */

import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import {
  along,
  blend,
  type Frame,
  healthShare,
  type Look,
  minus,
  type Pose,
  shotAt,
  type Vector,
} from "./frame";
import type { DuelOverlay } from "./overlay";
import { OverlayMesh } from "./overlayMesh";
import {
  Capsule,
  Duellist,
  disc,
  HealthBar,
  KeyedGroup,
  material,
  podium,
  point,
  weapon,
} from "./shapes";

export { Headset } from "./headset";

const SKY = "#0b0d16";
const UNKNOWN: Look = ["gun", "#ffffff", 0.05];
/** Seconds in which a drawn body makes up most of the way to its last known pose. */
const EASING = 0.03;

export class Arena {
  readonly renderer: THREE.WebGLRenderer;
  readonly camera = new THREE.PerspectiveCamera(55, 1, 0.05, 60);
  private readonly scene = new THREE.Scene();
  private readonly orbit?: OrbitControls;
  /** All that has the duellists' colours. */
  private readonly painted = new THREE.Group();
  private duellists: Duellist[] = [];
  private bars: HealthBar[] = [];
  private readonly items = new KeyedGroup<THREE.Group>();
  private readonly shots = new KeyedGroup<Capsule>();
  private readonly barriers = new KeyedGroup<THREE.Mesh>();
  private readonly overlayMesh = new OverlayMesh();
  private readonly distance: number;
  private poses: Pose[] = [];

  /** From a seat it looks over that duellist's shoulder. From outside it can be turned. */
  constructor(canvas: HTMLCanvasElement, { seat, distance }: Frame["setting"], moved: () => void) {
    this.distance = distance;
    this.renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    const floor = new THREE.PolarGridHelper(9, 24, 9, 64, "#232a48", "#1a1f36");
    floor.position.set(0, -0.3, -distance / 2);
    const sun = new THREE.DirectionalLight("#ffffff", 1.8);
    sun.position.set(3, 6, 2);
    this.scene.background = new THREE.Color(SKY);
    this.scene.add(
      new THREE.HemisphereLight("#ffffff", "#39406a", 1.6),
      sun,
      floor,
      this.painted,
      this.items,
      this.shots,
      this.barriers,
      this.overlayMesh,
    );
    if (seat === null) {
      this.camera.position.set(0.95 * distance, 2.5, 0.1 * distance);
      this.orbit = new OrbitControls(this.camera, canvas);
      this.orbit.target.set(0, 1.1, -0.38 * distance);
      this.orbit.maxDistance = 25;
      this.orbit.update();
      this.orbit.addEventListener("change", moved);
    }
  }

  /** `colours` are [me, foe]. */
  paint(colours: string[]): void {
    this.duellists = colours.map((each, side) => new Duellist(each, side || this.orbit ? 1 : 0.55));
    this.bars = colours.map((each, side) => {
      const bar = new HealthBar(each);
      if (side || this.orbit) bar.position.set(0, 2.3, -this.distance * side);
      else bar.position.set(0, 0.05, -0.85);
      return bar;
    });
    const podiums = colours.map((each, side) => podium(each).translateZ(-this.distance * side));
    this.painted.clear().add(...podiums, ...this.duellists, ...this.bars);
  }

  /** A point as the viewer has it: +x to the right, and -z ahead. */
  fromViewer(point: Vector): Vector {
    return this.camera.worldToLocal(new THREE.Vector3(...point)).toArray();
  }

  fit(width: number, height: number): void {
    if (this.renderer.xr.isPresenting || !width || !height) return;
    this.renderer.setSize(width, height, false);
    this.camera.aspect = width / height;
    this.camera.zoom = Math.min(1, this.camera.aspect / 1.3);
    this.camera.updateProjectionMatrix();
  }

  /** The point level with the opponent that lies under the pointer. Both go from -1 to 1. */
  under(x: number, y: number): Vector {
    const caster = new THREE.Raycaster();
    caster.setFromCamera(new THREE.Vector2(x, y), this.camera);
    const { origin, direction } = caster.ray;
    return along(origin.toArray(), direction.toArray(), (-this.distance - origin.z) / direction.z);
  }

  showOverlay(plan: DuelOverlay | null, ofFoe: boolean, ahead: number): void {
    this.overlayMesh.visible = Boolean(plan);
    this.overlayMesh.position.z = ofFoe ? -this.distance : 0;
    this.overlayMesh.rotation.y = ofFoe ? Math.PI : 0;
    if (plan) this.overlayMesh.show(plan, ahead);
  }

  /** `elapsed` is the seconds since the last picture; bodies jump to their poses after a long gap. */
  draw(frame: Frame, time: number, elapsed: number): void {
    const { setting, scene } = frame;
    const share = 1 - Math.exp(-elapsed / EASING);
    const inside = this.renderer.xr.isPresenting;
    this.poses = scene.bodies.map((pose, side) => blend(this.poses[side] ?? pose, pose, share));
    this.poses.forEach((pose, side) => {
      this.duellists[side]?.set(pose, [0, 0, -this.distance * side], 1 - 2 * side);
      this.bars[side]?.set(healthShare(frame, side));
      if (this.orbit) this.bars[side]?.quaternion.copy(this.camera.quaternion);
    });
    for (const bar of this.bars) bar.visible = setting.health > 0;
    if (this.duellists[0]) this.duellists[0].trunk.visible = !inside;

    const look = (thing: { weapon: string }) => setting.looks[thing.weapon] ?? UNKNOWN;
    this.items.show(
      scene.items,
      (item) => weapon(look(item)),
      (mesh, { who, hand, position, ammo, id }) => {
        const pose = this.poses[Number(who === "foe")];
        if (hand && pose) point(mesh, pose[hand], pose[`${hand}_aim`]);
        else point(mesh, position, [Math.sin(time + id), 0, Math.cos(time + id)]);
        mesh.scale.setScalar(ammo ? 1 : 0.6);
      },
    );
    this.shots.show(
      scene.shots,
      (shot) =>
        new Capsule(material(look(shot)[1], { glows: true, opacity: shot.blast ? 0.7 : 1 })),
      (mesh, shot) => {
        const bursts = shot.blast > 0 && time >= shot.time + shot.life;
        const back = minus(shotAt(shot, time - shot.trail), shot.span);
        mesh.set(along(shotAt(shot, time), shot.span), back, bursts ? shot.blast : shot.radius);
      },
    );
    this.barriers.show(
      scene.barriers,
      (barrier) => disc(material(look(barrier)[1], { glows: true, opacity: 0.35 }), barrier.radius),
      (mesh, { position, normal }) => point(mesh, position, normal),
    );
    if (!this.orbit && !inside) {
      this.camera.position.set(0.35 * (this.poses[0]?.head[0] ?? 0), 2.55, 2);
      this.camera.lookAt(0, 0.85, -this.distance / 2);
    }
    this.renderer.render(this.scene, this.camera);
  }

  dispose(): void {
    this.renderer.setAnimationLoop(null);
    this.renderer.xr.getSession()?.end();
    this.orbit?.dispose();
    this.renderer.dispose();
  }
}
