"""The client against a scripted server, which does what has broken other clients."""

import asyncio
import itertools
import json
import os
import stat

import pytest

from sparring.arena.bots.specs import parse_bots
from sparring.arena.runs.store import Store
from sparring.core.errors import SparringError, UsageError
from sparring.games.generals.export import as_replay
from sparring.games.generals.game import Generals
from sparring.games.generals.online.addresses import locate
from sparring.games.generals.online.client import player
from sparring.games.generals.online.client.accounts import Accounts
from sparring.games.generals.online.client.request import Request
from sparring.games.generals.online.protocol import RoomOptions
from sparring.games.generals.replays import Playback, read
from sparring.games.generals.replays.writing import as_gior
from sparring.games.generals.scenario import Modifier
from tests.generals.online.rig import DEFAULT_OPTIONS, StandIn, room_update, until
from tests.shared import outside

pytestmark = pytest.mark.anyio

FOG = -3


@pytest.fixture
async def site(stack, write, monkeypatch):
    """`east.py` always moves from the first tile to the second."""
    write("east.py", "def act(view):\n    return 0, 1\n")
    monkeypatch.setattr(player, "REPEAT", 0.02)
    monkeypatch.setattr("sparring.games.generals.online.client.results._PAUSES", [0])
    site = StandIn()
    site.url = await stack.enter_async_context(site.serving)
    return site


async def begin(site, names=("me", "you"), *surplus):
    await site.expect("join_private")
    start = {"playerIndex": 0, "usernames": [*names], "replay_id": "abc", "chat_room": "game_1"}
    await site.say("game_start", start, *surplus)


def update(turn, *, settled=10**6, players=2, dead=(), **changes):
    """A map of four tiles in a row. The scores are in leaderboard order, which is backwards."""
    scores = [
        {"i": i, "total": 10 * (i + 1), "tiles": i + 1, "dead": i in dead} for i in range(players)
    ]
    return {
        "turn": turn,
        "map_diff": [0, 10, 4, 1, 5, 0, 0, 0, 0, -1, FOG, FOG],
        "cities_diff": [0, 0],
        "generals": [0] + [-1] * (players - 1),
        "scores": scores[::-1],
        "attackIndex": settled,
    } | changes


async def play(site, *updates):
    for each in updates:
        await site.say("game_update", each)
        await site.expect("attack")


async def win(site, client):
    await site.say("game_won")
    await site.say("game_over")
    return await client.done()


def turns(bots):
    return [view.turn for view in bots.games[-1].views]


async def test_a_whole_game_with_surplus_arguments(site, connect, bots):
    client = connect(site.url, "east.py", chat=["good luck"])
    await site.expect("set_username")
    assert len(bots.practice[0].moves) > 1
    await begin(site, ("me", "you"), None, "more")
    await site.say("game_update", update(1), None, 7)
    assert await site.expect("attack") == [0, 1, False, 1]
    await site.say("chat_message", "game_1", {"username": "you", "text": "hi"}, None)
    await site.say("something_new", 1, 2, 3)
    await site.say("game_won", None, None)
    await site.say("game_over", None, None)
    [game] = await client.done()
    assert (game.outcome.scores, game.link) == ((1, 0), f"{site.url}/replays/abc")
    assert site.heard("chat_message") == [["game_1", "good luck"]]
    assert client.said("you says: hi")
    assert (turns(bots), bots.games[0].outcome.scores) == ([0, 1], (1, 0))
    await site.expect("leave_game")


async def test_scores_are_looked_up_by_player(site, connect, bots):
    connect(site.url, "east.py")
    await begin(site, "abc")
    await play(site, update(5, players=3, dead=[1]))
    [view] = bots.games[0].views
    assert (list(view.total_army), list(view.total_land)) == ([10, 20, 30], [1, 2, 3])
    assert list(view.alive) == [True, False, True]


async def test_a_repeated_turn_is_patched_in_but_not_played(site, connect, bots):
    client = connect(site.url, "east.py")
    await begin(site, "abc")
    await play(site, update(5, players=3))
    await site.say("game_update", update(5, players=3, dead=[2], map_diff=[3, 1, 9, 6]))
    await site.say("afk_warning")
    await until(lambda: client.said("doing too little"))
    await play(site, update(6, players=3, dead=[2], map_diff=[10]))
    await win(site, client)
    assert (turns(bots), len(site.heard("attack"))) == ([5, 6], 2)
    assert bots.games[0].views[1].army[0, 1] == 9


async def test_a_known_general_turns_into_a_city(site, connect, bots):
    connect(site.url, "east.py")
    await begin(site, "abc")
    await play(
        site,
        update(5, players=3, generals=[0, 1, -1], map_diff=[0, 10, 4, 1, 5, 2, 0, 0, 0, 1, 2, FOG]),
        update(6, players=3, dead=[1], cities_diff=[0, 1, 1], map_diff=[7, 1, 2, 2]),
    )
    before, after = bots.games[0].views
    assert (before.generals[1], before.cities[0, 1]) == (1, False)
    assert (after.generals[1], after.cities[0, 1], after.owner[0, 1]) == (-1, True, 2)


async def test_updates_after_a_loss_are_not_played(site, connect, bots):
    client = connect(site.url, "east.py", games=2)
    await begin(site, "abc")
    await play(site, update(5, players=3))
    await site.say("game_lost", {"killer": 1})
    await site.say("game_update", update(6, players=3, dead=[0]))
    await site.expect("leave_game")
    await site.say("game_update", update(7, players=3, dead=[0], map_diff=[10]))
    await site.say("game_over")
    await begin(site)
    await play(site, update(3))
    lost, won = await win(site, client)
    assert (lost.outcome.places, lost.steps, won.outcome.places) == ((3, 1, 1), 6, (1, 2))
    assert [[view.turn for view in each.views] for each in bots.games] == [[5], [3]]


async def test_a_slow_bot_drops_its_move_and_gets_the_newest_turn(site, connect, bots):
    client = connect(site.url, "east.py")
    await begin(site)
    bots.thinking.clear()
    await site.say("game_update", update(5))
    await until(lambda: bots.games and turns(bots))
    for turn in (6, 7, 8):
        await site.say("game_update", update(turn))
    await site.say("afk_warning")
    await until(lambda: client.said("doing too little"))
    bots.thinking.set()
    await site.expect("attack")
    [game] = await win(site, client)
    assert (turns(bots), len(site.heard("attack")), game.ours[0].late) == ([5, 8], 1, 1)


async def test_a_move_that_missed_its_turn_is_cleared(site, connect):
    connect(site.url, "east.py")
    await begin(site)
    await play(site, *(update(5 + n, settled=done) for n, done in enumerate([0, 1, 1, 3])))
    sent = [event for event, *_ in site.events if event in ("attack", "clear_moves")]
    assert sent == ["attack", "attack", "clear_moves", "attack", "attack"]


async def test_a_bot_that_fails_surrenders(site, connect, write):
    client = connect(site.url, write("bad.py", "def act(view):\n    1 / (view.turn - 9)\n"))
    await begin(site)
    await site.say("game_update", update(9))
    await site.expect("surrender")
    await site.say("game_lost", {"surrender": True})
    await site.say("game_over")
    [game] = await client.done()
    assert (game.outcome.reason, game.ours[0].fault.step) == ("surrender", 9)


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
    "changes",
    [
        {"map_diff": [99]},
        {"map_diff": [0, 11, 4, 1, *[0] * 9]},
        {"scores": None},
        {"generals": [50, 0]},
        {"turn": "soon"},
    ],
)
async def test_a_senseless_update_is_an_error_not_a_view(site, connect, bots, changes):
    client = connect(site.url, "east.py")
    await begin(site)
    await site.say("game_update", update(1) | changes)
    with pytest.raises(SparringError):
        await client.done()
    assert not any(each.views for each in bots.games)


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


async def test_a_game_as_the_live_server_sends_it_with_things_that_are_new(site, connect, bots):
    client, names = connect(site.url, "east.py"), ["you", "[Bot] east"]
    await site.expect("join_private")
    await site.say("chat_message", "chat_custom_queue_den", {"text": "[Bot] east joined."})
    await site.say("queue_update", room_update(names, 1, weather="rain") | {"season": [1]})
    await site.say("notify", "Somebody joined", "There are now 2 players.")
    await site.say("error_of_a_new_kind", {"code": 7})
    await site.expect("set_force_start")
    await site.say("pre_game_start")
    await site.say("chat_message", "game_1", {"text": " Chat is being recorded."})
    options = DEFAULT_OPTIONS | {"modifiers": [7, 99], "weather": {"rain": 1}}
    start = {"playerIndex": 1, "playerColors": [0, 9], "usernames": names, "teams": [1, 2]}
    start |= {"replay_id": "abc", "chat_room": "game_1", "game_type": "custom", "options": options}
    start |= {"swamps": [], "deserts": [], "lights": [], "moons": [3]}
    start |= dict.fromkeys(["chessClock", "chessClockConfig", "queue_chat"])
    await site.say("game_start", start, None)

    def live(turn, map_diff, *, left=False, **more):
        rows = [{"i": i, "color": 9 * i, "total": 5, "tiles": 1, "has_kill": False} for i in (1, 0)]
        rows[0] |= {"dead": False, "mood": "good"}
        rows[1] |= {"dead": left} | ({"neutralize_in": 0.02} if left else {})
        shape = {"scores": rows, "generals": [-1, 0], "attackIndex": turn - 1, "deserts_diff": [0]}
        return update(turn, map_diff=map_diff, **shape, **more)

    tiles = [4, 1, 5, 0, 0, 0, 1, -1, FOG, FOG, 0, 60, -1, 0]
    ratings = {"stars": [0, 0], "alt_stars": [None, None], "uncertainties": [3, 3]}
    await play(site, live(1, [0, 14, *tiles], **ratings), live(2, [2, 1, 6, 11], pings=[]))
    await site.say("disable_rematch")
    await site.say("chat_message", "game_1", {"text": "you left.", "playerColor": 0, "turn": None})
    await site.say("game_update", live(3, [8, 2, -1, 0, 4], left=True, rawVisible=[2, 2, 1, 1]))
    await site.say("game_won", None, None)
    await site.say("chat_message", "game_1", {"text": "[Bot] east wins!", "multiText": None})
    await site.say("game_over", None, None)

    [game], [played] = await client.done(), bots.games
    assert (game.outcome.scores, game.outcome.reason, game.steps) == ((0, 1), "surrender", 3)
    assert (turns(bots), played.seat.move_time, game.ours[0].late) == ([0, 1, 2], 0.5, 0)
    view = played.views[-1]
    assert (view.army.tolist(), view.owner.tolist()) == ([[6, 0, 0, 0]], [[1, -1, FOG, FOG]])
    assert view.modifiers == {7}
    assert client.said("The server sent error_of_a_new_kind")


@pytest.mark.parametrize(
    ("kind", "path"),
    [
        (
            lambda map: map.version == 19 and Modifier.DEFECTION in map.modifiers,
            "/replays/abc.gior",
        ),
        (lambda map: map.version == 20 and map.strongholds, "/replays/abc.gior"),
        (lambda map: Modifier.FADING_SMOG in map.modifiers, "/api/replay/abc"),
    ],
    ids=["defection", "strongholds", "smog-with-the-bucket-down"],
)
async def test_the_moves_of_todays_replays_are_kept(site, connect, db, kind, path):
    games = read(outside("generals/replays/made-19.tar.xz"))
    replay = next(each for each in games if kind(each.scenario))
    board = Playback(replay).run().board
    site.files = {path: as_gior(replay), "/api/serverSettings": b'{"aws_replay_saving_down":true}'}
    client = connect(site.url, "east.py")
    await site.expect("join_private")
    start = {"playerIndex": board.winners[0], "usernames": replay.names, "replay_id": "abc"}
    await site.say("game_start", start | {"teams": board.teams.tolist()}, None)
    [game] = await win(site, client)
    with Store(db) as store:
        kept = as_replay(Generals(), store.record(game.run, game.number), replay.names)
    assert (kept.scenario, len(kept.moves) > 20) == (replay.scenario, True)
    assert str(Playback(kept).run().board) == str(board)


@pytest.mark.parametrize("index", [-1, -100])
async def test_a_bot_that_is_made_a_spectator_joins_again(site, connect, index):
    client = connect(site.url, "east.py")
    await site.expect("join_private")
    await site.say("game_start", {"playerIndex": index, "usernames": ["a", "b"]}, None)
    await site.expect("join_private")
    assert client.said("made this bot a spectator")


async def test_two_surrenders_in_one_half_turn_keep_their_order(site, connect):
    client = connect(site.url, "east.py")
    await begin(site, "abc")
    for dead in ([], [2], [2, 1]):
        await site.say("game_update", update(5, players=3, dead=dead), None)
    assert (await win(site, client))[0].outcome.places == (1, 2, 3)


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
    ("error_set_username", "Not now."),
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


def test_the_secret_is_private_lasting_and_different_for_each_server(secret):
    here, there = locate("127.0.0.1:1"), locate("127.0.0.1:2")
    id = Accounts().user_id(0, "[Bot] a", here)
    assert stat.S_IMODE(secret.stat().st_mode) == 0o600
    secret.write_text("\ufeff" + json.dumps(json.loads(secret.read_text()), indent=2) + "\r\n")
    assert Accounts().user_id(1, "[Bot] a", here) == id
    assert id not in {
        Accounts().user_id(0, "[Bot] b", here),
        Accounts().user_id(0, "[Bot] a", there),
    }
    secret.write_text("{")
    with pytest.raises(SparringError, match="is damaged"):
        Accounts()
    assert secret.read_text() == "{"


def test_ids_from_the_environment_are_kept_from_the_bots(secret, monkeypatch):
    monkeypatch.setenv("SPARRING_USER_ID", "one, two\r")
    accounts = Accounts()
    ids = [accounts.user_id(bot, "[Bot] a", locate("127.0.0.1:1")) for bot in range(3)]
    assert (ids[:2], len(ids[2]), secret.exists()) == (["one", "two"], 24, False)
    assert "SPARRING_USER_ID" not in os.environ


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--username", "mine"], "must begin with [Bot]"),
        (["--username", "[Bot] " + "😀" * 7], "may have 18 characters"),
        (["--username", "[Bot] a", "--username", "[Bot] a"], "a name of its own"),
        (["--room", "den", "--queue", "ffa"], "either --room or --queue"),
        (["--team", "1,2,3"], "3 teams for 2 bots"),
        (["--team", "1,red"], "a number from 1 to 16"),
        (["--queue", "1v1", "--team", "1"], "has no teams"),
        (["--set", "game_sped=2"], "game_speed"),
        (["--set", "width=20"], "width"),
        (["--set", "modifier_options={"], "modifier_options"),
        (["--set", "rules=competition"], "Online games have the classic rules"),
    ],
)
def test_a_wrong_call_is_refused_before_connecting(cli, deaf_url, words, message):
    result = cli("generals", "connect", "random", "metrics", "--server", deaf_url, *words)
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr


def test_names_are_made_to_fit(write):
    bots = parse_bots(
        Generals(), ["planner:level=1", "planner", *[write("a" * 20 + ".py", "")] * 2]
    )
    assert Request(bots=bots, address=locate("127.0.0.1:1"), room="den").all_names == [
        "[Bot] planner",
        "[Bot] planner 2",
        "[Bot] aaaaaaaaaaaa",
        "[Bot] aaaaaaaaaa 2",
    ]


def test_a_server_is_named_as_people_type_it():
    """Only text: nothing here connects."""
    assert locate("local").socket == "http://127.0.0.1:8080"
    assert locate(" ws://localhost:9/socket.io/ ").socket == "http://localhost:9"
    assert locate("Official").socket == "https://botws.generals.io"
    assert locate("official").room_link("a b") == "https://bot.generals.io/games/a%20b"
    for wrong in ("offical", "", "ftp://127.0.0.1", "127.0.0.1:port"):
        with pytest.raises(UsageError, match="local, official or a URL"):
            locate(wrong)
