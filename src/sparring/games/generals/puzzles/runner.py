"""Testing a bot on puzzles. The arena's referee runs it, so any BOT works and none can hang."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from sparring.arena.bots.players import Player
from sparring.arena.bots.specs import parse_bot
from sparring.arena.dispatch import Dispatcher
from sparring.arena.faults import BUILD, Fault, cannot_start
from sparring.arena.referee import referee
from sparring.arena.runner import MatchRunner
from sparring.arena.workers.pools import Pool
from sparring.core.contract import Seat, State
from sparring.core.outcome import Json
from sparring.core.seeds import derive
from sparring.games.generals.game import Generals, GeneralsOptions
from sparring.games.generals.moves import Move
from sparring.games.generals.puzzles.puzzle import Puzzle, Trial
from sparring.games.generals.scenario import Rules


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
    return _PuzzleRunner(bot, seed).map(puzzles, pool)


class SoloRunner(MatchRunner):
    """Runs one bot in states made by a subclass. Its `run` also gets the crash that ends a task."""

    def __init__(self, bot: object, seed: int, rules: Rules = "classic") -> None:
        game = Generals(GeneralsOptions(rules=rules))
        super().__init__(game, [parse_bot(game, bot)])
        self.seed = seed

    def map(self, tasks: Iterable[Any], pool: Pool) -> Iterator[Any]:
        dispatcher, rest = Dispatcher(self, pool), iter(tasks)
        for batch in list(islice(rest, 1)), rest:  # The first runs alone, and compiles for all.
            yield from dispatcher.map(batch, _after_crash)

    def crashed(self, task: Any) -> bool:
        """A bot that crashed as it was built can do no task, so that is an error."""
        if isinstance(task, Fault) and task.step == BUILD:
            raise cannot_start(self.bots[0].name, f"it {task.message}.", task.detail)
        return isinstance(task, Fault)

    def faults(
        self, state: State[Any, Any], bot: Player, seat: int, count: int, name: str
    ) -> list[Fault]:
        """Play out `state`, in which the other seats only wait. `name` decides the bot's seed."""
        players = [bot if index == seat else Player(lambda _: None) for index in range(count)]
        seats = [Seat(index, count, derive(self.seed, name)) for index in range(count)]
        return referee(_Started(), state, players, seats).faults


def _after_crash(task: object, fault: Fault) -> Fault:
    return fault


class _Started(Generals):
    def start(self, position: Json) -> Any:
        return position


class _PuzzleRunner(SoloRunner):
    def run(self, task: Any) -> Attempt:
        if self.crashed(task):
            return Attempt(False, fault=task)
        trial, [bot] = Trial(task), self.players.seat([0])
        faults = self.faults(trial, bot, task.player, 2, task.id)
        return Attempt(trial.solved and not faults, trial.played, faults[0] if faults else None)
