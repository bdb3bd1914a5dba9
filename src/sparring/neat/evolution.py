"""The loop of an evolution: score a generation on a pool, pick a champion, breed, save."""

import math
import os
import secrets
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import msgspec
import numpy as np

from sparring.arena.pool import open_pool
from sparring.arena.workers.pools import Pool
from sparring.core.errors import SparringError, UsageError
from sparring.core.seeds import derive
from sparring.neat.genes import Floats, unpack
from sparring.neat.genome import Genome
from sparring.neat.net import Net
from sparring.neat.population import Population
from sparring.neat.run import Generation, Run
from sparring.neat.settings import Settings
from sparring.neat.species import Species

Fitness: TypeAlias = Callable[[Net, int], float]
Judge: TypeAlias = Callable[[Net], float]


def evolve(
    fitness: Fitness,
    inputs: int,
    outputs: int,
    settings: Settings | None = None,
    *,
    generations: int | None = 100,
    target: float | None = None,
    judge: Judge | None = None,
    finalists: int = 1,
    seed: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    notes: Mapping[str, Any] | None = None,
    watch: Callable[[Run], object] | None = None,
) -> Run:
    """Evolve nets for which `fitness(net, seed)` is high.

    All nets of a generation get the same seed, below 2**31, and each generation another. The run
    ends at `generations` in all, when the champion scores `target`, or when `watch(run)`, which is
    called after each generation, returns True.

    The champion is the genome with the highest fitness ever. Where fitness is noisy that is a lucky
    one, so give a `judge(net)` that uses fixed cases of its own: the best `finalists` of each
    generation are scored by it, and the champion is the one that it scored highest.

    The `checkpoint` is written after each generation. If it exists the run goes on from it, with
    its own settings unless others are given. `notes` is JSON that describes the task: if it differs
    from the checkpoint's, old records are dropped and the champion is scored again.
    """
    if finalists < 1:
        raise UsageError(f"There must be at least 1 finalist, not {finalists}.")
    path = None if checkpoint is None else Path(checkpoint)
    run = open_run(path, inputs, outputs, settings, seed)
    wanted = run.notes if notes is None else msgspec.json.decode(msgspec.json.encode(notes))
    if not run.history:
        run.notes = wanted
    if path:
        run.save(path)  # A path that cannot be written shows before any work.

    def is_over() -> bool:
        reached = target is not None and run.score is not None and run.score >= target
        return reached or (generations is not None and len(run.history) >= generations)

    if run.notes == wanted and is_over():
        return run
    with open_pool(workers, cluster, preload=[__name__]) as pool:
        evaluator = _Evaluator(pool, _Scorer(fitness, judge))
        if run.notes != wanted:
            _change_task(run, wanted, evaluator)
            if path:
                run.save(path)
        while not is_over():
            _advance(run, evaluator, finalists)
            if path:
                run.save(path)
            if watch and watch(run) is True:
                break
    return run


@dataclass(frozen=True)
class _Scorer:
    """Runs in the workers. A task with no seed is for the judge."""

    fitness: Fitness
    judge: Judge | None

    def __call__(self, task: tuple[Genome, int | None]) -> float | str:
        """A finite score, or what went wrong."""
        genome, seed = task
        net = genome.compile()
        try:
            if seed is None and self.judge:
                score = float(self.judge(net))
            else:
                score = float(self.fitness(net, seed or 0))
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)[1:]
            where = "".join(f" ({Path(at.filename).name}, line {at.lineno})" for at in frames[-1:])
            return f"{type(error).__name__}: {error}{where}"
        return score if math.isfinite(score) else f"it returned {score}"


@dataclass(frozen=True)
class _Evaluator:
    pool: Pool
    scorer: _Scorer

    def score(self, genomes: Sequence[Genome], seed: int | None) -> tuple[Floats, list[str]]:
        """The scores, with -inf for each failure, and the failures. Raises if all failed."""
        results = list(self.pool.map(self.scorer, [(genome, seed) for genome in genomes]))
        failures = [result for result in results if isinstance(result, str)]
        if len(failures) == len(results):
            who = "judge" if seed is None else "fitness"
            raise SparringError(f"The {who} failed for every genome. For the first: {failures[0]}")
        return np.array([-math.inf if isinstance(r, str) else r for r in results]), failures


def open_run(
    path: Path | None, inputs: int, outputs: int, settings: Settings | None, seed: int | None
) -> Run:
    """The run at `path`, which must fit the rest, or else a new one."""
    if path is None or not path.exists():
        seed = secrets.randbelow(2**31) if seed is None else int(seed)
        return Run(Population.first(inputs, outputs, settings, seed))
    run = Run.load(path)
    stored = run.population
    if (stored.inputs, stored.outputs) != (inputs, outputs):
        raise UsageError(
            f"{path} holds nets with {stored.inputs} inputs and {stored.outputs} outputs, "
            f"not {inputs} and {outputs}. Name a new checkpoint."
        )
    if seed not in (None, stored.seed):
        raise UsageError(
            f"{path} holds a run with seed {stored.seed}, not {seed}. "
            "Leave the seed out, or name a new checkpoint."
        )
    run.population = replace(stored, settings=settings or stored.settings)
    return run


def _seed(population: Population) -> int:
    return derive(population.seed, "fitness", population.generation) >> 32


def _change_task(run: Run, notes: dict[str, Any], evaluator: _Evaluator) -> None:
    now = run.population
    if run.champion:
        scores, _ = evaluator.score([run.champion], None if evaluator.scorer.judge else _seed(now))
        run.score = float(scores[0])
    species = tuple(Species(each.id, now.generation) for each in now.species)
    run.population, run.notes = replace(now, species=species), notes


def _advance(run: Run, evaluator: _Evaluator, finalists: int) -> None:
    now = run.population
    genomes = now.genomes
    scores, failures = evaluator.score(genomes, _seed(now))
    scored = np.isfinite(scores)
    best = np.argsort(-scores, kind="stable")[: min(finalists, scored.sum())]
    candidates, results = [genomes[index] for index in best], scores[best]
    if evaluator.scorer.judge:
        candidates = [genome for genome in dict.fromkeys(candidates) if genome != run.champion]
        results = evaluator.score(candidates, None)[0] if candidates else results[:0]
    for genome, result in zip(candidates, results.tolist(), strict=True):
        if run.score is None or result > run.score:
            run.champion, run.score = genome, result
    assert run.score is not None
    is_link = unpack(now.genes["innovation"])[1] >= 0
    figures = Generation(
        number=now.generation,
        evaluations=run.evaluations + len(now),
        best=float(scores.max()),
        mean=float(np.sum(scores[scored] / scored.sum())),
        champion=run.score,
        species=list(now.species_sizes.items()),
        hidden=int((~is_link).sum()) / len(now) - now.outputs,
        links=int(now.genes["trait"][is_link].sum()) / len(now),
        failures=len(failures),
        failure=failures[0][:500] if failures else "",
    )
    run.population = now.breed(scores)
    run.history.append(figures)
