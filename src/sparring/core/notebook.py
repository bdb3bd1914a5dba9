"""A view as HTML, so that it draws itself in a notebook."""

import base64
import contextlib
import html
import io
import sys
from collections.abc import Sequence
from typing import Any

from sparring.core.contract import Game
from sparring.core.picture import Square, picture

PLAIN_TEXT = "tex2jax_ignore mathjax_ignore"
"""The classes that keep a notebook from typesetting what stands between dollar signs."""
_CELL = "width:2em;min-width:2em;height:2em;padding:0;text-align:center;border:1px solid #8884"


def grid_html(game: Game[Any, Any], view: Any) -> str:
    rows = "".join(map(_row, picture(game, view, to_move=False).rows))
    return f'<table class="{PLAIN_TEXT}" style="border-collapse:collapse">{rows}</table>'


def image_html(pixels: Any) -> str:
    """Of RGB pixels, or a Pillow image."""
    return f'<img alt="A view of the game" src="data:image/png;base64,{png_text(pixels)}">'


def png_text(pixels: Any) -> str:
    import numpy as np
    from PIL import Image

    Image.fromarray(np.asarray(pixels, np.uint8)).save(file := io.BytesIO(), "png")
    return base64.b64encode(file.getvalue()).decode()


def draw_views_of(game: Game[Any, Any], encoder: Any) -> None:
    """Have IPython draw this game's views, which need not know their game.

    They are told by their class, and dictionaries by their keys too. A plain list, tuple or string
    could be anything, and is left alone.
    """
    if (shell := sys.modules["IPython"].get_ipython()) is None:
        return
    with contextlib.suppress(Exception):  # What is wrong with a game shows once it is played.
        sample = game.start(game.setup(0, min(game.players))).view(0)
        kind, formatter = type(sample), shell.display_formatter.formatters["text/html"]
        if kind is dict:
            _games_by_keys[frozenset(sample)] = game, encoder
            formatter.for_type(dict, _dict_html)
        elif kind.__module__.partition(".")[0] not in ("builtins", "numpy"):
            formatter.for_type(kind, lambda view: _view_html(game, encoder, view))


_games_by_keys: dict[frozenset[Any], tuple[Game[Any, Any], Any]] = {}


def _dict_html(view: dict[Any, Any]) -> str | None:
    found = _games_by_keys.get(frozenset(view))
    return found and _view_html(*found, view)


def _view_html(game: Game[Any, Any], encoder: Any, view: Any) -> str | None:
    if game.has("grid"):
        return grid_html(game, view)
    seeing = encoder(game, 0)
    seeing.observe(view)
    return None if (pixels := seeing.render(view)) is None else image_html(pixels)


def _row(squares: Sequence[Square]) -> str:
    cells = (
        f'<td style="{_CELL};color:{each.color or "inherit"};'
        f'background:{each.background or "none"}">{html.escape(each.text)}</td>'
        for each in squares
    )
    return f'<tr style="background:none">{"".join(cells)}</tr>'
