"""The function that workers map over lost games: a forfeit, or else each reviewer in turn."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from sparring.arena.bots.portable import PortableGame
from sparring.arena.faults import FINISH, Fault, explain
from sparring.arena.review.rules import RunRules
from sparring.arena.runner import Result
from sparring.arena.runs.plan import Plan
from sparring.arena.runs.store import Store
from sparring.core.contract import Game
from sparring.core.errors import SparringError
from sparring.core.records import Record
from sparring.core.reviewer import (
    Explanation,
    Reviewer,
    has_lost,
    in_plain_values,
    reviewer_classes,
)
from sparring.core.text import counted

_FAULTS = {
    "raised": "Its code raised an exception.",
    "exited": "Its process ended.",
    "timeout": "It took too long for a move.",
    "flood": "It wrote too much.",
    "malformed": "Its answer was no move of this game.",
    "illegal": "It made a move that the rules forbid.",
}
_KEPT = 1000
"""Findings, for bots that play the same game again and again."""


class LostSeat(NamedTuple):
    result: Result
    seat: int


class Finding(NamedTuple):
    explanation: Explanation
    """With its moves as JSON."""
    meaning: str
    """Of its cause."""
    has_record: bool = True


def counted_seats(result: Result) -> Sequence[int]:
    """A game that was broken off counts only for some."""
    return range(len(result.bots)) if result.counts_for is None else result.counts_for


def lost_seats(result: Result) -> list[LostSeat]:
    """One for each bot that lost: of several, its seat that faulted, or else its first."""
    seats = dict[int, int]()
    for seat in counted_seats(result):
        bot = result.bots[seat]
        if has_lost(result.outcome, seat) and (bot not in seats or _fault_of(result, seat)):
            seats[bot] = seat
    return [LostSeat(result, seat) for seat in seats.values()]


@dataclass
class Explainer:
    db: Path
    run: int
    plan: Plan
    game: PortableGame | None = None
    """In place of the run's own."""

    def __enter__(self) -> Self:
        self._store = Store(self.db, create=False)
        self._reviewers: dict[Game[Any, Any], list[Reviewer[Any, Any]]] = {}
        self._known: dict[tuple[str, int], Finding] = {}
        return self

    def __exit__(self, *_: object) -> None:
        self._store.__exit__()

    @cached_property
    def _rules(self) -> RunRules:
        return RunRules(self.plan, type(self.game.load()) if self.game else None)

    def __call__(self, lost: LostSeat) -> Finding:
        result, seat = lost
        record = self._store.record(self.run, result.number)
        if record is None:
            found = _by_fault(result, seat) or _by_result(result)
            return found._replace(has_record=False)
        try:
            return _by_fault(result, seat) or self._by_record(lost, record)
        except SparringError:
            raise
        except Exception as error:
            _, message, detail = explain(error)
            raise SparringError(
                f"The review of game {result.number + 1} failed: {message}\n{detail}"
            ) from None

    def _by_record(self, lost: LostSeat, record: Record) -> Finding:
        game, key = self._rules.for_record(record), (lost.result.digest, lost.seat)
        if found := _by_forfeit(game, record, *lost) or self._known.get(key):
            return found
        found = self._by_reviewers(game, record, lost.seat) or _by_ending(game, record, lost.seat)
        if len(self._known) < _KEPT:
            self._known[key] = found
        return found

    def _by_reviewers(self, game: Game[Any, Any], record: Record, seat: int) -> Finding | None:
        if game not in self._reviewers:
            self._reviewers[game] = [each(game) for each in reviewer_classes(game)]
        for reviewer in self._reviewers[game]:
            if (found := reviewer.explain(record, seat)) is not None:
                try:
                    found = in_plain_values(found, game, record)
                except ValueError as error:
                    raise SparringError(f"{type(reviewer).__name__} is faulty: {error}.") from None
                return Finding(found, str(reviewer.causes.get(found.cause, "")))
        return None


def _fault_of(result: Result, seat: int) -> Fault | None:
    """One that came after the end lost nothing."""
    return next((f for f in result.faults if f.seat == seat and f.step != FINISH), None)


def _by_fault(result: Result, seat: int) -> Finding | None:
    if not (fault := _fault_of(result, seat)):
        return None
    detail = f"It forfeited {fault.moment}: {fault.message.rstrip('.')}."
    step = min(max(fault.step, 0), result.steps)
    return Finding(Explanation(f"fault: {fault.kind}", step, detail), _FAULTS[fault.kind])


def _by_forfeit(game: Game[Any, Any], record: Record, result: Result, seat: int) -> Finding | None:
    sides = game.sides(len(result.bots))
    ours = [(step, each) for step, each in record.forfeits if sides[each] == sides[seat]]
    if not ours:
        return None
    step, leaver = min(ours, key=lambda forfeit: (forfeit[1] != seat, forfeit[0]))
    if leaver == seat:
        found = Explanation("forfeit", step, f"It gave the game up at step {step}.")
        return Finding(found, "It resigned or left.")
    fault = _fault_of(result, leaver)
    how = f"{fault.moment}: {fault.message.rstrip('.')}" if fault else f"at step {step}"
    detail = f"Its teammate in seat {leaver} forfeited {how}."
    return Finding(Explanation("teammate forfeited", step, detail), "A teammate faulted or left.")


def _by_ending(game: Game[Any, Any], record: Record, seat: int) -> Finding:
    """All that can be said without knowing the game."""
    last, outcome = 0, record.outcome
    for step, state in enumerate(record.replay(game)):
        last = step if seat in state.to_move else last
    detail = f'The game ended by "{outcome.reason}" after {counted(len(record.steps), "step")}'
    if (players := len(outcome.places)) > 2:
        detail += f", with it in place {outcome.places[seat]} of {players}"
    meaning = "This is only how the game ended: nothing can tell where it went wrong."
    return Finding(Explanation(outcome.reason, last, f"{detail}."), meaning)


def _by_result(result: Result) -> Finding:
    detail = f"It lost after {counted(result.steps, 'step')}. Only the result is known."
    found = Explanation(result.outcome.reason, max(result.steps - 1, 0), detail)
    return Finding(found, "This is only how the game ended: its moves are not known.")
