"""One lost game of one bot: why it was lost, what the bot saw, and keeping that as a test."""

import contextlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import msgspec

from sparring.arena.bots.seating import Players
from sparring.arena.bots.specs import parse_bot
from sparring.arena.review import viewer
from sparring.arena.versions.renaming import load_stored_game
from sparring.core.contract import Game, Seat
from sparring.core.errors import SparringError, UsageError
from sparring.core.files import make_folder, read_file, replacing
from sparring.core.formats import check_json_version, json_text
from sparring.core.outcome import Json, Outcome
from sparring.core.paths import expanded
from sparring.core.records import Record, encode
from sparring.core.registry import GameName, game_names
from sparring.core.reviewer import Curves, Explanation, Tables, TurningPoint, decisions_of

VERSION = 1


@dataclass(frozen=True, slots=True)
class Played:
    """All that is needed to show a bot the game again."""

    game: Game[Any, Any]
    record: Record
    seed: int
    """The bot's."""


class _Saved(msgspec.Struct, kw_only=True):
    version: int = VERSION
    game: int
    bot: str
    seat: int
    explanation: Explanation
    seed: int
    options: dict[str, Json]
    record: Record


class Loss:
    """One lost game of one bot. It comes from `review` or from `Loss.load`.

    Its attributes are `game` (counted from 1), `bot`, `seat` and `outcome`, and the `cause`,
    `step`, `detail`, `curves` and `tables` of its `Explanation`.
    """

    def __init__(
        self,
        game: int,
        bot: str,
        seat: int,
        outcome: Outcome,
        found: Explanation,
        played: Callable[[], Played],
    ) -> None:
        """Losses come from `review`, or from `Loss.load`."""
        self.game, self.bot, self.seat, self.outcome = game, bot, seat, outcome
        self.cause, self.step, self.detail = found.cause, found.step, found.detail
        self.curves: Curves = found.curves
        self.tables: Tables = found.tables
        self._found, self._fetch = found, played

    def __repr__(self) -> str:
        return f"<{self.bot}, game {self.game}, step {self.step}: {self.cause}. {self.detail}>"

    def _repr_html_(self) -> str:
        """In a notebook the game plays in the cell, from the step at which it went wrong."""
        from sparring.arena.review.frames import frames

        title = f"{self.bot}, game {self.game}: {self.cause}, at step {self.step}"
        shown = frames(self._played.game, self._played.record, self.seat, self.step)
        return viewer.in_a_cell(viewer.Shown(title, self.detail, self.step, shown))

    def to_json(self) -> dict[str, Json]:
        """Return the object that `sparring review --json` prints for this loss."""
        found = msgspec.to_builtins(self._found, str_keys=True)
        return {"game": self.game, "bot": self.bot, **found, "seat": self.seat}

    @property
    def better(self) -> list[Any]:
        """Moves that would have done better at `step`, if any are known."""
        return self._as_moves(self._found.better)

    @property
    def turning_points(self) -> list[TurningPoint]:
        """The moments worth a look, other than the one at `step`."""
        return [replace(at, better=self._as_moves(at.better)) for at in self._found.turning_points]

    @property
    def move(self) -> Any:
        """The move that the bot made at `step`. Raises `SparringError` if it made none."""
        for step, _, move in decisions_of(self._played.game, self._played.record, self.seat):
            if step == self.step:
                return move
        raise SparringError(f"{self.bot} made no move at step {self.step}.")

    def view(self, step: int | None = None) -> Any:
        """Return what the bot saw where it went wrong, or at another step."""
        for view in self._shown(step):  # noqa: B007
            pass
        return view

    def views(self, step: int | None = None) -> list[Any]:
        """Return all the views that the bot had been shown by then, in order."""
        return list(self._shown(step))

    def ask(self, bot: object, step: int | None = None) -> Any:
        """Return the move that a bot makes at `step`. It may be a BOT, a class or a function.

        The bot starts with the seed of that game and is shown all of `views`, so one with a memory
        works, and a crash happens again with its traceback.
        """
        game, seats = self._played.game, len(self._played.record.outcome.scores)
        with contextlib.closing(Players(game, [parse_bot(game, bot)])) as players:
            [player] = players.seat([0])
            player.start(Seat(self.seat, seats, self._played.seed))
            for view in self._shown(step):
                answer = player.act(view)
            return game.check_move(answer) if player.foreign else answer

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the loss and its whole game to one JSON file, which needs no store."""
        played, path = self._played, expanded(path)
        saved = _Saved(
            game=self.game,
            bot=self.bot,
            seat=self.seat,
            explanation=self._found,
            seed=played.seed,
            options=played.game.options.model_dump(mode="json", exclude_defaults=True),
            record=played.record,
        )
        make_folder(path.parent)
        with replacing(path) as file:
            file.write(encode(saved) + b"\n")

    @classmethod
    def load(cls, path: str | os.PathLike[str], game: GameName | None = None) -> Self:
        """Read a loss that `save` wrote. Name its game, unless that is an installed one."""
        try:
            text = json_text(read_file(expanded(path)))
            check_json_version(path, text, VERSION)
            saved = msgspec.json.decode(text, type=_Saved)
            if not 0 <= saved.seat < len(saved.record.outcome.scores):
                raise ValueError(f"its game has no seat {saved.seat}")
        except (msgspec.DecodeError, ValueError) as error:
            raise SparringError(f"{path} is not a saved loss: {error}.") from None
        if game is None and (name := saved.record.game) not in game_names():
            raise UsageError(f'{path} is of {name}. Name its file: Loss.load(PATH, "FILE.py").')
        rules = load_stored_game(game or saved.record.game, saved.options)
        played = Played(rules, saved.record, saved.seed)
        who = saved.game, saved.bot, saved.seat
        return cls(*who, saved.record.outcome, saved.explanation, lambda: played)

    @cached_property
    def _played(self) -> Played:
        return self._fetch()

    def _as_moves(self, moves: Any) -> list[Any]:
        return [self._played.game.move_from_json(move) for move in moves]

    def _shown(self, until: int | None) -> Iterator[Any]:
        game, record = self._played.game, self._played.record
        until = self.step if until is None else until
        if not 0 <= until <= len(record.steps):
            raise UsageError(f"This game has steps 0 to {len(record.steps)}, not {until}.")
        # A seat that faulted was shown its last view before it was put out.
        kept = [forfeit for forfeit in record.forfeits if forfeit[0] < until]
        if (until, self.seat) not in record.forfeits:
            kept = record.forfeits
        states = msgspec.structs.replace(record, forfeits=kept).replay(game)
        for step, state in zip(range(until + 1), states, strict=False):
            if step == until or self.seat in state.to_move:
                yield state.view(self.seat)
