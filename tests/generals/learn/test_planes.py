import itertools

import numpy as np
import pytest

from sparring import SparringError
from sparring.games.generals import Board, Modifier, Move, generate
from sparring.games.generals.board import board_from_planes
from sparring.games.generals.learn import actions
from sparring.games.generals.learn.features.names import PLANE_SETS, first_scalar
from sparring.games.generals.learn.observer import Observer, render
from sparring.games.generals.puzzles import suite
from sparring.games.generals.replays import Playback, boards

FULL = PLANE_SETS["full"]


def watch(replay, player):
    observer = Observer()
    for board in boards(replay):
        if not board.over:
            observer.see(board.view(player))
            yield board, observer


def plane(observer, name):
    return observer.planes()[FULL.index(name)]


def test_every_action_is_a_move_and_back():
    assert actions.count(32, 32) == 8192 + 1
    for action in range(actions.count(5, 7)):
        assert actions.from_move(actions.to_move(action, 7, 5), 7, 5) == action
    assert actions.to_move(8 * 9 + 4 + 1, 7, 5) == Move(9, 16, True)


@pytest.mark.parametrize(
    "options",
    [
        {"width": 7, "height": 6},
        {"width": 6, "height": 7, "modifiers": [Modifier.TORUS], "swamps": 0.1},
        {"players": 4, "teams": [1, 1, 2, 2], "width": 9, "height": 9},
        {"width": 40, "height": 35},
    ],
)
def test_the_mask_is_the_legal_moves_on_any_map(options):
    board, observer, rng = Board(generate(3, **options)), Observer(), np.random.default_rng(0)
    while board.turn < 120 and not board.over:
        views = [board.view(player) for player in range(board.players)]
        observer.see(views[0])
        marked = {
            actions.to_move(each, board.width, board.height)
            for each in np.flatnonzero(observer.mask())
        }
        assert marked == set(views[0].legal_moves(halves=True))
        assert np.isfinite(observer.planes()).all()
        legal = [view.legal_moves() or [None] for view in views]
        board.step([moves[rng.integers(len(moves))] for moves in legal])


def test_the_basic_planes_show_the_view(replays):
    view, observer = Playback(replays[0]).run(60).board.view(0), Observer("basic")
    observer.see(view)
    shown = dict(zip(PLANE_SETS["basic"], observer.planes(), strict=True))
    assert len(shown) == 12
    assert np.allclose(np.expm1(4 * shown["own_army"]), view.army * view.mine, atol=1e-3)
    assert np.array_equal(shown["enemy_land"], view.owner == 1)
    assert np.array_equal(shown["fog"] + shown["fog_obstacle"], ~view.visible)
    assert np.flatnonzero(shown["own_general"]).tolist() == [view.generals[0]]


def test_nothing_under_the_fog_reaches_the_planes():
    def seen(general, stack):
        owner, army = np.full((8, 8), -1), np.zeros((8, 8), int)
        for tile, player, size in (0, 0, 9), (general, 1, 4), (stack, 1, 30):
            owner.flat[tile], army.flat[tile] = player, size
        observer = Observer()
        observer.see(board_from_planes(owner, army, generals=[0, general], turn=60).view(0))
        return observer.planes()

    assert np.array_equal(seen(63, 62), seen(39, 3))
    assert not np.array_equal(seen(63, 62), seen(63, 1))


def test_opponent_seen_claims_only_what_the_opponent_did_see(replays):
    claimed = 0
    for replay in replays[:6]:
        theirs = ours = False
        for board, observer in watch(replay, 0):
            theirs, ours = theirs | board.view(1).visible, ours | board.view(0).visible
            assert not plane(observer, "opponent_seen")[~theirs].any()
            assert np.array_equal(plane(observer, "ever_seen"), ours)
            claimed += plane(observer, "opponent_seen").sum()
    assert claimed > 1000


def test_the_last_move_is_read_from_the_views(data):
    right = []
    for game in range(6):
        played = data.stored(game)[1][:, 0]
        for board, observer in watch(data.replay(game), 0):
            if board.turn and (move := actions.to_move(played[board.turn - 1], 9, 8)):
                right.append(plane(observer, "last_target").flat[move.target] == 1)
    assert np.mean(right) > 0.97  # Two stacks that collide can leave no trace of the move.


def test_a_general_is_remembered_in_the_fog():
    owner, army = np.full((6, 6), -1), np.zeros((6, 6), int)
    owner.flat[[0, 28, 35]], army.flat[[0, 28, 35]] = (0, 0, 1), (5, 1, 9)
    observer = Observer()
    observer.see(board_from_planes(owner, army, generals=[0, 35], turn=60).view(0))
    owner.flat[28] = 1
    observer.see(board_from_planes(owner, army, generals=[0, 35], turn=61).view(0))
    assert not plane(observer, "enemy_general").any()
    assert np.flatnonzero(plane(observer, "known_general")).tolist() == [35]
    assert plane(observer, "near_aim").flat[0] == pytest.approx(6 / (6 + 10))


@pytest.mark.parametrize("symmetry", range(8))
def test_a_symmetry_turns_planes_and_moves_alike(replays, symmetry):
    def turn(grids):
        grids = grids[..., ::-1, :] if symmetry & actions.FLIP_ROWS else grids
        grids = grids[..., ::-1] if symmetry & actions.FLIP_COLUMNS else grids
        return grids.swapaxes(-1, -2) if symmetry & actions.TRANSPOSE else grids

    observer = next(seen for board, seen in watch(replays[0], 0) if board.turn == 55)
    tiles = turn(np.arange(72).reshape(8, 9))
    planes, mask = render(observer._memories, np.array([0]), np.array([symmetry]), tiles.shape, 60)
    assert np.array_equal(planes[0], turn(observer.planes()))
    assert np.ptp(planes[0, first_scalar(FULL) :], axis=(1, 2)).max() == 0
    turned = [actions.to_move(each, *tiles.shape[::-1]) for each in np.flatnonzero(mask)]
    upright = {actions.to_move(each, 9, 8) for each in np.flatnonzero(observer.mask())}
    assert {Move(*tiles.flat[list(move[:2])], move.half) for move in turned} == upright != set()


def test_planes_that_are_kept_up_to_date_equal_those_made_afresh(replays):
    only = np.zeros(1, np.int64)
    for replay in replays[:3]:
        for _, observer in watch(replay, 1):
            afresh, _ = render(observer._memories, only, only, (8, 9), len(FULL))
            assert np.array_equal(observer.planes(), afresh[0])


@pytest.mark.parametrize(("planes", "expected"), [("full", 635.529), ("kit", 868.655)])
def test_the_planes_are_those_that_stored_models_were_trained_on(planes, expected):
    """`kit` follows from the kit and its beliefs. Where it changes, keep the old as a version."""
    replay = next(each for each in suite.load() if each.turn > 300).game
    observer, sums = Observer(planes), 0
    for board in itertools.islice(boards(replay), 300):
        observer.see(board.view(0))
        if board.turn % 4 == 0:
            sums += np.abs(observer.planes(), dtype=np.float64).sum((1, 2))
    assert np.log1p(sums) @ np.linspace(1, 2, len(sums)) == pytest.approx(expected, abs=0.01)


def test_an_observer_forgets_when_a_new_game_begins(replays):
    *_, (_, used) = watch(replays[0], 0)
    fresh = Observer()
    with pytest.raises(SparringError, match="until it has seen a view"):
        fresh.planes()
    for observer in used, fresh:
        observer.see(Board(replays[2].scenario).view(1))
    assert np.array_equal(used.planes(), fresh.planes())
