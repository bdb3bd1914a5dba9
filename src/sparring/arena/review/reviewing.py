"""Reviewing a stored run on all cores."""

import functools
import os
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from sparring.arena.bots.portable import PortableGame
from sparring.arena.pool import open_pool
from sparring.arena.review.explainer import Explainer, Finding, LostSeat, counted_seats, lost_seats
from sparring.arena.review.loss import Loss, Played
from sparring.arena.review.rules import RunRules
from sparring.arena.review.terminal import overview, print_review
from sparring.arena.review.totals import Totals
from sparring.arena.runner import seats_of
from sparring.arena.runs.store import Store
from sparring.arena.runs.summary import Summary
from sparring.arena.versions.renaming import load_stored_game
from sparring.core.console import Table, as_text
from sparring.core.errors import SparringError, UsageError
from sparring.core.machine import cores
from sparring.core.progress import Progress
from sparring.core.registry import GameName


class Review:
    """The result of `review`. Print it for what the command line shows.

    Its attribute `losses` has a `Loss` for each lost game.
    """

    def __init__(
        self,
        run: int,
        bot: str | None = None,
        limit: int | None = None,
        db: str | os.PathLike[str] | None = None,
        game: GameName | None = None,
    ) -> None:
        """It only finds the lost games. `explained` reviews them."""
        if limit is not None and limit < 1:
            raise UsageError(f"The limit must be at least 1, not {limit}.")
        self.run, self.losses = run, list[Loss]()
        self.without_record = set[int]()
        """The games of which only the result is known."""
        self.waiting = deque[LostSeat]()
        with Store(db, create=False) as store:
            self.db, self.plan = store.path, store.run(run).plan
            names = self.plan.names
            self.bots = {
                name: Totals(name) for name in ([_named(bot, names)] if bot is not None else names)
            }
            for result in store.results(run):
                seated = {names[result.bots[seat]] for seat in counted_seats(result)}
                for name in self.bots.keys() & seated:
                    self.bots[name].played += 1
                for lost in lost_seats(result):
                    if totals := self.bots.get(names[result.bots[lost.seat]]):
                        totals.lost += 1
                        if limit is None or totals.lost <= limit:
                            self.waiting.append(lost)
        self._rules = RunRules(self.plan, game)
        given = None if game is None else load_stored_game(game, self.plan.options)
        self._game = None if given is None else PortableGame.of(given)

    def __repr__(self) -> str:
        return as_text(lambda out: print_review(out, self.run, self.bots.values(), self.losses))

    def _repr_html_(self) -> str:
        from sparring.arena.runs.html import for_notebook

        rows = [[each.bot, str(each.game), str(each.step), each.cause] for each in self.losses]
        losses = Table("The lost games", ["bot", "game", "step", "cause"], rows)
        return for_notebook([*overview(self.run, self.bots.values()), *[losses] * bool(rows)])

    @property
    def causes(self) -> dict[str, dict[str, int]]:
        """For each bot, how many games it lost by each cause, the commonest first."""
        return {bot: {c.name: c.games for c in own.causes} for bot, own in self.bots.items()}

    def explained(self, workers: int | None = None, progress: bool = True) -> Iterator[Loss]:
        """The losses in the order of their games, each as soon as it is known."""
        if not (count := len(self.waiting)):
            return
        size = min(cores() if workers is None else workers, count)
        with open_pool(size) as pool, Progress(f"Reviewing run {self.run}", count) as bar:
            show = bar.update if progress else lambda _: None
            show(0)
            explainer = Explainer(self.db, self.run, self.plan, self._game)
            for done, finding in enumerate(pool.map(explainer, list(self.waiting)), 1):
                show(done)
                yield self.add(finding)

    def add(self, finding: Finding) -> Loss:
        """Take in what was found for the first of `waiting`."""
        result, seat = lost = self.waiting.popleft()
        number, name = result.number + 1, self.plan.names[result.bots[seat]]
        self.bots[name].add(finding)
        if not finding.has_record:
            self.without_record.add(number)
        played = functools.partial(self._played, lost)
        self.losses.append(Loss(number, name, seat, result.outcome, finding.explanation, played))
        return self.losses[-1]

    def _played(self, lost: LostSeat) -> Played:
        plan, number = self.plan, lost.result.number
        with Store(self.db, create=False) as store:
            record = store.record(self.run, number)
        if record is None:
            raise SparringError(f"Of game {number + 1}, only the result is known.")
        seat = seats_of(plan.schedule.fixture(plan.seed, number), None)[lost.seat]
        return Played(self._rules.for_record(record), record, seat.seed)


def review(
    run: int | Summary,
    bot: str | None = None,
    *,
    limit: int | None = None,
    workers: int | None = None,
    db: str | os.PathLike[str] | None = None,
    game: GameName | None = None,
    progress: bool = True,
) -> Review:
    """Say why the games of a stored run were lost. No game is played.

    Args:
        run: The run's number, or what `match` or `tournament` returned.
        bot: Review only this bot's losses. Default: every bot's.
        limit: Review at most this many losses of each bot, the earliest first.
        workers: The number of processes: one a core by default. 0 runs in this one, to debug.
        db: The store, as for `match`.
        game: The game's class, if the run was played with one that has no file.
        progress: Whether to show progress on standard error.
    """
    found = Review(run.run if isinstance(run, Summary) else run, bot, limit, db, game)
    for _ in found.explained(workers, progress):
        pass
    return found


def _named(wanted: str, names: list[str]) -> str:
    """A bot may also be named without its folder, its suffix or its options, if that is clear."""

    def stem(name: str) -> str:
        return Path(name.partition(":")[0]).stem

    wanted = os.fspath(wanted)
    close = [name for name in names if stem(name) == stem(wanted) and ":" not in wanted]
    if wanted in names or len(close) == 1:
        return wanted if wanted in names else close[0]
    raise UsageError(f"This run has no bot {wanted!r}. Choose from: {', '.join(close or names)}.")
