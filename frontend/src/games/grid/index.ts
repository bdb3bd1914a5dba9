/** For any game with `Game.grid`. */

import { listedFrames } from "../json";
import type { Renderer } from "../renderer";
import { Board } from "./Board";
import { describe, type Frame } from "./frame";

const grid: Renderer<Frame> = {
  title: "",
  step: "step",
  seesAll: false,
  previews: true,
  measures: [],
  // Grey: a colour of ours could contradict the one that the game gives a player.
  palette: Array(99).fill(-1),
  keys: [
    ["← ↑ ↓ →", "Choose a square"],
    ["Enter", "Play it. So does a click"],
    ["Tab", "On to the other moves"],
  ],
  rules: [],
  pace: 0.5,
  Board,
  scores: () => [],
  describe,
  frames: listedFrames,
};

export default grid;
