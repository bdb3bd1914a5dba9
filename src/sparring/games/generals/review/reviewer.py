"""The parts of a review, put into words."""

from typing import ClassVar

from sparring.core.records import Record
from sparring.core.reviewer import Curves, Explanation, Reviewer, TurningPoint
from sparring.core.text import counted
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.moves import Move
from sparring.games.generals.review import growth
from sparring.games.generals.review.causes import CAUSES, Defeat, diagnose
from sparring.games.generals.review.history import ENDING, History
from sparring.games.generals.review.strong_players import STRONG_PLAYERS
from sparring.games.generals.review.tactics import Defence, Kill, last_defence, missed_kills
from sparring.games.generals.view import View

_BEHIND = 1.1
"""An army that is so many times as large is ahead."""


class GeneralsReviewer(Reviewer[View, Move | None]):
    causes: ClassVar = CAUSES

    def explain(self, record: Record, seat: int) -> Explanation | None:
        """It went wrong at the last defence; without one, where it fell behind or was attacked."""
        history = History(record, seat)
        if history.captor is None:
            return None
        defeat, kills = diagnose(history), missed_kills(history)
        points = list(map(_missed, kills))
        if is_behind := defeat.cause in ("outbuilt", "outgrown"):
            points.append(_fell_behind(history, history.captor))
        if defence := last_defence(history):
            main = _last_chance(defence)
        elif is_behind:
            main = points.pop()
        else:
            none = f"No defence was found in its last {ENDING} half-turns."
            main = TurningPoint(max(0, history.last + 1 - max(defeat.warning, 1)), none)
        return Explanation(
            defeat.cause,
            main.step,
            f"{_ending(defeat)} {main.detail}",
            main.better,
            points,
            _curves(history, history.captor),
            {"Kills": {"missed": {"count": len(kills)}}},
        )


def _ending(defeat: Defeat) -> str:
    fell = f"Its general fell at half-turn {defeat.half_turns}"
    if defeat.cause in ("outbuilt", "outgrown"):
        scores = "army {} to {}, land {} to {} and cities {} to {}"
        return f"{fell}, after {scores.format(*defeat.army, *defeat.land, *defeat.cities)}."
    return f"{fell}, to a stack that it had in sight for {counted(defeat.warning, 'half-turn')}."


def _last_chance(defence: Defence) -> TurningPoint:
    what = _in_words(defence.line[0], len(defence.line)) if defence.line else "to wait"
    hidden = "" if defence.stack_in_sight else ", with the stack still in fog"
    detail = f"The last defence was {what}{hidden}."
    return TurningPoint(defence.step, detail, defence.first_moves)


def _missed(kill: Kill) -> TurningPoint:
    kind = "a forced kill" if kill.is_certain else "a kill, as the enemy went on"
    detail = f"It missed {kind}: {_in_words(kill.line[0], len(kill.line))}."
    return TurningPoint(kill.step, detail, kill.line[:1])


def _in_words(first: Move | None, moves: int) -> str:
    assert first is not None
    move = f"{'half of ' * first.half}tile {first.source} to {first.target}"
    return f"one move, {move}" if moves == 1 else f"{moves} moves, first {move}"


def _fell_behind(history: History, captor: int) -> TurningPoint:
    def sums(armies: list[int]) -> list[int]:
        return [sum(armies[p] for p in history.side_of(each)) for each in (history.seat, captor)]

    steps = range(history.last, -1, -1)
    level = (s for s in steps if (both := sums(history.armies[s]))[1] <= _BEHIND * both[0])
    ours, theirs = sums(history.armies[step := next(level, 0)])
    return TurningPoint(step, f"From here on it was behind in army, now {ours} to {theirs}.")


def _curves(history: History, captor: int) -> Curves:
    own, other = growth.measure(history.record, [history.seat, captor])
    curves: dict[str, dict[str, dict[int, float]]] = {
        title: {"bot": {**own[title]}, "opponent": {**other[title]}} for title in growth.TITLES
    }
    if (board := history.ending[0].board).players == 2 and board.rules == "classic":
        for title, means in STRONG_PLAYERS.items():
            steps = range(CYCLE, history.last + 2, CYCLE)
            curves[title]["strong players"] = dict(zip(steps, means, strict=False))
    return curves
