"""A board or a view as an image, with optional overlays."""

import functools
import itertools
import math
from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageColor, ImageDraw, ImageFont

from sparring.core.errors import UsageError
from sparring.games.generals.board import Board
from sparring.games.generals.engine import layout
from sparring.games.generals.scenario import DEATHTOUCH_TURN
from sparring.games.generals.view import View

PLAYER_COLOURS = (
    *("#d7352f", "#2f6fdb", "#2a8c3c", "#0f8b8d", "#e07412", "#d12fb5", "#7a3db8", "#8c1d2c"),
    *("#a88f14", "#8a5a2b", "#1d2f9c", "#5a54a0", "#6f9a1c", "#d9607c", "#2b9cc4", "#3d5c4a"),
)
_EMPTY, _ROCK, _GARRISON, _MARSH, _SAND = "#e4e2dc", "#b4b1a9", "#77756f", "#9fb5a3", "#e8d5a0"
_FOG, _INK, _WHITE = "#3b3d42", "#1c1d20", "#ffffff"
BACKGROUNDS = (*PLAYER_COLOURS, _EMPTY, _ROCK, _GARRISON, _MARSH, _SAND, _FOG, _INK)
FOREGROUNDS = (_INK, _WHITE)
"""Without overlays, each pixel lies between a background and a foreground."""
_HEAT = (255, 196, 0)
_PATH_COLOURS = ("#ffffff", "#ffd43b", "#63e6be", "#ffa8f0")
_SMOOTH = 3  # Shapes are drawn this many times too large, then scaled down.
_font = functools.cache(ImageFont.load_default)

# Outlines on a tile of 10 by 10, as x, y, x, y...
_Outline: TypeAlias = tuple[float, ...]
_CROWN = (1.5, 8.5, 0.8, 2.5, 3.2, 4.5, 5, 1.2, 6.8, 4.5, 9.2, 2.5, 8.5, 8.5)
_HOUSE = (2, 8.8, 2, 4.6, 0.8, 4.6, 5, 1, 9.2, 4.6, 8, 4.6, 8, 8.8)
_PEAKS = (1, 8, 4, 2.2, 5.8, 5.6, 6.9, 4, 9, 8)
_TOWER = (3, 8.8, 4, 4, 2.6, 4, 2.6, 1.6, 7.4, 1.6, 7.4, 4, 6, 4, 7, 8.8)
_DOME = (2, 8.5, 2, 5, 3, 3.2, 5, 2.5, 6, 2.8, 8, 1, 9, 2, 7.4, 3.8, 8, 5, 8, 8.5)
_WAVES = (1, 7.4, 3, 6.4, 5, 7.4, 7, 6.4, 9, 7.4, 9, 8.6, 7, 7.6, 5, 8.6, 3, 7.6, 1, 8.6)
_DUNE = (1, 8.8, 3.5, 6.8, 5.5, 8, 7, 7.3, 9, 8.8)
_ARCH = (1.5, 9, 1.5, 3, 3.5, 1, 6.5, 1, 8.5, 3, 8.5, 9, 7.3, 9, 7.3, 3, 2.7, 3, 2.7, 9)
_OBSTACLES = {
    layout.MOUNTAIN: _PEAKS,
    layout.FOG_OBSTACLE: _PEAKS,
    layout.LOOKOUT: _TOWER,
    layout.OBSERVATORY: _DOME,
}
_EMBLEMS = {
    layout.GENERAL: _CROWN,
    layout.CITY: _HOUSE,
    layout.SWAMP: _WAVES,
    layout.DESERT: _DUNE,
    layout.TUNNEL: _ARCH,
}


def draw(
    position: Board | View,
    *,
    tile: int = 32,
    heat: ArrayLike | None = None,
    paths: Iterable[Sequence[int]] = (),
    scores: bool = True,
) -> Image.Image:
    """An RGB image with `tile` pixels to a tile, and the half-turn and scores above the map.

    `heat` has a weight for each tile, and tints the heaviest most. Each of `paths` lists tiles, and
    is drawn as an arrow through them, or as a ring if it leads from a tile to itself: a build.
    """
    planes, width = position._planes, position.width
    image = Image.new("RGB", (width * tile, position.height * tile))
    looks = zip(planes.owner.tolist(), planes.labels.tolist(), planes.army.tolist(), strict=True)
    for index, look in enumerate(looks):
        image.paste(_sprite(*look, tile), (index % width * tile, index // width * tile))
    if heat is not None:
        _tint(image, np.asarray(heat, np.float64), width, tile)
    if paths := list(paths):
        _trace(image, paths, width, tile)
    return _under_scores(image, position) if scores else image


@functools.lru_cache(4096)
def _sprite(owner: int, labels: int, army: int, tile: int) -> Image.Image:
    ground, side = _ground(owner, labels, army), tile * _SMOOTH
    image = Image.new("RGB", (side, side), ground)
    pen = ImageDraw.Draw(image)
    emblems = (outline for label, outline in _EMBLEMS.items() if labels & label)
    outline: _Outline | None = _OBSTACLES.get(owner) or next(emblems, None)
    if outline:
        pen.polygon([side * at / 10 for at in outline], _mixed(ground, _INK, 0.5))
    image = image.reduce(_SMOOTH)
    pen = ImageDraw.Draw(image)
    pen.line([(0, tile - 1), (tile - 1, tile - 1), (tile - 1, 0)], _mixed(ground, _INK, 0.25))
    if army or owner >= 0:
        text = str(army) if abs(army) < 10_000 else f"{army // 1000}k"
        size = max(6, int(tile * min(0.46, 1.5 / len(text))))
        middle = (tile - 1) / 2, tile * (0.58 if outline else 0.5)
        pen.text(middle, text, _WHITE, _font(size), "mm", stroke_width=0.25)
    return image


def _ground(owner: int, labels: int, army: int) -> str:
    if owner >= 0:
        return PLAYER_COLOURS[owner]
    if owner in (layout.FOG, layout.FOG_OBSTACLE):
        return _FOG
    if owner != layout.NEUTRAL:
        return _ROCK
    if army or labels & layout.CITY:
        return _GARRISON
    return _MARSH if labels & layout.SWAMP else _SAND if labels & layout.DESERT else _EMPTY


def _mixed(one: str, other: str, share: float) -> tuple[int, ...]:
    pairs = zip(ImageColor.getrgb(one), ImageColor.getrgb(other), strict=True)
    return tuple(round(a + share * (b - a)) for a, b in pairs)


def _tint(image: Image.Image, heat: layout.Ints, width: int, tile: int) -> None:
    tiles = width * (image.height // tile)
    if heat.size != tiles or not np.isfinite(heat).all():
        raise UsageError(f"A heat map needs a finite weight for each of the {tiles} tiles.")
    if heat.max() > 0:
        opacity = (215 * heat.clip(0).reshape(-1, width) / heat.max()).astype(np.uint8)
        mask = Image.fromarray(opacity).resize(image.size, Image.Resampling.NEAREST)
        image.paste(_HEAT, mask=mask)


def _trace(image: Image.Image, paths: list[Sequence[int]], width: int, tile: int) -> None:
    """Lines run above and left of the tiles' centres, which leaves the numbers readable."""
    side = tile * _SMOOTH
    layer = Image.new("RGBA", (image.width * _SMOOTH, image.height * _SMOOTH))
    pen = ImageDraw.Draw(layer)
    for path, colour in zip(paths, itertools.cycle(_PATH_COLOURS)):
        points = [complex(at % width + 0.2, at // width + 0.2) * side for at in path]
        strokes = [step for step in itertools.pairwise(points) if step[0] != step[1]]
        if strokes:
            start, tip = strokes[-1]
            back = (start - tip) / abs(start - tip) * side * 0.22
            strokes += [(tip, tip + back * (1 + 0.7j)), (tip, tip + back * (1 - 0.7j))]
        elif len(points) > 1:
            ring = (points[0] + side * (0.3 + 0.3j + 0.45 * 1j ** (at / 6)) for at in range(25))
            strokes = list(itertools.pairwise(ring))
        for ink, thickness in ((_INK, math.ceil(side / 7)), (colour, math.ceil(side / 13))):
            for start, end in strokes:
                pen.line((start.real, start.imag, end.real, end.imag), ink, thickness)
                pen.circle((end.real, end.imag), thickness / 2, ink)
    layer = layer.reduce(_SMOOTH)
    image.paste(layer, mask=layer)


def _under_scores(image: Image.Image, position: Board | View) -> Image.Image:
    cell, line = 160, 24
    deadly = position.rules == "competition" and position.turn >= DEATHTOUCH_TURN
    entries = [(_INK, f"Half-turn {position.turn}{', deathtouch' * deadly}")]
    for player, army in enumerate(position.total_army):
        colour = PLAYER_COLOURS[player] if position.alive[player] else _FOG
        entries.append((colour, f"{player}: army {army}, land {position.total_land[player]}"))
    columns = max(1, min(len(entries), image.width // cell))
    top = math.ceil(len(entries) / columns) * line
    page = Image.new("RGB", (max(image.width, cell), top + image.height), _INK)
    page.paste(image, (0, top))
    pen, cell = ImageDraw.Draw(page), page.width // columns
    for place, (colour, text) in enumerate(entries):
        x, y = place % columns * cell, place // columns * line
        pen.rectangle((x + 1, y + 1, x + cell - 2, y + line - 3), colour)
        pen.text((x + 6, y + line // 2 - 1), text, _WHITE, _font(13), "lm")
    return page
