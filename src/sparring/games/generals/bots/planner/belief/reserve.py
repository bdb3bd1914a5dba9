"""The home reserve: what could come out of the fog, and what we could meet it with."""

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.state import LONGEST_WARNING
from sparring.games.generals.engine.layout import NOWHERE
from sparring.games.generals.kit.belief.board import hostile
from sparring.games.generals.kit.gather import find_gathers, pick_gather
from sparring.games.generals.kit.maths import clamp, sigmoid
from sparring.games.generals.kit.paths import IMPASSABLE, grow_tree, passable, spread, start_tree
from sparring.games.generals.kit.state import ENEMY, FAR, MINE, NEVER, State

_NEAR = 7
_CROWD_RADIUS = 8
"""In a crowd, any fog this far from home may hide somebody."""


@kernel
def size_reserve(state: State) -> None:
    _size_attack(state)
    _time_warning(state)
    _price_approach(state)
    state.attack_size -= state.weights.attacker_tile_loss * state.warning
    _count_defence(state)
    state.risk = risk(state, state.defence)


@inlined
def risk(state: State, defence: float) -> float:
    """What we expect to lose to a hidden stack, if `defence` can be home when it arrives."""
    weights = state.weights
    short = (state.attack_size - defence) / (2 + weights.hidden_stack_error * state.hidden_threat)
    outnumbered = weights.outnumbered_risk * max(0, short) / 4
    return float(state.risk_weight * (sigmoid(short) + outnumbered))


@inlined
def expected_stack(state: State) -> float:
    """The largest that any enemy is believed to have, but for those near enough to be threats."""
    return float(max(state.hidden_stack, state.bystander_stack, state.distant_stack))


@inlined
def margin(state: State, defence: float, stack: float) -> float:
    """How safe `defence` makes us from a `stack` out of the fog, in errors of the estimate."""
    spare = defence + 0.5 * state.warning + state.approach_cost - stack
    return float(clamp(spare / (4 + 0.15 * stack), -4.0, 4.0))


@kernel
def _size_attack(state: State) -> None:
    """The largest stack to expect. We model only the rival; for the others, go by their army."""
    weights, theirs = state.weights, state.stats[state.rival]
    state.hidden_threat, met = state.hidden_stack, theirs.contact_turn != NEVER
    state.bystander_stack = 0
    for player in range(state.players):
        other = state.stats[player]
        if hostile(state, player) and other.alive and player != state.rival:
            share = weights.stranger_threat if other.contact_turn == NEVER else 1
            state.bystander_stack = max(state.bystander_stack, share * other.gathered)
    state.hidden_threat = max(state.hidden_threat, weights.bystander_threat * state.bystander_stack)
    stack, shown = weights.hidden_stack_scale * state.hidden_threat, 0.0
    if state.fog_stack.closest != NOWHERE:
        stack = max(stack, state.fog_stack.army)
    for tile in range(state.tiles):  # Nearer stacks are threats, which are worked out exactly.
        if state.side[tile] == ENEMY and state.visible[tile] and state.home_steps[tile] > _NEAR:
            shown = max(shown, state.force[tile])
    state.distant_stack = shown
    stack = max(stack, shown + 0.3 * stack)
    state.attack_size = stack + weights.loose_army_threat * max(0, theirs.hidden_army - stack)
    state.risk_weight = state.loss * weights.hidden_attack_odds * (1 if met else 0.3)
    state.risk_weight *= 1 if state.exposed[state.home] else weights.unseen_home_risk
    state.risk_weight *= weights.crowd_attack_odds if state.bystanders else 1


@kernel
def _time_warning(state: State) -> None:
    """The moves that we would have once it showed. Fog far from their land counts as farther."""
    steps = state.steps
    for tile in range(state.tiles):
        source = state.enemy_chance[tile] > 0.3
        source |= state.chance[tile] > 0.25 * state.chance[state.aim]
        source |= state.bystanders > 0 and _CROWD_RADIUS <= state.home_steps[tile] < FAR
        steps[tile] = 0 if source and not state.visible[tile] else FAR
    spread(state, steps, True)
    nearest = LONGEST_WARNING + 1.0
    for tile in range(state.tiles):
        nearest = min(nearest, state.home_steps[tile] + 0.3 * steps[tile])
    state.warning = max(1, int(nearest) - 1)


@kernel
def _price_approach(state: State) -> None:
    """By the cheapest way from the fog that `_time_warning` has marked.

    Our own tiles count as holding one army each, since the rest is part of the defence.
    """
    for tile in range(state.tiles + 1):
        side = state.side[tile]
        cost = 21 if side == MINE else 1 if side == ENEMY else 11
        state.tile_cost[tile] = cost if passable(state, tile) else IMPASSABLE
    start_tree(state, state.home)
    grow_tree(state, state.tile_cost, LONGEST_WARNING)
    cheapest = 21 * state.warning
    for tile in range(state.tiles):
        if state.steps[tile] == 0:
            cheapest = min(cheapest, state.tree.cost[tile])
    state.approach_cost = cheapest / 10.5


@kernel
def _count_defence(state: State) -> None:
    """`guard` is what each tile adds to it now, and `cover` the share that a stack there would."""
    weights = state.weights
    find_gathers(state, state.home, state.walk_cost, state.gain, LONGEST_WARNING)
    for moves in range(LONGEST_WARNING + 1):
        state.home_army[moves] = state.force[state.home] + state.tree.table[0, moves]
    pick_gather(state, state.warning)
    state.defence = state.force[state.home] + state.gather.army
    for tile in state.gather.tile[: state.gather.moves]:
        state.guard[tile] = max(0, state.gain[tile] - 1)  # Some other tile would take its turn.
    state.guard[state.home] = state.gain[state.home]

    # A stack too far out to come home may still meet them on the road.
    span = state.home_steps[state.aim]
    corridor = weights.route_defence * (weights.crowd_route_defence if state.bystanders else 1)
    for tile in range(state.tiles):
        out = state.home_steps[tile]
        on_road = clamp(1 - (out + state.aim_steps[tile] - span) / 8, 0, 1)
        on_road *= clamp(1.2 - (out - state.warning) / 14, 0, 1)
        afar = max(corridor * on_road, weights.distant_defence)
        state.cover[tile] = max(clamp((state.warning + 2 - out) / 2, 0, 1), afar)
        if state.gain[tile] > 0:
            share = afar if state.gain[tile] > 4 else weights.distant_defence
            extra = max(0, share * state.gain[tile] - state.guard[tile])
            state.guard[tile] += extra
            state.defence += extra
