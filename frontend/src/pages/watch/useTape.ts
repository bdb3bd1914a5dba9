/** The frames of a game from one point of view. Those of a live game keep coming. */

import { useMemo, useRef, useState } from "preact/hooks";
import { address, request } from "../../app/api";
import { useLoad } from "../../app/hooks";
import { type Live, type Update, useLive } from "../../app/live";
import type { Renderer, Tape } from "../../games/renderer";

export interface Showing {
  /** Until a new point of view has come, that of the last one. */
  tape: Tape<unknown> | undefined;
  error: string | undefined;
  live: Live | null;
}

export function useTape(source: string, seat: number | null, renderer: Renderer<unknown>): Showing {
  const id = source.startsWith("live-") ? source.slice("live-".length) : null;
  const [round, setRound] = useState(0);
  /** Frames that came while the tape was on its way. */
  const early = useRef<Update[]>([]);
  const live = useLive(id, seat, (update) => early.current.push(update));
  const kept = useMemo(() => new Map<string, Promise<Tape<unknown>>>(), []);

  const path = address(`reels/${encodeURIComponent(source)}/tape`, { seat });
  const { data, error, stale } = useLoad(`${round} ${path}`, () => {
    const fetched = async () => renderer.tape(await (await request(path)).arrayBuffer());
    const tape = kept.get(path) ?? fetched();
    if (id === null) tape.then(() => kept.set(path, tape), String);
    return tape;
  });

  if (data && !stale) {
    for (const update of early.current.splice(0)) {
      if (update.seat !== seat || update.step < data.length) continue;
      if (data.put) data.put(update.step, update.frame);
      else if (update.step === data.length) data.append(update.frame);
      else setRound(round + 1); // The server skips frames for a page that falls behind.
    }
  }
  return { tape: data, error, live: id === null ? null : live };
}
