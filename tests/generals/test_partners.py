from functools import cache
from random import Random

import numpy as np
import pytest

from sparring.core.contract import Seat
from sparring.games.generals import maps, text
from sparring.games.generals.board import Board
from sparring.games.generals.bots.partners.styles import (
    Builder,
    CityTaker,
    Expander,
    Rusher,
    Turtle,
)
from sparring.games.generals.moves import Move
from sparring.games.generals.scenario import Modifier, Scenario

STYLES = [Rusher, Turtle, Expander, CityTaker]
each_style = pytest.mark.parametrize("style", [*STYLES, Builder])


class Aimless:
    def start(self, seat):
        self.rng = Random(seat.seed)

    def act(self, view):
        return self.rng.choice(view.legal_moves() or [None])


def play(board, bots, until, seed=0, ignored=0.0):
    """Yield each half-turn's moves, all of which the rules must accept."""
    rng = Random(seed)
    for index, bot in enumerate(bots):
        bot.start(Seat(index, len(bots), seed + index))
    while not board.over and board.turn < until:
        moves = [bot.act(board.view(index)) for index, bot in enumerate(bots)]
        trial = board.copy()
        for index, move in enumerate(moves):
            assert move is None or trial.offer(index, move), (board.turn, index, move)
        board.step([None if rng.random() < ignored else move for move in moves])
        yield moves


def finish(board, bots, until, **settings):
    return list(play(board, bots, until, **settings))


@each_style
def test_beats_random_moves_within_the_usual_length(style):
    for seed in range(4):
        board = Board(maps.generate(seed))
        finish(board, [style(), Aimless()], 1000, seed=seed)
        assert board.winners == [0]


@each_style
def test_opens_nearly_as_well_as_strong_players(style):
    land = []
    for seed in range(12):
        board = Board(maps.generate(seed))
        finish(board, [style(), Aimless()], 50, seed=seed)
        land.append(board.total_land[0])
    assert np.mean(land) >= 23


@cache
def habits(style):
    """Means over games against `expander`, after the second bonus."""
    seen = {"home": [], "cities": [], "land": [], "nearest": []}
    for seed in range(24):
        board = Board(maps.generate(seed))
        row, column = divmod(board.generals[1], board.width)
        for _ in play(board, [style(), Expander()], 300, seed=seed):
            if board.turn >= 100 and board.turn % 10 == 0 and not board.over:
                mine = board.owner == 0
                seen["home"].append(board.army.flat[board.generals[0]] / board.total_army[0])
                seen["cities"].append((mine & board.cities).sum())
                seen["land"].append(board.total_land[0] / board.total_land.sum())
                seen["nearest"].append(np.abs(np.argwhere(mine) - (row, column)).sum(1).min())
    return {habit: np.mean(values) for habit, values in seen.items()}


@pytest.mark.parametrize(
    ("habit", "extreme", "style"),
    [
        ("nearest", min, Rusher),
        ("home", max, Turtle),
        ("land", max, Expander),
        ("cities", max, CityTaker),
    ],
)
def test_each_style_stands_out_in_its_own_habit(habit, extreme, style):
    assert extreme(STYLES, key=lambda other: habits(other)[habit]) is style


def test_the_builder_both_guards_its_general_and_buys_cities():
    assert habits(Builder)["home"] > habits(CityTaker)["home"]
    assert habits(Builder)["cities"] > max(habits(style)["cities"] for style in (Turtle, Expander))


@each_style
def test_the_seed_decides_the_play(style):
    def moves(seed):
        return finish(Board(maps.generate(3)), [style(), style()], 120, seed=seed)

    assert moves(1) == moves(1) != moves(5)


@each_style
def test_takes_a_kill_that_needs_a_pickup(style):
    board = text.parse(
        """
        A1 .   .   .  .
        .  a12 a1  .  .
        .  a9  a1  a1 B12
        """,
        turn=110,
    )
    bot = style()
    for _ in range(4):
        board.step([bot.act(board.view(0))])
    assert board.winners == [0]


@each_style
def test_brings_help_home_in_time(style):
    board = text.parse(
        """
        a30 a1 a1 A3 a1 a1 a1 b30 . .
        #   #  #  #  #  #  #  #   # .
        B50 .  .  .  .  .  .  .   . .
        """,
        turn=110,
    )
    bot = style()
    for source in (7, 6, 5, 4):
        board.step([bot.act(board.view(0)), Move(source, source - 1)])
    assert board.alive[0]


ODD_MAPS = {
    "sixteen players": lambda: maps.generate(1, 16),
    "teams": lambda: maps.generate(2, 4, teams=[0, 0, 1, 1]),
    "swamps and deserts": lambda: maps.generate(3, 4, swamps=0.2, deserts=0.1),
    "largest": lambda: maps.generate(4, 4, width=128, height=128),
    "two tiles": lambda: Scenario(width=2, height=1, generals=[0, 1]),
    "thin torus": lambda: Scenario(width=1, height=9, generals=[0, 4], modifiers=[Modifier.TORUS]),
    "born dead": lambda: Scenario(width=6, height=6, generals=[0, None, 35, 5]),
    "walled in": lambda: Scenario(width=5, height=1, generals=[0, 4], mountains=[1, 3]),
    "oddities": lambda: Scenario(
        width=6,
        height=4,
        generals=[0, 23],
        cities=[2, 9],
        city_armies=[-30, 900_000_000],
        neutrals=[6],
        neutral_armies=[-4],
        lookouts=[8],
        observatories=[15],
        tunnels=[12],
        tunnel_limits=[2],
    ),
} | {
    modifier.name.lower(): lambda modifier=modifier: maps.generate(
        modifier, 4, width=14, height=14, modifiers=[modifier]
    )
    for modifier in Modifier
}


@pytest.mark.parametrize("name", ODD_MAPS)
def test_plays_legally_on_odd_maps_with_some_answers_ignored(name):
    board = Board(ODD_MAPS[name]())
    bots = [STYLES[index % 4]() for index in range(board.players)]
    moves = finish(board, bots, 160 if name == "largest" else 400, ignored=0.1)
    assert any(map(any, moves)) == (name not in ("walled in", "two tiles"))


@each_style
def test_joins_late_and_moves_on_to_another_map_unannounced(style):
    bot = style()
    for width, height in ((18, 20), (20, 18), (12, 12)):
        board = Board(maps.generate(5, width=width, height=height))
        for _ in range(130):
            board.step()
        for _ in range(60):
            move = bot.act(board.view(0))
            assert move is None or board.offer(0, move)
            board.step()
        assert board.total_land[0] > 15


def test_a_city_is_bought_to_get_out():
    for style in STYLES:
        board = text.parse("A1 . 20c . . . . B1")
        bot = style()
        while not board.over and board.turn < 1500:
            board.step([bot.act(board.view(0))])
        assert board.winners == [0], style
