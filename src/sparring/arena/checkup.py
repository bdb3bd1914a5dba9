"""Walking a bot through a few games against random moves, one named step at a time."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from random import Random
from typing import Any

from sparring.arena.faults import CannotStartError
from sparring.arena.pool import open_pool
from sparring.arena.schedule import group_schedule
from sparring.arena.specs import parse_bots
from sparring.arena.table import Result, Table, recover
from sparring.core.contract import Bot, Seat
from sparring.core.registry import load_game
from sparring.core.text import counted


@dataclass(frozen=True, slots=True)
class Step:
    passed: bool
    text: str
    detail: str = ""


class RandomMover(Bot[Any, Any]):
    def __init__(self, game: str, options: Mapping[str, object]) -> None:
        self._game = load_game(game, options)

    def start(self, seat: Seat) -> None:
        self._random = Random(seat.seed)

    def act(self, view: Any) -> Any:
        return self._game.random_move(view, self._random)


def checkup(
    game: str,
    bot: object,
    games: int,
    seed: int,
    options: Mapping[str, object],
    move_time: float | None,
) -> Iterator[Step]:
    """Ends at the first step that fails. Nothing is stored."""
    rules = load_game(game, options)
    specs = parse_bots(rules, [bot, RandomMover(game, options)])
    players = min(rules.players)
    schedule = group_schedule(rules, [[0] + [1] * (len(set(rules.sides(players))) - 1)], players)
    fixtures = [schedule.fixture(seed, number) for number in range(games)]
    table = Table(rules, specs, move_time, keep_records=False)
    with open_pool(1) as pool:
        try:
            table.prepare(pool, fixtures)
            yield Step(True, f"{specs[0].name} starts")
            for fixture in fixtures:
                ((result, _),) = pool.map(table, [fixture], recover)
                yield (step := _judge(result))
                if not step.passed:
                    return
        except CannotStartError as error:
            cause, _, detail = str(error).partition("\n")
            yield Step(False, cause, detail)


def _judge(result: Result) -> Step:
    seat = result.bots.index(0)
    game = f"game {result.number + 1}, seat {seat}"
    for fault in result.faults:
        if result.bots[fault.seat] == 0:
            text = f"{game}, {fault.moment} ({fault.kind}): {fault.message}"
            return Step(False, text, fault.detail)
    ending = {1.0: "won", 0.0: "lost"}.get(result.outcome.scores[seat], "drew")
    mean = result.seconds[seat] / max(1, result.moves[seat])
    return Step(
        True,
        f"{game}: {ending} in {counted(result.steps, 'step')}; "
        f"{1000 * mean:.3g} ms a move, {1000 * result.slowest[seat]:.3g} ms at most",
    )
