import pytest

from sparring.games.generals import Move, text
from sparring.games.generals.live import Kick, LiveGame


def run(game, until):
    while game.board.turn < until and not game.board.over:
        game.step()
    return game.board


def test_one_acceptable_move_runs_each_half_turn():
    game = LiveGame(text.parse("A9 . . . B1"))
    queue = game.queues[0]
    for index, move in enumerate([Move(3, 2), Move(0, 1), Move(0, -1), Move(1, 2), Move(2, 3)], 1):
        queue.append(move, index)
    assert (game.step(), queue.attack_index) == ([Move(0, 1), None], 2)
    assert (game.step(), queue.attack_index) == ([Move(1, 2), None], 4)
    assert (len(queue), str(game.board)) == (1, "A2 a1 a7 . B2")


def test_undo_and_clear():
    game = LiveGame(text.parse("A9 . . B9"))
    first, second = game.queues
    first.undo()
    first.append(Move(0, 1)), first.append(Move(1, 2)), first.undo()
    second.append(Move(3, 2)), second.clear()
    assert str(run(game, 2)) == "A2 a8 . B10"


def test_the_captured_lose_their_queue():
    game = LiveGame(text.parse("A9 B1 b5 b1 C1"))
    game.queues[0].append(Move(0, 1))
    game.queues[1].append(Move(2, 3)), game.queues[1].append(Move(3, 2))
    game.step()
    assert len(game.queues[1]) == 0


def test_quitting_at_the_start_waits_one_half_turn():
    game = LiveGame(text.parse("A1 . B1"))
    game.surrender(0)
    assert not game.board.over
    assert (run(game, 9).turn, game.board.winners) == (1, [1])


def test_a_faster_game_keeps_a_leavers_land_for_more_half_turns():
    game = LiveGame(text.parse("A1 B1 C1", turn=10), speed=2)
    game.surrender(1)
    assert run(game, 109).owner[0, 1] == 1
    assert run(game, 110).owner[0, 1] == -1


@pytest.mark.parametrize(("kick", "turn"), [(None, 200), (Kick.DUEL, 71), (Kick.CUSTOM, 121)])
def test_the_opening_kick_is_opt_in(kick, turn):
    assert run(LiveGame(text.parse("A1 a1c . B1"), kick=kick), 200).turn == turn


@pytest.mark.parametrize(
    ("picture", "kicked"),
    [
        ("A1 a1c . B1" + " b1" * 9, [1]),
        ("A1 a1c . B1" + " b1" * 10, []),
        ("A1 .\n. B1", []),
        ("A1 . B1", [0, 1]),
    ],
)
def test_land_a_city_or_contact_spares_a_player(picture, kicked):
    game = LiveGame(text.parse(picture), kick=Kick.DUEL)
    run(game, 80)
    assert game.kicked == kicked


def test_an_idle_teammate_is_kicked_and_their_small_realm_passes_on_at_once():
    game = LiveGame(text.parse("A9 . B1 . C1", teams=[1, 1, 2]), kick=Kick.TEAM)
    game.queues[0].append(Move(0, 1))
    assert (run(game, 50).owner[0, 2], game.kicked) == (1, [1])
    assert (run(game, 51).owner[0, 2], run(game, 200).deaths) == (0, [1])


def test_a_slow_game_stalls_sooner():
    game = LiveGame(text.parse("A1 . B9 . C5"), speed=0.25)
    assert (run(game, 2000).turn, game.board.deaths) == (501, [0, 2])


def test_players_are_warned_before_the_kick():
    game = LiveGame(text.parse("A1 a1c . B1"), kick=Kick.DUEL)
    assert (run(game, 48).turn, game.is_warned(1)) == (48, False)
    assert (run(game, 49).turn, game.is_warned(1), game.is_warned(0)) == (49, True, False)


def test_a_leaver_is_a_kill_for_whoever_harmed_them_most_and_the_last_death_for_the_winner():
    game = LiveGame(text.parse("A3 b9 B1 b9 C8 . D1", turn=2))
    game.queues[0].append(Move(0, 1)), game.queues[2].append(Move(4, 3))
    game.step(), game.surrender(1)
    assert (run(game, 52).turn, game.killers) == (52, set())
    assert (run(game, 53).turn, game.killers) == (53, {2})
    game.surrender(0), game.surrender(2)
    assert game.killers == {2, 3}


def test_a_leave_that_decides_the_game_is_followed_by_one_half_turn():
    game = LiveGame(text.parse("A5 . . B1", turn=2))
    game.queues[0].append(Move(0, 1)), game.queues[0].append(Move(1, 2))
    game.leave(1), game.leave(0)
    assert (game.step(), game.step()) == ([Move(0, 1), None], [None, None])
    assert (game.board.turn, game.board.winners) == (3, [0])
    assert (game.killers_in_play, game.killers) == (set(), {0})
