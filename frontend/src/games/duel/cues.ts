/** What happened between two scenes that can be heard, or felt in a hand. */

import { type Frame, gap, SIDES, type Side, shotAt, type Vector, type Who } from "./frame";

export interface Cue {
  kind: "spawn" | "grab" | "fire" | "throw" | "burst" | "block" | "barrier" | "hit" | "bell";
  /** Nowhere, for the bell. */
  at?: Vector;
  /** Those of the near duellist that feel it. */
  hands?: Side[];
  /** From 0 to 1: how big the shot is, or how hard the hit. */
  weight?: number;
}

const [HEAVIEST_RADIUS, HEAVIEST_DAMAGE] = [0.3, 30];

const added = <Thing extends { id: number }>(before: Thing[], after: Thing[]) =>
  after.filter(({ id }) => !before.some((each) => each.id === id));

export function cuesBetween({ scene: before }: Frame, { scene: after, setting }: Frame): Cue[] {
  const cues: Cue[] = [];
  /** It is felt in the hand that is nearest, if it is the near duellist's doing. */
  const byHand = (kind: Cue["kind"], who: Who, at: Vector, weight = 0) => {
    const { left, right } = after.bodies[0];
    const hand = gap(left, at) < gap(right, at) ? "left" : "right";
    cues.push({ kind, at, weight: Math.min(weight, 1), hands: who === "me" ? [hand] : [] });
  };

  after.bodies.forEach(({ head }, side) => {
    const weight = ((before.health[side] ?? 0) - (after.health[side] ?? 0)) / HEAVIEST_DAMAGE;
    if (weight > 0)
      cues.push({ kind: "hit", at: head, hands: side ? [] : SIDES, weight: Math.min(weight, 1) });
  });
  if (after.bell.until !== before.bell.until) return [...cues, { kind: "bell" }];

  for (const { id, who, hand, position, ammo, weapon } of after.items) {
    const earlier = before.items.find((each) => each.id === id);
    if (!hand) {
      if (!earlier && who === "me") cues.push({ kind: "spawn", at: position });
    } else if (!earlier?.hand) byHand("grab", who, position);
    else if (ammo < earlier.ammo && setting.looks[weapon]?.[0] === "shield")
      byHand("block", who, position);
  }
  const volleys = added(before.shots, after.shots).map(
    (shot) => [`${shot.who} ${shot.weapon} ${shot.time}`, shot] as const,
  );
  for (const { thrown, who, position, radius } of new Map(volleys).values())
    byHand(thrown ? "throw" : "fire", who, position, radius / HEAVIEST_RADIUS);
  for (const { position } of added(before.barriers, after.barriers))
    cues.push({ kind: "barrier", at: position });
  for (const shot of before.shots) {
    const ends = shot.time + shot.life;
    if (shot.blast && before.time < ends && ends <= after.time)
      cues.push({ kind: "burst", at: shotAt(shot, ends) });
  }
  return cues;
}
