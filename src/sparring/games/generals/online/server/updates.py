"""`game_update`, which tells each viewer what has changed of what they may see."""

from typing import Any

import numpy as np

from sparring.games.generals import wire
from sparring.games.generals.board import Board
from sparring.games.generals.engine.layout import TUNNEL, Ints
from sparring.games.generals.live import LiveGame
from sparring.games.generals.online.protocol import js_number
from sparring.games.generals.scenario import Scenario

_UNRATED = {"stars": 0, "alt_stars": None, "uncertainties": 3}
"""What the first update says of a player who has no rating."""


def scores(live: LiveGame, silent: bool) -> list[dict[str, Any]]:
    """The leaderboard. Under Silent War it has no totals."""
    board, killers = live.board, live.killers_in_play
    army, land, alive = board.total_army.tolist(), board.total_land.tolist(), board.alive.tolist()
    rows: dict[int, dict[str, Any]] = {
        player: {
            "i": player,
            "total": -1 if silent else army[player],
            "tiles": -1 if silent else land[player],
            "dead": not alive[player],
            "color": player,
            "has_kill": player in killers,
            **({"warn_afk": True} if live.is_warned(player) else {}),
        }
        for player in board._ranked(killers)
    }
    for each in live.departures:
        if board.generals[each.player] >= 0:
            waited = (board.turn - each.turn) / each.delay
            rows[each.player]["neutralize_in"] = js_number(waited)
    return list(rows.values())


def sight(board: Board) -> list[int]:
    """`rawVisible`: for each tile, a bit for each player who sees it, dead or alive."""
    bits = np.zeros(board.army.size, np.int32)
    for player in range(board.players):
        bits[board.view(player).visible.ravel()] |= 1 << player
    return bits.tolist()


class Viewer:
    """Remembers what was last sent to one player or spectator."""

    def __init__(self, scenario: Scenario) -> None:
        self._deserts, self._has_tunnels = list(scenario.deserts), bool(scenario.tunnels)
        self._map: Ints | None = None
        self._cities: list[int] | None = None

    def changes(self, board: Board, player: int | None) -> dict[str, Any]:
        """What `player` sees; or, for None, the whole board."""
        planes, view = board._planes, None if player is None else board.view(player)
        if view is None:
            army, owner, generals = planes.army, planes.owner, board.generals
            cities = planes.cities[: planes.head["cities"]].tolist()
        else:
            army, owner, generals = view._planes.army, view._planes.owner, view.generals
            cities = wire.cities_in_sight(board, view)
        tunnels = np.zeros_like(army)
        if self._has_tunnels:
            limits = np.where(view is None or view.visible.ravel(), planes.limit, -1)
            tunnels = np.where(planes.labels & TUNNEL, limits, 0)
        flat = np.concatenate(((board.width, board.height), army, owner, tunnels))
        before = self._cities
        changes: dict[str, Any] = {
            "map_diff": wire.diff(self._map, flat),
            "cities_diff": [len(cities)] if cities == before else wire.diff(before, cities),
            "deserts_diff": [len(self._deserts)],
            "generals": generals.tolist(),
        }
        if self._map is None:
            changes["deserts_diff"] = wire.diff(None, self._deserts)
            changes |= {key: [value] * board.players for key, value in _UNRATED.items()}
        self._map, self._cities = flat, cities
        return changes
