import { post, type Status } from "../../app/api";
import { useAction } from "../../app/hooks";
import type { Live } from "../../app/live";
import { go } from "../../app/router";
import { Button } from "../../ui/controls";
import { Problem } from "../../ui/states";
import { enter } from "./RoomPage";

/** A game that has gone has no `status`, and is known by its id alone. */
async function rematch(id: string, status?: Status): Promise<void> {
  if (status?.room) return enter(status.game, status.room.name, status.room.ownName, true);
  const next = await post<{ id: string }>(`games/${encodeURIComponent(id)}/rematch`);
  const watched = status?.seat === null;
  return go(watched ? `/watch/live-${next.id}?think=0` : `/play/${next.id}`, { replace: true });
}

/** The ways on from a game that is over, or that could not be played. */
export function NextSteps({ id, live }: { id: string; live: Live }) {
  const { status } = live;
  const stored = live.stored ?? status?.stored;
  const again = useAction(() => rematch(id, status));
  const setup = status?.room ? "/room" : status?.seat === null ? "/watch/new" : "/play";
  return (
    <>
      <div class="row wrap">
        {(status?.room || live.link !== "gone" || live.rematch) && (
          <Button primary icon="again" disabled={again.busy} onClick={again.run}>
            {status?.phase === "failed" ? "Try again" : "Rematch"}
          </Button>
        )}
        {stored && (
          <a class="button" href={`/watch/${stored}`}>
            Watch the replay
          </a>
        )}
        <a class="button" href={setup}>
          New game
        </a>
      </div>
      <Problem text={again.error} />
    </>
  );
}
