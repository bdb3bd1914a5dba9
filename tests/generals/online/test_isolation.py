"""What one client cannot learn, and cannot do to the others."""

import asyncio
import json
from random import Random

import numpy as np
import pytest
from scipy.ndimage import binary_dilation

from sparring.games.generals.online.server import match, transport
from tests.generals.online.rig import gather_in, until

pytestmark = pytest.mark.anyio

EVENTS = """attack undo_move clear_moves ping_tile chat_message set_username get_username
stars_and_rank join_private set_custom_team set_custom_options set_force_start join_1v1 play
set_custom_host rematch join_team leave_team cancel surrender leave_game unknown""".split()  # noqa: SIM905
VALUES = [None, True, -1, 3, 2.5, 2**70, 1e400, "", "7", "\ud800", "x" * 300, [], [[1]], {}]
KEYS = "game_speed", "modifiers", "map", "width", "modifier_options", "tunnel_limit_max"
VALUES += [{key: value} for key in KEYS for value in [*VALUES, "[" * 2000]]
FRAMES = ["4", "42", "42[", "42[]", "42{}", "42[1]", "42[[]]", "42null", "44", "49", "2", "9"]
FRAMES += ["42/other,[]", '451-["attack",{"_placeholder":true,"num":0}]', b"\x00\xff", "4{}"]
FRAMES += ["42" + "[" * 5000]


@pytest.fixture
async def undisturbed(server, enter, clock):
    """Another game, which must get every half-turn and play its move, whatever the test does."""
    ann, bob = clients = await enter(server, "ann", "bob")
    await gather_in("quiet", clients)
    yield
    await clock.run_to(4, ann)
    await ann.ask("attack", ann.general, out := ann.doorstep)
    await clock.run_to(6, ann, bob)
    assert [update["turn"] for update, _ in await bob.heard("game_update")] == [1, 2, 3, 4, 5, 6]
    assert ann.owner[out] == ann.seat


async def dropped(client):
    await asyncio.wait_for(client.listening, 30)
    return [event[1] for event in client.events if event[0] == "gio_error"]


@pytest.mark.parametrize("teams", [[1, 2, 3], [1, 2, 1, 2]])
async def test_nobody_is_sent_what_lies_under_their_fog(server, enter, clock, teams):
    clients, rng = await enter(server, *"abcd"[: len(teams)]), Random(0)
    await gather_in("den", clients, teams=teams, width=0, height=0)
    [game] = server.state.matches
    board, living = game.board, clients
    for turn in range(2, 80):
        for client in living:
            if moves := board.view(client.seat).legal_moves():
                await client.write("42" + json.dumps(["attack", *rng.choice(moves)]))
        if turn == 40 and len(teams) == 4:  # The dead could tell their teammate.
            await clients[0].ask("surrender")
        await clock.run_to(turn, *clients)
        for client in clients:
            side = [seat for seat, team in enumerate(teams) if team == teams[client.seat]]
            fog = ~binary_dilation(np.isin(board.owner, side), np.ones((3, 3))).ravel()
            army, owner = np.array(client.army), np.array(client.owner)
            assert np.array_equal(np.isin(owner, [-3, -4]), fog)
            assert np.array_equal(army, np.where(fog, 0, board.army.ravel()))
            assert client.update["generals"] == [-1 if fog[t] else t for t in board.generals]
            assert not fog[client.cities].any()
    assert board.total_land.sum() > 20
    for client in clients:
        assert not any("secret-of" in frame for frame in client.frames)


async def test_the_defeated_see_everything_only_if_the_room_allows(server, enter, clock):
    for allowed in (True, False):
        loser, *_ = clients = await enter(server, *(f"{name} {allowed}" for name in "abc"))
        await gather_in(f"den {allowed}", clients, defeat_spectate=allowed)
        await loser.ask("surrender")
        assert (-3 in loser.owner) != allowed


async def test_nobody_moves_anothers_army(server, enter, clock):
    ann, *others = clients = await enter(server, "ann", "mate", "foe", "watcher", "stranger")
    await gather_in("den", clients[:4], teams=[1, 1, 2, 17])
    await clock.run_to(10, ann)
    for client in others:
        await client.ask("attack", ann.general, ann.doorstep, False, 1, ann.id)
    await clock.run_to(12, ann)
    assert (ann.army[ann.general], ann.owner.count(ann.seat)) == (7, 1)
    await ann.ask("attack", ann.general, ann.doorstep)
    for client in others:
        await client.ask("clear_moves")
    await clock.run_to(13, ann)
    assert ann.owner.count(ann.seat) == 2


async def test_malformed_events_are_ignored(server, enter, undisturbed, log, monkeypatch):
    monkeypatch.setattr(transport, "BURST", 10**6)
    rng, (rogue, rival) = Random(0), await enter(server, "rogue", "rival")

    async def pester(events):
        for event in events * 15:
            await rogue.ask(event, *rng.choices(VALUES, k=rng.randrange(6)))

    await rogue.write(*FRAMES)
    await rogue.ask("join_private", "den", rogue.id)
    await pester(["set_custom_team", "set_custom_options", "set_custom_host", "chat_message"])
    await rogue.ask("cancel")
    await gather_in("den", [rogue, rival])
    await pester(EVENTS[:5])
    await pester(EVENTS)
    assert "Ignored from rogue: a packet that is not a Socket.IO event." in log
    assert len([line for line in log if line.startswith("Ignored")]) == 10


@pytest.mark.parametrize("frame", ["", "nonsense", "4" + "[" * 5000, "42" + " " * 16_384])
async def test_a_frame_that_cannot_be_read_ends_that_connection(
    server, enter, clock, undisturbed, frame
):
    rogue, rival = clients = await enter(server, "rogue", "rival")
    await gather_in("den", clients)
    await rogue.write(frame)
    await rival.expect("disable_rematch")
    await clock.run_to(2)
    await rival.expect("game_won")
    await dropped(rogue)


async def test_an_oversized_post_is_refused(server, http, undisturbed):
    url = f"{server.url}/socket.io/?EIO=4&transport=polling"
    url += f"&sid={json.loads((await (await http.get(url)).text())[1:])['sid']}"
    assert (await http.post(url, data="4" * 20_000)).status == 413
    assert "A message may have 16,384 bytes." in await (await http.get(url)).text()


@pytest.mark.parametrize("frame", ['42["attack",0,1]', '42["stars_and_rank"]', "42["])
async def test_a_flood_ends_that_connection(server, enter, undisturbed, monkeypatch, frame):
    monkeypatch.setattr(transport, "PER_SECOND", 0)
    [rogue] = await enter(server, "rogue")
    await rogue.write(*[frame] * transport.BURST)
    assert await dropped(rogue) == ["You are sending too many messages."]


async def test_a_move_queue_has_an_end(server, enter):
    ann, _ = clients = await enter(server, "ann", "bob")
    await gather_in("den", clients)
    await ann.write(*['42["attack",0,1]'] * 1200)
    await ann.ask("nothing")
    assert len(next(iter(server.state.matches)).live.queues[0]) == match.QUEUE_LIMIT


async def test_a_client_that_never_reads_is_dropped(server, http, log, monkeypatch):
    monkeypatch.setattr(transport, "MAX_UNREAD", 20)
    url = f"{server.url}/socket.io/?EIO=4&transport=polling"
    url += f"&sid={json.loads((await (await http.get(url)).text())[1:])['sid']}"
    await http.post(url, data="\x1e".join(["40", *['42["stars_and_rank"]'] * 20]))
    await until(lambda: "Disconnected Anonymous: You have left 20 messages unread." in log)
    await http.get(url)


async def test_a_full_server_turns_newcomers_away(server, http, undisturbed, monkeypatch):
    monkeypatch.setattr(transport, "MAX_CONNECTIONS", 2)
    assert (await http.get(f"{server.url}/socket.io/?EIO=4&transport=polling")).status == 503


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://friend.example"}, 200),
        ({"Origin": "https://stranger.example"}, 403),
        ({"Host": "stranger.example"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
async def test_other_sites_pages_are_kept_out(serve, http, headers, status):
    server = await serve(origins=["https://friend.example"])
    url = f"{server.url}/socket.io/?EIO=4&transport=polling"
    answer = await http.get(url, headers=headers)
    assert answer.status == status
    if answer.ok:
        await http.post(f"{url}&sid={json.loads((await answer.text())[1:])['sid']}", data="1")
