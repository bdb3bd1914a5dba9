"""Saving a replay in the game's own formats."""

import os
import warnings
from pathlib import Path
from typing import Any

import msgspec

from sparring.core.errors import UsageError
from sparring.core.files import replacing
from sparring.games.generals.replays import lzstring
from sparring.games.generals.replays.formats import COMPETITION, SCENARIO_LISTS, Fields
from sparring.games.generals.replays.replay import Replay

_KEYS = dict(zip(Fields.__struct_fields__, Fields.__struct_encode_fields__, strict=True))
_GIOREPLAY_KEYS = Fields.__struct_encode_fields__[:14]
_MOVE_KEYS = "index", "start", "end", "is50", "turn"
_SLOTS_BY_VERSION = {19: 39, 18: 37, 17: 30, 16: 28, 15: 27, 11: 22, 8: 17, 7: 14, 1: 13}
"""How long the game's own arrays are, from each version on."""
_NO_EXTRAS: dict[str, Any] = {"chat": [], "pings": [], "generalTrades": []}
_NO_EXTRAS |= {"strongholdStrengths": []}


class LossWarning(UserWarning):
    """A format has no place for part of a replay."""


def write(replay: Replay, path: str | os.PathLike[str]) -> None:
    """Save as `.gior` or `.gioreplay`, by the extension. The latter may issue a `LossWarning`."""
    path = Path(path)
    if (suffix := path.suffix.lower()) not in (".gior", ".gioreplay"):
        raise UsageError(f"Cannot write {path}: its name must end in .gior or .gioreplay.")
    data = encode(replay, suffix, path)
    with replacing(path) as file:
        file.write(data)


def encode(replay: Replay, suffix: str, path: Path) -> bytes:
    """In the format of that suffix. `path` is what a `LossWarning` names."""
    return as_gior(replay) if suffix == ".gior" else _as_gioreplay(replay, path)


def as_gior(replay: Replay) -> bytes:
    values = _values(replay)
    usual = next(n for since, n in _SLOTS_BY_VERSION.items() if replay.scenario.version >= since)
    used = max(slot for slot, key in enumerate(values) if values[key] or key in replay.extras)
    slots = list(values.values())[: max(usual, used + 1)]
    return lzstring.compress(msgspec.json.encode(slots).decode())


def _as_gioreplay(replay: Replay, path: Path) -> bytes:
    if replay.scenario.rules == "competition":
        raise UsageError(f"{path}: .gioreplay has no place for the competition's rules. Use .gior.")
    values = _values(replay)
    if lost := [key for key in values if values[key] and key not in _GIOREPLAY_KEYS]:
        changes_play = any(_KEYS[name] in lost for name in SCENARIO_LISTS)
        warnings.warn(
            f"{path}: .gioreplay has no place for {', '.join(lost)}."
            f"{' The game may play differently.' * changes_play} Use .gior to keep everything.",
            LossWarning,
            stacklevel=4,
        )
    kept = {key: values[key] for key in _GIOREPLAY_KEYS}
    kept["moves"] = [dict(zip(_MOVE_KEYS, move, strict=True)) for move in kept["moves"]]
    kept["afks"] = [{"index": player, "turn": turn} for player, turn in kept["afks"]]
    return msgspec.json.encode(kept)


def _values(replay: Replay) -> dict[str, Any]:
    """Every field by its name in the file, in the order of the slots."""
    scenario = replay.scenario
    values = _NO_EXTRAS | dict(replay.extras)
    values |= {_KEYS[name]: list(getattr(scenario, name)) for name in SCENARIO_LISTS}
    values |= {
        "version": scenario.version,
        "id": replay.id,
        "mapWidth": scenario.width,
        "mapHeight": scenario.height,
        "usernames": replay.names,
        "stars": replay.stars,
        "generals": scenario.generals,
        "moves": replay.moves.tolist(),
        "afks": replay.afks.tolist(),
        "teams": scenario.teams,
        "map_title": replay.title,
    }
    if scenario.rules == "competition":
        values["modifiers"].append(COMPETITION)
    return {key: values.get(key) for key in _KEYS.values()}
