"""`game_update`, which tells each viewer what has changed of what they may see."""

from typing import Any

import numpy as np

from sparring.games.generals import wire
from sparring.games.generals.board import Board
from sparring.games.generals.engine.layout import Ints
from sparring.games.generals.live import LiveGame


def scores(live: LiveGame, silent: bool) -> list[dict[str, Any]]:
    """The leaderboard. Under Silent War it has no totals."""
    board, killers = live.board, live.killers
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
        for player in live.ranking
    }
    for each in live.departures:
        if board.generals[each.player] >= 0:
            rows[each.player]["neutralize_in"] = each.turn + each.delay - board.turn
    return list(rows.values())


class Viewer:
    """Remembers what was last sent to one player or spectator."""

    def __init__(self) -> None:
        self._map: Ints | None = None
        self._cities: list[int] | None = None

    def changes(self, board: Board, player: int | None, deserts: list[int]) -> dict[str, Any]:
        """What `player` sees; or, for None, the whole board."""
        if player is None:
            army, owner, generals = board._planes.army, board._planes.owner, board.generals
            cities = board._planes.cities[: board._planes.head["cities"]].tolist()
        else:
            view = board.view(player)
            army, owner, generals = view._planes.army, view._planes.owner, view.generals
            cities = wire.cities_in_sight(board, view)
        flat, before = np.concatenate(((board.width, board.height), army, owner)), self._cities
        changes = {
            "map_diff": wire.diff(self._map, flat),
            "cities_diff": [len(cities)] if cities == before else wire.diff(before, cities),
            "deserts_diff": wire.diff(None, deserts) if self._map is None else [len(deserts)],
            "generals": generals.tolist(),
        }
        self._map, self._cities = flat, cities
        return changes
