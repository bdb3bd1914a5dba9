"""The client before a game: names, refusals, throttles, options and votes."""

import asyncio
import itertools

import pytest

from sparring.core.errors import SparringError
from sparring.games.generals.online.client import player
from sparring.games.generals.online.protocol import RoomOptions
from tests.generals.online.rig import room_update, until
from tests.generals.online.script import begin, win

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize("started", [False, True])
async def test_a_disconnect_before_the_first_update_is_no_game(site, connect, started):
    client = connect(site.url, "east.py")
    await (begin(site) if started else site.expect("join_private"))
    await site.hang_up()
    await begin(site)
    assert len(await win(site, client)) == 1
    assert client.said("was lost. Trying again in")
    assert bool(client.said("cut off")) == started


@pytest.mark.parametrize("started", [False, True])
@pytest.mark.parametrize(
    ("event", "words"),
    [
        ("gio_error", "reported an error"),
        ("error_join_queue", "refused to let this player join"),
        ("error_kicked", "host removed"),
        ("error_queue_full", "room is full"),
    ],
)
async def test_an_error_before_the_first_update_is_explained(site, connect, started, event, words):
    client = connect(site.url, "east.py")
    await (begin(site) if started else site.expect("join_private"))
    await site.say(event, f"No, {site.heard('set_username')[0][0]}.")
    with pytest.raises(SparringError, match=rf'{words}.*It said: "No, \*\*\*."'):
        await client.done()
    assert not client.games


@pytest.mark.parametrize(
    ("error", "known"), [("", None), (None, None), ("You already have a username!", "[Bot] old")]
)
async def test_an_empty_name_error_or_an_old_name_is_success(site, connect, error, known):
    site.name_error, site.known_name = error, known
    client = connect(site.url, "east.py", names=["[Bot] new"])
    await site.expect("join_private")
    assert bool(client.said("named [Bot] old already")) == bool(known)


async def test_a_refused_name_is_an_error(site, connect):
    site.name_error = "This username is already taken."
    with pytest.raises(SparringError, match=r"already taken.*--username"):
        await connect(site.url, "east.py", names=["[Bot] new"]).done()


async def test_it_votes_until_its_vote_is_counted(site, connect):
    client = connect(site.url, "east.py")
    await site.expect("join_private")
    lobby = {"numPlayers": 2, "numForce": [0], "usernames": ["host", "[Bot] east"]}
    await site.say("queue_update", lobby)
    for _ in range(3):
        assert await site.expect("set_force_start") == ["den", True]
    await site.say("queue_update", lobby | {"numForce": [1]})
    assert await stops_voting(site, client)
    await site.say("queue_update", room_update(["host", "[Bot] east", "newcomer"], 1))
    assert await site.expect("set_force_start") == ["den", True]
    await site.say("pre_game_start")  # All that the deciding vote brings.
    assert await stops_voting(site, client)


async def stops_voting(site, client):
    notices = len(client.said("about to restart"))
    await site.say("server_restart")
    await until(lambda: client.said("about to restart")[notices:])
    await client.session.players[0]._connection.emit("marker")
    await site.expect("marker")
    votes = len(site.heard("set_force_start"))
    await asyncio.sleep(10 * player.REPEAT)
    return len(site.heard("set_force_start")) == votes


@pytest.mark.parametrize("index", [-1, -100])
async def test_a_bot_that_is_made_a_spectator_joins_again(site, connect, index):
    client = connect(site.url, "east.py")
    await site.expect("join_private")
    await site.say("game_start", {"playerIndex": index, "usernames": ["a", "b"]}, None)
    await site.expect("join_private")
    assert client.said("made this bot a spectator")


@pytest.mark.parametrize(
    ("owner", "echo", "requests", "complaint"),
    [
        (1, {}, 1, None),
        (1, {"game_speed": None, "width": 0.5}, 1, None),
        (1, {"game_speed": 2}, 3, "The server did not set game_speed."),
        (0, {"game_speed": 4}, 0, None),
        (0, {}, 0, "Only the room's host sets options, so it chooses game_speed."),
    ],
)
async def test_an_option_is_refused_only_if_another_value_is_shown(
    site, connect, owner, echo, requests, complaint
):
    wanted = {"game_speed": 4, "width": 0.5, "modifiers": [0, 7]}
    client = connect(site.url, "east.py", options=RoomOptions.parse(wanted, "room"))
    await site.expect("join_private")
    lobby = room_update(["you", "[Bot] east"], 1, owner=owner, modifiers=[7, 0], **echo)
    await site.say("queue_update", lobby)
    await until(lambda: client.said("Waiting in") and client.session.players[0].settled)
    await until(lambda: len(site.heard("set_custom_options")) >= requests)
    assert [sent["game_speed"] for _, sent in site.heard("set_custom_options")] == [4] * requests
    assert client.said(" set") == ([f"[Bot] east: {complaint}"] if complaint else [])


THROTTLES = [
    ("error_banned", "Too many connection attempts."),
    ("error_banned",),
    ("error_set_username", "Not now, [Bot] east."),
]


@pytest.mark.parametrize("refusal", THROTTLES)
async def test_a_throttle_is_waited_out_with_longer_and_longer_pauses(
    site, connect, monkeypatch, refusal
):
    monkeypatch.setattr(player, "FIRST_RETRY_SECONDS", 0)
    site.first_answers = [refusal] * 3
    client = connect(site.url, "east.py")
    await begin(site)
    assert len(await win(site, client)) == 1
    gaps = [after - before for before, after in itertools.pairwise(site.named_at)]
    assert all(gap >= least for gap, least in zip(gaps, [0.04, 0.08, 0.16], strict=True))
    assert len({tuple(account) for account in site.heard("set_username")}) == 1
    assert (len(client.said("Trying again")), client.said("--username")) == (3, [])


async def test_a_ban_that_answers_the_join_is_waited_out_too(site, connect):
    client = connect(site.url, "east.py")
    await site.expect("join_private")
    await site.say("error_banned", f"Slow down, {site.heard('set_username')[0][0]}.")
    await begin(site)
    assert len(await win(site, client)) == 1
    assert client.said('It said: "Slow down, ***."')


async def test_a_ban_that_comes_with_the_handshake_is_heard(site, connect):
    async def turn_away(sid, *_):
        await site.server.emit("error_banned", "Too many.", to=sid)
        await site.server.disconnect(sid)

    site.server.on("connect", turn_away)
    with pytest.raises(SparringError, match=r'It said: "Too many.*--retry'):
        await connect(site.url, "east.py", retry=0).done()


@pytest.mark.parametrize("refusal", THROTTLES)
async def test_a_refusal_that_does_not_pass_ends_it(site, connect, refusal):
    site.first_answers = [refusal] * 100
    with pytest.raises(SparringError, match="wait longer with --retry") as raised:
        await connect(site.url, "east.py", retry=0.1).done()
    assert ("--username" in str(raised.value)) == (refusal[0] == "error_set_username")


@pytest.mark.parametrize("place", [{"room": "den"}, {"queue": "1v1"}])
async def test_a_join_that_is_never_answered_is_reported(site, connect, monkeypatch, place):
    monkeypatch.setattr(player, "JOIN_SECONDS", 0.05)
    with pytest.raises(SparringError, match=r"not answered the request to join .*(den|queue)\.$"):
        await connect(site.url, "east.py", retry=0.2, **place).done()


async def test_a_queue_that_only_removes_the_bot_is_reported(site, connect):
    client = connect(site.url, "east.py", queue="2v2", retry=0)
    await site.expect("join_team")
    await site.say("removed_from_queue", "team")
    with pytest.raises(SparringError, match="not let into the 2v2 queue"):
        await client.done()


async def test_it_backs_off_and_then_gives_up(connect, deaf_url, monkeypatch):
    monkeypatch.setattr(player, "FIRST_PAUSE", 0.1)
    monkeypatch.setattr(player, "LONGEST_PAUSE", 0.4)
    client = connect(deaf_url, "random", retry=60)
    await until(lambda: len(client.lines) >= 3)
    pauses = [float(line.split()[-2]) for line in client.lines]
    assert pauses[0] == 0.1 < 0.3 <= pauses[2] <= 0.5
    with pytest.raises(SparringError, match=r"nothing is listening there.*server` starts one"):
        await connect(deaf_url, "random", retry=0).done()
