"""What hurt a duellist: damage by weapon, and whether it had the shot in view in time."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from sparring.core.records import Record
from sparring.core.reviewer import Explanation, Reviewer, TurningPoint
from sparring.core.text import counted
from sparring.games.duel.engine import body
from sparring.games.duel.engine.vectors import dot, minus
from sparring.games.duel.kit.tracker import Tracker
from sparring.games.duel.messages import Bell, Fired, Hit, Move, View

_FIELD_OF_VIEW, _REACTION = 110, 0.2
"""Degrees in all, and seconds. A record has no bot's own, so these are those of a quick person."""
_COSINE = math.cos(math.radians(_FIELD_OF_VIEW / 2))
_LOOK_STEPS, _CURVE_STEPS = 3, 2 * body.STEPS_PER_SECOND
_FEW_SHOTS = 0.25
"""Of the opponent's number."""


class _Wound(NamedTuple):
    fired: int
    """The step at which the duellist was told of the shot."""
    weapon: str
    damage: int
    is_seen: bool


@dataclass
class _Round:
    number: int
    began: int
    wounds: list[_Wound] = field(default_factory=list)
    health: tuple[int, int] = (0, 0)
    """At its end: one's own, and the opponent's."""


class _Watcher:
    """Follows one duellist's events through a match."""

    def __init__(self) -> None:
        self.world, self.rounds = Tracker(), list[_Round]()
        self._fired, self._seen = dict[int, int](), dict[int, float]()
        self.health: dict[str, dict[int, float]] = {"bot": {}, "opponent": {}}

    def watch(self, step: int, view: View) -> None:
        world = self.world
        for event in view.events:
            if type(event) is Fired:
                self._fired[event.id] = step
            elif type(event) is Hit and event.who == "me" and (shot := world.shots.get(event.id)):
                is_seen = self._seen.get(shot.id, math.inf) <= event.time - _REACTION
                weapon = f"thrown {shot.weapon}" if shot.thrown and not shot.blast else shot.weapon
                damage = world.health[0] - event.health
                self.rounds[-1].wounds.append(_Wound(self._fired[shot.id], weapon, damage, is_seen))
            elif type(event) is Bell and event.phase == "fight":
                self.rounds.append(_Round(event.round, step))
            world.apply(event)
            if type(event) in (Hit, Bell) and self.rounds:
                self.rounds[-1].health = world.health[0], world.health[1]
        if step % _LOOK_STEPS == 0:
            self._look(view.time)
        if step % _CURVE_STEPS == 0:
            self.health["bot"][step], self.health["opponent"][step] = world.health

    def _look(self, now: float) -> None:
        me = self.world.me
        for shot in self.world.shots.values():
            if shot.who == "foe" and shot.id not in self._seen:
                way = minus(shot.at(now), me.head)
                if dot(way, me.gaze) >= _COSINE * math.hypot(*way) * math.hypot(*me.gaze):
                    self._seen[shot.id] = now


class DuelReviewer(Reviewer[View, Move]):
    causes: ClassVar = {
        "held its fire": "It fired less than a quarter as many shots as the opponent.",
        "unseen shots": "Most of the damage came from shots that it did not have in view in time.",
        "seen shots": "Most of the damage came from shots that it had in view, and did not dodge.",
    }

    def explain(self, record: Record, seat: int) -> Explanation | None:
        """It went wrong as the heaviest shot of the last round that it lost was fired."""
        watcher = _Watcher()
        for step, state in enumerate(record.replay(self.game)):
            watcher.watch(step, state.view(seat))
        if not (lost := [each for each in watcher.rounds if each.health[0] < each.health[1]]):
            return None
        damage = {True: Counter[str](), False: Counter[str]()}
        for wound in (wound for each in watcher.rounds for wound in each.wounds):
            damage[wound.is_seen][wound.weapon] += wound.damage
        by_weapon, unseen = damage[True] + damage[False], damage[False].total()
        shots = [int(record.outcome.stats[each]["shots"]) for each in (seat, 1 - seat)]
        cause = "unseen shots" if 2 * unseen > by_weapon.total() else "seen shots"
        [(worst, most)] = by_weapon.most_common(1)
        detail = f"It took {by_weapon.total()} damage: {most} from {worst}, {unseen} unseen"
        *others, last = (_turning_point(each, cause == "seen shots") for each in lost)
        if shots[0] < _FEW_SHOTS * shots[1]:
            cause = "held its fire"
            detail += f"; it fired {counted(shots[0], 'shot')} to the opponent's {shots[1]}"
        rows = {
            weapon: {"seen": damage[True][weapon], "unseen": damage[False][weapon]}
            for weapon, _ in by_weapon.most_common()
        }
        return Explanation(
            cause,
            last.step,
            f"{detail}. {last.detail}",
            turning_points=others,
            curves={"Health": watcher.health},
            tables={"Damage taken": rows},
        )


def _turning_point(lost: _Round, is_seen: bool) -> TurningPoint:
    """The heaviest hit of that kind, if there is one; of equals, the last."""
    wound = max(reversed(lost.wounds), key=lambda it: (it.is_seen == is_seen, it.damage))
    shot = f"this {wound.weapon} took {wound.damage}, {'seen' if wound.is_seen else 'unseen'}"
    own, other = lost.health
    return TurningPoint(wound.fired, f"It lost round {lost.number} by {own} to {other}; {shot}.")
