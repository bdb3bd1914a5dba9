import numpy as np
import pytest

from sparring.games.generals import maps
from sparring.games.generals.board import Board
from sparring.games.generals.scenario import Modifier
from tests.generals.kit.watching import Watcher


def field(*words, side=20):
    """An open board, with each (row, column, word) written on it."""
    rows = [["."] * side for _ in range(side)]
    for row, column, word in words:
        rows[row][column] = word
    return "\n".join(map(" ".join, rows))


def assert_sane(watcher):
    state, chance, theirs = watcher.state, watcher.plane("chance"), watcher.plane("enemy_chance")
    hidden = state["stats"][state["rival"]]["hidden_army"]
    assert chance.sum() == pytest.approx(1, abs=1e-4)
    assert chance[watcher.board.generals[state["rival"]]] > 0
    assert ((theirs >= 0) & (theirs <= 1)).all()
    assert 0 <= state["hidden_stack"] <= hidden
    assert state["garrison"] >= 1
    assert 0 < state["winning"] < 1


def test_at_first_the_general_is_far_away():
    watcher = Watcher(field((2, 2, "A1"), (17, 17, "B1"), (15, 15, "#")))
    chance = watcher.plane("chance").reshape(20, 20)
    rows, columns = np.indices(chance.shape)
    assert chance[abs(rows - 2) + abs(columns - 2) >= 15].sum() > 0.999
    assert chance[15, 15] == chance[1, 1] == 0
    assert chance[5, 5] > 0


@pytest.mark.parametrize("flip", [False, True])
def test_the_general_is_behind_where_they_came_from(flip):
    words = [(2, 2, "A1"), (2, 18, "B16"), *[(2, column, "a1") for column in range(3, 8)]]
    step = 20 if flip else 1
    watcher = Watcher(field(*[(c, r, w) if flip else (r, c, w) for r, c, w in words]), turn=24)
    start = 18 * 20 + 2 if flip else 2 * 20 + 18
    for tile in range(start, start - 10 * step, -step):
        watcher.play(theirs=(tile, tile - step))
    chance, theirs = (watcher.plane(name).reshape(20, 20) for name in ("chance", "enemy_chance"))
    chance, theirs = (chance.T, theirs.T) if flip else (chance, theirs)
    assert np.triu(chance).sum() > 0.7  # The half of the board that they came from.
    assert theirs[2, 9] > 0.3 > 10 * theirs[17, 2]


def test_a_general_in_sight_is_certain():
    watcher = Watcher("A1 a1 B17 b9", turn=60)
    assert watcher.plane("chance").tolist() == [0, 0, 1, 0]
    assert watcher.state["garrison"] == 17


def test_a_general_nearer_than_the_generator_allows_keeps_a_chance():
    assert_sane(Watcher(field((2, 2, "A1"), (2, 6, "B1"))))
    assert_sane(Watcher("A1 . # B1"))


def test_with_nowhere_left_any_fog_will_do():
    watcher = Watcher("A1 . . B1:")
    assert watcher.plane("chance").tolist() == [0, 0, 1, 0]
    watcher = Watcher("A1 . B1:")
    assert watcher.plane("chance").tolist() == [0, 0, 1]


@pytest.mark.parametrize("turn", [150, 1500])
def test_the_stronger_side_is_the_likelier_to_win(turn):
    def winning(ours, theirs):
        words = [(2, column, f"a{ours * turn // 150}") for column in range(3, 19)]
        words += [(17, column, f"b{theirs * turn // 150}") for column in range(1, 17)]
        return Watcher(field((2, 2, "A9"), (17, 17, "B9"), *words), turn=turn).state["winning"]

    assert winning(9, 3) > 0.7 > winning(5, 5) > 0.3 > winning(3, 9)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"width": 5, "height": 5},
        {"width": 50, "height": 50, "swamps": 0.1},
        {"players": 8},
        {"players": 4, "teams": [1, 1, 2, 2]},
        {"modifiers": [Modifier.SILENT_WAR, Modifier.TORUS]},
        {"players": 3, "modifiers": [Modifier.LEAPFROG, Modifier.MISTY_VEIL]},
        {"modifiers": [Modifier.CRYSTAL_CLEAR]},
    ],
    ids=str,
)
def test_beliefs_stay_sane_in_any_kind_of_game(settings):
    board, rng = Board(maps.generate(1, **settings)), np.random.default_rng(0)
    watcher = Watcher(board)
    while board.turn < 200 and board.alive[0] and not board.over:
        assert_sane(watcher)
        options = [board.view(player).legal_moves() for player in range(board.players)]
        board.step([moves[rng.integers(len(moves))] if moves else None for moves in options])
        watcher.look()
