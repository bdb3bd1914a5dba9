/** Opening a replay file, which may be dropped on any page. */

import { useEffect, useState } from "preact/hooks";
import { address, cause, request } from "../../app/api";
import { go } from "../../app/router";
import { Dialog } from "../../ui/controls";
import { Empty, Loading, Problem } from "../../ui/states";

const CHOSEN = "sparring:file";

export function openFile(file: File): void {
  dispatchEvent(new CustomEvent(CHOSEN, { detail: file }));
}

export function FileDrop() {
  const [hovering, setHovering] = useState(false);
  const [opening, setOpening] = useState<{ name: string; error?: string }>();

  useEffect(() => {
    const open = async (file: File) => {
      setOpening({ name: file.name });
      try {
        const to = address("uploads", { name: file.name });
        const { source } = await (await request(to, { method: "POST", body: file })).json();
        setOpening(undefined);
        // A link to a moment of this very file waits for it.
        const again = location.pathname === `/watch/${source}`;
        go(again ? location.href : `/watch/${source}`, { replace: again });
      } catch (error) {
        setOpening({ name: file.name, error: cause(error) });
      }
    };
    const drag = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setHovering(
        event.type === "dragover" || (event.type === "dragleave" && !!event.relatedTarget),
      );
      const file = event.dataTransfer.files[0];
      if (event.type === "drop" && file) open(file);
    };
    const listening = new AbortController();
    const { signal } = listening;
    for (const kind of ["dragover", "dragleave", "drop"] as const) {
      addEventListener(kind, drag, { signal });
    }
    addEventListener(CHOSEN, (event) => open((event as CustomEvent<File>).detail), { signal });
    return () => listening.abort();
  }, []);

  if (hovering) {
    return (
      <div class="backdrop">
        <Empty icon="upload" title="Drop the replay to watch it" />
      </div>
    );
  }
  if (!opening) return null;
  return opening.error ? (
    <Dialog title="This file cannot be opened" onClose={() => setOpening(undefined)}>
      <p>
        <code>{opening.name}</code>
      </p>
      <Problem text={opening.error} />
    </Dialog>
  ) : (
    <div class="backdrop">
      <Loading>Reading {opening.name}</Loading>
    </div>
  );
}
