import type { Renderer } from "../renderer";
import { Board, minutes } from "./Board";
import "./duel.css";
import { DuelFrames, type Frame, STEPS_PER_SECOND, scores } from "./frame";
import { Studio } from "./Studio";

const duel: Renderer<Frame> = {
  title: "Duel",
  step: "step",
  clock: (step) => minutes(step / STEPS_PER_SECOND),
  seesAll: true,
  measures: ["Health", "Rounds"],
  keys: [
    ["W A S D", "Lean"],
    ["C", "Duck. So does Shift"],
    ["Click", "Left hand: fetch a weapon, fire it, or throw it"],
    ["Right-click", "The same for the right hand"],
    ["Q E", "Drop what the left or the right hand holds"],
    ["M", "Sound on or off"],
  ],
  rules: [
    "Weapons appear around your podium. Grab them, aim, and fire.",
    "Shots are slow. Lean and duck out of their way.",
    "On a touch screen a tap works both hands.",
    "In a headset: squeeze to hold, let go to throw, and pull the trigger.",
  ],
  subtitle: "Choose your opponent. Fight with mouse and keys, or in a headset.",
  pace: 1,
  Board,
  scores,
  describe: (move) => JSON.stringify(move),
  frames: (bytes) => new DuelFrames(bytes),
  pages: [{ path: "emotes", label: "Emotes", icon: "people", private: true, Page: Studio }],
};

export default duel;
