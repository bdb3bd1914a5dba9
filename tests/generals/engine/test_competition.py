"""The rules of the generals.bot competition."""

import gzip
import json
import zlib
from collections import Counter

import numpy as np
import pytest

from sparring.core.errors import SparringError
from sparring.games.generals import Batch, Board, Move, Scenario, View, generate, text, wire
from sparring.games.generals.board import board_from_planes
from sparring.games.generals.bots.grid import describe
from tests.shared import outside

STEPS = (-1, 0), (1, 0), (0, -1), (0, 1)


def parse(drawing, turn=0):
    return text.parse(drawing, turn=turn, rules="competition")


def words(board):
    return " ".join(str(board).split())


def starting_board(game):
    shape, width = (game["height"], game["width"]), game["width"]
    owner = np.where(game["mountains"], View.MOUNTAIN, game["owner"]).reshape(shape)
    return board_from_planes(
        owner,
        np.reshape(game["army"], shape),
        generals=[row * width + column for row, column in game["generals"]],
        cities=np.flatnonzero(game["castles"]).tolist(),
        turn=game["turn"],
        rules="competition",
    )


def as_move(board, kind, row, column, direction, half):
    to = (row, column) if kind == 2 else (row + STEPS[direction][0], column + STEPS[direction][1])
    inside = all(0 <= r < board.height and 0 <= c < board.width for r, c in ((row, column), to))
    if kind == 1 or not inside:
        return None
    return Move(row * board.width + column, to[0] * board.width + to[1], half == 1)


def test_every_game_of_the_competitions_engine_agrees_frame_for_frame():
    lines = gzip.decompress(outside("generals/competition.jsonl.gz").read_bytes()).splitlines()
    results, frames = Counter(), 0
    for game in map(json.loads, lines):
        board = starting_board(game)
        for actions, expected in zip(game["actions"], game["frames"], strict=True):
            assert not board.over, game["name"]
            found = [zlib.crc32(describe(board.view(player)).encode()) for player in (0, 1)]
            assert found == expected, (game["name"], board.turn)
            board.step([as_move(board, *action) for action in actions])
            frames += 1
        drawn = "limit" if board.alive.all() else "draw"
        result = next(iter(board.winners), drawn) if board.over else None
        assert (result, board.turn) == (game["result"], game["end_turn"]), game["name"]
        results[result] += 1
    assert results.total() == 1503
    assert results.keys() == {0, 1, "draw", "limit", None}
    assert frames > 12_000


def test_a_castle_costs_more_near_the_builders_own():
    view = parse("A1 a1 a1 # a1c . . . . . . . b1c B1").view(0)
    assert view.build_prices()[0, [1, 2, 6, 7, 10, 11]].tolist() == [55, 55, 47, 43, 37, 35]


def test_a_build_pays_from_its_tile_and_the_castle_grows_at_once():
    board = parse("A1 a50 . B1", turn=1)
    assert Move.build(1) in board.view(0).legal_moves()
    board.step([Move.build(1), None])
    assert words(board) == "A2 a4c . B2"
    assert board.total_army.tolist() == [6, 2]


@pytest.mark.parametrize("drawing", ["A99 a46 B1", "A99 a99c B1", "A99 b99 B1", "a99 A99 B1"])
def test_a_build_needs_the_price_on_a_plain_tile_of_ones_own(drawing):
    board = parse(drawing)
    assert not board.view(0).build_mask()[0, 1]
    assert not board.offer(0, Move.build(1))


def test_the_classic_rules_have_no_builds():
    board = text.parse("A1 a99 B1")
    assert not board.offer(0, Move.build(1))
    assert not board.view(0).build_mask().any()


def test_a_castle_built_at_its_price_falls_to_one_attacker_and_changes_both_prices():
    board = parse("A1 a47 b2 . . . . . . . . . B1")
    board.step([Move.build(1), Move(2, 1)])
    assert words(board).startswith("A1 b1c b1")
    assert [board.view(player).build_prices()[0, 2] for player in (0, 1)] == [45, 47]


def test_a_hidden_castle_is_a_new_obstacle():
    board = parse("A1 . . b60 B1")
    assert words(board.view(0)) == "A1 . ? ? ?"
    board.step([None, Move.build(3)])
    assert words(board.view(0)) == "A1 . ? % ?"


@pytest.mark.parametrize(
    ("drawing", "moves", "after"),
    [
        ("A1 a9 b5 . B1", [(1, 2), (2, 3)], "A1 a1 a3 . B1"),  # The chaser.
        ("A1 a3 b1 b9 B1", [(1, 2), (3, 2)], "A1 a1 b7 b1 B1"),  # Onto its own tile.
        ("A1 a9 b5 B1", [(1, 2), (2, 1)], "A1 a1 a3 B1"),  # The smaller stack.
        ("A1 a5 . b5 B1", [(1, 2), (3, 2)], "A1 a1 a0 b1 B1"),  # Player 0, on even half-turns too.
    ],
)
def test_who_moves_first(drawing, moves, after):
    board = parse(drawing)
    board.step([Move(*move) for move in moves])
    assert words(board) == after


@pytest.mark.parametrize(
    ("drawing", "turn", "moves", "winners"),
    [
        ("A1 . a2 B9", 799, [(2, 3), None], None),
        ("A1 . a2 B9", 800, [(2, 3), None], [0]),
        ("A1 b3 a3 B9", 800, [(2, 3), (1, 2)], None),  # Left under 2.
        ("A1 b2 a3 B9", 800, [(2, 3), (1, 2)], [0]),
        ("A1 a2 B9 b9", 800, [(1, 2), (3, 2)], [0]),  # Reinforcing does not help.
        ("A5 b5 B1", 800, [(0, 1), (1, 0)], None),  # Head-on, as player 0.
        ("A1 a5 B5", 800, [(1, 2), (2, 1)], [0]),
        ("A1 b9 a9 B1", 0, [(2, 3), (1, 0)], []),
        ("A1 . . B1", 1198, [None, None], None),
        ("A1 . . B1", 1199, [None, None], []),
        ("A1 . a2 B1", 1199, [(2, 3), None], [0]),
    ],
)
def test_how_a_game_ends(drawing, turn, moves, winners):
    board = parse(drawing, turn)
    board.step([move and Move(*move) for move in moves])
    assert (board.winners if board.over else None) == winners


def test_a_view_carries_its_rules_through_json_and_to_a_board():
    view = parse("A1 a50 . B1").view(0)
    assert wire.to_json(view)["rules"] == view.rules == "competition"
    assert wire.from_json(wire.to_json(view)) == view
    assert Board.from_view(view).offer(0, Move.build(1))
    assert "rules" not in wire.to_json(text.parse("A1 B1").view(0))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"generals": [0, 1, 2]}, "one player against one other"),
        ({"teams": [1, 1]}, "one player against one other"),
        ({"swamps": [2]}, "no swamps"),
        ({"modifiers": [7]}, "no modifiers"),
        ({"rules": "contest"}, "competition"),
    ],
)
def test_what_the_competition_lacks_is_refused(fields, cause):
    with pytest.raises(SparringError, match=cause):
        Scenario(**{"width": 3, "height": 1, "generals": [0, 1], "rules": "competition"} | fields)


def batch_move(action):
    """On a map of 9×8."""
    if action >= 8 * 72:
        return Move.build(action - 8 * 72)
    half, tile, direction = np.unravel_index(action, (2, 72, 4))
    return Move(tile, tile + (-9, 9, -1, 1)[direction], bool(half))


def test_a_batch_plays_as_single_boards_do_to_a_win_or_the_limit():
    maps = [generate(0, width=9, height=8, rules="competition")]
    maps.append(Scenario(width=3, height=1, generals=[0, 2], rules="competition"))
    batch, rng = Batch(maps, games=6), np.random.default_rng(0)
    boards, rewards, built = list(map(batch.board, range(6))), np.zeros((6, 2)), 0
    while not batch.done.all():
        moves, builds = (m.reshape(6, 2, -1) for m in (batch.legal_masks(), batch.build_masks()))
        legal = np.concatenate((moves, moves, 9 * builds), axis=2)
        chosen = (legal * rng.random(legal.shape)).argmax(axis=2)
        actions = np.where(legal.any(axis=2) & (batch.turn[:, None] > 700), chosen, Batch.WAIT)
        for board, pair in zip(boards, actions.tolist(), strict=True):
            board.step([None if action == Batch.WAIT else batch_move(action) for action in pair])
        batch.step(actions)
        built, rewards = built + (actions >= 8 * 72).sum(), rewards + batch.reward
        assert not batch.discarded.any()
    assert built > 5
    assert not batch.truncated.any()
    assert {len(board.winners) for board in boards} == {0, 1}
    for game, board in enumerate(boards):
        assert batch.view(game, 0) == board.view(0)
        signs = [1 if player in board.winners else -1 for player in (0, 1)]
        assert rewards[game].tolist() == (signs if board.winners else [0, 0])
