"""Compiling kernels on all cores, with progress: those of a run, or all those of a game."""

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from sparring.arena.bots.portable import PortableGame
from sparring.arena.bots.warm_ups import ENCODER, STARTER, Imports, precompile, warm_up
from sparring.arena.workers.pools import Pool, Processes
from sparring.core.contract import Game
from sparring.core.errors import SparringError
from sparring.core.machine import cores
from sparring.core.progress import Progress

_MOST_WORKERS = 8
"""More would only wait for the largest kernel, with half a GB each."""


def compile_missing(pool: Pool, imports: Imports) -> None:
    """Compile the declared kernels that come with those imports, where `pool` would lack them."""
    if imports.names and pool.is_local and (missing := _missing(pool, imports)):
        workers = min(len(missing), cores(), _MOST_WORKERS)
        with Processes(workers) as helpers, Progress("Compiling", counts=False) as progress:
            progress.say("Compiling kernels. This happens once; later runs start at once.")
            _run(helpers, precompile, missing, progress)


def compile_games(games: Sequence[Game[Any, Any]], workers: int | None = None) -> None:
    """Every declared kernel of the games' packages, and whatever else their bots call."""
    with Processes(workers or min(cores(), _MOST_WORKERS)) as pool:
        for game in games:
            missing = _missing(pool, Imports.of(game, declaring_modules(game)))
            with Progress(f"Compiling {game.name}", counts=False) as progress:
                _run(pool, precompile, missing, progress)
            parts = [*game.bots, *[STARTER] * bool(game.starter), *[ENCODER] * bool(game.encoder)]
            with Progress(f"Trying the bots of {game.name}") as progress:
                try_out = functools.partial(_try_out, PortableGame.of(game))
                _run(pool, try_out, dict.fromkeys(parts, 1), progress)


def _missing(pool: Pool, imports: Imports) -> dict[str, int]:
    """A worker finds out, so that this process need not import them."""
    [missing] = pool.map(Imports.missing_kernels, [imports])
    return missing


def _run(
    pool: Pool, function: Callable[[str], None], sizes: Mapping[str, int], progress: Progress
) -> None:
    """The largest first, so that the workers end together."""
    tasks, done = sorted(sizes, key=lambda task: -sizes[task]), 0
    progress.update(done, total := sum(sizes.values()))
    for first, results in pool.batches(functools.partial(_quietly, function), tasks):
        done += sum(sizes[task] for task in tasks[first : first + len(results)])
        progress.update(done, total)


def _quietly(function: Callable[[str], None], task: str) -> None:
    from sparring.core import kernel_cache

    kernel_cache.announce = False
    function(task)


def _try_out(game: PortableGame, name: str) -> None:
    with contextlib.suppress(SparringError):  # It needs a file, say, or an extra.
        warm_up(game.load(), name)


def declaring_modules(game: Game[Any, Any]) -> Iterator[str]:
    """Found by their text, since other modules may import much that is of no use here."""
    if (package := type(game).__module__.rpartition(".")[0]) in sys.modules:
        for root in map(Path, sys.modules[package].__path__):
            for file in root.rglob("*.py"):
                if b"@called_with(" in file.read_bytes():
                    yield ".".join([package, *file.relative_to(root).with_suffix("").parts])
