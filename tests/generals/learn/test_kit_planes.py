"""The planes `kit`, and the table that an MLP reads in their place."""

import itertools

import numpy as np
import pytest

from sparring.games.generals import Board, Modifier, Move, generate
from sparring.games.generals.board import board_from_planes
from sparring.games.generals.learn.features import stack_table
from sparring.games.generals.learn.features.names import KIT_SCALARS, KIT_TILES, PLANE_SETS
from sparring.games.generals.learn.features.scales import UNIT
from sparring.games.generals.learn.features.surveyor import Surveyor
from sparring.games.generals.learn.loader import Loader
from sparring.games.generals.learn.observer import Observer
from sparring.games.generals.replays import boards

KIT = PLANE_SETS["kit"]


def position(stacks, generals=(0, 63)):
    owner, army = np.full((8, 8), -1), np.zeros((8, 8), int)
    for tile, (player, size) in stacks.items():
        owner.flat[tile], army.flat[tile] = player, size
    return board_from_planes(owner, army, generals=list(generals), turn=60).view(0)


def planes_of(view):
    observer = Observer("kit")
    observer.see(view)
    return dict(zip(KIT, observer.planes(), strict=True))


def tabulated(surveyor, view):
    table, mask = np.zeros(stack_table.SHAPE, np.int8), np.zeros(stack_table.ACTIONS, bool)
    surveyor.see(view)
    surveyor.tabulate(table, mask)
    return table, mask


def first_move(planes, plan):
    return Move(*(int(np.flatnonzero(planes[f"plan_{plan}"] == mark)[0]) for mark in (2, -2)))


def test_nothing_under_the_fog_reaches_them():
    views = (
        position({0: (0, 9), general: (1, 4), stack: (1, 30)}, (0, general))
        for general, stack in ((63, 62), (39, 3), (63, 1))
    )
    one, same, other = ((*planes_of(v).values(), tabulated(Surveyor(), v)[0]) for v in views)
    assert all(map(np.array_equal, one, same))
    assert not np.array_equal(one[-1], other[-1])


def test_they_show_a_kill_a_threat_and_its_defence():
    ours = {0: (0, 2), 8: (0, 1), 16: (0, 30), 61: (0, 25), 62: (0, 1)}
    planes = planes_of(position(ours | {1: (0, 1), 2: (1, 20), 63: (1, 5)}))
    assert first_move(planes, "strike") == Move(61, 62)
    assert first_move(planes, "defend") == Move(16, 8)
    assert np.flatnonzero(planes["threat_route"]).tolist() == [0, 1, 2]
    assert planes["peril"].min() > 0
    assert planes["strike_margin"].min() > 0
    assert not planes_of(position(ours | {63: (1, 5)}))["plan_defend"].any()


def test_the_planned_opening_takes_all_the_land_that_it_can():
    board, observer = Board(generate(1)), Observer("kit")
    while board.turn < 50:
        observer.see(board.view(0))
        planes = dict(zip(KIT, observer.planes(), strict=True))
        board.step([None if planes["opening_waits"].all() else first_move(planes, "opening")])
    assert board.total_land[0] == 25


@pytest.mark.parametrize(
    "options",
    [
        {"width": 6, "height": 7, "modifiers": [Modifier.TORUS], "swamps": 0.1},
        {"players": 4, "teams": [1, 1, 2, 2], "width": 9, "height": 9},
        {"width": 40, "height": 35, "modifiers": [Modifier.MISTY_VEIL]},
    ],
)
def test_a_table_offers_the_legal_moves_of_its_stacks_on_any_map(options):
    board, surveyor, rng = Board(generate(3, **options)), Surveyor(), np.random.default_rng(0)
    while board.turn < 220 and not board.over:
        views = [board.view(player) for player in range(board.players)]
        _, mask = tabulated(surveyor, view := views[0])
        offered = {surveyor.move(action): action for action in np.flatnonzero(mask).tolist()}
        legal = {m for m in view.legal_moves(halves=True) if view.army.flat[m.source] > 1 + m.half}
        assert all(surveyor.action(move) == action for move, action in offered.items())
        if (view.mine & (view.army > 1)).sum() <= stack_table.STACKS:
            assert offered.keys() == legal
        else:
            assert offered.keys() < legal
            assert (
                max(view.army.flat[move.source] for move in offered) == view.army[view.mine].max()
            )
        moves = [each.legal_moves() or [None] for each in views]
        board.step([each[rng.integers(len(each))] for each in moves])


def test_a_table_holds_what_the_planes_do(replays):
    surveyor, observer, first = Surveyor(), Observer("kit"), KIT.index(KIT_TILES[0])
    for board in itertools.islice(boards(replays[0]), 70):
        table, mask = tabulated(surveyor, board.view(0))
        observer.see(board.view(0))
        planes = UNIT * observer.planes().reshape(len(KIT), -1)[first:]
        assert np.array_equal(table[0, : len(KIT_SCALARS)], planes[len(KIT_TILES) :, 0])
        for action in np.flatnonzero(mask).tolist():
            own = planes[: len(KIT_TILES), surveyor.move(action).source]
            is_target = own == -2 * UNIT
            assert np.array_equal(table[1 + action // 8, : len(own)][~is_target], own[~is_target])


def test_the_loader_gives_the_planes_that_a_bot_sees(data):
    batch = next(iter(Loader(data, batch_size=6, planes="kit", symmetries=False)))
    for planes, mask, game, player, turn in zip(*batch[:2], *batch[4:], strict=True):
        observer = Observer("kit")
        for board in itertools.islice(boards(data.replay(game)), turn + 1):
            observer.see(board.view(player))
        assert np.array_equal(planes, observer.planes())
        assert np.array_equal(mask, observer.mask())
