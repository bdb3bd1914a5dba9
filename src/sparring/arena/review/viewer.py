"""A stored game in a page that needs no other file: a league's page, or a notebook's cell."""

import base64
import hashlib
import io
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from typing import Any

from sparring.core.outcome import Json, Outcome

_AROUND, _ROW, _TEXT, _TALLEST = 130, 33, 60, 720
"""Pixels: the title and the controls, a row of a grid, the moves alone, and the whole."""


@dataclass(frozen=True, slots=True)
class Shown:
    """A game for `viewer.js`."""

    title: str
    caption: str
    step: int
    frames: Json


def script() -> dict[str, Any]:
    """For a template: the viewer's code, and the hash by which a page allows that alone."""
    code = resources.files(__package__).joinpath("viewer.js").read_text(encoding="utf-8")
    digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    return {"script": code, "script_hash": digest}


def game_title(number: int, names: Sequence[str]) -> str:
    """`number` counts from 1, and `names` has one for each seat."""
    return f"{' against '.join(dict.fromkeys(names))} (game {number})"


def ending(outcome: Outcome, steps: int, names: Sequence[str]) -> str:
    seats = zip(names, outcome.scores, strict=True)
    winners = " and ".join(dict.fromkeys(name for name, score in seats if score == 1))
    verdict = f"{winners} won" if winners else "It ended" if len(names) == 1 else "Drawn"
    return f"{verdict} after {steps:,} steps ({outcome.reason})."


def in_a_cell(game: Shown) -> str:
    """A frame of its own keeps the game's script and styles apart from the notebook's."""
    from sparring.arena.runs.html import render

    height = min(_AROUND + _stage_height(game.frames), _TALLEST)
    return render("review/cell.html", game=game, height=height, **script())


def _stage_height(shown: Json) -> int:
    from PIL import Image

    if shown["kind"] == "grid":
        return _ROW * max(len(frame["rows"]) for frame in shown["frames"])
    if shown["kind"] == "pixels":
        return Image.open(io.BytesIO(base64.b64decode(shown["frames"][0]))).height
    return _TEXT
