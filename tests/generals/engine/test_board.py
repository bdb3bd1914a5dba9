"""Boards as objects: look-ahead, text, and what they refuse."""

import pickle

import numpy as np
import pytest

from sparring import SparringError
from sparring.games.generals import Board, Scenario, text
from sparring.games.generals.board import board_from_planes


def test_a_board_from_a_view_knows_only_the_view():
    view = text.parse("A5 b1 b7 40c B9", turn=7).view(0)
    guess = Board.from_view(view)
    assert str(guess) == "A5 b1 . # ."
    assert (guess.turn, guess.total_army.tolist()) == (7, [5, 17])
    assert guess.generals.tolist() == [0, -1]


def test_look_ahead_agrees_with_the_game_wherever_the_player_could_see(wander):
    for board, moves in wander(1):
        view, truth = board.view(0), board.copy()
        guess = Board.from_view(view)
        guess.step(moves[:1]), truth.step(moves[:1])
        seen = view.visible
        assert (guess.army[seen] == truth.army[seen]).all()
        assert (guess.owner[seen] == truth.owner[seen]).all()
        assert truth.over or guess.total_land[0] == truth.total_land[0]


def test_look_ahead_sees_a_win():
    guess = Board.from_view(text.parse("A5 B1 b7 b7").view(0))
    guess.step([(0, 1)])
    assert guess.winners == [0]


def test_copies_and_views_share_nothing_with_the_board():
    board = text.parse("A5 . B1")
    copy, pickled, view = board.copy(), pickle.loads(pickle.dumps(board)), board.view(0)
    board.step([(0, 1)])
    assert (str(board), str(view)) == ("A1 a4 B1", "A5 . ?")
    assert str(copy) == str(pickled) == "A5 . B1"
    assert pickle.loads(pickle.dumps(view)) == view
    for array in (board.army, view.army):
        with pytest.raises(ValueError, match="read-only"):
            array[0, 0] = 99


def test_numpy_integers_serve_as_players_and_tiles():
    board = text.parse("A5 . B1")
    assert board.offer(np.int8(0), np.array([0, 1, 1], np.int16))
    board.step()
    assert str(board.view(np.uint8(0))) == "A3 a2 B1"


def test_text_reads_back():
    picture = "A5  b12 .~ #\n-1c a3c ^  @\n7:  .*  B1 a2=4"
    assert text.render(text.parse(picture)) == picture
    assert text.render(text.parse("\r\n" + picture.replace("\n", " \r\n\t"))) == picture


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: text.parse(""), "at least one row"),
        (lambda: text.parse("A1 B1\n."), "same number of tiles"),
        (lambda: text.parse("A1 ? B1"), r"'\?' \(row 0, column 1\)"),
        (lambda: text.parse("A1 A1 B1"), "two generals"),
        (lambda: text.parse("A999999999 B999999999"), "sum of the armies"),
        (lambda: text.parse("A1 B1", modifiers=[12]), "Modifier 12"),
        (lambda: text.parse("A1 B1").view(2), "no player 2"),
        (lambda: text.parse("A1 B1").surrender(-1), "no player -1"),
        (lambda: text.parse("A1 B1").step([None] * 3), "3 moves for 2"),
        (lambda: text.parse("A1 B1").step(["up"]), "A move is"),
        (lambda: text.parse("A1 B1").step([(0, 10**30)]), "A move is"),
        (lambda: Scenario(width=2, height=1, generals=[0, 2]), "off the 2×1 map"),
        (lambda: board_from_planes(*np.array([[[0, 1, 5]]] * 2), generals=[0, 1]), "An owner"),
        (lambda: board_from_planes(*np.array([[[0, 1, -3]]] * 2), generals=[0, 1]), "An owner"),
        (lambda: board_from_planes(*np.array([[[0, 1]]] * 2), generals=[1, 0]), "of their own"),
    ],
)
def test_bad_input_is_named(make, cause):
    with pytest.raises(SparringError, match=cause):
        make()
