"""The client against a scripted server, which does what has broken other clients."""

import pytest

from sparring.arena.runs.store import Store
from sparring.core.errors import SparringError
from sparring.games.generals.export import as_replay
from sparring.games.generals.game import Generals
from sparring.games.generals.replays import Playback, read
from sparring.games.generals.replays.writing import as_gior
from sparring.games.generals.scenario import Modifier
from tests.generals.online.rig import DEFAULT_OPTIONS, room_update, until
from tests.generals.online.script import FOG, begin, play, update, win
from tests.shared import outside

pytestmark = pytest.mark.anyio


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


async def test_two_surrenders_in_one_half_turn_keep_their_order(site, connect):
    client = connect(site.url, "east.py")
    await begin(site, "abc")
    for dead in ([], [2], [2, 1]):
        await site.say("game_update", update(5, players=3, dead=dead), None)
    assert (await win(site, client))[0].outcome.places == (1, 2, 3)
