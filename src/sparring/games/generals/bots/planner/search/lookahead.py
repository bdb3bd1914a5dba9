"""What each plan's first move does to the attacks on both generals."""

import math

from sparring.core.kernels import array, called_with, inlined, kernel
from sparring.games.generals.bots.planner.plans.proposals import (
    propose,
    propose_variant,
    same_move,
    score,
)
from sparring.games.generals.bots.planner.plans.raids import their_defence
from sparring.games.generals.bots.planner.search.siege import lay_siege
from sparring.games.generals.bots.planner.search.tree import SEARCH, begin, first_move, run
from sparring.games.generals.bots.planner.state import DEFEND, STATE, STRIKE
from sparring.games.generals.engine.combat import marching
from sparring.games.generals.engine.layout import NOWHERE, Ints, Record
from sparring.games.generals.kit.kills import steps_to_fog
from sparring.games.generals.kit.state import MINE, State
from sparring.games.generals.kit.threats import assess_after

_SAFETY = 3
_LONGEST = 8  # No longer attack is searched.
_DETOUR = 3  # Moves that an attack may take beyond its shortest.
_NEGLIGIBLE = 0.02
_SEARCH_FROM = 3  # The level.


@called_with(array(STATE), array(SEARCH))
@kernel
def look_ahead(states: Ints, searches: Ints) -> None:
    state, search = states[0], searches[0]
    searching = state.weights.nodes > 0 and state.weights.level >= _SEARCH_FROM
    if searching:
        _search_strike(state, search)
    _estimate_perils(state)
    if searching:
        _search_defence(state, search)


@kernel
def _estimate_perils(state: State) -> None:
    """Only a move that could matter to our general's safety is tried out, and each only once."""
    idle = state.threat
    for index in range(state.plans):
        plan = state.plan[index]
        plan.peril, plan.deadline, plan.slack = idle.peril, idle.moves, idle.slack
        if plan.source != NOWHERE:
            spare = idle.slack - state.army[plan.source] > _SAFETY
            far = state.home_steps[plan.source] > idle.reach + 2 and plan.target != idle.tile
            twin = 0
            while not same_move(state.plan[twin], plan):
                twin += 1
            if twin < index:
                tried = state.plan[twin]
                plan.peril, plan.deadline, plan.slack = tried.peril, tried.deadline, tried.slack
            elif not (spare or far):
                _try_out(state, plan)


@kernel
def _try_out(state: State, plan: Record) -> None:
    source, target, army = plan.source, plan.target, state.army[plan.source]
    sent = int(army - plan.left) if source == target else marching(army, plan.half != 0)
    assess_after(state, state.probe, source, target, sent, state.weights.attack_route_trust)
    plan.peril, plan.deadline, plan.slack = state.probe.peril, state.probe.moves, state.probe.slack


@kernel
def _node_of(search: Record, plan: Record, estimate: float) -> int:
    """All moves from outside the siege count as waiting."""
    siege = search.siege
    if plan.source == NOWHERE or siege.number[plan.source] == siege.tiles:
        return first_move(search, NOWHERE, NOWHERE, False, estimate)
    target = siege.tiles if plan.source == plan.target else siege.number[plan.target]
    return first_move(search, siege.number[plan.source], target, plan.half != 0, estimate)


@inlined
def _run(state: State, search: Record) -> None:
    run(search, int(state.weights.nodes))
    state.searched += search.evaluated
    state.search_depth = max(state.search_depth, search.deepest)


@kernel
def _search_defence(state: State, search: Record) -> None:
    best, moves = 0, 0
    for index in range(state.plans):
        plan = state.plan[index]
        best = index if plan.score > state.plan[best].score else best
        if plan.peril > _NEGLIGIBLE and plan.deadline <= _LONGEST:
            moves = max(moves, plan.deadline)
    if moves == 0 or max(state.plan[best].peril, state.threat.peril) <= _NEGLIGIBLE:
        return
    siege, top = search.siege, state.plan[best].score
    lay_siege(siege, state, state.home, state.rival, moves + _DETOUR)
    for move in search.ours[: begin(search, False)]:
        _add_defence(state, siege, move)
    cost = state.weights.visible_threat * state.loss / (1 + state.weights.plan_length_offset)
    for plan in state.plan[: state.plans]:
        node = _node_of(search, plan, plan.peril)
        search.handicap[node] = min(search.handicap[node], (top - plan.score) / cost, 0.2)
    _run(state, search)
    for plan in state.plan[: state.plans]:
        node = search.node[_node_of(search, plan, 0.0)]
        if node.children and (plan.deadline <= moves + _DETOUR or node.value > plan.peril):
            plan.searched_peril = node.value
            plan.peril += state.weights.search_trust * (node.value - plan.peril)
            plan.deadline = plan.deadline or moves


@kernel
def _add_defence(state: State, siege: Record, move: Record) -> None:
    """A move that the search suggests, unless some plan begins with it."""
    if move.source == NOWHERE:
        return
    source, target = siege.on_map[move.source], siege.on_map[move.target]
    for plan in state.plan[: state.plans]:
        if plan.source == source and plan.target == target and not plan.half:
            return
    if state.side[source] == MINE and state.army[source] > 1:
        _try_out(state, state.plan[propose(state, DEFEND, source, target, 0.0, 1)])


@kernel
def _search_strike(state: State, search: Record) -> None:
    """Of the likeliest short strike: its other first moves, and the odds of each."""
    best = NOWHERE
    for index in range(state.plans):
        plan = state.plan[index]
        short = plan.kind == STRIKE and plan.moves <= _LONGEST and plan.odds > _NEGLIGIBLE
        if short and (best == NOWHERE or plan.odds > state.plan[best].odds):
            best = index
    if best == NOWHERE or state.plan[best].odds == 1:
        return
    siege, general, moves = search.siege, state.plan[best].goal, state.plan[best].moves
    lay_siege(siege, state, general, state.me, moves + _DETOUR)
    if steps_to_fog(state, general) <= moves:
        unseen = max(0.0, their_defence(state, moves) - 0.5 * moves)
        siege.first_force[siege.home] += math.ceil(unseen)
    for move in search.ours[: begin(search, True)]:
        _add_strike(state, siege, move, best)
    for plan in state.plan[: state.plans]:
        if _strikes_at(plan, general):
            search.handicap[_node_of(search, plan, plan.odds)] = 0
    _run(state, search)
    for plan in state.plan[: state.plans]:
        if _strikes_at(plan, general):
            node = search.node[_node_of(search, plan, 0.0)]
            if node.children:
                plan.searched_odds = node.value
                trust = state.weights.search_trust * (0.5 if node.value < plan.odds else 1)
                _set_odds(state, plan, plan.odds + trust * (node.value - plan.odds))


@inlined
def _strikes_at(plan: Record, general: int) -> bool:
    return bool(
        plan.kind == STRIKE
        and plan.goal == general
        and plan.moves <= _LONGEST + _DETOUR
        and plan.odds < 1
        and not plan.half
    )


@kernel
def _add_strike(state: State, siege: Record, move: Record, like: int) -> None:
    if move.source == NOWHERE:
        return
    source, target = siege.on_map[move.source], siege.on_map[move.target]
    for plan in state.plan[: state.plans]:
        if plan.kind == STRIKE and plan.source == source and plan.target == target:
            return
    plan = state.plan[propose_variant(state, like)]
    plan.source, plan.target = source, target
    plan.moves += siege.home_steps[move.target] >= siege.home_steps[move.source]
    _set_odds(state, plan, 0.5 * plan.odds)


@inlined
def _set_odds(state: State, plan: Record, odds: float) -> None:
    failure = (plan.value - plan.odds * state.win) / (1 - plan.odds)
    plan.odds = min(odds, 0.99)
    plan.value = plan.odds * state.win + (1 - plan.odds) * failure
    plan.score = score(state, plan.value, plan.moves)
