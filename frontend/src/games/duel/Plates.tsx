/** Each duellist's name, gesture and health, over the picture. A character is introduced before the fight. */

import type { Character } from "../../app/api";
import { type Frame, healthShare } from "./frame";

export interface Duellist extends Character {
  colour: string;
}

/** `duellists` are [me, foe]. */
export function Plates({ frame, duellists }: { frame: Frame; duellists: Duellist[] }) {
  return duellists.map(({ name, about, colour }, side) => (
    <div key={side} class="plate">
      <b>
        <bdi>{name}</bdi>
        {frame.scene.emotes[side] && <small> · {frame.scene.emotes[side]}</small>}
      </b>
      <div class="health" role="img" aria-label={`Health ${frame.scene.health[side]}`}>
        <i style={{ width: `${100 * healthShare(frame, side)}%`, backgroundColor: colour }} />
      </div>
      {frame.scene.bell.phase === "intro" && about && (
        <p>
          <bdi>{about}</bdi>
        </p>
      )}
    </div>
  ));
}
