"""Walking a bot through a few games against random moves, one named step at a time."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from sparring.arena.bots.packing import named_bots
from sparring.arena.dispatch import Dispatcher
from sparring.arena.faults import CannotStartError
from sparring.arena.pool import open_pool
from sparring.arena.runner import MatchRunner, Result
from sparring.arena.sandbox.limits import Sandbox
from sparring.arena.schedule import group_schedule
from sparring.core.contract import Game
from sparring.core.records import Record
from sparring.core.registry import load_game
from sparring.core.text import counted

_ENOUGH_MOVES, _MOSTLY = 20, 0.9
"""A game of this many moves fails if the rules discard this share of them."""


@dataclass(frozen=True, slots=True)
class Step:
    passed: bool
    text: str
    detail: str = ""


@dataclass(slots=True)
class _Discards:
    """Of one seat's moves in one game. A wait is no move."""

    moves: int = 0
    count: int = 0
    example: str = ""
    """The first with the most frequent reason."""

    def __str__(self) -> str:
        return f"the rules discarded {self.count:,} of {counted(self.moves, 'move')}{self.example}"


def check_bot(
    game: str,
    bot: object,
    games: int,
    seed: int,
    options: Mapping[str, object],
    move_time: float | None,
    sandbox: bool | Mapping[str, object] = False,
) -> Iterator[Step]:
    """Ends at the first step that fails. Nothing is stored."""
    rules = load_game(game, options)
    specs = named_bots(rules, [bot, "random"], Sandbox.asked_for(sandbox))
    players = min(rules.players)
    schedule = group_schedule(rules, [[0] + [1] * (len(set(rules.sides(players))) - 1)], players)
    fixtures = [schedule.fixture(seed, number) for number in range(games)]
    runner = MatchRunner(rules, specs, move_time)
    with open_pool(1) as pool:
        dispatcher = Dispatcher(runner, pool)
        try:
            dispatcher.prepare(fixtures)
            yield Step(True, f"{specs[0].name} starts")
            accepted, hinted = 0, set[str]()
            for fixture in fixtures:
                ((result, record),) = dispatcher.map([fixture])
                discards = _discards(rules, Record.unpack(record), result.bots.index(0))
                accepted += discards.moves - discards.count
                none_accepted = fixture is fixtures[-1] and not accepted
                step = _verdict(result, discards, none_accepted)
                hints = [hint for _, hint in result.hints if hint not in hinted]
                hinted.update(hints)
                yield replace(step, detail="\n".join([step.detail, *hints]).lstrip("\n"))
                if not step.passed:
                    return
        except CannotStartError as error:
            cause, _, detail = str(error).partition("\n")
            yield Step(False, cause, detail)


def _discards(game: Game[Any, Any], record: Record, seat: int) -> _Discards:
    moves, reasons, examples = 0, Counter[str](), dict[str, str]()
    for step, (played, state) in enumerate(zip(record.steps, record.replay(game), strict=False)):
        move = dict(zip(state.to_move, played, strict=True)).get(seat)
        if move in (None, []):
            continue
        moves += 1
        if reason := state.why_discarded(seat, game.move_from_json(move)):
            reasons[reason] += 1
            examples.setdefault(reason, f", such as {json.dumps(move):.80} at step {step}")
    example = "".join(f"{examples[reason]}: {reason}" for reason, _ in reasons.most_common(1))
    return _Discards(moves, reasons.total(), example)


def _verdict(result: Result, discards: _Discards, none_accepted: bool) -> Step:
    """`none_accepted` is said of all the games, which may each be too short to tell."""
    seat = result.bots.index(0)
    game = f"game {result.number + 1}, seat {seat}"
    for fault in result.faults:
        if result.bots[fault.seat] == 0:
            text = f"{game}, {fault.moment} ({fault.kind}): {fault.message}"
            return Step(False, text, fault.detail)
    mostly = discards.moves >= _ENOUGH_MOVES and discards.count >= _MOSTLY * discards.moves
    if mostly or (none_accepted and discards.count):
        return Step(False, f"{game}: {discards}")
    ending = {1.0: "won", 0.0: "lost"}.get(result.outcome.scores[seat], "drew")
    mean = result.seconds[seat] / max(1, result.moves[seat])
    return Step(
        True,
        f"{game}: {ending} in {counted(result.steps, 'step')}; "
        f"{1000 * mean:.3g} ms a move, {1000 * result.slowest[seat]:.3g} ms at most"
        + f"; {discards}"
        * bool(discards.count),
    )
