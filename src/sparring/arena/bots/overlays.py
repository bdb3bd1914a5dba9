"""Turning whatever a bot's `overlay` returned into JSON of a known shape and size."""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping
from operator import index
from typing import Any

import msgspec
import numpy as np

from sparring.arena.faults import explain
from sparring.core.contract import Game
from sparring.core.outcome import Json
from sparring.core.overlay import Overlay
from sparring.core.text import one_line, printable

MAX_TEXT, MAX_NAME, MAX_LAYERS, MAX_CELLS, MAX_PATH, MAX_MOVES = 500, 40, 8, 128 * 128, 1024, 64
MAX_DATA = 512 * 1024


def read_overlay(game: Game[Any, Any], hook: Callable[[], object]) -> Json:
    """Call `hook`. A bad drawing costs no game: the result is then `{"error": CAUSE}`."""
    try:
        overlay = hook()
    except Exception as error:
        return {"error": f"overlay() raised {explain(error)[1]}"}
    if overlay is None:
        return None
    try:
        return _plain(game, Overlay(**overlay) if isinstance(overlay, Mapping) else overlay)
    except Exception as error:
        return {"error": f"overlay() returned something that cannot be drawn: {explain(error)[1]}"}


def _plain(game: Game[Any, Any], overlay: object) -> Json:
    if not isinstance(overlay, Overlay):
        raise TypeError(f"expected a sparring.Overlay, not {type(overlay).__name__}")
    likeliest = sorted(overlay.moves, key=lambda pair: -_chance(pair[1]))[:MAX_MOVES]
    parts = {
        "text": printable(str(overlay.text)[:MAX_TEXT]),
        "winning": None if overlay.winning is None else _chance(overlay.winning),
        "heat": {name: _heat(values) for name, values in _layers(overlay.heat)},
        "paths": {
            name: [index(cell) % 2**31 for cell in itertools.islice(cells, MAX_PATH)]
            for name, cells in _layers(overlay.paths)
        },
        "moves": [
            [game.move_to_json(game.check_move(move)), _chance(chance)]
            for move, chance in likeliest
        ],
    }
    return parts if overlay.data is None else parts | {"data": _data(overlay.data)}


def _data(data: object) -> Json:
    text = msgspec.json.encode(data, enc_hook=lambda array: array.tolist())
    if len(text) > MAX_DATA:
        raise ValueError(f"its data takes {len(text):,} bytes, and {MAX_DATA:,} are allowed")
    return msgspec.json.decode(text)


def _layers(named: Mapping[str, Any]) -> Iterable[tuple[str, Any]]:
    for name, layer in itertools.islice(named.items(), MAX_LAYERS):
        yield one_line(str(name)[:MAX_NAME]), layer


def _chance(value: Any) -> float:
    number = float(value)
    return 0.0 if math.isnan(number) else round(min(max(number, 0.0), 1.0), 4)


def _heat(values: Any) -> list[float]:
    """Three digits of the largest value are all that a picture shows."""
    cells = np.nan_to_num(np.asarray(values, np.float64).ravel()[:MAX_CELLS], posinf=0, neginf=0)
    peak = float(np.abs(cells).max(initial=0))
    digits = 3 - math.floor(math.log10(peak)) if peak > 1e-30 else 0
    rounded: list[float] = cells.round(digits).tolist()
    return rounded
