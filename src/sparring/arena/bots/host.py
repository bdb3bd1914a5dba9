"""What runs in a bot's own process. `BotProcess` is the other end.

Calls arrive pickled. Replies are JSON, so that nothing of the bot's is ever loaded by the caller.
"""

import contextlib
import os
import pickle
import random
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from time import perf_counter
from typing import Any, Literal

import msgspec
import numpy as np

from sparring.arena.bots.overlays import read_overlay
from sparring.arena.bots.players import Player, build_player, seed_global_generators
from sparring.arena.bots.portable import PortableGame
from sparring.arena.bots.specs import BotSpec, parse_bot
from sparring.arena.faults import FaultError, Kind, explain
from sparring.arena.versions.audit import Auditor
from sparring.arena.versions.snapshots import Snapshot
from sparring.arena.workers import watchdog
from sparring.arena.workers.pipes import connect, receive, send
from sparring.core import game_files
from sparring.core.contract import Game, Seat
from sparring.core.errors import MalformedMoveError, SparringError, UsageError
from sparring.core.outcome import Json, Outcome
from sparring.core.records import encode

_LEGACY: Any = np.random


@dataclass(frozen=True, slots=True)
class Setting:
    """What a bot is loaded with, besides its spec."""

    outputs: Path | None = None
    """See `Auditor`."""
    others: Sequence[Path] = ()
    """The folders of other bots, which must not be on its path."""


class Reply(msgspec.Struct, array_like=True, omit_defaults=True):
    move: Json = None
    seconds: float = 0.0
    overlay: Json = None
    logits: bytes | None = None
    uses: list[tuple[bytes, str]] = []
    failure: tuple[Kind | Literal["usage", "error"], str, str] | None = None
    schema: Json = None


def warm_up(game: PortableGame) -> tuple[Seat, Any]:
    """Load a game's kernels, on a practice position. Returns a seat and its view."""
    practice = PortableGame(game.rules).load()
    players = min(practice.players)
    state = practice.start(practice.setup(0, players))
    view = state.view(seat := state.to_move[0])
    practice.random_move(view, random.Random(0))
    return Seat(seat, players, 0), view


def main(watchdog_file: str) -> None:
    inbox, outbox = connect(watchdog_file)
    with contextlib.closing(_Host()) as host, contextlib.suppress(EOFError):
        while True:
            send(outbox, host.answer(receive(inbox)))


class _Host:
    game: Game[Any, Any]
    player: Player | None = None
    auditor: Auditor | None = None

    def answer(self, call: bytes) -> bytes:
        method = ""
        try:
            method, *arguments = pickle.loads(call)
            with self.auditor or contextlib.nullcontext():
                reply: Reply = getattr(self, method)(*arguments) or Reply()
        except BaseException as error:
            if method in ("warm_up", "load", "load_packed", "configure") and isinstance(
                error, SparringError
            ):
                text = str(error).encode(errors="backslashreplace").decode()
                reply = Reply(failure=("usage" if type(error) is UsageError else "error", text, ""))
            elif isinstance(error, MalformedMoveError):
                reply = Reply(failure=explain(FaultError("malformed", str(error))))
            else:
                reply = Reply(failure=explain(error))
        if self.auditor and (uses := self.auditor.take_new_uses()):
            reply.uses = [(os.fsencode(path), what) for path, what in uses]
        return encode(reply)

    def warm_up(self, game: PortableGame) -> None:
        self.practice = warm_up(game)

    def try_warm_up(self, game: PortableGame) -> None:
        """A sandbox may lack a file that only the referee's part of the game needs."""
        game.load()
        with contextlib.suppress(Exception):
            self.warm_up(game)

    def load_packed(self, game: PortableGame, spec: BotSpec) -> None:
        """This is where a packed bot is first looked into. Its files cannot change."""
        assert spec.packing
        os.chdir(spec.folder / spec.packing.start)
        self.game = game.load()
        watchdog.keep_time_fairly()
        own = replace(spec, kind="object")
        if spec.packing.bot:
            own = replace(parse_bot(self.game, spec.packing.bot), name=spec.name)
        game_files.forget_helpers_in(own.home)
        seed_global_generators(0)
        self.player = build_player(self.game, own)
        watchdog.keep_time_fairly()

    def load(self, game: PortableGame, spec: BotSpec, snapshot: Snapshot, setting: Setting) -> None:
        """A built-in bot gets a practice move, to load its kernels. Users' bots see only games."""
        with contextlib.suppress(OSError):  # On another machine there may be no such folder.
            os.chdir(spec.folder)
        self.game = game.load()
        watchdog.keep_time_fairly()
        if spec.is_users_python:
            sys.path[:] = path_without(setting.others)
            game_files.forget_helpers_in(spec.home)
            self.auditor = Auditor(spec, snapshot, setting.outputs)
            seed_global_generators(0)
        with self.auditor.loading() if self.auditor else contextlib.nullcontext():
            self.player = build_player(self.game, spec)
        if spec.is_ours:
            self.player.start(self.practice[0])
            self.player.act(self.practice[1])
        watchdog.keep_time_fairly()

    def start(self, seat: Seat) -> None:
        assert self.player
        seed_global_generators(seat.seed)
        self.player.start(seat)

    def act(self, view: Any, overlay: bool) -> Reply:
        assert self.player
        watchdog.cells[watchdog.EXCUSED] = 0.0
        # As in a shared interpreter, this drops the normal variate that NumPy keeps in store.
        _LEGACY.set_bit_generator(_LEGACY.get_bit_generator())
        began = perf_counter()
        move = self.player.act(view)
        seconds = perf_counter() - began - watchdog.cells[watchdog.EXCUSED]
        move = self.game.move_to_json(self.game.check_move(move))
        drawn = read_overlay(self.game, self.player.overlay) if overlay else None
        return Reply(move, seconds, drawn)

    def act_on_json(self, view: Json, overlay: bool) -> Reply:
        return self.act(self.game.view_from_json(view), overlay)

    def overlay(self) -> Reply:
        assert self.player
        return Reply(overlay=read_overlay(self.game, self.player.overlay))

    def logits(self) -> Reply:
        assert self.player
        scores = self.player.logits()
        return Reply(logits=None if scores is None else np.asarray(scores, np.float64).tobytes())

    def schema(self) -> Reply:
        assert self.player
        return Reply(schema=self.player.schema())

    def configure(self, options: dict[str, str]) -> None:
        assert self.player
        self.player.configure(options)

    def finish(self, outcome: Outcome) -> None:
        assert self.player
        self.player.finish(outcome)

    def close(self) -> None:
        if self.player:
            with self.auditor or contextlib.nullcontext():
                self.player.close()
        if self.auditor:  # For what the bot writes as Python exits.
            self.auditor.__enter__()


def path_without(folders: Sequence[Path]) -> list[str]:
    """`sys.path` without `folders`, other than those that `PYTHONPATH` asks for."""
    asked = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    unwanted = {*folders} - {Path(place).absolute() for place in asked}
    return [place for place in sys.path if Path(place).absolute() not in unwanted]
