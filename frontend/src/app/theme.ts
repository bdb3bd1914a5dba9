/** Light or dark: the system's choice, until the user makes one. */

import { useEffect, useState } from "preact/hooks";
import { recall, remember } from "./hooks";

const CHANGED = "sparring:theme";
const system = matchMedia("(prefers-color-scheme: dark)");
let chosen = recall<boolean | null>("dark", null);

const isDark = () => chosen ?? system.matches;

function apply(): void {
  document.documentElement.dataset.theme = isDark() ? "dark" : "light";
  dispatchEvent(new Event(CHANGED));
}

export function toggleTheme(): void {
  chosen = !isDark();
  remember("dark", chosen);
  apply();
}

export function useDark(): boolean {
  const [dark, setDark] = useState(isDark);
  useEffect(() => {
    const update = () => setDark(isDark());
    addEventListener(CHANGED, update);
    return () => removeEventListener(CHANGED, update);
  }, []);
  return dark;
}

system.addEventListener("change", apply);
apply();
