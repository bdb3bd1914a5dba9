"""How late `sparring generals server` is with its updates, with 100 games at normal speed.

python benchmarks/server.py [--games N] [--seconds S] [--flood]

The games start together. Beside them, five rooms play short games, so that maps are drawn and
games are stored all along. Every player moves each half-turn. An update is late by the time from
its place in its game's timetable to its arrival at the client.

The peer is a process that does nothing but sleep to a timetable: it shows what the machine adds.
"""

import argparse
import asyncio
import contextlib
import gc
import itertools
import json
import multiprocessing
import random
import sys
import tempfile
import time
from pathlib import Path

import aiohttp
import numpy as np
import psutil

from sparring.core.console import Table, plain_console, print_table

HALF_TURN = 0.5
SHORT_ROOMS, SHORT_GAME = 5, range(10, 40)


def serve(folder: str) -> None:
    """The command as it is, except that it notes when each game's timetable began."""
    from sparring.cli import app
    from sparring.games.generals.online.server.match import Match

    async def play(match: Match, *arguments: object) -> None:
        await original(match, *arguments)
        print(match.id, match.began, flush=True)

    original, Match.play = Match.play, play
    sys.stdout, sys.stderr = (Path(folder, name).open("w") for name in ("out", "log"))  # noqa: SIM115
    app(["generals", "server", "--port", "0", "--no-kicks", "--db", f"{folder}/runs.db"])


def sleep_to_a_timetable(seconds: float) -> list[float]:
    late, due = [], time.monotonic()
    while len(late) < seconds / 0.05:
        time.sleep(max(0, (due := due + 0.05) - time.monotonic()))
        late.append(time.monotonic() - due)
        due += late[-1]
    return late


def choose(board: list[int], me: int) -> tuple[int, int] | None:
    """A random move, onto new land if it can."""
    width, tiles = board[0], board[0] * board[1]
    army, owner = board[2 : 2 + tiles], board[2 + tiles : 2 + 2 * tiles]
    moves = [
        (tile, target)
        for tile, who in enumerate(owner)
        if who == me and army[tile] > 1
        for target in (tile - width, tile + width, tile - 1, tile + 1)
        if 0 <= target < tiles and owner[target] >= -1 and army[target] < army[tile]
    ]
    return max(moves, key=lambda move: (owner[move[1]] != me) + random.random(), default=None)


def apply(board: list[int], diff: list[int]) -> None:
    at, numbers = 0, iter(diff)
    for keep in numbers:
        values = list(itertools.islice(numbers, next(numbers, 0)))
        board[at + keep : (at := at + keep + len(values))] = values


async def player(
    socket: aiohttp.ClientWebSocketResponse,
    room: str,
    lengths: range | None,
    arrivals: dict[tuple[str, int, int], float],
) -> None:
    """Plays game after game. With `lengths`, it surrenders at one of those half-turns."""

    async def emit(*event: object) -> None:
        await socket.send_str("42" + json.dumps(event))

    async def join() -> None:
        await emit("join_private", room, str(id(socket)))

    await socket.send_str("40")
    await emit("set_username", str(id(socket)), str(id(socket)))
    await join()
    async for message in socket:
        now = time.monotonic()
        if message.data == "2":
            await socket.send_str("3")
        match json.loads(message.data[2:]) if message.data.startswith("42") else None:
            case ["queue_update", {"isForcing": False}]:
                await emit("set_force_start", room, True)
            case ["game_start", start, *_]:
                game, me, board = start["replay_id"], start["playerIndex"], []
                last = lengths and random.choice(lengths)
            case ["game_update", update, *_]:
                arrivals.setdefault((game, me, update["turn"]), now)
                apply(board, update["map_diff"])
                if update["turn"] == last:
                    await emit("surrender")
                elif move := choose(board, me):
                    await emit("attack", *move)
            case ["game_over", *_]:
                await emit("leave_game")
                await join()


def flood(url: str) -> None:
    """Sends all that it can, and comes back whenever it is thrown out."""

    async def pester() -> None:
        frames = ['42["attack",0,1]', '42["join_private","flood","x"]', "42[", '42["cancel"]']
        async with aiohttp.ClientSession() as http:
            while True:
                with contextlib.suppress(aiohttp.ClientError, OSError, TypeError):
                    async with http.ws_connect(url) as socket:
                        for frame in [
                            "40",
                            '42["set_username","x","flood"]',
                            *[random.choice(frames)] * 5000,
                        ]:
                            await socket.send_str(frame)
                        async with asyncio.timeout(10):
                            while (await socket.receive_str()) != "41":
                                pass

    asyncio.run(pester())


async def play(url: str, games: int, seconds: float) -> dict[tuple[str, int, int], float]:
    arrivals: dict[tuple[str, int, int], float] = {}
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as http:
        rooms = [room for room in range(games + SHORT_ROOMS) for _ in range(2)]
        sockets = [await http.ws_connect(url) for _ in rooms]
        gc.disable()  # The clients' own pauses are not the server's.
        players = [
            player(socket, f"room {room}", SHORT_GAME if room >= games else None, arrivals)
            for room, socket in zip(rooms, sockets, strict=True)
        ]
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*players), seconds)
    return arrivals


def row(name: str, late: list[float]) -> list[str]:
    times = 1000 * np.percentile(late, [50, 99, 100])
    in_time = np.mean(np.array(late) <= HALF_TURN / 10)
    return [name, f"{len(late):,}", f"{in_time:.2%}", *(f"{ms:.1f} ms" for ms in times)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--seconds", type=float, default=90)
    parser.add_argument("--flood", action="store_true", help="Add a client that floods the server.")
    options, spawn = parser.parse_args(), multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as folder, spawn.Pool(2) as pool:
        (out := Path(folder, "out")).touch()
        (server := spawn.Process(target=serve, args=[folder])).start()
        try:
            while not out.read_text() and server.is_alive():
                time.sleep(0.1)
            url = f"{out.read_text().split()[-1]}/socket.io/?EIO=4&transport=websocket"
            process = psutil.Process(server.pid)
            process.cpu_percent()
            if options.flood:
                pool.apply_async(flood, [url], error_callback=print)
            peer = pool.apply_async(sleep_to_a_timetable, [options.seconds])
            arrivals = asyncio.run(play(url, options.games, options.seconds))
            load, memory = process.cpu_percent(), process.memory_info().rss
        finally:
            server.terminate()
            server.join()
        began = dict(line.split() for line in out.read_text().splitlines()[1:])
        late = [
            arrived - float(began[game]) - (turn - 1) * HALF_TURN
            for (game, _, turn), arrived in arrivals.items()
        ]
        print(f"{len(began)} games. The server: {load:.0f}% of a core, and {memory >> 20} MB.")
        if options.flood:
            print(f"Floods cut off: {Path(folder, 'log').read_text().count('too many messages')}.")
        print("The target is 99% within 50 ms.")
        header = "", "count", "within 50 ms", "median", "99%", "worst"
        rows = [row("updates", late), row("peer", peer.get())]
        print_table(plain_console(), Table("Lateness", header, rows))


if __name__ == "__main__":
    main()
