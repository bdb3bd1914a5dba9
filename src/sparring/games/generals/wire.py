"""Views as plain numbers: our JSON, and the game server's flat list with its diffs.

Whatever comes in is checked here, since kernels trust a view.
"""

from collections.abc import Sequence
from typing import Annotated

import msgspec
import numpy as np

from sparring.core.errors import SparringError
from sparring.core.outcome import Json
from sparring.games.generals.board import Board
from sparring.games.generals.engine import layout
from sparring.games.generals.engine.layout import NOWHERE, Ints
from sparring.games.generals.scenario import (
    DEFAULT_VERSION,
    LATEST_VERSION,
    MAX_PLAYERS,
    MAX_SIDE,
    Modifier,
    Rules,
)
from sparring.games.generals.snapshot import SUFFIXES
from sparring.games.generals.view import View

_Side = Annotated[int, msgspec.Meta(ge=1, le=MAX_SIDE)]
_Count = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
_Amount = Annotated[int, msgspec.Meta(gt=-(2**31), lt=2**31)]


class _Described(msgspec.Struct, kw_only=True):
    """A view as JSON. `army` and `owner` have an entry a tile, `generals` to `teams` a player."""

    turn: _Count
    player: _Count
    width: _Side
    height: _Side
    army: list[_Amount]
    owner: list[Annotated[int, msgspec.Meta(ge=layout.OBSERVATORY, lt=MAX_PLAYERS)]]
    cities: list[_Count]
    generals: Annotated[
        list[Annotated[int, msgspec.Meta(ge=NOWHERE)]],
        msgspec.Meta(min_length=2, max_length=MAX_PLAYERS),
    ]
    total_land: list[_Amount]
    total_army: list[_Amount]
    alive: list[bool]
    teams: list[int]
    swamps: list[_Count] = []
    deserts: list[_Count] = []
    lights: list[_Count] = []
    modifiers: list[Modifier] = []
    version: Annotated[int, msgspec.Meta(ge=1, le=LATEST_VERSION)] = DEFAULT_VERSION
    rules: Rules = "classic"


_LABELS = dict(SUFFIXES.values())
_BY_PLAYER = "generals", "total_land", "total_army", "alive", "teams"


def to_json(view: View) -> Json:
    planes = view._planes
    return {
        "turn": view.turn,
        "player": view.player,
        "width": view.width,
        "height": view.height,
        "army": planes.army.tolist(),
        "owner": planes.owner.tolist(),
        **{name: np.flatnonzero(planes.labels & bit).tolist() for name, bit in _LABELS.items()},
        **{name: getattr(view, name).tolist() for name in _BY_PLAYER},
        "modifiers": sorted(map(int, view.modifiers)),
        "version": int(planes.head["version"]),
        **({} if view.rules == "classic" else {"rules": view.rules}),
    }


def from_json(data: Json) -> View:
    try:
        described = msgspec.convert(data, _Described)
        _check(described)
    except ValueError as error:
        raise SparringError(f"This is not a generals.io view: {error}.") from None
    players = len(described.generals)
    buffer = np.zeros(layout.view_bytes(len(described.army)), np.uint8)
    head, army, owner, labels = layout.view_planes(buffer)
    army[:], owner[:] = described.army, described.owner
    for name, bit in _LABELS.items():
        labels[getattr(described, name)] |= bit
    labels[[tile for tile in described.generals if tile != NOWHERE]] |= layout.GENERAL
    for name in ("turn", "player", "width", "height", "version"):
        head[name] = getattr(described, name)
    head["players"] = players
    head["rules"] = sum({1 << modifier for modifier in described.modifiers})
    head["rules"] |= layout.COMPETITION * (described.rules == "competition")
    order = list(dict.fromkeys(described.teams))
    head["team"][:players] = [order.index(team) for team in described.teams]
    head["general"][:players], head["alive"][:players] = described.generals, described.alive
    head["land"][:players], head["army"][:players] = described.total_land, described.total_army
    return View(buffer)


def _check(view: _Described) -> None:
    tiles, players = view.width * view.height, len(view.generals)
    for name in ("army", "owner"):
        if len(getattr(view, name)) != tiles:
            raise ValueError(f"{name} must have an entry for each of {tiles} tiles")
    for name in _BY_PLAYER:
        if len(getattr(view, name)) != players:
            raise ValueError(f"{name} must have an entry for each of {players} players")
    for name in ("generals", *_LABELS):
        if (tile := max(getattr(view, name), default=0)) >= tiles:
            raise ValueError(f"{name} holds tile {tile}, off the {view.width}×{view.height} map")
    if (player := max(view.player, *view.owner)) >= players:
        raise ValueError(f"there is no player {player} in a game of {players}")
    if view.rules == "competition" and (players != 2 or view.modifiers):
        raise ValueError("the competition's rules are for two players, with no modifiers")


def to_flat(view: View) -> list[int]:
    """Return a view as the server's list: width, height, each tile's army, and each owner."""
    return [view.width, view.height, *view._planes.army.tolist(), *view._planes.owner.tolist()]


def cities_in_sight(board: Board, view: View) -> list[int]:
    """In the server's order, which only the board knows: the map's, then fallen generals."""
    cities = board._planes.cities[: board._planes.head["cities"]]
    seen: list[int] = cities[view._planes.labels[cities] & layout.CITY != 0].tolist()
    return seen


def from_flat(flat: Sequence[int], **rest: Json) -> View:
    """Return the view that the server's list describes.

    `rest` gives the other keys of a view's JSON, such as `turn`, `player` and `cities`. The list
    may go on with each tile's tunnel limit, which a view does not hold.
    """
    if not isinstance(flat, Sequence) or list(map(type, flat[:2])) != [int, int]:
        raise SparringError("The server's map must begin with its width and height.")
    width, height = flat[:2]
    tiles = width * height
    short, full = 2 + 2 * tiles, 2 + 3 * tiles
    if len(flat) not in (short, full):
        raise SparringError(
            f"A {width}×{height} map has {short} or {full} numbers, not {len(flat)}."
        )
    army, owner = list(flat[2 : 2 + tiles]), list(flat[2 + tiles : short])
    return from_json({**rest, "width": width, "height": height, "army": army, "owner": owner})


def diff(old: Sequence[int] | Ints | None, new: Sequence[int] | Ints) -> list[int]:
    """Return a change as the server sends it.

    That is how many numbers to keep, how many change, their values, and so on.
    """
    new = np.asarray(new, np.int64)
    if old is None or len(old) != len(new):
        return [0, len(new), *new.tolist()]
    changed = np.zeros(len(new) + 2, np.bool_)
    np.not_equal(old, new, out=changed[1:-1])
    edges = (changed[1:] != changed[:-1]).nonzero()[0].tolist()
    changes, done = [], 0
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        changes += [start - done, end - start, *new[start:end].tolist()]
        done = end
    return changes if changes and done == len(new) else [*changes, len(new) - done]


def patch(old: Sequence[int], changes: Sequence[int]) -> list[int]:
    """Undo `diff`. Before the first update, `old` is empty."""
    if not isinstance(changes, Sequence) or not all(type(number) is int for number in changes):
        raise SparringError("A diff must be a list of whole numbers.")
    new: list[int] = []
    at = 0
    while at < len(changes):
        keep = changes[at]
        if keep < 0 or (keep and len(new) + keep > len(old)):
            raise SparringError(f"A diff keeps {keep} values at {len(new)} of only {len(old)}.")
        new += old[len(new) : len(new) + keep]
        count = changes[at + 1] if at + 1 < len(changes) else 0
        values = changes[at + 2 : at + 2 + count]
        if len(values) != count:
            raise SparringError(f"A diff announces {count} new values, but has {len(values)}.")
        new += values
        at += 2 + count
    return new
