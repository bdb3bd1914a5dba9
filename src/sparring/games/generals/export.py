"""A game played in the arena as one of the game's own replays."""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from sparring.core.contract import Game
from sparring.core.records import Record
from sparring.games.generals.engine.players import LEAVING_DELAY
from sparring.games.generals.position import Position
from sparring.games.generals.replays import Replay


def as_replay(game: Game[Any, Any], record: Record, names: Sequence[str]) -> Replay:
    """A forfeit becomes a surrender. Replays know no length cap: there, all leave."""
    position = msgspec.convert(record.position, Position)
    scenario, delays = position.map, dict(position.leaving)
    tiles, length = range(scenario.width * scenario.height), len(record.steps)
    moves = []
    for turn, (answers, state) in enumerate(zip(record.steps, record.replay(game), strict=False)):
        for seat, move in zip(state.to_move, map(game.move_from_json, answers), strict=True):
            if move and move.source in tiles and move.target in tiles:
                moves.append((seat, *move, turn))
    moves += map(tuple, position.replay.get("moves", ()))
    deaths = [(seat, turn) for turn, seat in record.forfeits]
    # Land is given up at the end of a half-turn, so before anybody who leaves in the next.
    releases = sorted((seat, turn + delays.get(seat, LEAVING_DELAY)) for seat, turn in deaths)
    afks = [(seat, turn) for seat, turn in releases if turn <= length] + deaths
    if record.outcome.reason == "length cap":
        *_, last = record.replay(game)
        afks += [(seat, length) for seat in np.flatnonzero(last.view(0).alive).tolist()]
    return Replay(
        scenario=scenario,
        names=names,
        moves=np.array(moves, np.int32),
        afks=np.array(sorted(afks, key=lambda entry: entry[1]), np.int32),
        id=position.replay.get("id", ""),
        extras=position.replay.get("extras", {}),
    )
