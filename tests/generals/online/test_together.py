"""Our client on our server."""

import asyncio
from pathlib import Path

import pytest

from sparring.arena.bots.players import build_player
from sparring.arena.runs.store import Store
from sparring.games.generals.game import Generals
from sparring.games.generals.online.protocol import RoomOptions
from sparring.games.generals.online.server.lobbies import Room
from tests.generals.online.rig import until

pytestmark = pytest.mark.anyio

SMALL = {"width": 0, "height": 0}
WILD = {"swamp_density": 0.2, "desert_density": 0.2, "lookout_density": 1, "observatory_density": 1}


@pytest.fixture
def lockstep(clock, bots, monkeypatch):
    """The same game, however busy the machine: seats go by name, and the clock waits for moves."""
    by_name = property(lambda room: sorted(room.members, key=lambda member: member.name))
    monkeypatch.setattr(Room, "players", by_name)

    def has_answered(game, seat):
        for each in reversed(bots.games):
            if each.seat.index == seat and each.outcome is None:
                done = len(each.moves) == game.board.turn + 1
                return done and (each.moves[-1] is None or len(game.live.queues[seat]))
        return False

    clock.allows = lambda game: all(
        has_answered(game, seat) for seat, alive in enumerate(game.board.alive) if alive
    )


async def resign(server):
    game = await until(lambda: next((m for m in server.state.matches if m.began), None))
    for member in list(game.seats):
        game.surrender(member)
    await until(lambda: game not in server.state.matches)
    return game


@pytest.mark.parametrize(
    ("players", "teams", "options"),
    [
        (2, "", {}),
        (4, "1212", SMALL),
        (4, "", SMALL),
        (3, "", SMALL | WILD | {"modifiers": "leapfrog,torus,watchtower,silent_war"}),
        (2, "", SMALL | {"modifiers": "fading_smog,defection", "tunnel_density": 1}),
    ],
    ids=["1v1", "teams", "free-for-all", "modifiers", "smog-and-tunnels"],
)
async def test_a_bot_gets_the_same_views_as_in_a_local_game(
    server, connect, bots, lockstep, db, players, teams, options
):
    specs = ["rusher", "metrics", "expander", "random"][:players]
    options = RoomOptions.parse(options, "room")
    [played] = await connect(server.url, *specs, teams=list(teams), options=options).done()
    with Store(db) as store:
        position = store.record(played.run, played.number).position

    game, online = Generals(), sorted(bots.games, key=lambda each: each.seat.index)
    state, seen = game.start(position), [[] for _ in online]
    local = [build_player(game, each.spec) for each in online]
    for bot, each in zip(local, online, strict=True):
        bot.start(each.seat)
    while seats := state.to_move:
        for seat in seats:
            seen[seat].append(state.view(seat))
        state.play([local[seat].act(seen[seat][-1]) for seat in seats])

    assert [each.views for each in online] == seen
    assert (played.outcome.reason, played.outcome.places) == ("capture", state.outcome.places)
    if players > 2:  # The others play on once the first has fallen.
        assert min(map(len, seen)) < max(map(len, seen))
    assert [each.late for each in played.ours] == [0] * players


async def test_the_server_restarts_between_games(serve, connect, db, secret):
    first = await serve()
    client = connect(first.url, "random", "random", games=2, players=2)
    await resign(first)
    ids = set(first.state.names)
    await until(lambda: client.games)
    await first.__aexit__()
    await until(lambda: client.said("nothing is listening"))
    await resign(await serve(port=int(first.url.rpartition(":")[2])))
    assert [(game.number, game.has_record) for game in await client.done()] == [
        (0, True),
        (1, True),
    ]

    kept = b"".join(map(Path.read_bytes, db.parent.iterdir())) + "".join(client.lines).encode()
    assert (len(ids), b"[Bot] random 2" in kept) == (2, True)
    assert not any(id.encode() in kept for id in ids)


@pytest.mark.parametrize(("queue", "players"), [("1v1", 2), ("ffa", 3), ("2v2", 4)])
async def test_each_queue_gives_as_many_games_as_asked(
    server, connect, monkeypatch, queue, players
):
    joins, join = [], server.state.join
    monkeypatch.setattr(server.state, "join", lambda *each: (joins.append(each), join(*each)))
    client = connect(server.url, *["random"] * players, queue=queue, games=2)
    games = [await resign(server), await resign(server)]
    assert [len(game.names) for game in games] == [players] * 2
    assert [each.to_json()["id"] for each in await client.done()] == [game.id for game in games]
    assert len(joins) == 2 * players


async def test_the_same_command_twice_plays_itself(server, connect):
    clients = [connect(server.url, "random"), connect(server.url, "random")]
    assert sorted((await resign(server)).names) == ["[Bot] random", "[Bot] random 2"]
    results = await asyncio.gather(*(client.done() for client in clients))
    assert sorted(game.outcome.scores[game.ours[0].seat] for [game] in results) == [0, 1]


async def test_it_waits_for_as_many_players_as_asked(server, connect, enter):
    client = connect(server.url, "random", "metrics", players=3)
    await until(lambda: all(player.settled for player in client.session.players))
    await asyncio.sleep(0.1)
    assert [member.voted for member in server.state.room("den").members] == [False, False]
    [ann] = await enter(server, "ann")
    await ann.ask("join_private", "den", ann.id)
    await ann.ask("set_force_start", "den", True)
    await ann.reach(1)
    assert len(ann.start["usernames"]) == 3
