"""The server, as a client that writes the frames itself sees it."""

import asyncio
import json
import time

import pytest

from sparring.arena.bots.specs import parse_bot
from sparring.arena.runs.store import Store
from sparring.games.generals.game import Generals
from sparring.games.generals.online.server import lobbies, state
from sparring.games.generals.replays import Playback
from sparring.games.generals.replays.formats import decode
from tests.generals.online.rig import gather_in, until

pytestmark = pytest.mark.anyio


@pytest.fixture
def fill_bots(bots, monkeypatch):
    monkeypatch.setattr(state, "POLL_SECONDS", 0.01)
    monkeypatch.setattr(lobbies, "MATE_SECONDS", 0.05)
    return [parse_bot(Generals(), "random")]


async def test_polling_works_and_upgrades(server, http):
    url = f"{server.url}/socket.io/?EIO=4&transport=polling"
    opening = await (await http.get(url)).text()
    assert (opening[0], json.loads(opening[1:])["upgrades"]) == ("0", ["websocket"])
    url += f"&sid={json.loads(opening[1:])['sid']}"
    moves = ['42["attack",0,1]'] * 100
    await http.post(url, data="\x1e".join(["40", *moves, '42["set_username","id","[Bot] é"]']))
    joined, named = (await (await http.get(url)).text()).split("\x1e")
    assert (joined[:3], named) == ("40{", '42["error_set_username",""]')
    async with http.ws_connect(url.replace("polling", "websocket")) as socket:
        await socket.send_str("2probe")
        assert await socket.receive_str() == "3probe"
        await socket.send_str("5")
        await socket.send_str('427["get_username","id"]')
        while (frame := await socket.receive_str()) == "6":
            pass
        assert (frame[:3], json.loads(frame[3:])) == ("437", ["[Bot] é"])


@pytest.mark.parametrize("transport", ["polling", "websocket"])
async def test_an_engine_io_3_client_is_told_why_it_is_refused(server, http, log, transport):
    answer = await http.get(f"{server.url}/socket.io/?EIO=3&transport={transport}")
    assert (answer.status, answer.reason) == (400, "Engine.IO 4 Required")
    assert "Use socket.io-client 3 or later" in (await answer.json())["message"]
    assert "Engine.IO 4" in log[0]


async def test_an_account_is_named_once_and_connected_once(server, enter):
    ann, other = await enter(server, "ann", "other")
    await ann.ask("join_private", "den", ann.id, "a key", None)
    for id, name in [(ann.id, "ann"), (ann.id, "anna"), ("new", "ann"), ("new", "n" * 19)]:
        await other.ask("set_username", id, name)
    answers = [text for (text,) in await other.heard("error_set_username")]
    assert [text[:16] for text in answers[1:]] == [
        "",
        "You already have",
        "This username is",
        "Username too lon",
    ]
    await other.ask("join_1v1", ann.id)
    assert await other.heard("error_user_id")


async def test_a_room_needs_two_sides_and_seven_votes_in_ten(server, enter):
    ann, bob, *others = await enter(server, "ann", "bob", "cy", "di")
    await ann.ask("join_private", "den", ann.id)
    await bob.ask("join_private", "den", bob.id)
    await bob.ask("set_custom_team", "den", 1)
    for client in (ann, bob):
        await client.ask("set_force_start", "den", True)
    lobby = await ann.lobby()
    assert [lobby[key] for key in ("usernames", "teams", "numForce")] == [
        ["ann", "bob"],
        [1, 1],
        [0, 1],
    ]
    for client in others:
        await client.ask("join_private", "den", client.id)
    for client in (ann, bob):
        await client.ask("set_force_start", "den", True)
    assert not server.state.matches
    await others[0].ask("set_force_start", "den", True)
    await others[1].reach(1)
    names = [name for name, *_ in others[1].events if name != "chat_message"]
    assert names[-3:] == ["pre_game_start", "game_start", "game_update"]
    assert (others[1].start["teams"], others[1].update["turn"]) == ([1, 1, 2, 3], 1)


async def test_whoever_has_not_voted_is_reminded(fill_bots, serve, enter):
    [ann] = await enter(await serve(), "ann")
    await ann.ask("join_private", "den", ann.id)
    for _ in range(3):
        assert (await ann.expect("queue_update"))[0]["isForcing"] is False


async def test_only_the_host_sets_options_and_each_stands_alone(serve, enter):
    ann, bob, cy = await enter(await serve(speed=10), "ann", "bob", "cy")
    for client in (ann, bob):
        await client.ask("join_private", "den", client.id)
    await bob.ask("set_custom_options", "den", {"swamp_density": 1})
    wishes = {
        "game_speed": 8,
        "max_players": 2,
        "width": 7,
        "map": "Maze",
        "modifiers": [99],
        "x": 1,
    }
    await ann.ask("set_custom_options", "den", wishes)
    await ann.ask("set_custom_options", "den", {"game_speed": 11})
    lobby = await bob.lobby()
    assert lobby["options"] == {"game_speed": 8, "max_players": 2, "map": None, "modifiers": []}
    assert lobby["playerCap"] == 2
    told = " ".join(message["text"] for _, message in await ann.heard("chat_message"))
    assert all(word in told for word in ("custom maps", "modifiers", "width", "up to speed 10"))
    await cy.ask("join_private", "den", cy.id)
    assert await cy.heard("error_queue_full")


@pytest.mark.parametrize("slider", [0, 1])
async def test_a_game_starts_with_every_slider_at_its_end(server, enter, slider):
    clients = await enter(server, "ann", "bob", "cy")
    kinds = "city", "mountain", "swamp", "desert", "lookout", "observatory", "tunnel"
    densities = {f"{kind}_density": slider for kind in kinds}
    await gather_in("den", clients, width=slider, height=slider, **densities)
    assert clients[0].map[:2] == ([50, 50] if slider else [12, 12])
    assert bool(clients[0].start["swamps"]) == bool(slider)


async def test_the_queues(server, enter):
    clients = await enter(server, *"abcdefghij")
    duel, crowd, teams, quitter = clients[:2], clients[2:5], clients[5:9], clients[9]
    await quitter.ask("join_1v1", quitter.id)
    await quitter.ask("cancel")
    for client in duel:
        await client.ask("join_1v1", client.id)
    for client in crowd:
        await client.ask("play", client.id)
    for client in crowd:
        await client.ask("set_force_start", None, True)
    for client, team in zip(teams, "xyyx", strict=True):
        await client.ask("join_team", team, client.id)
    for client in clients[:9]:
        await client.reach(1)
    starts = [group[0].start for group in (duel, crowd, teams)]
    assert [(s["game_type"], "".join(s["usernames"]), s.get("teams")) for s in starts] == [
        ("1v1", "ab", None),
        ("classic", "cde", None),
        ("2v2", "figh", [1, 1, 2, 2]),
    ]
    assert not await quitter.heard("game_start")


@pytest.mark.parametrize(
    ("event", "players"),
    [(["join_private", "den"], 2), (["join_1v1"], 2), (["play"], 2), (["join_team", "x"], 4)],
)
async def test_the_servers_bots_are_opponents_at_once(
    fill_bots, serve, enter, clock, event, players
):
    server = await serve(fill=fill_bots)
    [ann] = await enter(server, "ann")
    await ann.ask(*event, ann.id)
    await ann.ask("set_force_start", None, True)
    await ann.reach(1)
    names = ["ann", "[House] random", "[House] random 2", "[House] random 3"]
    assert ann.start["usernames"] == names[:players]
    [game] = server.state.matches
    await clock.run_to(2, ann)
    await until(lambda: len(game.live.queues[1]))
    await ann.socket.close()
    await until(lambda: not server.state.matches)


async def test_the_move_queue(server, enter, clock):
    ann, _ = clients = await enter(server, "ann", "bob")
    await gather_in("den", clients)
    home, out = ann.general, ann.doorstep
    await clock.run_to(20, ann)
    assert ann.update["attackIndex"] == 0
    for move in [(out, home, False, 1), (home, out, True, 2), (home, out), (out, home, False, 4)]:
        await ann.ask("attack", *move)
    await ann.ask("undo_move")
    await clock.run_to(21, ann)
    assert (ann.update["attackIndex"], ann.army[home], ann.army[out]) == (2, 6, 5)
    await clock.run_to(23, ann)
    assert (ann.update["attackIndex"], ann.army[home], ann.army[out]) == (2, 2, 10)
    await ann.ask("attack", out, home, False, 5)
    await ann.ask("clear_moves")
    await clock.run_to(25, ann)
    assert (ann.update["attackIndex"], ann.army[out]) == (2, 10)
    assert ann.update["map_diff"] == [len(ann.map)]


async def test_a_surrender_ends_the_game_and_the_replay_downloads(server, enter, clock, http, cli):
    ann, bob = clients = await enter(server, "ann", "bob")
    await gather_in("den", clients)
    link = f"{server.url}/replays/{ann.start['replay_id']}.gior"
    await clock.run_to(6, ann)
    await ann.ask("attack", ann.general, out := ann.doorstep)
    await ann.ask("chat_message", ann.start["chat_room"], "gg")
    await clock.run_to(9, ann, bob)
    assert (await http.get(link)).status == 404
    await ann.ask("surrender")
    await bob.expect("game_over")
    assert [name for name, *_ in ann.events[-3:]] == ["game_lost", "game_update", "game_over"]
    assert [name for name, *_ in bob.events[-3:]] == ["game_update", "game_won", "game_over"]
    assert [update["turn"] for update, _ in await bob.heard("game_update")][-3:] == [8, 9, 9]
    assert [(row["i"], row["dead"]) for row in bob.update["scores"]] == [(1, False), (0, True)]
    assert not {-3, -4} & set(bob.owner)

    replay = decode(await (await http.get(link)).read())
    assert (replay.names, replay.extras["chat"]) == (["ann", "bob"], [["gg", "", 0, 6]])
    assert replay.moves.tolist() == [[0, ann.general, out, 0, 6]]
    assert Playback(replay).run().board.winners == [1]
    assert json.loads(cli("runs", "--json").stdout)["bots"] == ["ann", "bob"]
    for client in clients:
        await client.ask("leave_game")
    await gather_in("den", clients)


@pytest.mark.parametrize("how", ["leave_game", "disconnect"])
async def test_a_leavers_land_is_given_up_later(server, enter, clock, how):
    ann, bob, *_, watcher = clients = await enter(server, "ann", "bob", "cy", "watcher")
    await gather_in("den", clients, teams=[1, 2, 3, 17])
    [game] = server.state.matches
    await (ann.ask(how) if how == "leave_game" else ann.socket.close())
    await until(lambda: game.board.deaths)
    await clock.run_to(50, bob, watcher)
    assert bob.update["scores"][-1].items() >= {"i": 0, "dead": True, "neutralize_in": 0.98}.items()
    assert (watcher.seat, watcher.owner[ann.general]) == (-100, 0)
    await clock.run_to(51, watcher)
    assert (watcher.owner[ann.general], watcher.update["generals"][0]) == (-1, -1)


async def test_idle_players_are_warned_and_kicked(serve, enter, clock):
    ann, _ = clients = await enter(await serve(kicks=True), "ann", "bob")
    for client in clients:
        await client.ask("join_1v1", client.id)
    await clock.run_to(48, ann)
    assert not await ann.heard("afk_warning")
    await clock.run_to(71, ann)
    assert len(await ann.heard("afk_warning")) == 1
    assert await ann.heard("game_lost") == [[{"surrender": True, "afk": True}, None]]


async def test_chat_and_pings_reach_only_their_audience(server, enter):
    ann, _, foe, watcher, stranger = clients = await enter(server, *"amfws")
    await ann.ask("join_private", "den", ann.id)
    await ann.ask("chat_message", "chat_custom_queue_den", "first")
    await gather_in("den", clients[:4], teams=[1, 1, 2, 17], spectate_chat=False)
    everybody, allies = ann.start["chat_room"], ann.start["team_chat_room"]
    await ann.ask("chat_message", everybody, "x" * 300)
    await ann.ask("chat_message", allies, "plan")
    await ann.ask("ping_tile", 7)
    await watcher.ask("chat_message", everybody, "behind you")
    await foe.ask("chat_message", allies, "forged")
    await stranger.ask("chat_message", everybody, "forged")
    lines = [await each.heard("chat_message") for each in clients]
    heard = [[line["text"] for _, line in own if "username" in line] for own in lines]
    long = "x" * 250
    assert heard == [["first", long, "plan"], [long, "plan"], [long], [long, "behind you"], []]
    assert [await each.heard("ping_tile") for each in clients] == [[], [[7, 0]], [], [], []]


async def test_a_game_under_way_is_kept_when_the_server_stops(serve, enter, clock, http, db):
    server = await serve()
    ann, _ = clients = await enter(server, "ann", "bob")
    await gather_in("den", clients)
    await clock.run_to(5, ann)
    await server.__aexit__()
    await ann.expect("server_down")
    await asyncio.wait_for(ann.listening, 30)
    again = await serve()
    [game] = await (await http.get(f"{again.url}/api/replaysForUsername?u=ann")).json()
    assert (game["id"], game["turns"]) == (ann.start["replay_id"], 5)
    assert game["ranking"][0] == {"name": "ann", "currentName": "ann", "stars": 0, "kills": 0}
    assert abs(game["started"] / 1000 - time.time()) < 600
    with Store(db) as store:
        result = store.result(1, 0)
    assert (result.outcome.reason, result.counts_for) == ("unfinished", ())


async def test_a_rooms_page_shows_names_as_text(server, enter, http):
    [ann] = await enter(server, "<b>ann")
    await ann.ask("join_private", "<i>;x", ann.id)
    page = await (await http.get(f"{server.url}/games/%3Ci%3E%3Bx")).text()
    assert "&lt;b&gt;ann" in page
    assert "--room=&#x27;&lt;i&gt;;x&#x27;" in page
