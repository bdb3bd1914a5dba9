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

/** To the rules, a bot that faults has surrendered. */
export function verdict(
  renderer: string,
  outcome: Ending,
  names: string[],
  faulted: boolean,
): string {
  const own = rendererOf(renderer).verdict?.(outcome, names);
  if (own) return own;
  const { scores, reason } = outcome;
  const winners = names.filter((_, seat) => scores[seat] === 1);
  if (!winners.length) return scores.some(Boolean) ? "A draw." : "Nobody won.";
  const how = ENDINGS[faulted && reason === "surrender" ? "forfeit" : reason];
  return `${listed(winners)} won ${how ?? `(${reason})`}.`;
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
