"""The function that workers map over fixtures: it keeps the bots, seats them and has them play."""

import contextlib
import functools
import os
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from time import perf_counter
from typing import Any, Self

import msgspec
import numpy as np

from sparring.arena import watch
from sparring.arena.faults import BUILD, FINISH, START, Fault, FaultError, cannot_start
from sparring.arena.players import Player, build_player
from sparring.arena.pool import Pool
from sparring.arena.referee import referee
from sparring.arena.schedule import Fixture
from sparring.arena.specs import BotSpec, digest
from sparring.core.contract import Game, Outcome, Seat
from sparring.core.errors import SparringError
from sparring.core.records import encode
from sparring.core.registry import load_game
from sparring.core.seeds import derive

_REHEARSAL_STEPS = 2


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


class Rehearsal(msgspec.Struct, frozen=True):
    """A task that loads the bots of a fixture and runs each kernel once, but plays no game."""

    fixture: Fixture


def recover(task: Fixture | Rehearsal, fault: Fault) -> Fixture | Rehearsal:
    """After a bot took its worker down: the same game again, with that bot failing on cue."""
    if isinstance(task, Rehearsal):
        return Rehearsal(_with_crash(task.fixture, msgspec.structs.replace(fault, step=BUILD)))
    return _with_crash(task, fault)


def _with_crash(fixture: Fixture, fault: Fault) -> Fixture:
    others = (crash for crash in fixture.crashes if crash.seat != fault.seat)
    return msgspec.structs.replace(fixture, crashes=(*others, fault))


@functools.lru_cache(maxsize=4)
def _game(name: str, options: bytes, folder: str) -> Game[Any, Any]:
    """Kept from table to table, with whatever it has loaded."""
    return load_game(name, msgspec.json.decode(options))


class Table:
    def __init__(
        self,
        game: Game[Any, Any],
        bots: Sequence[BotSpec],
        move_time: float | None = None,
        *,
        keep_records: bool = True,
    ) -> None:
        self.bots, self.move_time, self.keep_records = bots, move_time, keep_records
        self._name, self._rules_version = game.name, game.rules_version
        self._options = game.options.model_dump_json().encode()
        self._folder = os.getcwd()  # noqa: PTH109
        self._players: dict[tuple[int, int], Player] = {}

    def __enter__(self) -> Self:
        with contextlib.suppress(OSError):  # On another machine there may be no such folder.
            os.chdir(self._folder)
        self.game = _game(self._name, self._options, self._folder)
        if self.game.rules_version != self._rules_version:
            raise SparringError(
                f"A worker has {self._name} rules version {self.game.rules_version}, "
                f"not {self._rules_version}. Install the same Sparring everywhere."
            )
        return self

    def __exit__(self, *_: object) -> None:
        while self._players:
            self._players.popitem()[1].close()

    def __call__(self, task: Fixture | Rehearsal) -> Any:
        return self._rehearse(task.fixture) if isinstance(task, Rehearsal) else self._play(task)

    def prepare(self, pool: Pool, fixtures: Sequence[Fixture]) -> str:
        """Show that the bots of `fixtures` start, and return a digest of the first map.

        This runs on one worker at a time, so that the others find the kernels compiled.
        """
        digests, met = list[str](), set[int]()
        for fixture in fixtures:
            if not met.issuperset(fixture.bots):
                met.update(fixture.bots)
                digests.extend(pool.map(self, [Rehearsal(fixture)], recover))
        return digests[0]

    def _play(self, fixture: Fixture) -> tuple[Result, bytes]:
        """The result, and the packed record."""
        players = self._seat(fixture)
        for crash in fixture.crashes:
            players[crash.seat] = _failing_on_cue(players[crash.seat], crash)
        if any(player.foreign for player in players):
            _seed_shared_generators(fixture.bot_seed)
        position = self.game.setup(fixture.map_seed, len(players))
        played = referee(self.game, position, players, self._seats(fixture))
        for crash in fixture.crashes:
            if all(fault.seat != crash.seat for fault in played.faults):
                # The game went another way this time, and ended early. The crash still counts.
                return self._play(_with_crash(fixture, msgspec.structs.replace(crash, step=START)))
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
        )
        return result, record.pack() if self.keep_records else b""

    def _seats(self, fixture: Fixture) -> list[Seat]:
        count = len(fixture.bots)
        return [Seat(i, count, derive(fixture.bot_seed, i), self.move_time) for i in range(count)]

    def _seat(self, fixture: Fixture) -> list[Player]:
        """A bot is built once, and once more for each further seat that it fills in one game."""
        for crash in fixture.crashes:
            if crash.step == BUILD:
                name = self.bots[fixture.bots[crash.seat]].name
                raise cannot_start(name, f"it {crash.message}.", crash.detail)
        players, copies = [], Counter[int]()
        for seat, bot in enumerate(fixture.bots):
            copies[bot] += 1
            if (bot, copies[bot]) not in self._players:
                self._players[bot, copies[bot]] = self._build(self.bots[bot], seat)
            players.append(self._players[bot, copies[bot]])
        watch.keep_time_fairly()
        return players

    def _build(self, spec: BotSpec, seat: int) -> Player:
        cells = watch.cells
        watch.keep_time_fairly()
        foreign = spec.kind in ("python", "object")
        if foreign:
            _seed_shared_generators(0)
        cells[watch.SEAT], cells[watch.STEP] = seat, BUILD
        cells[watch.DEADLINE] = perf_counter() + (watch.STARTUP if foreign else watch.FOREVER)
        try:
            return build_player(self.game, spec)
        finally:
            cells[watch.DEADLINE] = cells[watch.COMPILING] = 0

    def _rehearse(self, fixture: Fixture) -> str:
        """Users' bots are only loaded: they see no game but the real ones."""
        players, game, rng = self._seat(fixture), self.game, random.Random(0)
        position = game.setup(fixture.map_seed, len(players))
        state = game.start(position)
        waiting = dict(enumerate(self._seats(fixture)))
        for _ in range(_REHEARSAL_STEPS):
            views = {seat: state.view(seat) for seat in state.to_move}
            for seat in sorted(views.keys() & waiting.keys()):
                self._try_out(
                    self.bots[fixture.bots[seat]], players[seat], waiting.pop(seat), views
                )
            if views:
                state.play([game.random_move(view, rng) for view in views.values()])
        return digest(encode(position))

    @staticmethod
    def _try_out(spec: BotSpec, player: Player, seat: Seat, views: dict[int, Any]) -> None:
        if spec.kind != "built-in" and not player.always_fresh:
            return
        try:
            player.start(seat)
            player.act(views[seat.index])
        except FaultError as error:
            if error.kind == "exited":
                raise cannot_start(spec.name, f"it {error}.", error.detail) from None


def _failing_on_cue(player: Player, crash: Fault) -> Player:
    """`player`, until the call in which it crashed before."""

    def stand_in(real: Any, due: Any) -> Any:
        def call(argument: Any) -> Any:
            if due():
                raise FaultError(crash.kind, crash.message, crash.detail)
            return real(argument)

        return call

    doomed = replace(
        player,
        built_in=None,
        start=stand_in(player.start, lambda: crash.step == START),
        act=stand_in(player.act, lambda: 0 <= crash.step <= watch.cells[watch.STEP]),
        finish=stand_in(lambda _: None, lambda: crash.step == FINISH),
    )
    player.fresh = False  # Or a bot that always hangs would be waited for at length every time.
    return doomed


def _seed_shared_generators(seed: int) -> None:
    """So that even a bot that simply calls `random.choice` plays the same games again."""
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002
