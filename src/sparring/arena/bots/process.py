"""A bot in a process of its own: nothing that it does to its interpreter reaches anybody else."""

import contextlib
import io
import os
import pickle
import pkgutil
import sys
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from sparring.arena.bots import fork_server
from sparring.arena.bots.host import Reply, Setting
from sparring.arena.bots.players import Player
from sparring.arena.bots.portable import PortableGame
from sparring.arena.bots.specs import BotSpec
from sparring.arena.faults import BUILD, START, CannotStartError, FaultError, cannot_start
from sparring.arena.versions.audit import Use
from sparring.arena.versions.snapshots import unpack
from sparring.arena.workers import watchdog
from sparring.arena.workers.pipes import SHOW_STACK, receive, send
from sparring.arena.workers.subprocesses import Child, Echo, interpreter
from sparring.core import game_files
from sparring.core.contract import Game, Seat
from sparring.core.errors import SparringError, UsageError
from sparring.core.outcome import Json, Outcome
from sparring.core.overlay import Overlay

_UNPICKLABLE = pickle.PicklingError, TypeError, AttributeError
_decode = msgspec.json.Decoder(Reply).decode
_servers: dict[object, fork_server.ForkServer] = {}


@dataclass(frozen=True, slots=True)
class Answer:
    move: Any
    seconds: float
    """The thinking time, without the journey."""
    overlay: Json = None
    """As `overlays.read_overlay` gives it."""


class _ByName(pickle.Pickler):
    """For a view whose class is of another version of the game's file than was loaded last."""

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, type) and obj.__module__ != "builtins" and "<" not in obj.__qualname__:
            return pkgutil.resolve_name, (f"{obj.__module__}:{obj.__qualname__}",)
        return NotImplemented


def server_for(game: Game[Any, Any]) -> fork_server.ForkServer | None:
    """Kept until another game needs one. Call it early: it loads the game meanwhile."""
    if not fork_server.AVAILABLE:
        return None
    portable = PortableGame.of(game)
    # A file that has run again is another class, perhaps with other modules beside it.
    rules = type(game) if game_files.origin(type(game)) else portable.rules
    if rules not in _servers or not _servers[rules].alive:
        for stale in _servers.values():
            stale.close()
        _servers.clear()
        _servers[rules] = fork_server.FreshServer(portable)
    return _servers[rules]


def fork_server_for(installed_game: str) -> None:
    """A `Setup` that spares the server a second start-up, by making it a fork of the worker."""
    if fork_server.AVAILABLE:
        with contextlib.suppress(Exception):  # The run meets the game's fault again, and names it.
            _servers[installed_game] = fork_server.ForkedServer(PortableGame(installed_game))


class BotProcess:
    """Its calls block, and those of a game raise `FaultError`. An exception leaves it running."""

    always_fresh = False
    """See `Player`."""
    longest_reply = sys.maxsize
    _hook_seconds: float | None = None
    _watchdog_file: Path | None = None

    def __init__(
        self,
        game: Game[Any, Any],
        spec: BotSpec,
        setting: Setting | None = None,
        *,
        forked: bool = False,
    ) -> None:
        self.game, self.spec, self._setting, self._forked = game, spec, setting or Setting(), forked
        self.uses: set[Use] = set()
        self.was_killed_from_outside = False
        self._child: Child | None = None
        self._echo = Echo()

    @property
    def alive(self) -> bool:
        return self._child is not None

    @property
    def first_move(self) -> float:
        """The seconds that are added to the first move after it was loaded."""
        return watchdog.FIRST_MOVE

    def wake(self) -> bool:
        """Call it before a game. False if it has to be loaded first."""
        return self.alive

    def launch(self) -> None:
        server = server_for(self.game) if self._forked else None
        try:
            self._cells, self._watchdog_file = watchdog.share()
            file = str(self._watchdog_file)
            launch = (
                server.launch(file) if server else interpreter("sparring.arena.bots.host", file)
            )
            self._child = Child(launch, self._cells, self._echo, stack_signal=SHOW_STACK)
        except OSError as error:
            raise cannot_start(self.spec.name, f"{error.strerror or error}.") from None
        self._is_warm, self.was_killed_from_outside = server is not None, False

    def load(self) -> None:
        """Raises `CannotStartError`, or `UsageError` where the BOT was misspelt."""
        game = PortableGame.of(self.game)
        seconds = watchdog.FOREVER if self.spec.kind == "built-in" else watchdog.STARTUP
        try:
            if not self._is_warm:
                self._call(watchdog.FOREVER, "warm_up", game)
            self._cells[watchdog.STEP] = BUILD
            self._call(seconds, "load", game, *unpack(self.spec), self._setting)
        except FaultError as error:
            raise cannot_start(self.spec.name, f"it {error}.", error.detail) from None

    def start(self, seat: Seat) -> None:
        self._cells[watchdog.STEP] = START
        self._call(self._hook_seconds or watchdog.STARTUP, "start", seat)

    def act(self, view: Any, step: int, seconds: float, *, overlay: bool = False) -> Answer:
        """After `seconds` it has hung. The move is well formed, though it may be illegal."""
        self._cells[watchdog.STEP] = step
        reply = self._exchange(seconds, self._act_call(view, overlay))
        return Answer(self.game.move_from_json(reply.move), reply.seconds, reply.overlay)

    def overlay(self) -> Overlay | None:
        """None too if it cannot be drawn."""
        parts = self._call(watchdog.PATIENCE, "overlay").overlay
        if parts is None or "error" in parts:
            return None
        moves = [(self.game.move_from_json(move), chance) for move, chance in parts["moves"]]
        return Overlay(**{**parts, "moves": moves})

    def logits(self) -> NDArray[np.float64] | None:
        scores = self._call(watchdog.PATIENCE, "logits").logits
        return None if scores is None else np.frombuffer(scores)

    def schema(self) -> Json:
        return self._call(watchdog.PATIENCE, "schema").schema

    def configure(self, options: dict[str, str]) -> None:
        """Raises `UsageError` for a value that the bot does not take."""
        self._call(watchdog.PATIENCE, "configure", options)

    def finish(self, outcome: Outcome) -> None:
        self._call(self._hook_seconds or watchdog.STARTUP, "finish", outcome)

    def kill(self) -> None:
        """Any thread may call this, which ends a call that is under way."""
        if child := self._child:
            child.kill()

    def close(self) -> None:
        if child := self._child:
            self._child = None
            child.close(wait=2)
            if self._watchdog_file:
                self._watchdog_file.unlink(missing_ok=True)

    def _act_call(self, view: Any, overlay: bool) -> bytes:
        with contextlib.suppress(*_UNPICKLABLE):
            return pickle.dumps(("act", view, overlay), pickle.HIGHEST_PROTOCOL)
        if game_files.origin(type(self.game)):
            with contextlib.suppress(*_UNPICKLABLE):
                _ByName(file := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(("act", view, overlay))
                return file.getvalue()
        return pickle.dumps(("act_on_json", self.game.view_to_json(view), overlay))

    def _call(self, seconds: float, *call: object) -> Reply:
        return self._exchange(seconds, pickle.dumps(call))

    def _exchange(self, seconds: float, call: bytes) -> Reply:
        if (child := self._child) is None:
            raise FaultError("exited", "is no longer running")
        self._cells[watchdog.DEADLINE] = perf_counter() + seconds
        try:
            send(child.input, call)
            reply = _decode(receive(child.output, self.longest_reply))
        except EOFError:
            raise self._post_mortem(child) from None
        except OverflowError:
            raise self._post_mortem(child, "flood", "sent too long an answer") from None
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            raise self._post_mortem(child, "malformed", "sent what is no answer") from None
        finally:
            self._cells[watchdog.DEADLINE] = 0.0
        self._check(reply)
        return reply

    def _post_mortem(self, child: Child, *reason: Any) -> FaultError:
        """Ends the process. See `Child.fault`."""
        error = child.fault(*reason)
        self.was_killed_from_outside = not reason and child.was_killed_from_outside
        self.close()
        return error

    def _check(self, reply: Reply) -> None:
        if reply.uses:
            self.uses.update((os.fsdecode(path), what) for path, what in reply.uses)
        if reply.failure:
            kind, message, detail = reply.failure
            if kind == "usage" or kind == "error":
                raise (UsageError if kind == "usage" else CannotStartError)(message)
            raise FaultError(kind, message, detail)


def isolated_player(process: BotProcess) -> Player:
    """Loads the bot now, and again before a game if its process has ended."""
    patience, hung_at_once = watchdog.PATIENCE, False

    def load() -> None:
        if not process.alive:
            process.launch()
        try:
            process.load()
        except SparringError:
            process.close()
            raise

    def start(seat: Seat) -> None:
        nonlocal patience, hung_at_once
        patience = watchdog.PATIENCE if seat.move_time is None else seat.move_time + watchdog.GRACE
        if not process.wake():
            load()
            process.wake()
            # A bot that always hangs is waited for at length only once.
            player.fresh, hung_at_once = not hung_at_once, hung_at_once
        process.start(seat)

    def act(view: Any) -> Any:
        nonlocal hung_at_once
        cells, began = watchdog.cells, perf_counter()
        try:
            seconds = patience + process.first_move * player.fresh
            answer = process.act(view, int(cells[watchdog.STEP]), seconds)
        except FaultError as error:
            hung_at_once |= player.fresh and error.kind == "timeout"
            raise
        hung_at_once = False
        cells[watchdog.EXCUSED] = perf_counter() - began - answer.seconds
        return answer.move

    def finish(outcome: Outcome) -> None:
        if process.alive:
            process.finish(outcome)

    load()
    player = Player(act, start, finish, process.overlay, process.logits, process.close)
    player.always_fresh = process.always_fresh
    return player
