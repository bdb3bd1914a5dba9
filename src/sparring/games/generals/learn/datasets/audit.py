"""Checking a dataset: whether its moves are legal, and what its samples look like."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from sparring.core.kernels import kernel
from sparring.games.generals.engine.layout import Ints
from sparring.games.generals.learn import actions
from sparring.games.generals.learn.datasets.dataset import Dataset, Sample
from sparring.games.generals.learn.datasets.games import recall, sampled
from sparring.games.generals.learn.features.names import first_scalar
from sparring.games.generals.learn.observer import new_memories

if TYPE_CHECKING:
    from PIL.Image import Image

_AT_ONCE = 4096
_COLUMNS, _PANEL, _LABEL, _GAP = 7, 150, 16, 6
_PAPER, _INK, _SOURCE, _TARGET = "#16181d", "#e8e8e8", "#3ddc84", "#ffffff"


def check(dataset: Dataset, games: int | None = None) -> Iterator[tuple[int, int]]:
    """For each game: its moves, and how many of them the mask of their own view forbids.

    With `games`, only that many are checked, spread evenly over the dataset.
    """
    numbers = dataset.games()
    count = min(games or len(numbers), len(numbers))
    for number in (numbers[at * len(numbers) // count] for at in range(count)):
        game, played = dataset.stored(number)
        turns, players = np.nonzero(sampled(played, game.selected, False))
        mask, invalid = np.zeros(actions.count(*game.shape, game.builds), np.bool_), 0
        for start in range(0, len(turns), _AT_ONCE):
            some = turns[start : start + _AT_ONCE], players[start : start + _AT_ONCE]
            memories = new_memories(len(some[0]), game.shape)
            recall(game, played, *some, memories)
            invalid += _count_illegal(
                memories, played[some], game.scenario.width, game.builds, mask
            )
        yield len(turns), invalid


@kernel
def _count_illegal(memories: Ints, played: Ints, width: int, builds: bool, mask: Ints) -> int:
    illegal = 0
    for row in range(len(played)):
        mask[played[row]] = False
        actions.mark_legal(memories[row], 0, width, mask)
        if builds:
            actions.mark_builds(memories[row], 0, width, mask)
        illegal += not mask[played[row]]
    return illegal


def picture(sample: Sample) -> "Image":
    """The view with its move as an arrow, and each plane with the move's two tiles outlined."""
    from PIL import Image, ImageDraw, ImageFont

    from sparring.games.generals.picture import draw

    height, width = sample.planes.shape[1:]
    tile, font = max(2, _PANEL // max(height, width)), ImageFont.load_default(12)
    board = draw(sample.view, tile=max(6, 4 * tile), paths=[sample.move[:2]])
    scalars = first_scalar(sample.plane_names)
    grids = list(zip(sample.plane_names[:scalars], sample.planes, strict=False))
    constants = list(zip(sample.plane_names, sample.planes[:, 0, 0], strict=True))[scalars:]
    source, target, half = sample.move
    sent = f"{'half' if half else 'all'} from tile {source} (green) to {target} (white)"
    notes = [
        f"Player {sample.player} at half-turn {sample.turn}, in the {sample.split} split",
        f"Action {sample.action}: {f'build on tile {source}' if sample.move.builds else sent}, "
        + ("legal" if sample.valid else "ILLEGAL"),
        "",
        *(f"{name} = {value:.3f}" for name, value in constants),
    ]
    across, down = max(_PANEL, tile * width) + _GAP, tile * height + _LABEL + _GAP
    left, rows = max(board.width, 420) + 2 * _GAP, -(-len(grids) // _COLUMNS)
    size = left + _COLUMNS * across, max(rows * down, board.height + _LABEL * (len(notes) + 2))
    page = Image.new("RGB", size, _PAPER)
    page.paste(board, (_GAP, _GAP))
    pen = ImageDraw.Draw(page)
    for line, note in enumerate(notes):
        pen.text((_GAP, board.height + _LABEL * (line + 1)), note, _INK, font)
    for at, (name, plane) in enumerate(grids):
        x, y = left + at % _COLUMNS * across, at // _COLUMNS * down + _LABEL
        pen.text((x, y - _LABEL + 2), name, _INK, font)
        page.paste(Image.fromarray(_colours(plane).repeat(tile, 0).repeat(tile, 1)), (x, y))
        for index, colour in zip(sample.move[:2], (_SOURCE, _TARGET), strict=True):
            corner = x + index % width * tile, y + index // width * tile
            pen.rectangle((*corner, corner[0] + tile - 1, corner[1] + tile - 1), outline=colour)
    return page


def _colours(plane: Ints) -> Ints:
    """Orange above zero and blue below, at full strength for the plane's largest value."""
    share = (plane / max(float(np.abs(plane).max()), 1e-9))[..., None]
    tint = np.where(share > 0, (215, 125, -20), (10, 110, 205))
    colours: Ints = (np.array((40, 43, 50)) + np.abs(share) * tint).astype(np.uint8)
    return colours
