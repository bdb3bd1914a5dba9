"""Boards and views as the renderer reads them: one frame as JSON, or a whole game packed."""

from collections.abc import Iterable

import numpy as np

from sparring.core.errors import SparringError
from sparring.core.outcome import Json
from sparring.games.generals.board import Board
from sparring.games.generals.engine import layout
from sparring.games.generals.moves import Move
from sparring.games.generals.scenario import Scenario
from sparring.games.generals.view import View

_MARKS = layout.CITY | layout.GENERAL | layout.SWAMP | layout.DESERT | layout.LIGHT | layout.TUNNEL
_MAX_NUMBERS = 32 << 20


def frame(
    position: Board | View, queue: Iterable[Move] = (), start: Scenario | None = None
) -> Json:
    """Given the game's `start`, the castles that a player can tell from mountains are marked."""
    planes = position._planes
    return {
        "width": position.width,
        "height": position.height,
        "torus": bool(planes.head["rules"] & layout.TORUS),
        "competition": position.rules == "competition",
        "turn": position.turn,
        "owner": planes.owner.tolist(),
        "marks": _marks(position, start).tolist(),
        "army": planes.army.tolist(),
        "totalLand": position.total_land.tolist(),
        "totalArmy": position.total_army.tolist(),
        "alive": position.alive.view(np.uint8).tolist(),
        "queue": list(queue),
    }


def _marks(position: Board | View, start: Scenario | None) -> layout.Ints:
    """An obstacle in fog that was not there at the start is a castle, as the player can tell."""
    marks: layout.Ints = position._planes.labels & _MARKS
    if start and start.rules == "competition":
        built = position._planes.owner == layout.FOG_OBSTACLE
        built[[*start.mountains, *start.cities]] = False
        marks[built] |= layout.CITY
    return marks


def pack(positions: Iterable[Board | View], start: Scenario) -> bytes:
    """Little-endian 32-bit integers: the width, height and players; 1 for a torus, 2 for the
    competition's rules, or else 0; then for each frame

    - the land, the army and whether alive, each for every player;
    - the number of tiles that changed;
    - for each of those, `tile << 16 | marks << 8 | owner & 255`; then their armies.
    """
    parts: list[layout.Ints] = []
    size = 0
    for position in positions:
        planes, players = position._planes, position.players
        head = planes.head
        looks = _marks(position, start).astype(np.int32) << 8 | planes.owner.view(np.uint8)
        if not parts:
            variant = 2 if start.rules == "competition" else bool(head["rules"] & layout.TORUS)
            parts.append(np.array([position.width, position.height, players, variant]))
            last_looks, last_army = np.full_like(looks, -1), planes.army
        changed = np.flatnonzero((looks != last_looks) | (planes.army != last_army))
        last_looks, last_army = looks, planes.army.copy()
        scores = (head[field][:players] for field in ("land", "army", "alive"))
        tiles = changed << 16 | looks[changed]
        parts.append(
            np.concatenate([*scores, [len(changed)], tiles, last_army[changed]], dtype="<i4")
        )
        if (size := size + len(parts[-1])) > _MAX_NUMBERS:
            raise SparringError(f"This game is too large to show: over {_MAX_NUMBERS >> 18} MB.")
    return np.concatenate(parts, dtype="<i4").tobytes()
