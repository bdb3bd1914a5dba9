import numpy as np
import pytest
from PIL import ImageColor

from sparring.core.errors import UsageError
from sparring.games.generals.picture import PLAYER_COLOURS, draw
from sparring.games.generals.text import parse

BOARD = """
A5 a1 .  .   b3
.  #  2~ 40c B9
"""


def changed_tiles(one, other):
    differs = (np.asarray(one) != np.asarray(other)).any(axis=2)
    return np.flatnonzero(differs.reshape(2, 32, 5, 32).any(axis=(1, 3))).tolist()


def test_tiles_have_their_owners_colour():
    image = draw(parse(BOARD), tile=20, scores=False)
    assert image.size == (100, 40)
    corners = [image.getpixel((1, 1)), image.getpixel((81, 1))]
    assert corners == [ImageColor.getrgb(colour) for colour in PLAYER_COLOURS[:2]]


def test_a_view_differs_from_its_board_under_the_fog_only():
    board = parse(BOARD)
    assert changed_tiles(draw(board, scores=False), draw(board.view(0), scores=False)) == [
        3,
        4,
        8,
        9,
    ]


def test_overlays_touch_their_own_tiles_only():
    board = parse(BOARD)
    plain, heat = draw(board, scores=False), np.zeros((2, 5))
    heat[0, 3], heat[1, 0] = 0.2, 0.1
    assert changed_tiles(plain, draw(board, scores=False, heat=heat)) == [3, 5]
    assert changed_tiles(plain, draw(board, scores=False, paths=[[0, 1, 2], [9]])) == [0, 1, 2]
    assert changed_tiles(plain, draw(board, scores=False, paths=[[9, 9]]))[-1:] == [9]


def test_a_heat_map_of_another_size_is_refused():
    with pytest.raises(UsageError, match="each of the 10 tiles"):
        draw(parse(BOARD), heat=np.ones(7))
