import copy
import runpy
from pathlib import Path

import numpy as np
import pytest

import sparring
from sparring.games.generals import Board, Modifier, Move, generate
from sparring.games.generals.kit import FAR, Kit
from tests.generals.kit.watching import Watcher, clear

TACTICIAN = Path(__file__).parents[3] / "examples" / "tactician.py"


def test_distances_go_round_mountains_and_end_on_cities():
    kit = clear("A1 # . 40c .\n. . . # B1").kit
    assert kit.neighbours(0) == [5]
    assert kit.distances(0).tolist() == [[0, FAR, 4, 5, FAR], [1, 2, 3, FAR, FAR]]
    assert kit.distances([0, 2])[1].tolist() == [1, 2, 1, FAR, FAR]
    assert kit.distances(kit.cities)[1, 4] == 2


def test_all_is_right_on_a_torus():
    kit = clear("A9 . . . b1\n. . B30 . .\n. . . . .", modifiers=[Modifier.TORUS]).kit
    assert sorted(kit.neighbours(0)) == [1, 4, 5, 10]
    assert kit.distances(0)[2].tolist() == [1, 2, 3, 3, 2]
    assert kit.path(0, 3).route == (0, 4, 3)
    assert kit.captures()[0] == Move(0, 4)
    assert len(kit.threat().route) == 4


def test_a_path_picks_up_army_and_ends_where_the_stack_is_spent():
    kit = clear("A5 a1 a1 b1 b9 . B1\na9 a9 a9 # # # #").kit
    assert kit.path(0, 2).route == (0, 1, 2)
    assert kit.path(0, 9).route == (0, 7, 8, 9)
    short = clear("A3 . . . . B1").kit.path(0, 5)
    assert (short.route, short.army) == ((0, 1, 2), 1)
    assert kit.path(1, 3) is kit.path(0, 10) is kit.path(4, 0) is None


def test_the_memory_keeps_what_the_fog_has_covered():
    watcher = Watcher("A1 . . a1 B9\n. # . 40c .", turn=10)
    watcher.play(theirs=(4, 3), times=1)
    watcher.play(times=5)
    kit = watcher.kit
    assert not kit.view.visible[:, 3:].any()
    assert kit.generals == {0: 0, 1: 4}
    assert kit.likely_general == 4
    assert np.flatnonzero(kit.cities).tolist() == [8]
    assert np.flatnonzero(kit.mountains).tolist() == [6]
    assert kit.last_seen[0].tolist() == [16, 16, 10, 11, 10]
    assert kit.enemy[0].tolist() == [False, False, False, True, True]
    assert kit.exposed[0].tolist() == [False, False, True, True, True]
    assert kit.hidden_army == watcher.board.total_army[1] - 2


def test_a_castle_is_noticed_under_the_fog():
    watcher = Watcher("A1 . . # b60 B1", turn=0, rules="competition")
    watcher.play(theirs=(4, 4))
    assert np.flatnonzero(watcher.kit.cities & watcher.kit.enemy).tolist() == [4]
    assert watcher.kit.rival_cities == 1


def test_the_opening_takes_25_tiles():
    watcher = Watcher(Board(generate(0)))
    while watcher.board.turn < 50:
        watcher.play(watcher.kit.opening())
    assert watcher.board.total_land[0] == 25
    assert watcher.kit.opening() is None


def test_captures_are_theirs_first_and_by_the_smallest_stack():
    kit = clear(". a9 b1 a3 .~ A2 .\n# 3c # b2 # # B9").kit
    assert kit.captures() == [Move(3, 2), Move(1, 2), Move(5, 6), Move(1, 0)]


def test_a_walk_goes_for_what_is_worth_most():
    kit = clear(". . A9 a1 b1 b1 b1 # B1").kit
    assert kit.expand().route == (2, 3, 4, 5, 6)
    assert kit.expand([9, 1, 0, 0, 1, 1, 1, 0, 0]).route == (2, 1, 0)
    assert kit.expand(keep=kit.home) is None
    assert kit.expand().route == (2, 3, 4, 5, 6)


def test_a_threat_comes_with_a_defence_that_holds():
    watcher = clear("# # # # # a7 #\nB1 b28 a1 a1 a1 A5 a7\n# # # # # a7 #")
    threat = watcher.kit.threat()
    assert (threat.route, threat.moves, threat.holds) == ((8, 9, 10, 11, 12), 4, True)
    assert threat.excess == 15
    for step, source in enumerate(threat.route[:-1]):
        watcher.play((*threat.defence.moves, None)[step], (source, source + 1))
    assert watcher.board.alive[0]


def test_a_defence_and_an_attack_go_round_a_neutral_city():
    defence = clear("B1 b40 a1 a1 a1 a1 a1 A5 a1 45c a50\n# # # # # # # # a1 a1 a1").kit.threat()
    assert defence.holds
    assert len(defence.defence.moves) == 5
    assert clear("B1 b30 45c A5\n# a1 a1 a1").kit.threat().moves == 4


def test_stacks_that_merge_are_a_threat_and_one_that_falls_short_is_none():
    assert not clear("B1 # b15 b15 a1 a1 A20").kit.threat().holds
    assert clear("B1 # b1 b15 a1 a1 A20").kit.threat() is None


def test_stacks_of_two_enemies_do_not_merge():
    assert clear("B1 # C1 # b15 c15 a1 a1 A20").kit.threat() is None
    assert clear("B1 # C1 # c15 c15 a1 a1 A20").kit.threat().moves == 4


def test_army_that_joins_an_ally_still_blocks_the_way():
    kit = clear("B1 # C1 # b30 c20 a21 A1", teams=[1, 2, 1]).kit
    assert kit.peril(Move(6, 5)) == 0


def test_a_castle_spends_the_army_that_blocked_the_way():
    kit = Watcher("B1 b30 a50 A1", turn=110, rules="competition").kit
    assert kit.peril() == kit.peril(Move.build(1)) == 0
    assert kit.peril(Move.build(2)) > 0.7


def test_a_move_that_opens_the_way_is_perilous():
    kit = clear("B1 b30 a1 a40 a1 A5\n# # # a1 # #\n# # # a1 # #").kit
    assert kit.threat() is None
    assert kit.peril() == kit.peril(Move(3, 4)) == kit.peril(Move(0, 1)) == 0
    assert clear("B1 b30 A40 a1").kit.peril(Move(2, 3)) > 0.7
    assert kit.army[0, 3] == 40


def test_a_kill_is_found_and_works():
    watcher = clear("A1 . . a20 a1 b1 B28\n# # # # a20 # #")
    for move in watcher.kit.kill().moves:
        watcher.play(move)
    assert watcher.board.winners == [0]
    assert clear("A1 . . a20 a1 b1 B28").kit.kill() is None


def test_a_kill_is_certain_only_if_no_help_could_come():
    kit = clear("A1 a30 b1 B9 b30").kit
    assert kit.kill().route == (1, 2, 3)
    assert kit.kill(certain=True) is kit.kill(within=1) is kit.kill(margin=20) is None
    assert clear("A1 a30 b1 B9 # b30").kit.kill(certain=True).army == 18


def test_a_view_of_another_game_starts_afresh_and_the_same_view_changes_nothing():
    kit = clear("A9 . B1").kit
    for text in ("A1 . . B1", "B1 . . A1"):
        view = Watcher(text).board.view(0)
        kit.update(view)
        before = kit.states.tobytes()
        kit.update(view)
        assert kit.generals == {0: view.generals[0]}
        assert kit.states.tobytes() == before


def test_a_copy_goes_on_by_itself():
    watcher = clear("A9 . . B1")
    twin, before = copy.deepcopy(watcher.kit), watcher.kit.army
    watcher.board.step([Move(0, 1)])
    twin.update(watcher.board.view(0))
    assert twin.states["army"][0, 1] == twin.army[0, 1] == 8
    assert np.array_equal(watcher.kit.army, before)


def test_a_dead_player_gets_no_plans():
    watcher = clear("A1 B30 a9 . C1")
    watcher.play(theirs=(1, 0))
    kit = watcher.kit
    assert kit.threat() is kit.kill() is kit.expand() is kit.gather(1, 5) is kit.opening() is None
    assert kit.captures() == []


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda kit: Kit().distances(0), "no view yet"),
        (lambda kit: kit.update(None), "takes a view"),
        (lambda kit: kit.gather(3, 5), "from 0 to 2, not 3"),
        (lambda kit: kit.path((0, 0), 1), "row . width . column"),
        (lambda kit: kit.neighbours(-1), "not -1"),
        (lambda kit: kit.distances(np.ones((2, 2), bool)), "mask is shaped"),
        (lambda kit: kit.expand([1]), "worth is shaped"),
    ],
)
def test_a_wrong_call_is_named(call, cause):
    with pytest.raises(sparring.UsageError, match=cause):
        call(clear("A9 . B1").kit)


def test_the_tactician_is_short_and_beats_the_partners():
    """It wins about two games in three."""
    assert len(TACTICIAN.read_text("utf-8").splitlines()) <= 150
    summary = sparring.match("generals", str(TACTICIAN), "rusher", games=30, seed=1, workers=0)
    ours = summary.to_json()["bots"][0]
    assert ours["score"] > 0.45
    assert ours["faults"] == ours["stats"]["discarded"] == 0


@pytest.mark.parametrize(
    "settings",
    [
        {"players": 4, "teams": [1, 1, 2, 2], "swamps": 0.1, "deserts": 0.1},
        {"players": 3, "modifiers": list(set(Modifier) - {Modifier.CRYSTAL_CLEAR})},
        {"rules": "competition"},
    ],
    ids=["teams", "modifiers", "competition"],
)
def test_the_tactician_plays_legally_in_any_game(settings):
    board, kind = Board(generate(2, **settings)), runpy.run_path(TACTICIAN)["Tactician"]
    bots = [kind() for _ in range(board.players)]
    for seat, bot in enumerate(bots):
        bot.start(sparring.Seat(seat, board.players, seat))
    while board.turn < 200 and not board.over:
        for seat, bot in enumerate(bots):
            move = bot.act(board.view(seat)) if board.alive[seat] else None
            assert move is None or board.offer(seat, move)
        board.step()
    assert board.total_land.sum() > 25 * board.players
    assert bots[0].overlay().heat["enemy general"].shape == board.army.shape
