import type { Renderer } from "../renderer";
import { Board } from "./Board";
import { describe, type Frame, scores } from "./frame";
import { GeneralsFrames } from "./frames";

const DRAWS: Record<string, string> = {
  "double kill": "A draw: both generals fell at once.",
  limit: "A draw: the game reached its limit.",
};

const generals: Renderer<Frame> = {
  title: "generals.io",
  step: "half-turn",
  clock: (step) => `Turn ${Math.floor(step / 2)}${step % 2 ? "." : ""}`,
  seesAll: true,
  measures: ["Army", "Land"],
  keys: [
    ["W A S D", "Queue a move. So do the arrows, and a click"],
    ["Z", "Send half the army"],
    ["B", "Build a castle, under the competition's rules"],
    ["E", "Undo the last move"],
    ["Q", "Clear the queue"],
    ["G", "Select your general"],
    ["Shift", "With a direction: move only the selection"],
    ["Space", "Select nothing"],
    ["+ − 0", "Zoom, or fit the map. Drag to pan"],
  ],
  rules: [
    "Take the enemy's crown, and keep your own.",
    "Pick one of your tiles, then its neighbour. All but one of the army moves.",
    "Crowns and cities grow each turn, and all your land every 25 turns.",
  ],
  subtitle: "Choose your opponents and a map.",
  caption: "A map of this kind. The game gets a new one.",
  paused: "You can queue moves.",
  verdict: ({ reason }) => DRAWS[reason],
  Board,
  scores,
  describe,
  frames: (bytes) => new GeneralsFrames(bytes),
};

export default generals;
