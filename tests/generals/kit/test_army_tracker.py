from itertools import islice

import pytest

from sparring.games.generals.engine.layout import NOWHERE
from sparring.games.generals.kit.belief.army_tracker import EXPANDED, FOUGHT, UNSEEN
from sparring.games.generals.kit.state import NEVER
from sparring.games.generals.replays import Playback, read
from tests.generals.kit.watching import Watcher


def test_hidden_cities_are_counted_from_growth():
    watcher = Watcher("A1 . . b1c b1c B1", turn=60)
    watcher.play(times=6)
    assert watcher.theirs["producers"] == 3
    assert watcher.theirs["hidden_army"] == 9


@pytest.mark.parametrize("turn", [60, 61, 99])
@pytest.mark.parametrize("garrison", [3, 45])
def test_a_purchase_under_the_fog_is_noticed_at_once(turn, garrison):
    watcher = Watcher(f"A1 . . {garrison}c B60", turn=turn)
    watcher.play(theirs=(4, 3))
    assert watcher.theirs[["producers", "bought_at"]].tolist() == (2, turn + 1)
    watcher.play(times=8)
    assert watcher.theirs["producers"] == 2


def test_their_attack_on_a_city_in_our_sight_is_not_our_loss():
    watcher = Watcher("A5 45c b30 B1", turn=60)
    watcher.play(theirs=(2, 1))
    assert watcher.theirs[["producers", "bought_at"]].tolist() == (1, 61)


def test_a_fight_is_no_purchase():
    watcher = Watcher("A1 a30 b50 b1 B1", turn=61)
    watcher.play(theirs=(2, 1))
    assert watcher.state["casualties"] == 30
    assert watcher.theirs[["producers", "bought_at", "action"]].tolist() == (1, NEVER, FOUGHT)


def test_deserts_get_no_bonus():
    watcher = Watcher(f"A1 {'a1: ' * 16}. B1\n{'b1: ' * 18}b1", turn=99)
    watcher.play()
    assert watcher.state["casualties"] == 0
    assert watcher.theirs[["producers", "bought_at", "action"]].tolist() == (1, NEVER, UNSEEN)


def test_a_city_that_we_take_is_no_longer_theirs():
    watcher = Watcher("A30 b2c b1 . B1", turn=60)
    assert watcher.theirs["producers"] == 1
    watcher.play(times=2)
    assert watcher.theirs["producers"] == 2
    watcher.play((0, 1))
    assert watcher.theirs["producers"] == 1


def test_unexplained_moves_pile_up_their_army():
    watcher = Watcher("A1 . . . b5 b5 b5 b5 B5", turn=60)
    watcher.play(theirs=(4, 3))
    assert watcher.theirs["action"] == EXPANDED
    before = watcher.theirs["gathered"]
    watcher.play(theirs=(5, 6))
    watcher.play(theirs=(6, 7))
    assert watcher.theirs["action"] == UNSEEN
    assert before + 4 < watcher.theirs["gathered"] <= watcher.theirs["hidden_army"]


def test_a_stack_is_followed_into_the_fog_and_out():
    watcher = Watcher("A1 b20 b1 b1 B1", turn=60)
    watcher.play(theirs=(1, 2))
    assert watcher.fog_stack[["tile", "army", "turn"]].tolist() == (1, 19, 61)
    watcher.play(theirs=(2, 1))
    assert watcher.fog_stack["tile"] == NOWHERE
    assert watcher.plane("emerged")[1] == 19


def test_a_stack_that_eats_along_our_trail_leaves_no_fog_stack():
    watcher = Watcher("A1 a1 a1 a1 b20 b1 B1", turn=60)
    watcher.play(theirs=(4, 3))
    assert watcher.fog_stack["tile"] == NOWHERE
    assert watcher.plane("army")[3:5].tolist() == [18, 1]
    assert not watcher.plane("emerged").any()


def test_a_stack_that_takes_our_last_tile_in_sight_is_followed():
    watcher = Watcher("A1 . . a1 b20 b1 B1", turn=60)
    watcher.play(theirs=(4, 3))
    assert watcher.fog_stack[["tile", "army"]].tolist() == (3, 18)


def test_with_no_scoreboard_they_are_taken_to_be_like_us():
    watcher = Watcher("A7 a3c . . B90", turn=60, modifiers=[4])
    watcher.play(times=4)
    assert watcher.theirs[["land", "army", "producers"]].tolist() == (2, 14, 2)


def test_the_count_of_cities_holds_in_real_games(replay_sets):
    right = []
    for replay in islice(read(replay_sets / "ladder.tar.xz"), 20):
        playback = Playback(replay)
        watcher, board = Watcher(playback.board), playback.board
        while playback.step():
            watcher.look()
            if cities := (board.cities & (board.owner == 1)).sum():
                right.append(watcher.theirs["producers"] == 1 + cities)
    assert len(right) > 500
    assert sum(right) > 0.99 * len(right)
