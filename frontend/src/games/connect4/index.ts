import { listedFrames } from "../json";
import type { Renderer } from "../renderer";
import { Analysis } from "./Analysis";
import { Board } from "./Board";
import { type Frame, PALETTE } from "./frame";

const connect4: Renderer<Frame> = {
  title: "Connect 4",
  step: "move",
  seesAll: true,
  measures: [],
  palette: PALETTE,
  keys: [["1 … 7", "Drop a stone. So does a click"]],
  rules: [
    "Take turns to drop a stone into a column.",
    "Four of yours in a line win: across, upright or slanting.",
    "With perfect play, Red wins by starting in the middle.",
  ],
  subtitle: "Choose your opponent, and who begins.",
  pace: 0.5,
  verdict({ scores, reason }, names) {
    if (reason !== "four in a row") return undefined;
    return `${names[scores.indexOf(1)]} made four in a row.`;
  },
  Board,
  scores: () => [],
  describe: (move) => `Column ${move}`,
  frames: listedFrames,
  pages: [{ path: "analysis", label: "Analysis", icon: "bulb", private: true, Page: Analysis }],
};

export default connect4;
