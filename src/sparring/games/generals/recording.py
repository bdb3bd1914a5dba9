"""A live game as a record, which the store keeps like that of any match."""

from collections.abc import Mapping
from typing import Any

from sparring.core.records import Record
from sparring.games.generals.board import Board
from sparring.games.generals.engine.players import LEAVING_DELAY
from sparring.games.generals.game import Generals
from sparring.games.generals.live import LiveGame
from sparring.games.generals.moves import Move
from sparring.games.generals.position import as_position
from sparring.games.generals.replays import Playback, Replay
from sparring.games.generals.scenario import Scenario

_NEVER = 2**20
"""In half-turns: far beyond the stall check."""


def as_record(
    scenario: Scenario, live: LiveGame, *, id: str = "", extras: Mapping[str, Any] | None = None
) -> Record:
    """`live` began at `scenario`. If it is not over, it is a draw between those still alive.

    `id` and `extras` are those of `Replay`, and come back when the game is exported.
    """
    game, length = Generals(), len(live.history)
    position = as_position(scenario, _NEVER if live.board.over else max(1, length)) | {
        "leaving": [(each.player, each.delay) for each in live.departures],
        "replay": {"id": id, "extras": dict(extras or {})},
    }
    forfeits = [(each.turn, each.player) for each in live.departures]
    state, steps = game.start(position), list[list[Any]]()
    idle: list[Move | None] = [None] * scenario.players
    for turn, moves in enumerate([*live.history, idle]):
        for when, seat in forfeits:
            if when == turn:
                state.forfeit(seat)
        if made := [moves[seat] for seat in state.to_move]:
            state.play(made)
            steps.append(list(map(game.move_to_json, made)))
    assert state.outcome is not None
    for moves in live.history[len(steps) :]:  # The half-turn after a deciding leave.
        if late := [[seat, *map(int, move), len(steps)] for seat, move in enumerate(moves) if move]:
            position["replay"]["moves"] = late
    return Record(
        game=game.name,
        rules_version=game.rules_version,
        position=position,
        steps=steps,
        forfeits=forfeits,
        outcome=state.outcome,
    )


def record_of(replay: Replay) -> Record:
    """The game in a server's replay, as it was played live."""
    return as_record(replay.scenario, relive(replay), id=replay.id, extras=replay.extras)


def relive(replay: Replay, until: int | None = None) -> LiveGame:
    """Play a replay live, to its end or to half-turn `until`. From there it can be played on."""
    entries: dict[int, list[int]] = {}
    for player, turn in replay.afks.tolist():
        entries.setdefault(player, []).append(turn)
    # With no second entry, the game ended before the land was given up.
    kept = _NEVER if until is None else LEAVING_DELAY
    playback, live = Playback(replay), LiveGame(Board(replay.scenario))
    while not live.board.over and not playback.board.over and live.board.turn != until:
        for player, (left, *later) in entries.items():
            if left == live.board.turn:
                delay = later[0] - left if later else max(kept, (until or 0) - left + 1)
                live.put_out(player, delay)
        if until is None:
            live.play_on()
        playback.step()
        for queue, move in zip(live.queues, playback.last_moves, strict=True):
            if move is not None:
                queue.append(move)
        live.step()
    return live
