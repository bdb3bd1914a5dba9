/** The frames of a game from one point of view. Those of a live game keep coming. */

import { useMemo, useRef, useState } from "preact/hooks";
import { address, request } from "../../app/api";
import { useLoad } from "../../app/hooks";
import { type Live, type Update, useLive } from "../../app/live";
import type { Frames, Renderer } from "../../games/renderer";

export interface LoadedFrames {
  /** Until a new point of view has come, that of the last one. */
  frames: Frames<unknown> | undefined;
  error: string | undefined;
  live: Live | null;
}

export function useFrames(
  source: string,
  seat: number | null,
  renderer: Renderer<unknown>,
): LoadedFrames {
  const id = source.startsWith("live-") ? source.slice("live-".length) : null;
  const [round, setRound] = useState(0);
  /** Frames that came while the others were on their way. */
  const early = useRef<Update[]>([]);
  const problem = useRef<string>(undefined);
  const live = useLive(id, seat, (update) => early.current.push(update));
  const kept = useMemo(() => new Map<string, Promise<Frames<unknown>>>(), []);

  const path = address(`replays/${encodeURIComponent(source)}/frames`, { seat });
  const { data, error, stale } = useLoad(`${round} ${path}`, () => {
    const fetched = async () => renderer.frames(await (await request(path)).arrayBuffer());
    const frames = kept.get(path) ?? fetched();
    if (id === null) frames.then(() => kept.set(path, frames), String);
    return frames;
  });

  if (data && !stale) {
    for (const update of early.current.splice(0)) {
      if (update.seat !== seat || update.step < data.length) continue;
      if (update.problem) problem.current = update.problem;
      else if (data.put) data.put(update.step, update.frame);
      else if (update.step === data.length) data.append(update.frame);
      else setRound(round + 1); // The server skips frames for a page that falls behind.
    }
  }
  return { frames: data, error: error ?? problem.current, live: id === null ? null : live };
}
