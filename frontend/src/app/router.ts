/** The address bar is the app's state. Links are plain anchors, taken over here. */

import { useEffect, useLayoutEffect, useState } from "preact/hooks";

const MOVED = "sparring:moved";

/** The page's state, if the address bar does not show it yet. */
let unwritten: string | null = null;

function write(): void {
  if (unwritten !== null) history.replaceState(null, "", unwritten);
  unwritten = null;
}

/** The page is made afresh, even if it is the one that is shown. */
export function go(address: string, { replace = false } = {}): void {
  write();
  history[replace ? "replaceState" : "pushState"](null, "", address);
  if (!replace) scrollTo(0, 0);
  dispatchEvent(new Event(MOVED));
}

export function asked(key: string): string | null {
  return new URLSearchParams(location.search).get(key);
}

export function askedNumber(key: string): number | null {
  const text = asked(key);
  return text && /^\d{1,15}$/.test(text) ? Number(text) : null;
}

/** Keep `address` in the address bar without going there. Browsers limit how often. */
export function useAddress(address: string): void {
  useLayoutEffect(() => {
    unwritten = address;
    const timer = setTimeout(write, 150);
    return () => {
      clearTimeout(timer);
      unwritten = null;
    };
  }, [address]);
}

function parts(): string[] {
  try {
    return location.pathname.split("/").filter(Boolean).map(decodeURIComponent);
  } catch {
    return ["?"];
  }
}

/** The parts of the path, and a number that goes up with each move. */
export function usePlace(): { path: string[]; visit: number } {
  const [place, setPlace] = useState(() => ({ path: parts(), visit: 0 }));
  useEffect(() => {
    const update = () => {
      unwritten = null;
      setPlace(({ visit }) => ({ path: parts(), visit: visit + 1 }));
    };
    const follow = (event: MouseEvent) => {
      const link = (event.target as Element).closest("a");
      if (!link || link.origin !== location.origin || link.hasAttribute("download")) return;
      if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      if (link.hash) document.getElementById(link.hash.slice(1))?.focus();
      else go(link.href);
    };
    addEventListener("popstate", update);
    addEventListener(MOVED, update);
    addEventListener("click", follow);
    return () => {
      removeEventListener("popstate", update);
      removeEventListener(MOVED, update);
      removeEventListener("click", follow);
    };
  }, []);
  return place;
}
