"""What games in the terminal have in common: their start, their bots, input, and being stored."""

import contextlib
import secrets
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from sparring.arena.bots.players import Player
from sparring.arena.bots.seating import Players
from sparring.arena.bots.specs import BotSpec
from sparring.arena.faults import Fault
from sparring.arena.runs.recorder import Recorder
from sparring.core.console import plain_console
from sparring.core.contract import Game, Seat
from sparring.core.errors import SparringError
from sparring.core.seeds import derive
from sparring.core.text import one_line
from sparring.web.match import Match


class TerminalGame:
    def __init__(
        self, game: Game[Any, Any], players: int, seed: int | None, db: Path | None
    ) -> None:
        self.game, self._players, self.console = game, players, plain_console()
        self._seed = secrets.randbits(63) if seed is None else seed
        self._recorder = Recorder(game, "play", db)
        self.position = game.setup(derive(self._seed, "map", 0, 0), players)

    @contextlib.contextmanager
    def bots(self, specs: Sequence[BotSpec]) -> Iterator[list[Player]]:
        with contextlib.closing(Players(self.game, specs)) as players:
            yield players.seat(range(len(specs)))

    def seat(self, index: int) -> Seat:
        return Seat(index, self._players, derive(self._seed, "bot", index))

    def match(self, moves: Sequence[Any] = ()) -> Match:
        """The game after these moves, of one a step."""
        match = Match(self.game, self.position)
        match.replay_steps(([self.game.move_to_json(move)] for move in moves), ())
        return match

    def ask(self, prompt: str, moves: Sequence[str] = ()) -> str | None:
        """The next line that is not blank. None if the person quits, or the input ends.

        `q` does not quit where it is one of the `moves`.
        """
        try:
            while not (line := input(f"{prompt}> ").strip()):
                pass
        except EOFError:
            self.console.print()
            return None
        except UnicodeDecodeError:
            raise SparringError("The input is not text in this terminal's encoding.") from None
        quits = {"q", "quit"} - {move.lower() for move in moves}
        return None if line.lower() in quits else line

    def refuse(self, error: SparringError) -> None:
        """Say why what was typed cannot be done."""
        text = one_line(str(error)).removesuffix(".")
        self.console.print(f"{text[:1].upper()}{text[1:]}.")

    def store(self, names: Sequence[str], match: Match, faults: Sequence[Fault] = ()) -> None:
        run, _ = self._recorder.add(names, match.record(), faults=faults)
        self.console.print(f"It is stored as run {run}. Watch it with `sparring ui`.")
