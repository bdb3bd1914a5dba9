"""A finished game, as the app shows it."""

import itertools
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec

from sparring.core.contract import Game
from sparring.core.outcome import Outcome
from sparring.core.records import Record, encode
from sparring.web.match import Match


class ReplaySource:
    """Its methods may be slow, and any thread may call them."""

    def __init__(
        self, game: Game[Any, Any], record: Record, names: Sequence[str], match: type[Match]
    ) -> None:
        """`match` draws its frames, and is what it becomes when somebody takes it over."""
        self.game, self._record, self.names, self._match = game, record, names, match
        self.length = len(record.steps)
        self.outcome: Outcome = record.outcome
        self.sides: Sequence[int] = game.sides(len(names))

    def frames(self, seat: int | None) -> bytes:
        """The frame of every step, in the form that the game's renderer reads."""
        states = self._record.replay(self.game)
        return encode([self._match.draw(self.game, state, seat or 0) for state in states])

    def views(self, seat: int) -> Iterator[tuple[int, Any]]:
        """Each step at which `seat` was to move, with what it saw."""
        for step, state in enumerate(self._record.replay(self.game)):
            if seat in state.to_move:
                yield step, state.view(seat)

    def resume(self, step: int) -> Match:
        """The game as it stood, ready to go another way."""
        match = self._match(self.game, self._record.position)
        match.replay_steps(itertools.islice(self._record.steps, step), self._record.forfeits)
        return match

    def download(self) -> tuple[str, bytes]:
        """The suffix and the content of its replay file. A plain record gets the players' names."""
        with tempfile.TemporaryDirectory() as folder:
            self.export(Path(folder, "game"))
            file = next(Path(folder).iterdir())
            suffix, content = file.suffix, file.read_bytes()
        if type(self).export is ReplaySource.export and not self.game.has("export"):
            content = encode(msgspec.json.decode(content) | {"names": self.names})
        return suffix, content

    def export(self, stem: Path) -> None:
        record = msgspec.structs.replace(self._record, outcome=self.outcome)
        self.game.export(record, self.names, stem)
