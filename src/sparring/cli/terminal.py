"""What games in the terminal have in common: their start, their bots, and being stored."""

import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sparring.arena.bots.players import Player
from sparring.arena.bots.seating import Players
from sparring.arena.bots.specs import parse_bot
from sparring.arena.runs.recorder import Recorder
from sparring.core.contract import Game, Seat
from sparring.core.records import Record, compact
from sparring.core.seeds import derive


class Sitting:
    def __init__(self, game: Game[Any, Any], seed: int | None, db: Path | None) -> None:
        self.game, self._seed = game, secrets.randbits(63) if seed is None else seed
        self._journal = Recorder(game, "play", db)
        self.position = game.setup(derive(self._seed, "map", 0, 0), game.players[0])

    def bot(self, text: str) -> Player:
        return Players(self.game, [parse_bot(self.game, text)]).seat([0])[0]

    def seat(self, index: int) -> Seat:
        return Seat(index, self.game.players[0], derive(self._seed, "bot", index))

    def keep(self, names: Sequence[str], moves: Sequence[Any]) -> str:
        """Store a game of one move a step that is over, and say where."""
        state = self.game.start(self.position)
        for move in moves:
            state.play([move])
        assert state.outcome
        record = Record(
            game=self.game.name,
            rules_version=self.game.rules_version,
            position=self.position,
            steps=compact([[self.game.move_to_json(move)] for move in moves]),
            forfeits=[],
            outcome=state.outcome,
        )
        run, _ = self._journal.add(names, record)
        return f"It is stored as run {run}. Watch it with `sparring ui`."
