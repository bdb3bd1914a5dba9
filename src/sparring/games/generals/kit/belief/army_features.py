"""Describing the balance of forces to the army model, in ratios that suit a game of any length.

Threats to either general are left out on purpose. The chance of winning prices a general's life,
and that price must not fall just when ours is under attack.
"""

import math

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.engine.layout import COMPETITION, NOWHERE
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.kit.belief.army_tracker import EXPANDED, FOUGHT, UNSEEN
from sparring.games.generals.kit.belief.board import count_players
from sparring.games.generals.kit.belief.model import ARMY_FEATURES, Belief
from sparring.games.generals.kit.state import NEVER, State


@kernel
def describe_armies(state: State, belief: Belief) -> None:
    """Fill the first column of `belief.values`."""
    features = _balance(state) + _hidden(state) + _behaviour(state) + _setting(state)
    for index in range(ARMY_FEATURES):
        belief.values[index, 0] = features[index]


@kernel
def _balance(state: State) -> tuple[float, ...]:
    ours, theirs = state.stats[state.me], state.stats[state.rival]
    phase = state.turn % CYCLE / CYCLE
    return (
        math.log(state.turn + 10),
        phase,
        math.sin(2 * math.pi * phase),
        math.cos(2 * math.pi * phase),
        1.0 * (state.turn < CYCLE),
        _lately(state, theirs.contact_turn, 50),
        _edge(ours.army, theirs.army, 10),
        _edge(ours.land, theirs.land, 3),
        _edge(ours.land + 25 * ours.producers, theirs.land + 25 * theirs.producers, 1),
        _edge(ours.army - ours.land, theirs.army - theirs.land, 10),
        math.log(max(1, ours.producers)),
        math.log(max(1, theirs.producers)),
        1.0 * (theirs.general != NOWHERE),
        1.0 * (state.exposed[state.home] != 0),
    )


@kernel
def _hidden(state: State) -> tuple[float, ...]:
    theirs, fog_stack, largest = state.stats[state.rival], state.fog_stack, 0
    for tile in range(state.tiles):
        in_sight = state.visible[tile] & (state.owner[tile] == state.rival)
        largest = max(largest, state.army[tile] * in_sight)
    hidden, known = theirs.hidden_army + 1.0, theirs.general != NOWHERE
    in_fog = fog_stack.tile != NOWHERE and fog_stack.owner == state.rival
    return (
        math.log(hidden),
        math.log(theirs.hidden_land + 1),
        _edge(theirs.hidden_army, theirs.hidden_land, 1),
        theirs.hidden_land / max(1, theirs.land),
        theirs.gathered / hidden,
        min(1.0, 0.5 * theirs.quiet / hidden),
        math.log(theirs.quiet + 1),
        largest / (largest + hidden),
        min(1.0, fog_stack.army / hidden) * in_fog,
        _lately(state, fog_stack.turn, 8) * in_fog,
        _lately(state, state.seen_at[theirs.general], 10) if known else 0.0,
        min(1.0, state.army[theirs.general] / hidden) if known else 0.0,
    )


@kernel
def _behaviour(state: State) -> tuple[float, ...]:
    theirs, profile = state.stats[state.rival], state.profile[state.rival]
    return (
        _lately(state, theirs.bought_at, 15),
        _lately(state, profile.expanded_at, 5),
        _lately(state, profile.sent_at, 15),
        min(1.0, 0.5 * (state.turn - profile.sent_at) / (theirs.hidden_army + 1)),
        profile.sent_share,
        profile.mean_sent_share,
        float(profile.run * (profile.expanded_at == state.turn)),
        math.sqrt(profile.pause),
        profile.action_rates[0, UNSEEN],
        profile.action_rates[0, EXPANDED],
        profile.action_rates[0, FOUGHT],
        profile.action_rates[1, UNSEEN],
        profile.action_rates[1, EXPANDED],
        profile.action_rates[1, FOUGHT],
    )


@kernel
def _setting(state: State) -> tuple[float, ...]:
    theirs, profile = state.stats[state.rival], state.profile[state.rival]
    enemies, allies = count_players(state)
    return (
        1.0 * (enemies > 1),
        math.log(max(1, enemies)),
        1.0 * (allies > 0),
        1.0 * (state.rules & COMPETITION != 0),
        _edge(2 * theirs.hidden_army, state.turn, 20),
        _edge(2 * theirs.hidden_army, theirs.producers * state.turn, 20),
        math.log(state.turn - profile.expanded_at + 5),
        math.log(state.turn - profile.sent_at + 5),
    )


@kernel
def _edge(one: int, other: int, base: int) -> float:
    return math.log((max(0, one) + base) / (max(0, other) + base))


@inlined
def _lately(state: State, turn: int, half_life: int) -> float:
    """1 for what has just happened, falling to 0 for what never has."""
    return 0.0 if turn == NEVER else float(half_life / (half_life + state.turn - turn))
