"""Setting puzzles to a bot. The arena's referee runs it, so any BOT works and none can hang."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Self

from sparring.arena import watch
from sparring.arena.faults import BUILD, Fault, cannot_start
from sparring.arena.players import Player, build_player
from sparring.arena.pool import Pool
from sparring.arena.referee import referee
from sparring.arena.specs import BotSpec, parse_bot
from sparring.core.contract import Json, Seat
from sparring.core.seeds import derive
from sparring.games.generals.game import Generals
from sparring.games.generals.moves import Move
from sparring.games.generals.puzzles.puzzle import Puzzle, Trial


@dataclass(frozen=True)
class Attempt:
    solved: bool
    played: Sequence[tuple[Move | None, Move | None]] = ()
    """The bot's move and the reply, for each half-turn."""
    fault: Fault | None = None


def examine(bot: object, puzzles: Sequence[Puzzle], pool: Pool, seed: int = 0) -> Iterator[Attempt]:
    """An attempt at each puzzle, in order. `bot` is anything that `sparring.match` takes."""
    examiner = _Examiner(parse_bot(Generals(), bot), seed)
    for batch in puzzles[:1], puzzles[1:]:  # The first runs alone, and compiles for the others.
        yield from pool.map(examiner, batch, _after_crash)


def _after_crash(task: Puzzle | Fault, fault: Fault) -> Fault:
    return fault


class _Trials(Generals):
    def start(self, position: Json) -> Trial:
        assert isinstance(position, Trial)
        return position


class _Examiner:
    def __init__(self, spec: BotSpec, seed: int) -> None:
        self._spec, self._seed = spec, seed
        self._game, self._player = _Trials(), list[Player]()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        while self._player:
            self._player.pop().close()

    def __call__(self, task: Puzzle | Fault) -> Attempt:
        if isinstance(task, Fault):
            if task.step == BUILD:
                raise cannot_start(self._spec.name, f"it {task.message}.", task.detail)
            return Attempt(False, fault=task)
        players, trial = [Player(lambda _: None)] * 2, Trial(task)
        players[task.player] = self._built()
        seats = [Seat(index, 2, derive(self._seed, task.id)) for index in range(2)]
        faults = referee(self._game, trial, players, seats).faults
        return Attempt(trial.solved and not faults, trial.played, faults[0] if faults else None)

    def _built(self) -> Player:
        watch.stop_clock_while_compiling()
        if not self._player:
            patience = watch.STARTUP if self._spec.kind in ("python", "object") else watch.FOREVER
            watch.cells[watch.STEP], watch.cells[watch.DEADLINE] = BUILD, perf_counter() + patience
            try:
                self._player.append(build_player(self._game, self._spec))
            finally:
                watch.cells[watch.DEADLINE] = watch.cells[watch.COMPILING] = 0
        return self._player[0]
