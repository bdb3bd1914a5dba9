/** The address bar is the app's state. Links are plain anchors, taken over here. */

import { useEffect, useState } from "preact/hooks";

const MOVED = "sparring:moved";

export function go(address: string, { replace = false } = {}): void {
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
  useEffect(() => {
    const timer = setTimeout(() => history.replaceState(null, "", address), 150);
    const forget = () => clearTimeout(timer);
    addEventListener(MOVED, forget);
    return () => {
      forget();
      removeEventListener(MOVED, forget);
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

export function usePath(): string[] {
  const [path, setPath] = useState(parts);
  useEffect(() => {
    const update = () => setPath(parts());
    const follow = (event: MouseEvent) => {
      const link = (event.target as Element).closest("a");
      if (!link || link.origin !== location.origin || link.hasAttribute("download")) return;
      if (link.hash || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      go(link.href);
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
  return path;
}
