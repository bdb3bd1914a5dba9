"""Matches and tournaments: planning a run, playing it into the store, and taking it up again."""

import contextlib
import functools
import itertools
import math
import os
import secrets
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypeAlias

import msgspec

from sparring.arena.bots.packing import named_bots
from sparring.arena.bots.process import fork_server_for
from sparring.arena.bots.specs import BotSpec
from sparring.arena.dispatch import Dispatcher
from sparring.arena.faults import BUILD
from sparring.arena.pool import open_pool
from sparring.arena.ratings.sprt import Sprt
from sparring.arena.runner import MatchRunner
from sparring.arena.runs import resuming
from sparring.arena.runs.plan import Entrant, GameFile, Plan
from sparring.arena.runs.progress import live_progress
from sparring.arena.runs.store import Run, Store, store_path
from sparring.arena.runs.summary import Summary
from sparring.arena.runs.tally import Tally
from sparring.arena.sandbox.limits import Sandbox
from sparring.arena.schedule import Schedule, match_schedule, tournament_schedule
from sparring.arena.versions.tracking import Versions
from sparring.arena.workers import watchdog
from sparring.arena.workers.pools import Pool, Processes
from sparring.core.contract import Game
from sparring.core.errors import SparringError, UsageError, unknown
from sparring.core.machine import cores
from sparring.core.registry import GameName, load_game, reference

StorePath: TypeAlias = str | os.PathLike[str] | None

DEFAULT_GAMES = 100
_SECRET_SEEDS = 2**53
"""Too many for a bot to find the run's seed, and so its maps, by trying each against its own."""


def match(
    game: GameName,
    *bots: object,
    games: int | None = None,
    seed: int | None = None,
    options: Mapping[str, object] | None = None,
    move_time: float | None = None,
    sprt: tuple[float, float] | Sprt | None = None,
    sandbox: bool | Mapping[str, object] = False,
    workers: int | None = None,
    cluster: str | None = None,
    db: StorePath = None,
    progress: bool = True,
) -> Summary:
    """Play all the bots against each other in every game, store the games, and rate them.

    Args:
        game: A name, `FILE.py`, `FILE.py:Class`, or the class.
        bots: Each a BOT as on the command line, a function of the view, or a class or an object
            with an `act` method.
        games: The number of games: 100 by default, or no limit with `sprt`.
        seed: The same seed gives the same games. By default a fresh one is drawn.
        options: The game's options, by name.
        move_time: The seconds allowed for each move.
        sprt: Two Elo bounds. Stop once a sequential test decides which is the first bot's lead.
        sandbox: Run all but built-in bots as a league would. It may give limits, by name.
        workers: How many processes: one a core by default, or 0 to play in this one.
        cluster: The address of a Dask scheduler to play on instead.
        db: The store; by default `SPARRING_DB`, or a file in the user's data folder.
        progress: Whether to show progress and faults on standard error.
    """
    rules = load_game(game, options)
    limits = Sandbox.asked_for(sandbox, store_path(db).parent)
    specs = named_bots(rules, bots, limits)
    schedule = match_schedule(rules, len(specs))
    plan = _plan("match", rules, specs, schedule, games, seed, move_time, sprt, None, limits)
    with Store(db) as store:
        return _play(store, None, rules, specs, plan, workers, cluster, progress)


def tournament(
    game: GameName,
    *bots: object,
    games: int | None = None,
    gauntlet: bool = False,
    players: int | None = None,
    anchor: str | None = None,
    seed: int | None = None,
    options: Mapping[str, object] | None = None,
    move_time: float | None = None,
    sprt: tuple[float, float] | Sprt | None = None,
    sandbox: bool | Mapping[str, object] = False,
    workers: int | None = None,
    cluster: str | None = None,
    db: StorePath = None,
    progress: bool = True,
) -> Summary:
    """Play every pairing of the bots and rate them all. See `match` for the other arguments.

    Args:
        games: The number of games for each pairing.
        gauntlet: Play only the pairings that include the first bot.
        players: The seats in each game, if more than two.
        anchor: The name of the bot that is rated 0. By default the average is.
    """
    rules = load_game(game, options)
    limits = Sandbox.asked_for(sandbox, store_path(db).parent)
    specs = named_bots(rules, bots, limits)
    schedule = tournament_schedule(rules, len(specs), players, gauntlet)
    kind: Literal["gauntlet", "round robin"] = "gauntlet" if gauntlet else "round robin"
    plan = _plan(kind, rules, specs, schedule, games, seed, move_time, sprt, anchor, limits)
    with Store(db) as store:
        return _play(store, None, rules, specs, plan, workers, cluster, progress)


def resume(
    run: int,
    *,
    workers: int | None = None,
    cluster: str | None = None,
    db: StorePath = None,
    progress: bool = True,
) -> Summary:
    """Play the games that a broken run lacks. The result is that of an unbroken one."""
    with Store(db, create=False) as store:
        stored = store.run(run)
        plan = stored.plan
        if stored.finished:
            return summarize(store, stored)
        with contextlib.chdir(plan.folder if Path(plan.folder).is_dir() else "."):
            rules, specs = resuming.reload(stored)
            return _play(store, run, rules, specs, plan, workers, cluster, progress)


def summarize(store: Store, run: Run, observe: Callable[[Tally], None] | None = None) -> Summary:
    """From the stored games alone. `observe` is called after each of them."""
    try:
        game = run.plan.load_game()
    except SparringError:  # Results outlive their game.
        game = None
    tally = Tally(game, run.plan, finished=run.finished)
    for result in store.results(run.id):
        tally.add(result)
        if observe:
            observe(tally)
    return tally.summary(run.id)


def _plan(
    kind: Literal["match", "round robin", "gauntlet"],
    game: Game[Any, Any],
    specs: Sequence[BotSpec],
    schedule: Schedule,
    games: int | None,
    seed: int | None,
    move_time: float | None,
    sprt: tuple[float, float] | Sprt | None,
    anchor: str | None,
    sandbox: Sandbox | None,
) -> Plan:
    names, texts = [spec.name for spec in specs], [spec.text for spec in specs]
    anchor = names[texts.index(anchor)] if anchor not in names and anchor in texts else anchor
    if games is not None and not 1 <= games < 2**40:
        raise UsageError(f"The number of games must be at least 1 and within reason, not {games}.")
    if sprt is not None and not schedule.head_to_head:
        raise UsageError("An SPRT compares two bots, or two teams of one size, playing each other.")
    if anchor is not None and anchor not in names:
        raise unknown("anchor", anchor, names)
    endless = sprt is not None and games is None
    return Plan(
        kind=kind,
        game=game.name,
        rules_version=game.rules_version,
        options=game.options.model_dump(mode="json"),
        bots=_entrants(specs),
        schedule=schedule,
        seed=secrets.randbelow(_SECRET_SEEDS if sandbox else 10**9) if seed is None else int(seed),
        games=None if endless else int(games or DEFAULT_GAMES) * len(schedule.groups),
        move_time=move_time,
        sprt=sprt if sprt is None or isinstance(sprt, Sprt) else Sprt(*sprt),
        anchor=None if anchor is None else names.index(anchor),
        folder=str(Path.cwd()),
        began=time.time(),
        was_class=not isinstance(reference(game), str),
        measure=game.measure,
        sandbox=sandbox,
    )


def _entrants(specs: Sequence[BotSpec]) -> tuple[Entrant, ...]:
    return tuple(Entrant(spec.name, spec.text, dict(spec.identity)) for spec in specs)


def _up_to_date(plan: Plan, runner: MatchRunner) -> Plan:
    """With the files that have been used so far."""
    stored, spec = plan.game_file, runner.game_file
    known = stored and spec and stored.identity == spec.identity
    game_file = stored if known else GameFile.of(spec)
    return msgspec.structs.replace(plan, bots=_entrants(runner.bots), game_file=game_file)


def _pool_for(
    game: Game[Any, Any],
    specs: Sequence[BotSpec],
    plan: Plan,
    workers: int | None,
    cluster: str | None,
) -> Pool:
    if workers is None:  # Starting a worker takes longer than a few games.
        workers = min(cores(), math.ceil((plan.games or 2**40) / 2))
    if workers == 1 and plan.move_time is None and all(spec.is_ours for spec in specs):
        workers = 0
    installed = [type(game).__module__] if reference(game) == game.name else []
    preload = [*installed, MatchRunner.__module__]
    if installed and workers > 0 and cluster is None and any(s.is_users_python for s in specs):
        return Processes(workers, preload, functools.partial(fork_server_for, game.name))
    return open_pool(workers, cluster, preload=preload)


def _play(
    store: Store,
    run: int | None,
    game: Game[Any, Any],
    specs: Sequence[BotSpec],
    plan: Plan,
    workers: int | None,
    cluster: str | None,
    progress: bool,
) -> Summary:
    """Play what `run` lacks; or, if it is None, begin a run once the bots are known to start."""
    if watchdog.cells[watchdog.DEADLINE] and watchdog.cells[watchdog.STEP] == BUILD:
        raise SparringError(
            'loading it starts a match. Put that call under `if __name__ == "__main__":`.'
        )
    schedule, tally = plan.schedule, Tally(game, plan)
    runner = MatchRunner(game, specs, plan.move_time)
    versions = Versions(runner.specs, plan.began, is_local=cluster is None)
    if run is not None:
        resuming.refuse_changes(game, store, store.run(run), versions)
    with _pool_for(game, specs, plan, workers, cluster) as pool:
        dispatcher = Dispatcher(runner, pool, versions)
        openers = [schedule.fixture(plan.seed, number) for number in range(len(schedule.groups))]
        first_map = dispatcher.prepare(openers)
        if run is None:
            plan = _up_to_date(msgspec.structs.replace(plan, first_map=first_map), runner)
            run = store.begin(plan)
        elif first_map != plan.first_map:
            raise SparringError(f"Cannot resume run {run}: its maps have changed since it began.")
        for result in store.results(run):
            tally.add(result)

        stored = set(tally.early)
        numbers = range(tally.games, plan.games) if plan.games else itertools.count(tally.games)
        fixtures = (schedule.fixture(plan.seed, n) for n in numbers if n not in stored)
        try:
            with (
                store.playing(run),
                live_progress(run, tally, progress) as show,
                contextlib.closing(dispatcher.batches(fixtures)) as batches,
            ):
                for _, games in () if tally.decided else batches:
                    if (current := _up_to_date(plan, runner)) != plan:
                        store.update(run, plan := current)
                    store.add(run, games)
                    for result, _ in games:
                        tally.add(result)
                    show()
                    if tally.decided:
                        break
            store.finish(run, tally.games)
        except (SparringError, KeyboardInterrupt) as error:
            if all(bot.text for bot in plan.bots) and not plan.was_class:
                error.add_note(f"To play the rest of run {run}: {store.command('resume', run)}")
            raise
    versions.forget_outputs()
    return tally.summary(run)
