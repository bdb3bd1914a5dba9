/** What lies over the board while a person cannot simply play on. */

import { useState } from "preact/hooks";
import { post, type Status } from "../../app/api";
import { useAction } from "../../app/hooks";
import type { Live } from "../../app/live";
import { go } from "../../app/router";
import { verdict } from "../../arena/parts";
import { rendererOf } from "../../games";
import { Button, IconButton } from "../../ui/controls";
import { Icon } from "../../ui/Icon";
import { Problem } from "../../ui/states";
import { ownName } from "./plan";
import { enter } from "./RoomPage";

interface Props {
  live: Live;
  status: Status;
}

function headline({
  renderer,
  outcome,
  room,
  seat,
  names,
  phase,
  faulted = false,
}: Status): [string, string] {
  if (room && room.won !== null) {
    return [room.won ? "Victory" : "Defeat", phase === "over" ? "" : "The game goes on."];
  }
  if (!outcome || seat === null) return ["Game over", ""];
  const score = outcome.scores[seat];
  const usual = score === 1 ? "Victory" : score ? "Draw" : "Defeat";
  const title = rendererOf(renderer).headline?.(outcome, seat) ?? usual;
  return [title, verdict(renderer, outcome, names, faulted)];
}

export async function rematch(status: Status): Promise<void> {
  if (status.room) return enter(status.game, status.room.name, ownName());
  const { id } = await post<{ id: string }>(`games/${status.id}/rematch`);
  return go(`/play/${id}`, { replace: true });
}

/** The ways on from a game that is over. */
export function NextSteps({ live, status }: Props) {
  const stored = live.stored ?? status.stored;
  const again = useAction(() => rematch(status));
  return (
    <>
      <div class="row wrap">
        {(status.room || live.link !== "gone") && (
          <Button primary icon="again" disabled={again.busy} onClick={again.run}>
            Rematch
          </Button>
        )}
        {stored && (
          <a class="button" href={`/watch/${stored}`}>
            Watch the replay
          </a>
        )}
        <a class="button" href="/play">
          New game
        </a>
      </div>
      <Problem text={again.error} />
    </>
  );
}

export function Banner({ live, status }: Props) {
  const over = status.phase === "over" || live.link === "gone";
  const [dismissed, setDismissed] = useState<boolean>();
  if (over || status.out) {
    if (dismissed === over) return null;
    const [title, text] =
      over || status.room ? headline(status) : ["You are out", "The others play on."];
    return (
      <div class={`banner result ${title.toLowerCase()}`} role="status">
        <span class="emblem">
          <Icon name={title === "Victory" ? "crown" : "flag"} />
        </span>
        <h1>{title}</h1>
        {text && <p>{text}</p>}
        {over || status.room ? (
          <NextSteps live={live} status={status} />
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
  if (status.phase === "loading") {
    return (
      <div class="banner slim" role="status">
        <span class="spinner" />
        Starting the bots. The very first time, they compile for a minute.
      </div>
    );
  }
  return status.phase === "paused" ? (
    <div class="banner slim" role="status">
      <b>Paused.</b> {rendererOf(status.renderer).paused}
      <Button primary icon="play" onClick={() => live.send("pause", false)}>
        Go on
      </Button>
    </div>
  ) : null;
}
