"""What the ranker is told about the position."""

import math

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.belief.reserve import expected_stack, margin
from sparring.games.generals.bots.planner.plans.expansion import moves_left
from sparring.games.generals.bots.planner.select.scales import distance, put, ratio, size
from sparring.games.generals.bots.planner.state import BUY, GATHER, INTERCEPT, RAID, SEIZE
from sparring.games.generals.engine.layout import COMPETITION, NOWHERE, Ints
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.kit.belief.army_tracker import EXPANDED, FOUGHT, UNSEEN
from sparring.games.generals.kit.belief.board import hostile
from sparring.games.generals.kit.maths import clamp, sigmoid
from sparring.games.generals.kit.paths import measure
from sparring.games.generals.kit.state import ENEMY, FAR, FREE, MINE, NEVER, PLAIN, State
from sparring.games.generals.scenario import DEATHTOUCH_TURN

SITUATION_FEATURES = 88


@kernel
def describe_situation(state: State, out: Ints) -> None:
    """Also notes each side's largest stack, which `describe_plan` refers to."""
    ours, theirs, threat = state.stats[state.me], state.stats[state.rival], state.threat
    largest, enemy, intrusion = state.home, NOWHERE, FAR
    for tile in range(state.tiles):
        if state.side[tile] == MINE and state.army[tile] > state.army[largest]:
            largest = tile
        elif state.side[tile] == ENEMY:
            intrusion = min(intrusion, state.home_steps[tile])
            located = state.visible[tile] or tile == state.fog_stack.closest
            known = state.force[tile] >= 4 and located
            if known and (enemy == NOWHERE or state.force[tile] > state.force[enemy]):
                enemy = tile
    state.largest, state.enemy_stack = largest, enemy
    movable, their_movable = ours.army - ours.land, theirs.army - theirs.land
    shown = state.force[enemy] if enemy != NOWHERE else 0.0
    left = moves_left(state)
    overall = (
        1 - 2 * left / CYCLE,
        max(0.0, 1 - left / 12),
        min(state.turn, 600) / 250 - 1,
        3 * ratio(ours.land, theirs.land),
        3 * ratio(ours.army, theirs.army),
        2 * ratio(movable, their_movable),
        clamp(ours.producers - theirs.producers, -3, 3) / 1.5,
        4 * state.winning - 2,
        size(movable) - 1.5,
        min(3.0, movable / ours.land) - 1,
    )
    forces = (
        2 * state.hidden_stack / (their_movable + 3),
        ratio(state.hidden_stack, state.defence),
        ratio(state.garrison, state.army[largest]),
        2 * state.army[largest] / (movable + 3),
        2 * state.army[state.home] / (movable + 3),
        distance(state.home_steps[largest]),
        2 * shown / (their_movable + 3),
        ratio(shown, state.army[largest]),
        distance(state.home_steps[enemy]) - 2 if enemy != NOWHERE else 0.0,
        distance(state.warning) * 2 - 1,
        distance(intrusion) - 1,
        distance(state.home_steps[state.aim]) - 2,
        1.0 * state.exposed[state.home],
        1.0 * (theirs.general != NOWHERE),
        math.sqrt(1.0 * state.chance[state.aim]),
        1.0 * (theirs.contact_turn == NEVER),
        min(theirs.quiet, 40) / 20,
        0.0 if theirs.bought_at == NEVER else max(0.0, 2 - (state.turn - theirs.bought_at) / 25),
        2 * math.sqrt(1.0 * threat.peril),
        clamp(threat.slack / 15, -2, 2),
        min(2.0, state.captures / left),
        size(state.captures),
    )
    strongest, everybody = 0, 1
    for player in range(state.players):
        if hostile(state, player) and state.stats[player].alive:
            strongest = max(strongest, state.stats[player].army)
            everybody += state.stats[player].army
    surroundings = (
        1.0 * (state.bystanders > 0),
        min(state.bystanders, 6) / 3,
        2 * (ratio(ours.army, strongest) - ratio(ours.army, theirs.army)),
        ratio(ours.army, everybody) - ratio(ours.army, theirs.army),
        clamp((state.attack_size - state.defence) / (5 + 0.4 * state.hidden_threat), -2, 2),
        size(ours.producers - 1) * 2,
        distance(state.aim_steps[largest]) - 1.5,
        max(0.0, 1 - abs(state.turn - 72) / 25) * 2,  # The first rush.
    )
    if enemy != NOWHERE:
        measure(state, state.enemy_steps, enemy, False)
    end = put(out, put(out, put(out, 0, overall), forces), surroundings)
    end = put(out, put(out, put(out, end, _others(state)), _outlook(state)), _choices(state))
    put(out, end, _safety(state))


@kernel
def _others(state: State) -> tuple[float, ...]:
    """The rules, our allies, and the other enemies whom we can see."""
    ours, met, near_ally = state.stats[state.me], 0, FAR
    for tile in range(state.tiles if state.players > 2 else 0):
        if state.side[tile] == ENEMY and state.visible[tile]:
            met |= 1 << max(0, state.owner[tile])
            near_ally = min(near_ally, state.ally_steps[tile] if state.army[tile] > 10 else FAR)
    team = enemies = neighbours = strongest = 0
    for player in range(state.players):
        stats = state.stats[player]
        team += stats.army * (player == state.me)
        enemies += stats.army * stats.alive * hostile(state, player)
        if met >> player & 1 and player != state.rival and stats.alive:
            neighbours, strongest = neighbours + 1, max(strongest, stats.army - stats.land)
    for tile in range(state.tiles if state.allies else 0):
        owner = state.owner[tile]
        team += state.army[tile] * (owner >= 0 and owner != state.me and not hostile(state, owner))
    castles = 1.0 * (state.rules & COMPETITION != 0)
    return (
        castles,
        castles * clamp((state.turn - DEATHTOUCH_TURN + 50) / 50, 0, 1.5),
        1.0 * (state.allies > 0),
        3 * ratio(team, enemies) * (state.allies > 0),
        max(0.0, 2 - near_ally / 6),
        neighbours / 2,
        (1 + ratio(strongest, ours.army - ours.land)) * (neighbours > 0),
    )


@inlined
def _lately(state: State, turn: int) -> float:
    return 0.0 if turn == NEVER else float(30 / (15 + state.turn - turn))


@kernel
def _outlook(state: State) -> tuple[float, ...]:
    """Growth, our defence by the time that it takes, and the rival's ways."""
    ours, theirs, fog_stack = state.stats[state.me], state.stats[state.rival], state.fog_stack
    profile, their_movable = state.profile[state.rival], theirs.army - theirs.land
    second = free = 0
    for tile in range(state.tiles):
        second = max(
            second, state.army[tile] * (state.side[tile] == MINE and tile != state.largest)
        )
        free += (
            state.side[tile] == FREE and state.ground[tile] == PLAIN and state.visible[tile] != 0
        )
    creeps, enemy = fog_stack.closest != NOWHERE, state.enemy_stack
    return (
        math.log((state.turn + 20) / 300),
        3 * ratio(ours.land + 25 * ours.producers, theirs.land + 25 * theirs.producers),
        2 * size(theirs.producers - 1),
        size(free) - 1,
        3 * second / (ours.army - ours.land + 3),
        ratio(state.home_army[0], state.hidden_stack),
        ratio(state.home_army[4], their_movable) + 1,
        ratio(state.home_army[8], their_movable) + 1,
        ratio(state.home_army[16], their_movable) + 0.5,
        2 * fog_stack.army / (their_movable + 3) if creeps else 0.0,
        distance(state.home_steps[fog_stack.closest]) - 2 if creeps else 0.0,
        distance(state.enemy_steps[state.largest]) - 2 if enemy != NOWHERE else 0.0,
        2 * theirs.hidden_army / (their_movable + 3) - 1,
        _lately(state, state.seen_at[theirs.general]) if theirs.general != NOWHERE else 0.0,
        _lately(state, profile.sent_at) if profile.sent_at else 0.0,
        2 * profile.mean_sent_share,
        3 * profile.action_rates[1, UNSEEN] - 1,
        4 * profile.action_rates[1, FOUGHT] - 1,
    )


@kernel
def _safety(state: State) -> tuple[float, ...]:
    """Whether a stack out of the fog would kill, and the signs that one is on its way."""
    ours, theirs, profile = (
        state.stats[state.me],
        state.stats[state.rival],
        state.profile[state.rival],
    )
    stack, in_time = expected_stack(state), state.home_army[state.warning]
    safe, strangers, weakest = margin(state, in_time, stack), 0, theirs.army - theirs.land
    for player in range(state.players):
        other = state.stats[player]
        if hostile(state, player) and other.alive:
            strangers += other.contact_turn == NEVER
            weakest = min(weakest, other.army - other.land)
    return (
        0.5 * safe,
        2 * sigmoid(-safe),
        2 * sigmoid(-safe) * state.exposed[state.home],
        2 * sigmoid(-safe) * max(0.0, state.winning - 0.5) * 2,
        0.5 * margin(state, state.defence, stack),
        0.5 * margin(state, in_time, theirs.hidden_army),
        0.5 * margin(state, in_time, state.bystander_stack) * (state.bystanders > 0),
        state.approach_cost / 8 - 1.5,
        3 * profile.action_rates[0, UNSEEN] - 1,
        3 * profile.action_rates[0, EXPANDED] - 0.5,
        size(profile.run),
        2 * theirs.gathered / (theirs.hidden_army + 3) - 1,
        ratio(state.army[state.largest], theirs.army - theirs.land) + 0.5,
        ratio(state.army[state.largest], weakest) * (state.bystanders > 0),
        strangers / 3 * (state.bystanders > 0),
        clamp((ours.army - ours.land - stack - 45) / 40, -2, 2),  # Spare for a city.
    )


@kernel
def _choices(state: State) -> tuple[float, ...]:
    """The best plan of each of the main kinds, and the one under way."""
    raid = city = fight = -0.5
    odds, last = 0.0, state.chosen.kind
    for plan in state.plan[: state.plans]:
        odds = max(odds, plan.odds)
        raid = max(raid, plan.score) if plan.kind in (GATHER, RAID) else raid
        city = max(city, plan.score) if plan.kind in (BUY, SEIZE) else city
        fight = max(fight, plan.score) if plan.kind == INTERCEPT else fight
    return (
        math.asinh(2 * raid),
        math.asinh(2 * city),
        math.asinh(2 * fight),
        2 * math.sqrt(odds),
        1.0 * (last == GATHER),
        1.0 * (last == RAID),
        1.0 * (last in (BUY, SEIZE)),
    )
