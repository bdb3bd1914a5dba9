"""Keeping games that no schedule foresaw: those of a person, of a server, or played online."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from sparring.arena.bots.specs import distinct, game_file
from sparring.arena.faults import Fault
from sparring.arena.runner import Result
from sparring.arena.runs.plan import Entrant, GameFile, LiveKind, Plan
from sparring.arena.runs.store import Store
from sparring.arena.schedule import Schedule
from sparring.core.contract import Game
from sparring.core.outcome import Outcome
from sparring.core.records import Record, encode
from sparring.core.registry import reference

UNFINISHED = "unfinished"
"""The reason of a game that was broken off."""
MAX_NAMES = 200
"""In one run, as its ratings take memory by the square. A further name begins another run."""


class Recorder:
    """A run that begins with its first game, and takes in whoever turns up.

    It is stored as finished all along, since there is never anything to resume. Any thread may
    add to it. Making one checks that the store can be used. A game with a web adapter has other
    options from game to game, so the run keeps none.
    """

    def __init__(
        self, game: Game[Any, Any], kind: LiveKind, db: str | Path | None = None, seed: int = 0
    ) -> None:
        with Store(db) as store:
            self.path = store.path
        self.run: int | None = None
        self._games, self._last, self._lock = 0, b"", threading.Lock()
        self._plan = self._blank = Plan(
            kind=kind,
            game=game.name,
            rules_version=game.rules_version,
            options={} if game.web else game.options.model_dump(mode="json"),
            bots=(),
            schedule=Schedule((((),),), ()),
            seed=seed,
            games=None,
            folder="",
            game_file=GameFile.of(game_file(game)),
            was_class=not isinstance(reference(game), str),
            measure=game.measure,
        )

    def add(
        self,
        names: Sequence[str],
        record: Record | tuple[int, Outcome],
        *,
        id: str = "",
        times: Sequence[Sequence[float]] | None = None,
        faults: Sequence[Fault] = (),
        outcome: Outcome | None = None,
        counts_for: Sequence[int] | None = None,
    ) -> tuple[int, int]:
        """Keep a game, and return its run and its number there, counted from 0.

        Args:
            names: One a seat. The same name is the same player from game to game.
            record: Or, where the moves are not known, the number of steps and the outcome.
            id: What the game is called outside the store.
            times: For each seat, the seconds that each move took, as far as they are known.
            outcome: The result that stands, if it is not the record's: see `adjudicated`.
            counts_for: See `Result.counts_for`.
        """
        if isinstance(record, Record):
            steps, by_the_rules = len(record.steps), record.outcome
            packed, digest = record.pack(), record.digest()
        else:
            steps, by_the_rules, packed, digest = *record, b"", ""
        names, times = distinct(names), times or [()] * len(names)
        with self._lock, Store(self.path) as store:
            run, number, plan = self.run, self._games, self._plan
            if len({*plan.names, *names}) > MAX_NAMES or not self._is_still_in(store):
                run, number, plan = None, 0, self._blank
            plan = _admit(plan, names)
            result = Result(
                number,
                tuple(map(plan.names.index, names)),
                steps,
                outcome or by_the_rules,
                list(faults),
                seconds=[float(sum(own)) for own in times],
                moves=[len(own) for own in times],
                slowest=[max(own, default=0.0) for own in times],
                id=id,
                digest=digest,
                counts_for=None if counts_for is None else tuple(counts_for),
            )
            self.run = store.append(run, plan, result, packed)
            self._games, self._plan = number + 1, plan
            self._last = encode(store.result(self.run, number))
            return self.run, number

    def _is_still_in(self, store: Store) -> bool:
        """If the file has been replaced, our run's number is now that of somebody else's."""
        last = store.result(self.run, self._games - 1) if self.run else None
        return encode(last) == self._last


def adjudicated(outcome: Outcome, losers: Sequence[int], *, finished: bool) -> Outcome:
    """`losers` gave up, which is a loss whatever became of their sides.

    Of a game that was not `finished`, the other seats share a result that counts for nothing.
    """
    seats = range(len(outcome.scores))
    if not finished:
        outcome = Outcome(UNFINISHED, (0.5,) * len(seats), (1,) * len(seats), outcome.stats)
    demoted, last = [seat for seat in losers if outcome.scores[seat]], max(outcome.places) + 1
    return Outcome(
        outcome.reason,
        tuple(0.0 if seat in demoted else outcome.scores[seat] for seat in seats),
        tuple(last if seat in demoted else outcome.places[seat] for seat in seats),
        outcome.stats,
    )


def _admit(plan: Plan, names: Sequence[str]) -> Plan:
    """Each game is a round of its own, and the one seating is as wide as the largest game."""
    known = list(dict.fromkeys([*plan.names, *names]))
    seats = max(len(names), len(plan.schedule.groups[0][0]))
    return msgspec.structs.replace(
        plan,
        bots=tuple(Entrant(name, "", {}) for name in known),
        schedule=Schedule(((tuple(range(seats)),),), tuple((bot,) for bot in range(len(known)))),
    )
