"""The process of a packed bot. In a sandbox, nothing that comes from it is believed."""

import contextlib
import mmap
import os
import pickle
import pkgutil
import re
import signal
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import Any, cast

from sparring.arena.bots.host import Reply
from sparring.arena.bots.packing import unpacked, version_of
from sparring.arena.bots.portable import PortableGame
from sparring.arena.bots.process import Answer, BotProcess
from sparring.arena.bots.specs import BotSpec
from sparring.arena.bots.warm_ups import compile_for_sandbox
from sparring.arena.faults import BUILD, DETAIL_LIMIT, FaultError, cannot_start
from sparring.arena.sandbox import bubblewrap, mounts
from sparring.arena.sandbox.meter import Meter
from sparring.arena.versions.fingerprints import digest
from sparring.arena.workers import watchdog
from sparring.arena.workers.pipes import SHOW_STACK
from sparring.arena.workers.subprocesses import FLOOD, Child, Echo
from sparring.core import game_files
from sparring.core.contract import Game, Seat
from sparring.core.errors import SparringError
from sparring.core.outcome import Outcome

SETTLING = 5.0
"""Seconds beyond the move time, for `start`, `finish` and the first move of a new process."""
COMPILING = 20.0
"""Seconds that a sandbox may claim for Numba over all its moves. The claim cannot be checked."""


def packed_process(
    game: Game[Any, Any], spec: BotSpec, game_data: Mapping[str, Path]
) -> "PackedProcess":
    """`game_data` has the files that a game's file needs, by their names from its folder."""
    assert spec.packing
    if spec.packing.sandbox:
        return SandboxedProcess(game, spec, game_data)
    return PackedProcess(game, spec)


class PackedProcess(BotProcess):
    """Any kind of bot runs behind the same host, which starts a program as its own child."""

    def __init__(self, game: Game[Any, Any], spec: BotSpec) -> None:
        super().__init__(game, spec, forked=True)
        assert spec.packing
        self._packing = spec.packing
        self._echo = Echo(0) if spec.packing.quiet else self._echo
        self.always_fresh = (
            bool(spec.target) and not pkgutil.resolve_name(spec.target).has_handshake
        )

    @property
    def first_move(self) -> float:
        """A program with no handshake has to start within it."""
        return super().first_move if self.always_fresh else SETTLING

    def load(self) -> None:
        """Raises `CannotStartError`."""
        bare = replace(self.spec, files={}, identity={}, text="", folder=self._place())
        bare = replace(bare, packing=replace(self._packing, sandbox=None))
        try:
            self._cells[watchdog.STEP] = BUILD
            self._prepare(game := self._portable_game())
            self._call(watchdog.STARTUP, "load_packed", game, bare)
        except FaultError as error:
            raise cannot_start(self.spec.name, f"it {error}.", error.detail) from None

    def start(self, seat: Seat) -> None:
        if seat.move_time is not None:
            self._hook_seconds = seat.move_time + SETTLING
        super().start(seat)

    def _place(self) -> Path:
        return unpacked(self._packing.version, self.spec.files, writable=True)

    def _portable_game(self) -> PortableGame:
        return PortableGame.of(self.game)

    def _prepare(self, game: PortableGame) -> None:
        if not self._is_warm:
            self._call(watchdog.FOREVER, "try_warm_up", game)

    def _check(self, reply: Reply) -> None:
        """Only while it loads may it end more than its own game, and it names no file of ours."""
        if not reply.failure:
            return
        kind, message, detail = reply.failure
        if self._cells[watchdog.STEP] == BUILD:
            text = message.removeprefix(f"Bot {self.spec.name} cannot start: ")
            cause, _, more = self._own_paths(text).partition("\n")
            if cause.startswith("ModuleNotFoundError") and len(self.spec.identity) == 1:
                more += "\nA bot of several files is a folder with a bot.py. Enter the folder."
            raise cannot_start(self.spec.name, cause[:300], (more or detail)[-DETAIL_LIMIT:])
        if self.spec.target:  # The program has ended, and gets its time to start again.
            self.close()
        kind = "raised" if kind == "usage" or kind == "error" else kind
        texts = self._own_paths(message)[:300], self._own_paths(detail)[-DETAIL_LIMIT:]
        raise FaultError(kind, *texts)

    def _own_paths(self, text: str) -> str:
        """As its author knows them."""
        return re.sub(rf"(?<![\w/]){re.escape(str(self._place()))}/", "", text)


class _Clock:
    """The cells of a `Child`. The sandbox may put its deadline off by `credit` at most."""

    def __init__(self, shared: watchdog.Cells) -> None:
        self.credit = COMPILING
        self._shared, self._own = shared, watchdog.blank()

    def __setitem__(self, cell: int, value: float) -> None:
        self._shared[cell] = self._own[cell] = value

    def __getitem__(self, cell: int) -> float:
        own = self._own[cell]
        if cell == watchdog.DEADLINE and own:
            return own + self._granted(self._shared[cell] - own)
        return own

    def excused(self) -> float:
        """The seconds of the last move that do not count. They use up credit."""
        seconds = self._granted(self._shared[watchdog.EXCUSED])
        self.credit -= seconds
        return seconds

    def _granted(self, claimed: float) -> float:
        return min(claimed, self.credit) if claimed > 0 else 0.0


class SandboxedProcess(PackedProcess):
    """Its thinking is timed from the outside."""

    longest_reply = FLOOD

    def __init__(self, game: Game[Any, Any], spec: BotSpec, game_data: Mapping[str, Path]) -> None:
        super().__init__(game, spec)
        assert self._packing.sandbox
        self._sandbox, self._game_data = self._packing.sandbox, game_data
        self._meter: Meter | None = None

    def launch(self) -> None:
        import fcntl

        bubblewrap.require()
        compile_for_sandbox(self.game, self.spec)
        own = {mounts.ENTRY: unpacked(self._packing.version, self.spec.files)}
        packages = {"sparring", type(self.game).__module__.partition(".")[0]} - {"__main__"}
        if game_files.origin(type(self.game)):
            files = {name: path.read_bytes() for name, path in self._game_data.items()}
            version = version_of({name: digest(content) for name, content in files.items()})
            own[mounts.GAME], packages = unpacked(version, files), {"sparring"}
        limits = self._sandbox.memory, self._sandbox.processes, self._sandbox.disk

        def launch(group: int | None) -> bubblewrap.Bubblewrap:
            call = ["sparring.arena.bots.guest", *map(str, (cells, *limits))]
            settings = {"process_group": group, "pass_fds": [cells]}
            shown = sorted(packages & sys.modules.keys())
            self._bubblewrap = bubblewrap.Bubblewrap(self._sandbox, own, shown, call, **settings)
            return self._bubblewrap

        try:
            with os.fdopen(cells := os.memfd_create("cells", os.MFD_ALLOW_SEALING), "r+b") as file:
                file.truncate(watchdog.SIZE)
                # Or the bot could cut the file short, and crash whoever reads it.
                fcntl.fcntl(cells, fcntl.F_ADD_SEALS, fcntl.F_SEAL_SHRINK | fcntl.F_SEAL_GROW)
                self._clock = _Clock(memoryview(mmap.mmap(cells, watchdog.SIZE)).cast("d"))
                self._cells = cast("watchdog.Cells", self._clock)
                self._child = Child(launch, self._cells, self._echo, stack_signal=SHOW_STACK)
        except OSError as error:
            raise SparringError(f"Cannot start a sandbox: {error.strerror or error}.") from None
        self._meter, self.was_killed_from_outside = None, False

    def load(self) -> None:
        super().load()
        if self._meter:
            self._meter.rest()

    def wake(self) -> bool:
        if self._meter and not self._meter.wake():
            self.close()
        return self.alive

    def act(self, view: Any, step: int, seconds: float, *, overlay: bool = False) -> Answer:
        self._cells[watchdog.STEP], self._cells[watchdog.EXCUSED] = step, 0.0
        call, began = self._act_call(view, False), perf_counter()
        reply = self._exchange(seconds, call)
        spent = perf_counter() - began - self._clock.excused()
        return Answer(self.game.move_from_json(reply.move), max(spent, 0.0))

    def finish(self, outcome: Outcome) -> None:
        try:
            super().finish(outcome)
        finally:
            if self._meter:
                self._meter.rest()

    def close(self) -> None:
        if self._meter:
            self._meter.close()
        super().close()

    def _place(self) -> Path:
        return mounts.ENTRY

    def _portable_game(self) -> PortableGame:
        game = PortableGame.of(self.game)
        if isinstance(origin := game.rules, game_files.Origin):
            return replace(game, rules=origin._replace(path=mounts.GAME / origin.path.name))
        if isinstance(game.rules, str):  # Its entry point may lie in a folder that is not shown.
            return replace(game, rules=pickle.dumps(type(self.game)))
        return game

    def _prepare(self, game: PortableGame) -> None:
        """None of the bot's code has run yet, so a failure is not the bot's."""
        try:
            self._call(watchdog.FOREVER, "try_warm_up", game)
            self._meter = Meter(self._bubblewrap.inside.pid, self._sandbox.memory, self.kill)
        except (FaultError, OSError) as error:
            cause = f"{error}\n{getattr(error, 'detail', '')}".strip()
            raise SparringError(f"{self.game.name} does not start in a sandbox: {cause}") from None

    def _check(self, reply: Reply) -> None:
        if self._meter is None and reply.failure:
            raise FaultError("raised", *reply.failure[1:])
        super()._check(reply)

    def _post_mortem(self, child: Child, *reason: Any) -> FaultError:
        error = super()._post_mortem(child, *reason)
        message, status = str(error), self._bubblewrap.returncode
        if self._meter and self._meter.over_memory:
            message = f"used more than {self._sandbox.memory:,} MB of memory"
        elif error.kind == "exited":
            with contextlib.suppress(ValueError):  # bubblewrap reports a signal as a shell does.
                message = f"died of {signal.Signals(status - 128).name}"
        # A game that was played again would show the bot the same map twice.
        self.was_killed_from_outside = False
        return FaultError(error.kind, message, self._own_paths(error.detail))
