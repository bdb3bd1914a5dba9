"""Our server's events, in the shapes and the order that captures of generals.io show."""

import pytest

from sparring.games.generals.online.server import state
from sparring.games.generals.replays import Playback
from sparring.games.generals.replays.formats import decode
from tests.generals.online.rig import DEFAULT_OPTIONS, gather_in, room_update, until

pytestmark = pytest.mark.anyio

LOBBY = "chat_custom_queue_den"
UPDATE_KEYS = {
    "attackIndex",
    "cities_diff",
    "deserts_diff",
    "generals",
    "map_diff",
    "scores",
    "turn",
}
WON, OVER = ["game_won", None, None], ["game_over", None, None]


@pytest.fixture(autouse=True)
def no_reminders(monkeypatch):
    monkeypatch.setattr(state, "POLL_SECONDS", 1000)


def kinds(events):
    return [name for name, *_ in events]


def score(seat, total, **more):
    alive = {"color": seat, "dead": False, "has_kill": False, "i": seat, "tiles": 1, "total": total}
    return alive | more


async def catch_up(*clients):
    for client in clients:
        await client.news()


async def test_joining_and_voting(server, enter):
    ann, bob = await enter(server, "ann", "bob")
    await catch_up(ann, bob)
    await ann.ask("join_private", "den", ann.id)
    parts = ["ann", " is the lobby owner."]
    owner = {"text": "".join(parts), "multiText": parts, "multiColors": [0, None]}
    assert await ann.news() == [
        ["chat_message", LOBBY, {"text": "ann joined the custom lobby."}],
        ["queue_update", room_update(["ann"], 0)],
        ["chat_message", LOBBY, owner],
    ]
    await ann.ask("set_force_start", "den", True)
    assert await ann.news() == [["queue_update", room_update(["ann"], 0, votes=[0])]]

    await bob.ask("join_private", "den", bob.id)
    joined = ["chat_message", LOBBY, {"text": "bob joined the custom lobby."}]
    assert await ann.news() == [
        joined,
        ["queue_update", room_update(["ann"], 0)],
        ["notify", "bob joined the custom game", "There are now 2 players in the lobby."],
        ["queue_update", room_update(["ann", "bob"], 0)],
    ]
    assert await bob.news() == [joined, ["queue_update", room_update(["ann", "bob"], 1)]]

    await bob.ask("set_force_start", "den", True)
    assert await ann.news() == [["queue_update", room_update(["ann", "bob"], 0, votes=[1])]]
    await ann.ask("set_force_start", "den", True)
    await ann.reach(1)
    news = await ann.news()
    assert (news[0], kinds(news[1:])) == (
        ["pre_game_start"],
        ["game_start", "chat_message", "game_update"],
    )


@pytest.mark.parametrize("join", [["join_private", "den"], ["join_1v1"], ["play"]])
async def test_an_account_with_no_name_is_asked_to_choose_one(server, enter, log, join):
    [ann] = await enter(server, "ann")
    await catch_up(ann)
    await ann.ask(*join, "new id")
    [[event, text]] = await ann.news()
    assert (event, "choose a username" in text, "set_username" in log[0]) == ("gio_error", 1, 1)
    await ann.ask("set_username", "new id", "nan")
    await ann.ask(*join, "new id")
    assert (await ann.lobby())["numPlayers"] == 1


@pytest.mark.parametrize(("speed", "usual"), [(1, {}), (3.0, {"game_speed": 3})])
async def test_null_stands_for_an_options_default(serve, enter, speed, usual):
    ann, _ = clients = await enter(await serve(speed=speed), "ann", "bob")
    await ann.ask("join_private", "den", ann.id)
    chosen = {"game_speed": 2, "modifiers": [7], "max_players": 16, "defeat_spectate": False}
    assert await ann.ask("set_custom_options", "den", chosen | {"weather": "rain"}) == []
    assert (await ann.lobby())["options"] == {"map": None} | chosen
    assert '"game_speed":2,' in "".join(ann.frames)
    await catch_up(ann)
    await ann.ask("set_custom_options", "den", dict.fromkeys(DEFAULT_OPTIONS))
    assert await ann.news() == [["queue_update", room_update(["ann"], 0, **usual)]]
    await gather_in("den", clients, width=0.25)
    assert ann.start["options"] == DEFAULT_OPTIONS | usual | {"width": 0.25}


async def test_the_host_hands_the_room_over(server, enter):
    ann, bob, cy = clients = await enter(server, "ann", "bob", "cy")
    for client in clients:
        await client.ask("join_private", "den", client.id)
    await bob.ask("set_custom_host", "den", 1)
    await ann.ask("set_custom_host", "den", 2)
    await ann.ask("set_custom_options", "den", {"width": 0})
    await cy.ask("set_custom_options", "den", {"height": 1})
    assert await bob.lobby() == room_update(["ann", "bob", "cy"], 1, owner=2, height=1)
    await cy.ask("cancel")
    assert (await bob.lobby())["owner"] == 0
    assert (await bob.heard("chat_message"))[-1][1]["text"] == "ann is the lobby owner."


async def test_the_start_and_the_first_updates(server, enter, clock):
    ann, bob = clients = await enter(server, "ann", "bob")
    await gather_in("den", clients)
    [[start, padding]] = await bob.heard("game_start")
    assert (start, padding) == (
        {
            "chat_room": ann.start["chat_room"],
            "chessClock": None,
            "chessClockConfig": None,
            "deserts": [],
            "game_type": "custom",
            "lights": [],
            "options": DEFAULT_OPTIONS,
            "playerColors": [0, 1],
            "playerIndex": 1,
            "queue_chat": None,
            "replay_id": ann.start["replay_id"],
            "swamps": [],
            "teams": [1, 2],
            "usernames": ["ann", "bob"],
        },
        None,
    )
    first, tiles = bob.update, len(bob.army)
    assert first.keys() == UPDATE_KEYS | {"stars", "alt_stars", "uncertainties"}
    assert (first["map_diff"][:2], bob.tunnels) == ([0, 2 + 3 * tiles], [0] * tiles)
    assert (first["scores"], first["deserts_diff"]) == ([score(0, 1), score(1, 1)], [0, 0])
    await clock.run_to(2, bob)
    assert (bob.update.keys(), bob.update["deserts_diff"]) == (UPDATE_KEYS, [0])


async def test_a_tunnels_limit_is_hidden_by_fog(server, enter):
    ann, _, watcher = clients = await enter(server, "ann", "bob", "watcher")
    limits = {"tunnel_limit_min": 7, "tunnel_limit_max": 7}
    await gather_in("den", clients, teams=[1, 2, 17], tunnel_density=1, **limits)
    assert set(watcher.tunnels) == {0, 7}
    assert ann.tunnels == [
        -1 if limit and owner == -3 else limit
        for limit, owner in zip(watcher.tunnels, ann.owner, strict=True)
    ]


async def test_surrenders_in_a_game_of_three(server, enter, clock):
    ann, bob, cy = clients = await enter(server, "ann", "bob", "cy")
    await gather_in("den", clients)
    channel = ann.start["chat_room"]
    sight = [
        sum((each.owner[t] > -3) << each.seat for each in clients) for t in range(len(cy.army))
    ]
    await catch_up(*clients)

    await cy.ask("surrender")
    said = ["chat_message", channel, {"playerColor": 2, "text": "cy surrendered.", "turn": 1}]
    lost = ["game_lost", {"surrender": True}, None]
    assert await cy.news() == [said, lost, ["game_update", cy.update, None]]
    assert await bob.news() == [said, ["game_update", bob.update, None]]
    assert (bob.update["turn"], bob.update.keys()) == (1, UPDATE_KEYS)
    assert bob.update["scores"][2] == score(2, 1, dead=True, neutralize_in=0)
    assert (cy.update["rawVisible"], -3 in cy.owner) == (sight, False)

    await clock.run_to(4, *clients)
    assert [row.get("neutralize_in") for row in cy.update["scores"]] == [None, None, 0.06]
    await catch_up(bob)
    await cy.ask("leave_game")
    left = ["chat_message", channel, {"playerColor": 2, "text": "cy left.", "turn": 4}]
    assert await bob.news() == [["disable_rematch"], left]
    assert not await cy.heard("game_over")

    await ann.ask("surrender")
    assert (await bob.news())[1:] == [["game_update", bob.update, None], WON, OVER]
    assert (bob.update["turn"], bob.update["rawVisible"]) == (4, sight)
    assert bob.update["scores"] == [
        score(1, 3),
        score(0, 3, dead=True, neutralize_in=0),
        score(2, 3, dead=True, neutralize_in=0.06),
    ]
    await ann.socket.close()
    await until(lambda: bob.events[-1][0] == "chat_message")
    left = ["chat_message", channel, {"playerColor": 0, "text": "ann left.", "turn": None}]
    assert await bob.news() == [["disable_rematch"], left]


async def test_a_deciding_leave_ends_the_game_at_the_next_update(server, enter, clock, http):
    ann, bob = clients = await enter(server, "ann", "bob")
    await gather_in("den", clients)
    channel, out = ann.start["chat_room"], ann.doorstep
    await clock.run_to(6, *clients)
    await catch_up(ann)
    await bob.ask("leave_game")
    left = ["chat_message", channel, {"playerColor": 1, "text": "bob left.", "turn": None}]
    assert await ann.news() == [["disable_rematch"], left]

    await ann.ask("attack", ann.general, out, False, 1)
    await clock.run_to(7, ann)
    wins = {
        "playerColor": 0,
        "text": "ann wins!",
        "turn": 7,
        "multiText": None,
        "multiColors": None,
    }
    last = ["game_update", ann.update, None]
    assert await ann.news() == [last, WON, ["chat_message", channel, wins], OVER]
    assert ann.update["scores"] == [
        score(0, 4, tiles=2),
        score(1, 4, dead=True, neutralize_in=0.02),
    ]
    assert (ann.update["attackIndex"], ann.owner[out]) == (1, 0)

    answer = await http.get(f"{server.url}/api/replay/{ann.start['replay_id']}")
    replay = decode(await answer.read())
    board = Playback(replay).run().board
    assert (replay.afks.tolist(), board.turn, board.winners) == ([[1, 6]], 7, [0])
    assert board.army.ravel().tolist() == ann.army


async def test_an_attack_index_only_grows_and_an_early_move_is_dropped(server, enter, clock):
    ann, _ = clients = await enter(server, "ann", "bob")
    await gather_in("den", clients)
    home, out = ann.general, ann.doorstep
    for index in (1, 2, 3):
        await ann.ask("attack", home, out, None, index)
    await clock.run_to(2, ann)
    assert ann.update["attackIndex"] == 3
    await clock.run_to(20, ann)
    assert ann.owner.count(ann.seat) == 1
    for move in [(home, out, 0, 10), (out, home, 0, 30), (home, out, 0, 20), (out, home, 0, 0)]:
        await ann.ask("attack", *move)
    await clock.run_to(24, ann)
    indices = [update["attackIndex"] for update, _ in await ann.heard("game_update")]
    assert (indices[-4:], ann.army[out]) == ([10, 30, 30, 30], 1)


@pytest.mark.parametrize("in_queue", [True, False])
async def test_only_the_queues_have_rematches(server, enter, in_queue):
    ann, bob = clients = await enter(server, "ann", "bob")
    if in_queue:
        for client in clients:
            await client.ask("join_1v1", client.id)
        await ann.reach(1)
    else:
        await gather_in("den", clients)
    await ann.ask("surrender")
    await until(lambda: not server.state.matches)
    for client, wanted in [(ann, True), (ann, False), (bob, True)]:
        await client.ask("rematch", wanted)
    assert not server.state.matches
    await ann.ask("rematch", True)
    assert len(server.state.matches) == in_queue
    await until(lambda: kinds(bob.events).count("game_start") == 1 + in_queue)
