/** A room on a game server: entering it, waiting for its game, and its chat. */

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { post, type Room } from "../../app/api";
import { recall, remember, useAbout, useAction, useKept, useKeys, useTitle } from "../../app/hooks";
import { go } from "../../app/router";
import { Panel } from "../../arena/parts";
import { Player } from "../../ui/colours";
import { Button, Field, Select } from "../../ui/controls";
import { Failure, Problem } from "../../ui/states";
import { Limits } from "./Limits";
import { leave } from "./Running";
import { NameField } from "./Seats";

const TEAMS = Array.from({ length: 12 }, (_, nth) => [nth + 1, `Team ${nth + 1}`] as const);

interface Props {
  room: Room;
  send(type: string, data?: unknown): void;
}

export async function enter(game: string, room: string, name: string, replace = false) {
  go(`/play/${(await post<{ id: string }>("rooms", { game, room, name })).id}`, { replace });
}

export function Leave({ id }: { id: string }) {
  const quit = useAction(async () => {
    await leave(id);
    go("/room", { replace: true });
  });
  return (
    <>
      <Button icon="close" disabled={quit.busy} onClick={quit.run}>
        Leave
      </Button>
      <Problem text={quit.error} />
    </>
  );
}

export function RoomPage({ name: given }: { name: string }) {
  const [game = "", server] = Object.entries(useAbout().rooms)[0] ?? [];
  const [room, setRoom] = useState(given || recall("room", ""));
  const [typed, setName] = useKept("name", "");
  const name = typed.slice(0, server?.nameLimit);
  const join = useAction(async () => {
    remember("room", room.trim());
    await enter(game, room.trim(), name);
  });
  useTitle("Join a room");
  if (!server) return <Failure title="There are no rooms" cause="No game here has any." />;
  return (
    <div class="page narrow">
      <header class="heading">
        <div>
          <h1>Join a room</h1>
          <p>
            Play whoever is in it, people or bots, on <code>{server.address}</code>.
          </p>
        </div>
      </header>
      <form
        class="card"
        onSubmit={(event) => {
          event.preventDefault();
          join.run();
        }}
      >
        <Field label="Room">
          <input
            aria-label="Room"
            required
            maxLength={64}
            value={room}
            onInput={(event) => setRoom(event.currentTarget.value)}
          />
        </Field>
        <Field label={`Your name, of up to ${server.nameLimit} characters`}>
          <NameField name={name} onName={setName} limit={server.nameLimit} required />
        </Field>
        <Problem text={join.error} />
        <Button primary icon="people" disabled={join.busy}>
          Join
        </Button>
      </form>
      <Limits inRoom />
      <p class="quiet">
        <code>sparring {game} server</code> starts a server on this machine, and{" "}
        <code>sparring ui --server URL</code> names another.
      </p>
    </div>
  );
}

export function Waiting({ room, send }: Props) {
  return (
    <section class="card">
      <ul class="seats" aria-label="In the room">
        {room.names.map((name, place) => (
          <li key={place}>
            <Player seat={place} name={name} />
            {room.votes.includes(place) && <span class="tag good">Ready</span>}
            {place === room.position ? (
              <Select
                label="Your team"
                options={TEAMS}
                value={room.teams[place] ?? 1}
                onChange={(team) => send("team", team)}
              />
            ) : (
              <span class="quiet">{TEAMS[(room.teams[place] ?? 0) - 1]?.[1] ?? "Watching"}</span>
            )}
          </li>
        ))}
      </ul>
      <Button primary={!room.voted} icon="check" onClick={() => send("vote", !room.voted)}>
        {room.voted ? "Take back my vote" : "Vote to start"}
      </Button>
    </section>
  );
}

export function Chat({ game, room, send }: Props & { game: string }) {
  const limit = useAbout().rooms[game]?.chatLimit;
  const [text, setText] = useState("");
  const log = useRef<HTMLDivElement>(null);
  useLayoutEffect(
    () => log.current?.scrollTo(0, log.current.scrollHeight),
    [JSON.stringify(room.chat.at(-1))],
  );
  const field = useRef<HTMLInputElement>(null);
  useKeys(({ key }) => {
    if (key === "Enter") field.current?.focus();
    return key === "Enter";
  });
  const submit = (event: Event) => {
    event.preventDefault();
    if (text.trim()) send("chat", text);
    setText("");
    field.current?.blur(); // The keys move armies again.
  };
  return (
    <Panel title="Chat">
      <div ref={log} class="chat" role="log">
        {room.chat.map((line, nth) => (
          <p key={nth} class={line.name ? undefined : "quiet"}>
            {line.name && <bdi class="speaker">{line.name}</bdi>} <bdi>{line.text}</bdi>
          </p>
        ))}
      </div>
      <form class="row" onSubmit={submit}>
        <input
          ref={field}
          aria-label="Message"
          placeholder="Say something"
          maxLength={limit}
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
        <Button>Send</Button>
      </form>
      {text.length === limit && <p class="quiet">A message has {limit} characters at most.</p>}
    </Panel>
  );
}
