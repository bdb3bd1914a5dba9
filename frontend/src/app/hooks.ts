import { createContext } from "preact";
import { useContext, useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { type About, cause, get } from "./api";

export const AboutContext = createContext<About>({
  public: false,
  rooms: {},
  seed: null,
  speed: 1,
  grace: 0,
  idle: null,
  games: [],
});

export const useAbout = () => useContext(AboutContext);

export const useMenu = (game: string) => useAbout().games.find((each) => each.name === game);

/** In ms, after a request or a socket has failed. */
export const RETRY = 1000;

export interface Loaded<T> {
  data: T | undefined;
  error: string | undefined;
  /** Whether `data` is still that of an earlier `key`. */
  stale: boolean;
}

/** The result of `load`, which runs whenever `key` changes, and again `every` so many ms. If a
 * repeat fails, the last data stays beside the error. */
export function useLoad<T>(key: string | null, load: () => Promise<T>, every = 0): Loaded<T> {
  const [state, setState] = useState<{ key?: string; data?: T; error?: string }>({});
  useEffect(() => {
    if (key === null) return;
    let timer: number | undefined;
    let wanted = true;
    const run = async () => {
      const found = await load().then(
        (data) => ({ key, data }),
        (error) => ({ key, error: cause(error) }),
      );
      if (!wanted) return;
      setState((last) => (last.key === key ? { data: last.data, ...found } : found));
      if (every) timer = setTimeout(run, "error" in found ? Math.max(every, RETRY) : every);
    };
    run();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [key, every]);
  const stale = state.key !== key;
  return { data: state.data, error: stale ? undefined : state.error, stale };
}

export function useGet<T>(path: string | null, every = 0): Loaded<T> {
  return useLoad(path, () => get<T>(path ?? ""), every);
}

/** Something that a button does, with whether it is under way and why it failed. */
export function useAction<A extends unknown[]>(action: (...given: A) => Promise<void>) {
  const [state, setState] = useState<{ busy: boolean; error?: string }>({ busy: false });
  const run = (...given: A) => {
    setState({ busy: true });
    action(...given).then(
      () => setState({ busy: false }),
      (error) => setState({ busy: false, error: cause(error) }),
    );
  };
  return { ...state, run };
}

export function recall<T>(key: string, otherwise: T): T {
  try {
    return JSON.parse(localStorage.getItem(`sparring.${key}`) ?? "null") ?? otherwise;
  } catch {
    return otherwise;
  }
}

export function remember(key: string, value: unknown): void {
  try {
    localStorage.setItem(`sparring.${key}`, JSON.stringify(value));
  } catch {
    // Storage is switched off, and the choice lasts for this page only.
  }
}

/** State that this browser keeps. */
export function useKept<T>(key: string, otherwise: T): [T, (value: T) => void] {
  const [value, setValue] = useState(() => recall(key, otherwise));
  return [
    value,
    (next) => {
      remember(key, next);
      setValue(next);
    },
  ];
}

/** A box that always holds the newest `value`, for callbacks that outlive a render. */
export function useLatest<T>(value: T): { readonly current: T } {
  const box = useRef(value);
  box.current = value;
  return box;
}

const STEPPING = /^(Arrow|Page|Home$|End$)/;
const PRESSING = /^( |Enter)$/;

/** Whether the control that has the focus needs this key for itself. */
export function isTaken({ target, key }: KeyboardEvent): boolean {
  const control = target as Element;
  if (control.closest("dialog")) return true;
  if (control.matches("select")) {
    if (CSS.supports("selector(:open)") && control.matches(":open")) return true;
    return !control.hasAttribute("data-clicked") && (STEPPING.test(key) || PRESSING.test(key));
  }
  if (control.matches("[data-page-keys]")) return false;
  if (control.matches("[type=range], [type=radio]")) return STEPPING.test(key);
  if (control.closest("button, a, summary, [type=checkbox]")) return PRESSING.test(key);
  return control.matches("input, textarea");
}

/** Keys that no control needs. `handle` says whether it used one. */
export function useKeys(handle: (event: KeyboardEvent) => boolean): void {
  const latest = useLatest(handle);
  useLayoutEffect(() => {
    const listen = (event: KeyboardEvent) => {
      if (event.ctrlKey || event.metaKey || event.altKey || isTaken(event)) return;
      if (!latest.current(event)) return;
      event.preventDefault();
      if (event.target instanceof HTMLSelectElement && event.target.dataset.clicked) {
        event.target.blur(); // Firefox lets no page stop a list from taking the key too.
      }
    };
    addEventListener("keydown", listen);
    return () => removeEventListener("keydown", listen);
  }, []);
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Sparring`;
  }, [title]);
}
