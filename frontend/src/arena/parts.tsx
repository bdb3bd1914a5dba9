/** What the pages that show a board have in common. */

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { useKeys } from "../app/hooks";
import type { Live } from "../app/live";
import { rendererOf } from "../games";
import type { Ending } from "../games/renderer";
import { Dialog, IconButton, type KeyList, Keys } from "../ui/controls";
import { listed } from "../ui/format";
import { Note, Problem } from "../ui/states";

const ENDINGS: Record<string, string> = {
  capture: "by capture",
  deathtouch: "by deathtouch",
  surrender: "by surrender",
  forfeit: "by forfeit",
  stall: "after a stall",
  knockout: "by knockout",
  time: "on time",
};

export const UNFINISHED = "unfinished";

/** The rules have one word for a person who gives up and a bot that faults. We have two. */
export function verdict(
  renderer: string,
  outcome: Ending,
  names: string[],
  faulted: boolean,
): string {
  const gaveUp = ["surrender", "forfeit"].includes(outcome.reason);
  const reason = gaveUp ? (faulted ? "forfeit" : "surrender") : outcome.reason;
  const [winners = [], drawers = [], losers = []] = [1, 0.5, 0].map((score) =>
    names.filter((_, seat) => outcome.scores[seat] === score).map((name) => name || "Anonymous"),
  );
  if (reason === UNFINISHED) {
    return `${losers.length ? `${listed(losers)} lost, and the` : "The"} game was left unfinished.`;
  }
  const own = rendererOf(renderer).verdict?.({ ...outcome, reason }, names);
  if (own) return own;
  if (winners.length) return `${listed(winners)} won ${ENDINGS[reason] ?? `(${reason})`}.`;
  if (losers.length === names.length) return "Nobody won.";
  return drawers.length && losers.length ? `A draw between ${listed(drawers)}.` : "A draw.";
}

export function KeysPanel({ keys }: { keys: KeyList }) {
  return (
    <details class="panel keyboard" open>
      <summary>Keys</summary>
      <Keys keys={keys} />
    </details>
  );
}

export function Panel({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section class="panel" aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

export function StartingBots() {
  return (
    <div class="banner slim" role="status">
      <span class="spinner" />
      Starting the bots. The very first time, they compile for a minute.
    </div>
  );
}

export function Notices({ live }: { live: Live }) {
  return (
    <div class="notices">
      {live.link === "down" && <Note kind="warning" text="The connection is lost. Trying again." />}
      <Problem text={live.error} />
      {live.status?.notices.map((notice, nth) => (
        <Note key={nth} {...notice} />
      ))}
    </div>
  );
}

export function Help({ keys }: { keys: KeyList }) {
  const [open, setOpen] = useState(false);
  useKeys((event) => {
    if (event.key === "?") setOpen(true);
    return event.key === "?";
  });
  return (
    <>
      <IconButton icon="keys" label="Keys" onClick={() => setOpen(true)} />
      {open && (
        <Dialog title="Keys" onClose={() => setOpen(false)}>
          <Keys keys={keys} />
        </Dialog>
      )}
    </>
  );
}
