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
        self._sent: dict[str, Ints | list[int]] = {}

    def changes(self, board: Board, player: int | None, deserts: list[int]) -> dict[str, Any]:
        """What `player` sees; or, for None, the whole board."""
        if player is None:
            army, owner, generals = board._planes.army, board._planes.owner, board.generals
            cities = board._planes.cities[: board._planes.head["cities"]].tolist()
        else:
            view = board.view(player)
            army, owner, generals = view._planes.army, view._planes.owner, view.generals
            cities = wire.cities_in_sight(board, view)
        now: dict[str, Ints | list[int]] = {
            "map_diff": np.concatenate(((board.width, board.height), army, owner)),
            "cities_diff": cities,
            "deserts_diff": deserts,
        }
        changes = {key: wire.diff(self._sent.get(key), values) for key, values in now.items()}
        self._sent = now
        return {**changes, "generals": generals.tolist()}
