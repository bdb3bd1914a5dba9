"""The yardstick: it scores every legal move one half-turn ahead, and makes the best.

It keeps no plan. What it remembers of the map only gives each tile a distance to where the enemy
general is, or may be, so that a step in that direction can count for something.
"""

import numpy as np
from pydantic import Field

from sparring.core import options
from sparring.core.contract import Bot, Seat
from sparring.core.kernels import array, called_with, inlined, kernel
from sparring.games.generals.bots.map_features import MAP_FEATURES, describe_map
from sparring.games.generals.engine.combat import fight, marching
from sparring.games.generals.engine.layout import (
    CITY,
    GENERAL,
    NEUTRAL,
    NOWHERE,
    SWAMP,
    Buffer,
    Ints,
    Record,
    ViewPlanes,
    open_view,
)
from sparring.games.generals.engine.order import acceptable
from sparring.games.generals.engine.tiles import friendly
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.moves import Move
from sparring.games.generals.view import View

_KILL = 1e9
_TIE_BREAK = 1e-3 / 2**32


class Weights(options.Options):
    """What a move is worth, for each unit by which it changes a figure. Waiting is worth 0."""

    land: float = Field(1, description="A tile gained, or lost by the average opponent.")
    army: float = Field(0.5, description="An army more than the opponents' average.")
    neutral: float = Field(0.04, description="A neutral army destroyed.")
    cities: float = Field(24, description="A city gained, or lost by the average opponent.")
    general: float = Field(0.15, description="An army on the general, up to what it needs.")
    caution: float = Field(0.65, description="How much it needs against armies out of sight.")
    advance: float = Field(0.35, description="An army one step nearer to the enemy general.")
    stack: float = Field(0.2, gt=0, description="A stack with this share of our army counts half.")
    gather: float = Field(1.5, description="An army picked up by a stack at least as large.")
    spread: float = Field(0.17, description="A step towards free land, by its yield a move.")
    harvest: float = Field(1, description="Extra for a tile, as the next land bonus draws near.")
    opening: int = Field(24, ge=0, le=CYCLE, description="Half-turns to wait at the start.")


_STATE = np.dtype(
    [
        *((name, "f8") for name in Weights.model_fields),
        ("rng", "i8"),  # The state of a random generator that breaks ties.
        ("wanted", "f8"),  # The army that our general needs now.
        ("map", MAP_FEATURES),
    ],
    align=True,
)


class Metrics(Bot[View, Move | None]):
    """Tries every legal move one half-turn ahead, and takes the best by a weighted score."""

    Options = Weights

    def __init__(self, weights: Weights | None = None) -> None:
        self._state = np.zeros(1, _STATE)
        for name, weight in weights or Weights():
            self._state[name] = weight

    def start(self, seat: Seat) -> None:
        self._state["rng"] = seat.seed % 2**32
        self._state["map"]["width"] = 0

    def act(self, view: View) -> Move | None:
        source, target, half = choose(view._buffer, self._state)
        return None if source == NOWHERE else Move(source, target, half)

    def scores(self, view: View, moves: Ints) -> Ints:
        """What `act` just made of legal moves, given as rows of source, target and half."""
        scores = np.zeros(len(moves), np.float32)
        _score_all(view._buffer, self._state, np.ascontiguousarray(moves, np.int32), scores)
        return scores


@called_with(array(np.uint8), array(_STATE))
@kernel
def choose(buffer: Buffer, states: Ints) -> tuple[int, int, bool]:
    view, state = open_view(buffer), states[0]
    player, features = view.head.player, state.map
    best, best_score = (NOWHERE, NOWHERE, False), 0.0
    if view.head.turn < state.opening or not view.head.alive[player]:
        return best
    describe_map(buffer, features)
    state.wanted = max(features.threat, state.caution * features.hidden / (2 + features.front))
    for source in features.stacks[: features.stack_count]:
        for target in features.near[source]:
            if acceptable(view, player, source, target):
                for half in (False, True):
                    score = _score(view, state, source, target, half)
                    if score > 0:
                        state.rng = (state.rng * 1664525 + 1013904223) & 0xFFFFFFFF
                        score += state.rng * _TIE_BREAK
                    if score > best_score:
                        best, best_score = (int(source), int(target), half), score
    return best


@kernel
def _score_all(buffer: Buffer, states: Ints, moves: Ints, scores: Ints) -> None:
    view, state = open_view(buffer), states[0]
    for at in range(len(moves)):
        if view.head.turn < state.opening:
            scores[at] = -state.land
        else:
            scores[at] = _score(view, state, moves[at, 0], moves[at, 1], moves[at, 2] != 0)


@inlined
def _score(view: ViewPlanes, state: Record, source: int, target: int, half: bool) -> float:
    head, features = view.head, state.map
    owner, garrison, labels = view.owner[target], view.army[target], view.labels[target]
    sent = marching(view.army[source], half)
    land = state.land + state.harvest * (head.turn % CYCLE) / CYCLE
    shortfall = state.wanted - view.army[features.home]

    score, arrived = 0.0, sent
    if friendly(head, head.player, owner):
        score += state.gather * min(sent, garrison - 1)
        if owner == head.player and features.to_land[target] < features.to_land[source]:
            score += state.spread * land * sent / (sent + features.to_land[source])
    else:
        taken, left = fight(sent, garrison)
        if taken and labels & GENERAL:
            return _KILL
        arrived, losses = left if taken else 0, min(sent, garrison)
        theirs = 0.0 if owner < 0 else 1 / features.opponents
        score += losses * (state.army * (theirs - 1) + state.neutral * (owner == NEUTRAL))
        if taken:
            worth = (0.0 if labels & SWAMP else land) + (state.cities if labels & CITY else 0.0)
            score += worth * (1 + theirs)
        if target == features.threat_tile:
            score += state.general * min(losses, max(0, shortfall))
            shortfall -= losses

    nearer = features.to_goal[source] - features.to_goal[target]
    if abs(nearer) == 1:  # Otherwise one of the two is cut off from the goal.
        score += nearer * state.advance * arrived / (1 + arrived / (state.stack * features.army))

    steps = features.to_home[source]
    if steps == 0:
        score -= state.general * min(sent, max(0, shortfall + sent))
    elif shortfall > 0 and features.to_home[target] < steps <= features.time_left:
        score += state.general * min(arrived, shortfall) / steps
    return float(score)
