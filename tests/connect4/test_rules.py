from random import Random

import pytest

from sparring import SparringError, UsageError
from sparring.games.connect4 import Position
from sparring.games.connect4.bitboards import fours, shape_of, threats
from sparring.games.connect4.game import Connect4, Connect4State
from tests.connect4 import reference


def test_the_positions_at_each_ply_number_as_published():
    level, counts = {Position()}, []
    for _ in range(8):
        counts.append(len(level))
        level = {each.play(move) for each in level for move in each.legal_moves()}
    assert [*counts, len(level)] == [1, 7, 49, 238, 1120, 4263, 16422, 54859, 184275]


def test_every_one_of_the_69_lines_is_seen_and_so_is_each_gap_in_it():
    shape, lines = shape_of(7, 6), list(reference.lines(7, 6))
    assert len(lines) == 69
    for line in lines:
        bits = [1 << 7 * x + y for x, y in line]
        assert any(fours(sum(bits), step) for step in (1, *shape.steps))
        for gap in bits[3:] if line[0][0] == line[3][0] else bits:
            assert not any(fours(sum(bits) - gap, step) for step in (1, *shape.steps))
            assert threats(sum(bits) - gap, shape.steps) & gap


@pytest.mark.parametrize(
    "size", [(7, 6), (4, 4), (8, 7), (9, 6), (16, 3), (32, 1), (1, 63), (3, 20)]
)
def test_random_games_end_as_on_a_plain_grid(size):
    rng = Random(1)
    for _ in range(15):
        position = Position("", *size)
        while not position.is_over:
            position = position.play(rng.choice(position.legal_moves()))
            assert position.winner == reference.winner(position)
            wins = [m for m in position.legal_moves() if position.play(m).winner is not None]
            assert position.winning_moves() == wins
        assert Position(position.notation, *size) == position


def test_a_click_on_the_grid_plays_a_column_that_has_room():
    top, bottom = Connect4().grid(Position("112", 3, 2))
    assert [cell.move for cell in top] == [cell.move for cell in bottom] == [None, 2, 3]
    assert bottom[0].color == bottom[1].color != top[0].color


def test_a_copy_has_its_own_moves_and_forfeits():
    state = Connect4State(Position("44"))
    other = state.copy()
    other.play([3])
    other.forfeit(0)
    assert (state.position, state.to_move) == (Position("44"), (0,))
    assert other.copy().outcome.scores == (0, 1)


def test_a_full_column_does_not_block_its_neighbour():
    position = Position("111111")
    assert position.legal_moves() == [2, 3, 4, 5, 6, 7]
    assert position.play(2).grid[-1][:2] == [0, 0]


@pytest.mark.parametrize("text", ["4453", "4 4 5 3", "4,4,5,3", " 4, 4, 5, 3 ", "44 53"])
def test_moves_may_be_separated(text):
    assert Position(text).moves == (4, 4, 5, 3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1111111", "Move 7: column 1 is full"),
        ("448", "Move 3: there is no column 8; the last is 7"),
        ("40", "Move 2: there is no column 0; columns count from 1"),
        ("12121212", "Move 8: the game is over, as Red has won"),
        ("4x", "Move 2: 'x' is not a column"),
    ],
)
def test_a_bad_move_is_named_with_its_place(text, cause):
    with pytest.raises(SparringError, match=cause):
        Position(text)


def test_a_board_must_fit_64_bits():
    with pytest.raises(UsageError, match="at most 64"):
        Position("", 9, 7)
