"""Testing a bot on puzzles. The arena's referee runs it, so any BOT works and none can hang."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sparring.arena.bots.players import Player
from sparring.arena.bots.specs import BotSpec, parse_bot
from sparring.arena.dispatch import Dispatcher
from sparring.arena.faults import BUILD, Fault, cannot_start
from sparring.arena.referee import referee
from sparring.arena.runner import MatchRunner
from sparring.arena.schedule import Fixture
from sparring.arena.workers.pools import Pool
from sparring.core.contract import Seat
from sparring.core.outcome import Json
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


def run_puzzles(
    bot: object, puzzles: Sequence[Puzzle], pool: Pool, seed: int = 0
) -> Iterator[Attempt]:
    """An attempt at each puzzle, in order. `bot` is anything that `sparring.match` takes."""
    dispatcher = Dispatcher(_PuzzleRunner(parse_bot(Generals(), bot), seed), pool)
    for batch in puzzles[:1], puzzles[1:]:  # The first runs alone, and compiles for the others.
        yield from dispatcher.map(batch, _after_crash)


def _after_crash(task: Puzzle | Fault, fault: Fault) -> Fault:
    return fault


class _Trials(Generals):
    def start(self, position: Json) -> Trial:
        assert isinstance(position, Trial)
        return position


class _PuzzleRunner(MatchRunner):
    """Runs one bot. Each task is a puzzle or the crash that ended one."""

    def __init__(self, spec: BotSpec, seed: int) -> None:
        super().__init__(Generals(), [spec])
        self._seed = seed

    def run(self, task: Any) -> Attempt:
        if isinstance(task, Fault):
            if task.step == BUILD:
                raise cannot_start(self.bots[0].name, f"it {task.message}.", task.detail)
            return Attempt(False, fault=task)
        seed, trial = derive(self._seed, task.id), Trial(task)
        players = [Player(lambda _: None)] * 2
        [players[task.player]] = self._seat(Fixture(number=0, bots=(0,), map_seed=0, bot_seed=seed))
        faults = referee(_Trials(), trial, players, [Seat(0, 2, seed), Seat(1, 2, seed)]).faults
        return Attempt(trial.solved and not faults, trial.played, faults[0] if faults else None)
