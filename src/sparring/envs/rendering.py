"""The frames of `rgb_array`, from `Game.grid`."""

import functools

from PIL import Image, ImageDraw, ImageFont

from sparring.core.errors import SparringError
from sparring.core.grid import Cell, Grid

_SIDE = 480
"""Of every frame, since a video needs one size and a grid may change its own."""
_PAGE, _BACKGROUND, _TEXT = "#1c1d20", "#f4f4f2", "#1c1d20"
_DISCS = {"●": 0.38, "⬤": 0.42, "•": 0.14, "·": 0.06}
_RINGS = {"○": 0.38, "◯": 0.42}
"""With their radius, as a share of a cell."""
_SUITS = str.maketrans("♠♥♦♣♤♡♢♧", "SHDCSHDC")

_font = functools.cache(ImageFont.load_default)


def draw_grid(grid: Grid) -> Image.Image:
    rows, columns = len(grid), max(map(len, grid), default=0)
    size = max(2, _SIDE // max(rows, columns, 1))
    top, left = (_SIDE - rows * size) // 2, (_SIDE - columns * size) // 2
    image = Image.new("RGB", (_SIDE, _SIDE), _PAGE)
    pen = ImageDraw.Draw(image)
    for y, row in enumerate(grid):
        for x, cell in enumerate(row):
            try:
                _draw_cell(pen, cell, left + x * size, top + y * size, size)
            except ValueError as error:
                raise SparringError(f"{cell} cannot be drawn: {error}.") from None
    return image


def _draw_cell(pen: ImageDraw.ImageDraw, cell: Cell, left: int, top: int, size: int) -> None:
    pen.rectangle((left, top, left + size - 2, top + size - 2), cell.background or _BACKGROUND)
    middle, colour = (left + size / 2 - 1, top + size / 2 - 1), cell.color or _TEXT
    if cell.text in _DISCS:
        pen.circle(middle, size * _DISCS[cell.text], colour)
    elif cell.text in _RINGS:
        pen.circle(middle, size * _RINGS[cell.text], outline=colour, width=1 + size // 16)
    elif cell.text:
        # Pillow's own font has little beyond ASCII, so other characters show their code point.
        text = "".join(c if c.isascii() else f"{ord(c):X}" for c in cell.text.translate(_SUITS))
        font = _font(max(1, int(size * min(0.65, 1.4 / len(text)))))
        pen.text(middle, text, colour, font, "mm")
