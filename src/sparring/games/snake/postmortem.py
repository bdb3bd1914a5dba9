"""Why games were not won."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median

from sparring.core.records import Record
from sparring.games.snake.game import Snake
from sparring.games.snake.view import View


@dataclass(frozen=True)
class Ending:
    cause: str
    games: int
    shortest: int
    median: float
    longest: int
    """These three are lengths of the snake."""
    example: int
    """The number of one such game, from 1."""


def endings(games: Iterable[tuple[int, Record]]) -> list[Ending]:
    """Of the numbered games that were not won, the commonest first."""
    lengths, examples = defaultdict[str, list[int]](list), dict[str, int]()
    for number, record in games:
        if record.outcome.reason != "won":
            cause = _cause(record)
            lengths[cause].append(1 + int(record.outcome.stats[0]["score"]))
            examples.setdefault(cause, number)
    found = [
        Ending(cause, len(each), min(each), median(each), max(each), examples[cause])
        for cause, each in lengths.items()
    ]
    return sorted(found, key=lambda ending: -ending.games)


def _cause(record: Record) -> str:
    if record.outcome.reason not in ("wall", "body"):
        return record.outcome.reason
    for step, state in enumerate(record.replay(Snake())):
        if step == len(record.steps) - 1:
            last: View = state.view(0)
    if not last.safe_moves():
        return "trapped, with no safe move left"
    return f"hit {'the wall' if record.outcome.reason == 'wall' else 'its body'} needlessly"
