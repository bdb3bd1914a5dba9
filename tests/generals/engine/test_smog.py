"""Fading Smog, against a plain statement of the rule in sets."""

import functools
from random import Random

import numpy as np
import pytest

from sparring.games.generals import Batch, Board, Modifier, View, generate, text

WIDTH, HEIGHT = 13, 11


def tiles(mask):
    return set(np.flatnonzero(mask).tolist())


@functools.cache
def neighbours(tile, torus):
    row, column = divmod(tile, WIDTH)
    around = (row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)
    inside = ((r, c) for r, c in around if torus or (0 <= r < HEIGHT and 0 <= c < WIDTH))
    return [r % HEIGHT * WIDTH + c % WIDTH for r, c in inside]


def next_cleared(board, player, plain, cleared, torus):
    everything = set(range(board.owner.size))
    dark = everything.difference(*plain)
    kept = plain[player] | (dark & cleared)
    reach = list(tiles(np.isin(board.owner, np.flatnonzero(board.teams == board.teams[player]))))
    passable = kept & tiles(board.owner < 0)
    for tile in reach:
        reach += (found := passable.intersection(neighbours(tile, torus)))
        passable -= found
    spreading = cleared - tiles(board.owner < View.NEUTRAL) if board.turn % 25 == 0 else ()
    return {
        near
        for tile in reach
        for near in neighbours(tile, torus)
        if near in kept or (near in dark and tile in spreading)
    }


@pytest.mark.parametrize(
    ("teams", "others"),
    [
        ([1, 2], []),
        ([1, 2, 1], [Modifier.TORUS]),
        ([1, 2, 3], [Modifier.MISTY_VEIL]),
        ([1, 2], [Modifier.WATCHTOWER]),
    ],
)
def test_views_follow_the_rule(teams, others):
    players, rng = range(len(teams)), Random(0)
    drawn = generate(3, len(teams), teams=teams, width=WIDTH, height=HEIGHT, modifiers=others)
    beacons, light = drawn.mountains[::7], drawn.mountains[1]
    drawn = drawn.replace(lookouts=beacons[::2], observatories=beacons[1::2])
    clear = Board(drawn)
    board = Board(drawn.replace(modifiers=[*others, Modifier.FADING_SMOG], lights=[light]))
    cleared = [tiles(clear.view(player).visible) for player in players]
    gained = lost = 0
    for _ in range(260):
        moves = [rng.choice(clear.view(player).legal_moves() or [None]) for player in players]
        clear.step(moves)
        assert board.step(moves)
        plain = [tiles(clear.view(player).visible) for player in players]
        for player in players:
            before = cleared[player]
            cleared[player] = next_cleared(board, player, plain, before, Modifier.TORUS in others)
            assert tiles(board.view(player).visible) == plain[player] | cleared[player] | {light}
            gained += len(cleared[player] - before - plain[player])
            lost += len(before - cleared[player])
    assert gained > 20
    assert lost > 0


def test_sight_creeps_a_tile_every_25_half_turns_up_to_a_wall():
    board = text.parse("A1 . . . # . . . . . . . B1", modifiers=[Modifier.FADING_SMOG])
    seen = []
    for _ in range(5):
        seen.append(int(board.view(0).visible.sum()))
        for _ in range(25):
            board.step()
    assert seen == [2, 3, 4, 5, 5]


def test_a_batch_keeps_each_games_smog():
    scenario = generate(0, modifiers=[Modifier.FADING_SMOG])
    batch, board = Batch([scenario], games=2), Board(scenario)
    for _ in range(60):
        batch.step(np.full((2, 2), Batch.WAIT))
        board.step()
    batch.reset([True, False])
    assert batch.view(0, 0) == Board(scenario).view(0)
    assert batch.view(1, 0) == board.view(0)
    assert board.view(0).visible.sum() > 9
