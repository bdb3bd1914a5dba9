import { createContext } from "preact";
import { useContext, useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { type About, cause, get } from "./api";

export const AboutContext = createContext<About>({
  public: false,
  rooms: {},
  seed: null,
  speed: 1,
  games: [],
});

export const useAbout = () => useContext(AboutContext);

export const useMenu = (game: string) => useAbout().games.find((each) => each.name === game);

export interface Loaded<T> {
  data: T | undefined;
  error: string | undefined;
  /** Whether `data` is still that of an earlier `key`. */
  stale: boolean;
}

/** The result of `load`, which runs whenever `key` changes, and again `every` so many ms. */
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
      setState(found);
      if (every) timer = setTimeout(run, "error" in found ? 5 * every : every);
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

/** Keys pressed anywhere but in a field or a dialog. `handle` says whether it used one. */
export function useKeys(handle: (event: KeyboardEvent) => boolean): void {
  const latest = useLatest(handle);
  useLayoutEffect(() => {
    const listen = (event: KeyboardEvent) => {
      const target = event.target as Element;
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (target.closest("input:not([type=range], [type=checkbox]), select, dialog")) return;
      const pressable = target.closest("button, a, summary, [type=checkbox]");
      if (pressable && [" ", "Enter"].includes(event.key)) return;
      if (latest.current(event)) event.preventDefault();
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
