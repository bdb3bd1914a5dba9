import type { Renderer } from "../renderer";
import { Board } from "./Board";
import { type Frame, SnakeFrames, scores } from "./frame";

const ENDINGS: Record<string, string> = {
  won: "filled the board",
  stalled: "stalled",
  wall: "hit the wall",
  body: "hit its own body",
  surrender: "was given up",
  forfeit: "lost its bot to a fault",
};
const MOVES: Record<string, string> = { U: "Up", R: "Right", D: "Down", L: "Left" };

const snake: Renderer<Frame> = {
  title: "Snake",
  step: "move",
  seesAll: true,
  measures: ["Score"],
  palette: [3],
  keys: [["W A S D", "Turn. So do the arrows, and a swipe"]],
  rules: [
    "Eat the fruit. Each one makes the snake longer.",
    "Stay clear of the walls, and of your own body.",
    "Fill the whole board to win.",
  ],
  subtitle: "Choose a board. A coach can show you the way.",
  pace: 2,
  verdict: ({ reason }) => `The snake ${ENDINGS[reason] ?? reason}.`,
  headline: ({ reason, stats }) => (reason === "won" ? "Victory" : `Score ${stats[0]?.score ?? 0}`),
  Board,
  scores,
  describe: (move) => MOVES[String(move)] ?? String(move),
  frames: (bytes) => new SnakeFrames(bytes),
};

export default snake;
