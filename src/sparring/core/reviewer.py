"""The part of the contract by which a game says why a seat lost. Steps count from 0."""

import inspect
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, ClassVar, Generic, NamedTuple, TypeAlias

import msgspec

from sparring.core.contract import Game, MoveT, ViewT
from sparring.core.errors import SparringError
from sparring.core.outcome import Outcome
from sparring.core.records import Record, encode
from sparring.core.registry import resolve

Curves: TypeAlias = Mapping[str, Mapping[str, Mapping[int, float]]]
"""By title, by line, by step. A run shows each step's mean over the games that have it."""
Tables: TypeAlias = Mapping[str, Mapping[str, Mapping[str, float]]]
"""By title, by row, by column. A run shows the mean of its games, with 0 for a missing cell."""

_SEARCH_REVIEWER = "sparring.search.reviewer:SearchReviewer"


@dataclass(frozen=True, slots=True)
class TurningPoint:
    """A moment worth a look. At `step`, the moves of `record.steps[step]` are still to be made."""

    step: int
    detail: str
    """One sentence on what happened there."""
    better: Sequence[Any] = ()
    """Moves that would have done better there, if any are known."""


@dataclass(frozen=True, slots=True)
class Explanation:
    """Why one seat lost one game. `step`, `detail` and `better` are the decisive turning point."""

    cause: str
    """A word or a few, which games that were lost in the same way share."""
    step: int
    """The step at which the game went wrong, from 0."""
    detail: str
    """One sentence on what happened there."""
    better: Sequence[Any] = ()
    """Moves that would have done better there, if any are known."""
    turning_points: Sequence[TurningPoint] = ()
    """Other moments that are worth a look."""
    curves: Curves = field(default_factory=dict)
    """`{title: {line: {step: value}}}`. A run shows the mean of its games at each step."""
    tables: Tables = field(default_factory=dict)
    """`{title: {row: {column: value}}}`. A run shows the mean of its games."""


class Decision(NamedTuple):
    step: int
    view: Any
    move: Any


def decisions_of(game: Game[Any, Any], record: Record, seat: int) -> Iterator[Decision]:
    for step, state in zip(range(len(record.steps)), record.replay(game), strict=False):
        if seat in (to_move := state.to_move):
            move = record.steps[step][list(to_move).index(seat)]
            yield Decision(step, state.view(seat), game.move_from_json(move))


class Reviewer(ABC, Generic[ViewT, MoveT]):
    """Explains a game's losses. It sees the whole record, including all that was hidden.

    Name a subclass as `Game.reviewer`. One instance reviews many games.
    """

    causes: ClassVar[Mapping[str, str]] = {}
    """What each cause means, in a sentence."""

    def __init__(self, game: Game[ViewT, MoveT]) -> None:
        self.game = game

    @abstractmethod
    def explain(self, record: Record, seat: int) -> Explanation | None:
        """Why `seat` lost. None leaves the game to the generic review.

        It is not asked where that seat or a teammate forfeited. The same record must give the
        same answer, so bound a search by its nodes, not by the clock.
        """

    def decisions(self, record: Record, seat: int) -> Iterator[Decision]:
        """Each step at which `seat` moved, with what it saw and what it played."""
        return decisions_of(self.game, record, seat)


def has_lost(outcome: Outcome, seat: int) -> bool:
    """One who plays alone has lost unless they have won."""
    return outcome.scores[seat] < 1 if len(outcome.scores) == 1 else outcome.scores[seat] <= 0


def reviewer_classes(game: Game[Any, Any]) -> list[type[Reviewer[Any, Any]]]:
    """In the order in which they are asked: the game's own, and the search if it can be used."""
    found = []
    if (own := type(game).reviewer) is not None:
        try:
            found.append(resolve(own))
        except (ImportError, AttributeError, ValueError) as error:
            raise SparringError(f"The reviewer {own} cannot be imported: {error}.") from None
        if not (inspect.isclass(found[0]) and issubclass(found[0], Reviewer)):
            raise SparringError(f"`reviewer` of {game.name} is no subclass of `sparring.Reviewer`.")
    if game.has("legal_moves") and game.has("sample_state"):
        found.append(resolve(_SEARCH_REVIEWER))
    return found


def in_plain_values(found: object, game: Game[Any, Any], record: Record) -> Explanation:
    """What `explain` returned, with its moves as JSON. Raises `ValueError` if it is not sound."""
    if not isinstance(found, Explanation):
        raise ValueError(f"`explain` must return an Explanation or None, not {found!r:.80}")

    def plain(point: Any) -> Any:
        if not (isinstance(point.step, Integral) and 0 <= int(point.step) <= len(record.steps)):
            raise ValueError(f"a step must be 0 to {len(record.steps)}, not {point.step!r:.80}")
        return replace(point, better=[game.move_to_json(move) for move in point.better])

    def known(figures: Mapping[str, Mapping[str, Mapping[Any, float]]], key: type) -> Any:
        return {
            title: {
                name: {key(at): value for at, value in values.items() if math.isfinite(value)}
                for name, values in lines.items()
            }
            for title, lines in figures.items()
        }

    try:
        whole = replace(
            plain(found),
            turning_points=sorted(map(plain, found.turning_points), key=lambda point: point.step),
            curves=known(found.curves, int),
            tables=known(found.tables, str),
        )
        return msgspec.json.decode(encode(whole), type=Explanation)
    except (msgspec.ValidationError, AttributeError, TypeError, NotImplementedError) as error:
        raise ValueError(f"an Explanation has a part of the wrong type: {error}") from None
