"""One call of a league: read the folder, play what is lacking, and give the standings."""

import contextlib
import functools
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import filelock
from msgspec.structs import replace

from sparring.arena.bots.packing import pack_bot
from sparring.arena.bots.specs import BotSpec, game_file, with_distinct_names
from sparring.arena.dispatch import Dispatcher
from sparring.arena.league.admission import admit
from sparring.arena.league.folder import check_folder, signature
from sparring.arena.league.games import SeasonGames
from sparring.arena.league.runner import LeagueRunner
from sparring.arena.league.seasons import open_season, seats_for
from sparring.arena.league.standings import Standings, standings
from sparring.arena.league.state import League
from sparring.arena.pool import open_pool
from sparring.arena.referee import check_move_time
from sparring.arena.runs.plan import GameFile
from sparring.arena.runs.playing import StorePath
from sparring.arena.runs.store import Store, store_path
from sparring.arena.sandbox import bubblewrap
from sparring.arena.sandbox.limits import Sandbox
from sparring.arena.versions.fingerprints import digest
from sparring.arena.workers.pools import Pool
from sparring.core.contract import Game
from sparring.core.errors import SparringError, UsageError
from sparring.core.machine import cores
from sparring.core.progress import Progress
from sparring.core.registry import GameName, load_game
from sparring.core.text import one_line

GAMES, SOLO_GAMES, MOVE_TIME = 20, 100, 1.0
_POLL_SECONDS = 1.0


def league(
    game: GameName,
    folder: str | os.PathLike[str],
    *,
    games: int | None = None,
    options: Mapping[str, object] | None = None,
    players: int | None = None,
    anchors: Sequence[str] = (),
    move_time: float = MOVE_TIME,
    trusted: bool = False,
    limits: Mapping[str, object] | None = None,
    retry: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
    db: StorePath = None,
    progress: bool = True,
) -> Standings:
    """Rate the entrants of a folder, playing only the games that the store lacks.

    See `match` for the other arguments.

    Args:
        games: The number of games for each pairing: 20 by default. In a one-player game it is the
            number for each entrant, 100 by default.
        players: The seats in each game. By default the fewest that the game allows.
        anchors: BOTs that play along. The first is rated 0, in place of the average.
        trusted: Run the entrants with your own rights, in no sandbox.
        limits: The limits of each sandbox that differ from the defaults, by name.
        retry: Give another chance to entrants that were retired or hung as they loaded.
    """
    path, rules = check_folder(game, folder), load_game(game, options)
    if games is not None and not 1 <= games < 2**30:
        raise UsageError(f"The number of games must be at least 1 and within reason, not {games}.")
    check_move_time(move_time)
    if trusted and limits:
        raise UsageError("Limits are those of a sandbox, and trusted entrants have none.")
    seats = seats_for(rules, players)
    sandbox = Sandbox.asked_for(False if trusted else limits or True, path, store_path(db).parent)
    named = [anchors] if isinstance(anchors, str) else dict.fromkeys(anchors)
    specs = with_distinct_names(pack_bot(rules, bot, sandbox) for bot in named)
    call = _Call(rules, sandbox, workers, cluster, progress)
    try:
        if sandbox and cluster is None:
            bubblewrap.require()
        with Store(db) as store, _alone(store, f"{rules.name} {path}", call.say):
            state = League.of(store, rules.name, str(path))
            count = games or (SOLO_GAMES if seats == 1 else GAMES)
            played = call.play(store, state, specs, seats, count, move_time, retry)
            return replace(standings(store, state), played=played)
    except bubblewrap.NoSandboxError as error:
        error.add_note("If you trust every entrant with your files, add --trusted.")
        raise


def changes(game: GameName, folder: str | os.PathLike[str]) -> Iterator[None]:
    """Yields at once, and then whenever the entrants or the game's file have changed."""
    path, spec = check_folder(game, folder), game_file(load_game(game))
    of_game = [spec.path_of(name) for name in spec.files] if spec else []

    def look() -> object:
        return signature(path), [file.exists() and file.stat().st_ctime_ns for file in of_game]

    now = look()
    while True:
        played = now
        yield
        before = None
        while (now := look()) == played or now != before:  # A file may be half copied.
            before = now
            time.sleep(_POLL_SECONDS)


@dataclass(frozen=True)
class _Call:
    game: Game[Any, Any]
    sandbox: Sandbox | None
    workers: int | None
    cluster: str | None
    shows_progress: bool

    @functools.cached_property
    def progress(self) -> Progress:
        return Progress("League", shown=self.shows_progress)

    def say(self, line: str, style: str | None = None) -> None:
        self.progress.say(one_line(line), style)

    def play(
        self,
        store: Store,
        state: League,
        anchors: Sequence[BotSpec],
        seats: int,
        count: int,
        move_time: float,
        retry: bool,
    ) -> int:
        """Returns how many games it took."""
        game, is_local = self.game, self.cluster is None
        plan = open_season(store, state, game, seats, move_time, self.say)
        specs = admit(store, state, game, anchors, self.sandbox, is_local=is_local, say=self.say)
        season = state.season
        season.games = count
        state.save(store, plan)

        def on_problem(bot: int) -> None:
            state.save(store, plan)
            if (problem := season.members[bot].problem) and problem != before.get(bot):
                self.say(f"{specs[bot].name}: {problem.kind}. {problem.reason}", "red")

        before = {bot: season.members[bot].problem for bot in season.present.values()}
        games, doubtful = SeasonGames(store, game, season, plan, on_problem), set()
        for bot, problem in before.items():
            # The cause may have been mended outside it, as by installing a package.
            is_quick = (
                problem and problem.kind == "cannot start" and "in time" not in problem.reason
            )
            if problem and (retry or is_quick):
                games.forgive(bot)
                doubtful.add(bot)
        doubtful |= games.unsettled
        if doubtful or games.lacking:
            runner = LeagueRunner(game, specs, move_time)
            with self._pool(max(len(doubtful), games.lacking // 2)) as pool, self.progress:
                dispatcher = Dispatcher(runner, pool)
                games.try_out(dispatcher, sorted(doubtful), self.progress)
                plan = replace(plan, game_file=GameFile.of(runner.game_file))
                state.save(store, plan)
                games.play(dispatcher, self.progress)
                dispatcher.versions.forget_outputs()
        games.settle()
        state.save(store, plan)
        return games.played

    def _pool(self, tasks: int) -> Pool:
        workers = min(cores(), max(tasks, 1)) if self.workers is None else self.workers
        pool = open_pool(workers, self.cluster, preload=[LeagueRunner.__module__])
        pool.batch_seconds = 0  # Each game is stored as it ends.
        return pool


@contextlib.contextmanager
def _alone(store: Store, name: str, say: Callable[[str], None]) -> Iterator[None]:
    """A second call for the same league waits, and then finds the games played."""
    file = f"{store.path.resolve()}-league-{digest(os.fsencode(name))[:12]}.lock"
    lock = filelock.FileLock(file)
    try:
        try:
            held = lock.acquire(blocking=False)
        except filelock.Timeout:
            say("Waiting for another call that is playing this league.")
            held = lock.acquire()
    except OSError as error:
        raise SparringError(f"Cannot lock {file}: {error.strerror}.") from None
    with held:
        yield
