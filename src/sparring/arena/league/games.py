"""Playing the games that a season lacks."""

import contextlib
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from sparring.arena.dispatch import Dispatcher
from sparring.arena.league.pairing import Group, Pairer
from sparring.arena.league.runner import Unplayed, trial
from sparring.arena.league.state import Problem, Season
from sparring.arena.runner import Result
from sparring.arena.runs.plan import Plan
from sparring.arena.runs.repeats import SeenGames
from sparring.arena.runs.store import Store
from sparring.arena.schedule import Fixture, Seating, seats_by_side
from sparring.core.contract import Game
from sparring.core.progress import Progress
from sparring.core.seeds import derive

FIRST_FAULTS, LATER_FAULTS = 4, 10
"""An entrant is retired if it faults in all of its first games, or later in so many in a row."""


class SeasonGames:
    def __init__(
        self,
        store: Store,
        game: Game[Any, Any],
        season: Season,
        plan: Plan,
        on_problem: Callable[[int], None],
    ) -> None:
        """`on_problem` is called with each member that drops out."""
        self.played = self.next_number = self._expected = 0
        self._store, self._season, self._plan, self._on_problem = store, season, plan, on_problem
        self._sides = seats_by_side(game, season.players)
        self._pairer = Pairer(len(season.members), len(self._sides), season.games)
        self._seen = SeenGames(1)
        self._games, self._faulted = Counter[int](), Counter[int]()
        """The latter counts those in a row."""
        for result in store.results(season.run):
            self._pairer.book(self._group(result.bots))
            self._count(result)
            self.next_number = result.number + 1

    @property
    def lacking(self) -> int:
        return self._pairer.lacking(self._season.field, self.unsettled)

    @property
    def unsettled(self) -> set[int]:
        season = self._season
        return {bot for bot in season.field if season.members[bot].settled < season.games}

    def forgive(self, bot: int) -> None:
        member = self._season.members[bot]
        member.problem, member.forgiven = None, self.next_number
        self._games[bot] = self._faulted[bot] = 0

    def try_out(self, dispatcher: Dispatcher, bots: Sequence[int], progress: Progress) -> None:
        """Load each of them, so that one that is broken costs nobody a game."""
        dispatcher.prepare([Fixture(0, tuple(range(self._season.players)), 0, 0)])
        for done, answer in enumerate(dispatcher.map(map(trial, bots)), 1):
            progress.update(done, len(bots), "loading")
            if answer:
                self._cannot_start(answer)

    def play(self, dispatcher: Dispatcher, progress: Progress) -> None:
        while self.lacking:  # A game that did not take place leaves more to play.
            with contextlib.closing(dispatcher.batches(self._fixtures())) as batches:
                for answer in (answer for _, batch in batches for answer in batch):
                    if isinstance(answer, Unplayed):
                        self._pairer.book(self._group(answer.fixture.bots), -1)
                        self._cannot_start(answer)
                    else:
                        self._store.extend(self._season.run, *answer)
                        self._count(answer[0])
                        self.played += 1
                    progress.update(self.played, self._expected)

    def settle(self) -> None:
        """Call it once no games are lacking."""
        if len(self._season.field) >= len(self._sides):
            for bot in self.unsettled:
                self._season.members[bot].settled = self._season.games

    def _fixtures(self) -> Iterator[Fixture]:
        """Each game has a map of its own. From a second game on it, a bot could know the hidden."""
        season, plan, booked = self._season, self._plan, self.played
        while groups := self._pairer.choose(season.field, self.unsettled):
            booked += len(groups)
            self._expected = booked + self.lacking
            for group in groups:
                if any(season.members[bot].problem for bot in group):
                    self._pairer.book(group, -1)
                    booked -= 1
                    continue
                self.next_number += 1
                fixture = plan.schedule.fixture(plan.seed, self.next_number - 1)
                map_seed = derive(season.map_seed, fixture.number)
                yield replace(fixture, bots=self._seating(group), map_seed=map_seed)

    def _count(self, result: Result) -> None:
        places = [result.outcome.places[seats[0]] for seats in self._sides]
        self._pairer.observe(group := self._group(result.bots), places, self._seen.add(result))
        faults = {result.bots[fault.seat]: fault for fault in result.faults}
        for bot in group:
            if result.number < self._season.members[bot].forgiven:
                continue
            self._games[bot] += 1
            self._faulted[bot] = streak = self._faulted[bot] + 1 if bot in faults else 0
            if streak >= (FIRST_FAULTS if streak == self._games[bot] else LATER_FAULTS):
                last = faults[bot]
                reason = f"It faulted in {streak} games in a row, last {last.moment} ({last.kind})"
                self._drop(bot, Problem("retired", f"{reason}: {last.message}", last.detail))

    def _cannot_start(self, answer: Unplayed) -> None:
        reason = re.sub(r"^(it|in) ", lambda word: word[0].capitalize(), answer.reason)
        self._drop(answer.bot, Problem("cannot start", reason, answer.detail))

    def _drop(self, bot: int, problem: Problem) -> None:
        if not (member := self._season.members[bot]).problem:
            member.problem = problem
            self._on_problem(bot)

    def _group(self, seating: Seating) -> Group:
        return tuple(seating[seats[0]] for seats in self._sides)

    def _seating(self, group: Group) -> Seating:
        seated = {
            seat: bot for bot, seats in zip(group, self._sides, strict=True) for seat in seats
        }
        return tuple(seated[seat] for seat in sorted(seated))
