"""The function that workers map over fixtures: it keeps the bots, seats them and has them play."""

import contextlib
import copy
import functools
import os
import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import msgspec

from sparring.arena.bots.players import Player, with_hints
from sparring.arena.bots.portable import PortableGame
from sparring.arena.bots.seating import Players
from sparring.arena.bots.specs import BotSpec, game_file
from sparring.arena.bots.warm_ups import Imports
from sparring.arena.faults import BUILD, FINISH, START, Fault, FaultError, cannot_start, explain
from sparring.arena.referee import check_move_time, referee
from sparring.arena.schedule import Fixture
from sparring.arena.versions.audit import OUTPUT, Auditor, Use, outputs_file
from sparring.arena.versions.fingerprints import digest
from sparring.arena.versions.snapshots import unpack
from sparring.arena.workers import watchdog
from sparring.arena.workers.supervisor import ATTEMPTS
from sparring.core import game_files
from sparring.core.contract import Game, Seat
from sparring.core.errors import SparringError
from sparring.core.outcome import Outcome
from sparring.core.records import encode
from sparring.core.seeds import derive

_WARM_UP_STEPS = 2


class Result(msgspec.Struct, frozen=True, omit_defaults=True):
    """How one game went. Lists and tuples have an entry a seat."""

    number: int
    bots: tuple[int, ...]
    steps: int
    outcome: Outcome
    faults: list[Fault]
    seconds: list[float]
    moves: list[int]
    slowest: list[float]
    id: str = ""
    """What a server calls the game."""
    digest: str = ""
    """Of the record: games with the same start and the same moves have the same digest."""
    hints: tuple[tuple[int, str], ...] = ()
    """Each with its seat. See `Program.hints`."""
    counts_for: tuple[int, ...] | None = None
    """Given for a game that moves no rating, such as one that was broken off: the seats for which
    it still counts as won, drawn or lost."""


class WarmUp(msgspec.Struct, frozen=True):
    """A task that loads the bots of a fixture and runs each kernel once, but plays no game."""

    fixture: Fixture
    everybody: bool = False
    """Have users' Python bots make a move too."""


def recover(task: Fixture | WarmUp, fault: Fault) -> Fixture | WarmUp:
    """After a bot took its worker down: the same game again, with that bot failing on cue."""
    if isinstance(task, WarmUp):
        crash = msgspec.structs.replace(fault, step=BUILD)
        return WarmUp(_with_crash(task.fixture, crash), task.everybody)
    return _with_crash(task, fault)


def _with_crash(fixture: Fixture, fault: Fault) -> Fixture:
    others = (crash for crash in fixture.crashes if crash.seat != fault.seat)
    return msgspec.structs.replace(fixture, crashes=(*others, fault))


@functools.lru_cache(maxsize=4)
def _installed_game(game: PortableGame, folder: str) -> Game[Any, Any]:
    """Kept from run to run, with whatever it has loaded."""
    return game.load()


class MatchRunner:
    """A `Dispatcher` has a pool call it."""

    game: Game[Any, Any]
    players: Players

    def __init__(
        self,
        game: Game[Any, Any],
        bots: Sequence[BotSpec],
        move_time: float | None = None,
        *,
        keep_records: bool = True,
    ) -> None:
        check_move_time(move_time)
        self.bots, self.move_time, self.keep_records = bots, move_time, keep_records
        self.game_file = game_file(game)
        self._name, self._rules_version = game.name, game.rules_version
        self._is_ours = type(game).__module__.startswith("sparring.")
        self._game = PortableGame.of(game)
        self._folder = os.getcwd()  # noqa: PTH109
        self._run = self._attempt = ""
        self.imports = Imports.to_play(game, bots)

    @property
    def specs(self) -> list[BotSpec]:
        """All that has a version: the bots, and then the game if it is a file."""
        return [*self.bots, *([self.game_file] if self.game_file else [])]

    def for_workers(self, run: str, attempt: str) -> Self:
        """A copy that stays as it is, while more is learnt of the files."""
        runner = copy.copy(self)
        specs = [replace(s, files={**s.files}, identity={**s.identity}) for s in self.specs]
        runner.bots, runner.game_file = specs[: len(self.bots)], self.game_file and specs[-1]
        runner._run, runner._attempt = run, attempt
        return runner

    def __enter__(self) -> Self:
        self._opened, self._is_loaded = contextlib.ExitStack(), False
        self._auditor: Auditor | None = None
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def __call__(self, task: Any) -> tuple[Any, set[tuple[int, Use]]]:
        """The result or the error, with the files that were used, by their place in `specs`."""
        try:
            if not self._is_loaded:
                self._load()
            result = self._warm_up(task) if isinstance(task, WarmUp) else self.run(task)
            self.players.refuse_interference()
        except SparringError as error:
            result = error
        except Exception as error:
            if self._is_ours:
                raise
            _, message, detail = explain(error)
            result = SparringError(f"The game {self._name} failed: {message}\n{detail}")
        uses = self.players.uses() if self._is_loaded else set()
        if self._auditor:
            uses |= {(len(self.bots), use) for use in self._auditor.uses}
        return result, uses

    def _load(self) -> None:
        spec, snapshot = unpack(self.game_file) if self.game_file else (None, None)
        if watchdog.supervised:
            with contextlib.suppress(OSError):  # On another machine there may be no such folder.
                os.chdir(spec.folder if spec else self._folder)
        if spec and spec.path and snapshot:
            self._auditor = Auditor(spec, snapshot, outputs_file(self._run))
            origin = game_files.Origin(spec.path, spec.target, spec.files[spec.path.name])
            game_files.forget(spec.path)
            with self._auditor.loading():
                self.game = replace(self._game, rules=origin).load()
        else:
            self.game = _installed_game(self._game, self._folder)
        if self.game.rules_version != self._rules_version:
            raise SparringError(
                f"A worker has {self._name} rules version {self.game.rules_version}, "
                f"not {self._rules_version}. Install the same Sparring everywhere."
            )
        players = Players(self.game, self.bots, outputs_file(self._run), self._game_data())
        self.players, self._is_loaded = (
            self._opened.enter_context(contextlib.closing(players)),
            True,
        )

    def _game_data(self) -> dict[str, Path]:
        """A game's file, and those in its folder that it has read as it loaded."""
        if not (self._auditor and self.game_file):
            return {}
        home, here = self.game_file.home, self._auditor.snapshot.here
        used = {Path(path) for path, what in self._auditor.uses if what != OUTPUT}
        used.add(self.game_file.path_of(self.game_file.name))
        own = [path for path in used if home in path.parents and here(path).is_file()]
        return {self.game_file.name_of(path): here(path) for path in own}

    def run(self, fixture: Any) -> Any:
        """Play a game. Returns the result, and the packed record."""
        for _ in range(ATTEMPTS):
            players = self._seat(fixture)
            for crash in fixture.crashes:
                players[crash.seat] = _failing_on_cue(players[crash.seat], crash)
            with self._auditor or contextlib.nullcontext():
                position = self.game.setup(fixture.map_seed, len(players))
                played = referee(self.game, position, players, seats_of(fixture, self.move_time))
            if not self.players.lost_one:
                break
        for crash in fixture.crashes:
            if all(fault.seat != crash.seat for fault in played.faults):
                # The game went another way this time, and ended early. The crash still counts.
                return self.run(_with_crash(fixture, msgspec.structs.replace(crash, step=START)))
        record = played.record
        result = Result(
            fixture.number,
            fixture.bots,
            len(record.steps),
            record.outcome,
            played.faults,
            played.seconds,
            played.moves,
            played.slowest,
            digest=record.digest(),
            hints=tuple((seat, hint) for seat, own in enumerate(players) for hint in own.hints()),
        )
        return result, record.pack() if self.keep_records else b""

    def _seat(self, fixture: Fixture) -> list[Player]:
        for crash in fixture.crashes:
            if crash.step == BUILD:
                name = self.bots[fixture.bots[crash.seat]].name
                raise cannot_start(name, f"it {crash.message}.", crash.detail)
        return self.players.seat(fixture.bots)

    def _to_warm_up(self, task: WarmUp) -> list[Player]:
        return self._seat(task.fixture)

    def _warm_up(self, task: WarmUp) -> str:
        """Users' bots are only loaded: they see no game but the real ones."""
        fixture, game, rng = task.fixture, self.game, random.Random(0)
        with self._auditor or contextlib.nullcontext():
            position = game.setup(fixture.map_seed, len(fixture.bots))
            state = game.start(position)
        players = self._to_warm_up(task)
        waiting = dict(enumerate(seats_of(fixture, self.move_time)[: len(players)]))
        for _ in range(_WARM_UP_STEPS):
            views = {seat: state.view(seat) for seat in state.to_move}
            for seat in sorted(views.keys() & waiting.keys()):
                spec, player = self.bots[fixture.bots[seat]], players[seat]
                if spec.kind == "built-in" or player.always_fresh or task.everybody:
                    _try_out(spec, player, waiting[seat], views[seat])
                del waiting[seat]
            if views:
                state.play([game.random_move(view, rng) for view in views.values()])
        return digest(encode(position))


def seats_of(fixture: Fixture, move_time: float | None) -> list[Seat]:
    count = len(fixture.bots)
    return [Seat(i, count, derive(fixture.bot_seed, i), move_time) for i in range(count)]


def _try_out(spec: BotSpec, player: Player, seat: Seat, view: Any) -> None:
    try:
        player.start(seat)
        player.act(view)
    except FaultError as error:
        if error.kind == "exited":
            refusal = cannot_start(spec.name, f"it {error}.", error.detail)
            raise with_hints(refusal, spec, *player.hints()) from None


def _failing_on_cue(player: Player, crash: Fault) -> Player:
    """`player`, until the call in which it crashed before."""

    def stand_in(real: Any, due: Any) -> Any:
        def call(argument: Any) -> Any:
            if due():
                raise FaultError(crash.kind, crash.message, crash.detail)
            return real(argument)

        return call

    failing = replace(
        player,
        built_in=None,
        start=stand_in(player.start, lambda: crash.step == START),
        act=stand_in(player.act, lambda: 0 <= crash.step <= watchdog.cells[watchdog.STEP]),
        finish=stand_in(lambda _: None, lambda: crash.step == FINISH),
    )
    player.fresh = False  # Or a bot that always hangs would be waited for at length every time.
    return failing
