"""A stored game as frames that `viewer.js` shows, with none of the game's code."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from PIL import Image

from sparring.core.contract import Game
from sparring.core.encoder import encoder_class
from sparring.core.notebook import png_text
from sparring.core.outcome import Json
from sparring.core.picture import picture
from sparring.core.records import Record, encode

_MOST_FRAMES = {"grid": 600, "pixels": 150, "moves": 600}


def frames(game: Game[Any, Any], record: Record, seat: int, marked: int = 0) -> Json:
    """What `seat` saw: by the game's grid, or its encoder's picture, or else only the moves.

    A long game shows only every so many steps, and always the step that is `marked`.
    """
    for kind, draw in ("grid", _grids), ("pixels", _pixels):
        with contextlib.suppress(Exception):  # A game need not be able to draw itself.
            steps = _steps(record, kind, marked)
            return {"kind": kind, "steps": steps, "frames": list(draw(game, record, seat, steps))}
    steps = _steps(record, "moves", marked)
    said = [f"Moves: {encode(record.steps[step - 1]).decode()}" for step in steps[1:]]
    return {"kind": "moves", "steps": steps, "frames": ["The start", *said]}


def _steps(record: Record, kind: str, marked: int) -> list[int]:
    last = len(record.steps)
    return sorted({*range(0, last, 1 + last // _MOST_FRAMES[kind]), marked, last})


def _grids(game: Game[Any, Any], record: Record, seat: int, steps: list[int]) -> Iterator[Json]:
    """Each has the lengths of its rows, and the cells that differ from the frame before."""
    before: dict[tuple[int, int], Json] = {}
    for step, state in enumerate(record.replay(game)):
        if step in steps:
            rows = picture(game, state.view(seat), to_move=False).rows
            cells = {
                (y, x): [cell.text, cell.color or "", cell.background or ""]
                for y, row in enumerate(rows)
                for x, cell in enumerate(row)
            }
            changed = [[*at, *cell] for at, cell in cells.items() if before.get(at) != cell]
            yield {"rows": list(map(len, rows)), "cells": changed}
            before = cells


def _pixels(game: Game[Any, Any], record: Record, seat: int, steps: list[int]) -> Iterator[str]:
    """Each is a PNG that is transparent wherever the frame before was the same."""
    encoder, before = encoder_class(game)(game, seat), None
    for step, state in enumerate(record.replay(game)):
        if seat in state.to_move or step in steps:
            encoder.observe(view := state.view(seat))
        if step in steps:
            drawn = Image.fromarray(np.asarray(encoder.render(view), np.uint8))
            pixels = np.array(drawn.convert("RGBA"))
            changed = pixels.copy()
            if before is not None and before.shape == pixels.shape:
                changed[(pixels == before).all(axis=2)] = 0
            yield png_text(changed)
            before = pixels
