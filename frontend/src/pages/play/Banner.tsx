/** What lies over the board while a person cannot simply play on. */

import { useState } from "preact/hooks";
import type { Status } from "../../app/api";
import type { Live } from "../../app/live";
import { StartingBots, UNFINISHED, verdict } from "../../arena/parts";
import { rendererOf } from "../../games";
import { Button, IconButton } from "../../ui/controls";
import { Icon } from "../../ui/Icon";
import { NextSteps } from "./NextSteps";

interface Props {
  live: Live;
  status: Status;
}

function headline({ renderer, outcome, seat, names, faulted = false }: Status): [string, string] {
  if (!outcome) return ["Game over", ""];
  const text = verdict(renderer, outcome, names, faulted);
  const score = seat === null ? null : outcome.scores[seat];
  if (seat === null || (score && outcome.reason === UNFINISHED)) return ["Game over", text];
  const usual = score === 1 ? "Victory" : score ? "Draw" : "Defeat";
  return [rendererOf(renderer).headline?.(outcome, seat) ?? usual, text];
}

export function Banner({ live, status }: Props) {
  const over = status.phase === "over" || live.link === "gone";
  const [dismissed, setDismissed] = useState<boolean>();
  if (over || status.out) {
    if (dismissed === over) return null;
    const [title, text] = over ? headline(status) : ["You are out", "The others play on."];
    return (
      <div class={`banner result ${title.toLowerCase()}`} role="status">
        <span class="emblem">
          <Icon name={title === "Victory" ? "crown" : "flag"} />
        </span>
        <h1>{title}</h1>
        {text && <p>{text}</p>}
        {over || status.room ? (
          <NextSteps id={status.id} live={live} />
        ) : (
          <div class="row wrap">
            <Button primary icon="eye" onClick={() => setDismissed(over)}>
              Keep watching
            </Button>
            <Button onClick={() => live.send("end")}>End the game</Button>
          </div>
        )}
        <IconButton icon="close" label="Look at the board" onClick={() => setDismissed(over)} />
      </div>
    );
  }
  if (status.phase === "countdown") {
    return (
      <div key={status.count} class="banner count" role="timer">
        {status.count}
      </div>
    );
  }
  if (status.phase === "loading") return <StartingBots />;
  return status.phase === "paused" ? (
    <div class="banner slim" role="status">
      <b>Paused.</b> {rendererOf(status.renderer).paused}
      <Button primary icon="play" onClick={() => live.send("pause", false)}>
        Go on
      </Button>
    </div>
  ) : null;
}
