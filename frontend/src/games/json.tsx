/** For a game with no renderer of its own: views and moves as the JSON that a bot would see. */

import { useState } from "preact/hooks";
import { Button } from "../ui/controls";
import type { BoardProps, Frames, Renderer } from "./renderer";

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

export function MoveField({ send }: { send(move: unknown): void }) {
  const [text, setText] = useState("");
  const submit = (event: Event) => {
    event.preventDefault();
    send(parsed(text));
    setText("");
  };
  return (
    <form class="row" onSubmit={submit}>
      <input
        aria-label="Your move, as JSON"
        placeholder="Your move, as JSON"
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <Button primary>Move</Button>
    </form>
  );
}

function Board({ frame, controls }: BoardProps<unknown>) {
  return (
    <div class="json-board">
      <pre>{JSON.stringify(frame, null, 2)}</pre>
      {controls && <MoveField send={controls.send} />}
    </div>
  );
}

/** Frames that came as a JSON list, of a game with no scores. */
export function listedFrames<Frame>(bytes: ArrayBuffer): Frames<Frame> {
  const frames: Frame[] = JSON.parse(new TextDecoder().decode(bytes));
  return {
    get length() {
      return frames.length;
    },
    at: (step) => frames[Math.min(step, frames.length - 1)] as Frame,
    scores: () => [],
    append: (frame) => frames.push(frame),
  };
}

export const json: Renderer<unknown> = {
  title: "",
  step: "step",
  seesAll: false,
  measures: [],
  keys: [],
  rules: [],
  Board,
  scores: () => [],
  describe: (move) => JSON.stringify(move),
  frames: listedFrames,
};
