/** A body driven through WebXR: squeeze to hold a weapon, let go to throw it, and pull to fire. */

import * as THREE from "three";
import type { Cue } from "./cues";
import { AT_EASE, type Frame, heldIn, type Side, type Vector } from "./frame";
import type { Action, Input, InputDevice } from "./input";

/** The strength, from 0 to 1, and the milliseconds. A cue's weight adds to both. */
const PULSES: Partial<Record<Cue["kind"], [number, number]>> = {
  grab: [0.3, 25],
  fire: [0.5, 40],
  throw: [0.3, 40],
  block: [0.8, 70],
  hit: [0.7, 120],
};

function placeAndAim(thing: THREE.Object3D): [Vector, Vector] {
  const aim = new THREE.Vector3(0, 0, -1).applyQuaternion(thing.quaternion);
  return [thing.position.toArray(), aim.toArray()];
}

export class Headset implements InputDevice {
  /** Called when a trigger is pulled. */
  onPull = () => {};
  private readonly hands = new Map<Side, THREE.Object3D>();
  private readonly squeezing = new Set<Side>();
  private readonly pulling = new Set<Side>();
  private readonly actions: Action[] = [];
  private readonly xr: THREE.WebXRManager;

  constructor(renderer: THREE.WebGLRenderer) {
    this.xr = renderer.xr;
    for (const index of [0, 1]) {
      const controller = this.xr.getController(index);
      let hand: Side = "right";
      controller.addEventListener("connected", ({ data }) => {
        hand = data.handedness === "left" ? "left" : "right";
        this.hands.set(hand, controller);
      });
      controller.addEventListener("squeezestart", () => this.squeezing.add(hand));
      controller.addEventListener("squeezeend", () => {
        this.squeezing.delete(hand);
        this.actions.push({ type: "throw", hand });
      });
      controller.addEventListener("selectstart", () => {
        this.pulling.add(hand);
        this.actions.push({ type: "trigger", hand });
        this.onPull();
      });
      controller.addEventListener("selectend", () => this.pulling.delete(hand));
    }
  }

  /** The middle of the play area becomes the middle of the podium. */
  async enter(): Promise<void> {
    const session = await navigator.xr?.requestSession("immersive-vr", {
      requiredFeatures: ["local-floor"],
    });
    this.xr.enabled = true;
    this.xr.setReferenceSpaceType("local-floor");
    await this.xr.setSession(session ?? null);
  }

  pulse({ kind, hands = [], weight = 0 }: Cue): void {
    const [strength = 0, milliseconds = 0] = PULSES[kind] ?? [];
    for (const { handedness, gamepad } of this.xr.getSession()?.inputSources ?? []) {
      if (hands.includes(handedness as Side))
        gamepad?.hapticActuators?.[0]?.pulse(
          Math.min(strength + weight / 2, 1),
          milliseconds * (1 + weight),
        );
    }
  }

  input({ scene }: Frame): Input {
    const [head, gaze] = placeAndAim(this.xr.getCamera());
    const input: Input = {
      pose: { ...AT_EASE, head, gaze },
      actions: this.actions.splice(0).slice(-8),
    };
    for (const [hand, controller] of this.hands) {
      [input.pose[hand], input.pose[`${hand}_aim`]] = placeAndAim(controller);
      const held = heldIn(scene, hand);
      if (!held && this.squeezing.has(hand)) input.actions.push({ type: "grab", hand });
      if (held?.ammo && this.pulling.has(hand)) input.actions.push({ type: "trigger", hand });
    }
    return input;
  }
}
