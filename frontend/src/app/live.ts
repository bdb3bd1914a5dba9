/** Following a live game, and a bot's overlays, over their sockets. */

import { useEffect, useRef, useState } from "preact/hooks";
import { toldApart } from "../ui/colours";
import { address, connect, type Menu, type Overlay, type Status } from "./api";
import { RETRY, useLatest } from "./hooks";

export interface Update {
  step: number;
  seat: number | null;
  frame: unknown;
  /** Why there is no frame, if the game could not draw one. */
  problem?: string;
  /** Commands that were sent, and that the frame does not reflect yet. */
  pending: unknown[];
}

export interface Live {
  status?: Status;
  update?: Update;
  link: "up" | "down" | "gone";
  stored?: string | null;
  /** Whether a game that has gone can be played again. */
  rematch?: boolean;
  error?: string;
  send(type: string, data?: unknown): void;
}

export function useLive(id: string | null, seat: number | null, heard?: (u: Update) => void): Live {
  const [state, setState] = useState<Omit<Live, "send">>({ link: "up" });
  const line = useRef<{ socket?: WebSocket; sent: unknown[] }>({ sent: [] });
  const listener = useLatest(heard);

  useEffect(() => {
    if (id === null) return;
    let timer: number | undefined;
    let drawing = 0;
    const open = () => {
      const socket = connect(address(`games/${encodeURIComponent(id)}`, { seat }));
      const sent: unknown[] = [];
      line.current = { socket, sent };
      socket.onclose = () => {
        setState((last) => ({ ...last, link: "down" }));
        timer = setTimeout(open, RETRY);
      };
      socket.onmessage = (event) => {
        const { type, ...message } = JSON.parse(event.data);
        if (type === "status") {
          const status = { ...message, characters: toldApart(message.characters ?? []) };
          setState((last) => ({ ...last, link: "up", status }));
        }
        if (type === "error") {
          // A command that was refused brings no frame, so it would stay pending.
          setState(({ update, ...last }) => ({
            ...last,
            update: update && { ...update, pending: [] },
            error: message.error,
          }));
        }
        if (type === "frame") {
          listener.current?.({ ...message, pending: [] });
          // Only the newest is drawn, or a slow device would fall ever further behind.
          cancelAnimationFrame(drawing);
          drawing = requestAnimationFrame(() => {
            const update = { ...message, pending: sent.slice(message.handled) };
            setState((last) => ({ ...last, update, error: undefined }));
          });
        }
        if (type === "gone") {
          socket.onclose = null;
          setState((last) => ({ ...last, link: "gone", ...message }));
        }
      };
    };
    open();
    return () => {
      clearTimeout(timer);
      cancelAnimationFrame(drawing);
      closeSocket(line.current.socket);
    };
  }, [id, seat]);

  const send = (type: string, data: unknown = null) => {
    const { socket, sent } = line.current;
    if (socket?.readyState !== WebSocket.OPEN) return;
    socket.send(JSON.stringify({ type, data }));
    if (type !== "command") return;
    sent.push(data);
    setState(({ update, ...rest }) => ({
      ...rest,
      update: update && { ...update, pending: [...update.pending, data] },
    }));
  };
  return { ...state, send };
}

export interface OverlayState {
  overlay: Overlay | null;
  /** Whether the answer for this step is yet to come. */
  waiting: boolean;
  error?: string;
}

/** For so many ms a nearby step's overlay stands in, so that it does not flicker. */
const PATIENCE = 500;
const [LAG_STEPS, LAG_SECONDS] = [4, 1];

/** What a bot thinks at `step`. With no `bot`, the one that is playing that seat. */
export function useOverlay(
  asking: { source: string; seat: number; bot?: string } | null,
  exactly: number,
  menu: Menu | undefined,
): OverlayState {
  const step = exactly - (exactly % (menu?.overlayInterval ?? 1));
  const path =
    asking &&
    address(`replays/${encodeURIComponent(asking.source)}/overlays`, {
      seat: asking.seat,
      bot: asking.bot,
    });
  type Answer = { path: string; step: number | null; overlay: Overlay | null; error?: string };
  const [answer, setAnswer] = useState<Answer>();
  const [outdated, setOutdated] = useState<Answer>();
  const line = useRef<WebSocket>(undefined);
  const wanted = useLatest(step);

  useEffect(() => {
    if (path === null) return;
    let timer: number | undefined;
    const open = () => {
      const socket = connect(path);
      line.current = socket;
      socket.onopen = () => socket.send(String(wanted.current));
      socket.onclose = () => {
        timer = setTimeout(open, RETRY);
      };
      socket.onmessage = (event) => {
        const { step = null, overlay = null, error } = JSON.parse(event.data);
        if (error) socket.onclose = null; // The server has given up on this bot.
        const problem = error ?? overlay?.error;
        setAnswer({ path, step, overlay: problem ? null : overlay, error: problem });
      };
    };
    open();
    return () => {
      clearTimeout(timer);
      closeSocket(line.current);
    };
  }, [path]);
  useEffect(() => {
    if (line.current?.readyState === WebSocket.OPEN) line.current.send(String(step));
  }, [step]);
  const lag = Math.abs((answer?.step ?? step) - step);
  useEffect(() => {
    const timer = lag ? setTimeout(() => setOutdated(answer), PATIENCE) : undefined;
    return () => clearTimeout(timer);
  }, [answer, lag > 0]);

  const most =
    outdated === answer ? 0 : Math.max(LAG_STEPS, LAG_SECONDS / (menu?.stepSeconds ?? 1));
  if (answer?.path !== path || lag > most) return { overlay: null, waiting: path !== null };
  return { overlay: answer.overlay, waiting: false, error: answer.error };
}

/** Closing a socket that is still opening would be logged as a failure. */
function closeSocket(socket: WebSocket | undefined): void {
  if (!socket) return;
  socket.onclose = socket.onmessage = null;
  if (socket.readyState === WebSocket.CONNECTING) socket.onopen = () => socket.close();
  else socket.close();
}
