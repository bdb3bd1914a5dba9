"""Having a pool play games, and taking only results from the run's version of each bot."""

import contextlib
import itertools
import secrets
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from sparring.arena.bots.compiling import compile_missing
from sparring.arena.pool import open_pool
from sparring.arena.runner import MatchRunner, WarmUp, recover
from sparring.arena.schedule import Fixture
from sparring.arena.versions.tracking import Versions
from sparring.arena.workers.pools import Batches, Pool, in_order
from sparring.arena.workers.supervisor import Recover
from sparring.core.errors import SparringError


class Dispatcher:
    def __init__(self, runner: MatchRunner, pool: Pool, versions: Versions | None = None) -> None:
        """Pass `versions` for a run that began earlier."""
        self._runner, self._pool = runner, pool
        self.versions = versions or Versions(runner.specs, time.time(), is_local=pool.is_local)
        self._reload()

    def prepare(self, fixtures: Sequence[Fixture]) -> str:
        """Show that the bots of `fixtures` start, and return a digest of the first map.

        Declared kernels are compiled first. The rest runs on one worker at a time, so that the
        others find any further ones compiled too.
        """
        compile_missing(self._pool, self._runner.imports)
        needed, met = list[Fixture](), set[int]()
        for fixture in fixtures:
            if not met.issuperset(fixture.bots):
                met.update(fixture.bots)
                needed.append(fixture)
        if not self._pool.is_local:
            self._find_files(needed)
        digests: list[str] = [each for one in needed for each in self.map([WarmUp(one)])]
        return digests[0]

    def map(self, tasks: Iterable[Any], on_crash: Recover = recover) -> Iterator[Any]:
        """As `Pool.map`."""
        return in_order(self.batches(tasks, on_crash))

    def batches(self, tasks: Iterable[Any], on_crash: Recover = recover) -> Batches[Any]:
        """As `Pool.batches`. Where a worker had a wrong version, all bots are loaded again."""
        waiting: Iterator[tuple[int, Any]] = enumerate(tasks)
        while True:
            under_way: dict[int, tuple[int, Any]] = {}
            yield from self._attempt(waiting, under_way, on_crash)
            if not under_way:
                return
            self._settle_data(min(under_way.items())[1][1], on_crash)
            self._reload()
            waiting = itertools.chain(under_way.values(), waiting)

    def _attempt(
        self,
        tasks: Iterator[tuple[int, Any]],
        under_way: dict[int, tuple[int, Any]],
        on_crash: Recover,
    ) -> Batches[Any]:
        """Ends at the first batch that does not count, with what is left in `under_way`."""

        def draw() -> Iterator[Any]:
            for index, numbered in enumerate(tasks):
                under_way[index] = numbered
                yield numbered[1]

        with contextlib.closing(self._pool.batches(self._function, draw(), on_crash)) as batches:
            for first, answers in batches:
                uses = {use for _, own in answers for use in own}
                if not self.versions.accept(uses) or self.versions.edited_data():
                    return
                for result, _ in answers:
                    if isinstance(result, SparringError):
                        raise result
                numbers = [under_way.pop(first + offset)[0] for offset in range(len(answers))]
                results = [result for result, _ in answers]
                if numbers[-1] - numbers[0] == len(numbers) - 1:
                    yield numbers[0], results
                else:
                    yield from ((n, [result]) for n, result in zip(numbers, results, strict=True))

    def _reload(self) -> None:
        """Workers keep their bots for as long as they are sent the same function."""
        self._function = self._runner.for_workers(self.versions.key, secrets.token_hex())

    def _find_files(self, fixtures: Sequence[Fixture]) -> None:
        """Try the bots on this machine, to see which files to send. They need not work here."""
        if any(spec.kind in ("python", "game") for spec in self._runner.specs):
            warm_ups = [WarmUp(fixture, everybody=True) for fixture in fixtures]
            with open_pool(1) as here:
                for _, uses in here.map(self._function, warm_ups, recover):
                    self.versions.accept(uses)
        self.versions.pack()
        self._reload()

    def _settle_data(self, task: Any, on_crash: Recover) -> None:
        """A program's file that changes again in two trial games is its output, not an edit."""
        task = task.fixture if isinstance(task, WarmUp) else task
        while edited := self.versions.edited_data():
            bot, path = edited[0]
            if isinstance(task, Fixture) and bot not in task.bots:
                task = replace(task, bots=(bot, *task.bots[1:]))
            before = _last_change(path)
            for _ in range(2):
                self._reload()
                list(self._pool.map(self._function, [task], on_crash))
            self.versions.settle_data(bot, path, rewritten=_last_change(path) != before)


def _last_change(path: Path) -> int | None:
    return path.stat().st_ctime_ns if path.exists() else None
