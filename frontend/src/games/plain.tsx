/** For a game with no renderer of its own: views and moves as the JSON that a bot would see. */

import { useState } from "preact/hooks";
import { Button } from "../ui/controls";
import type { BoardProps, Renderer, Standing, Tape } from "./renderer";

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function Board({ frame, hand }: BoardProps<unknown>) {
  const [text, setText] = useState("");
  const submit = (event: Event) => {
    event.preventDefault();
    hand?.send(parsed(text));
    setText("");
  };
  return (
    <div class="plain-board">
      <pre>{JSON.stringify(frame, null, 2)}</pre>
      {hand && (
        <form class="row" onSubmit={submit}>
          <input
            aria-label="Your move, as JSON"
            placeholder="Your move, as JSON"
            value={text}
            onInput={(event) => setText(event.currentTarget.value)}
          />
          <Button primary>Move</Button>
        </form>
      )}
    </div>
  );
}

/** A tape that is a JSON list of frames. */
export function listedTape<Frame>(
  bytes: ArrayBuffer,
  standings: (frame: Frame) => Standing[],
): Tape<Frame> {
  const frames: Frame[] = JSON.parse(new TextDecoder().decode(bytes));
  const at = (step: number) => frames[Math.min(step, frames.length - 1)] as Frame;
  return {
    get length() {
      return frames.length;
    },
    at,
    standings: (step) => standings(at(step)),
    append: (frame) => frames.push(frame),
  };
}

export const plain: Renderer<unknown> = {
  title: "",
  step: "step",
  seesAll: false,
  measures: [],
  keys: [],
  primer: [],
  Board,
  standings: () => [],
  describe: (move) => JSON.stringify(move),
  tape: (bytes) => listedTape(bytes, () => []),
};
