"""The home reserve: what could come out of the fog, and what we could meet it with."""

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.state import LONGEST_WARNING
from sparring.games.generals.engine.layout import NOWHERE
from sparring.games.generals.kit.belief.board import hostile
from sparring.games.generals.kit.gather import find_gathers, pick_gather
from sparring.games.generals.kit.maths import clamp, sigmoid
from sparring.games.generals.kit.paths import spread
from sparring.games.generals.kit.state import ENEMY, FAR, NEVER, State

_NEAR = 7
_CROWD_RADIUS = 8
"""In a crowd, any fog this far from home may hide somebody."""


@kernel
def size_reserve(state: State) -> None:
    _size_attack(state)
    _time_warning(state)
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


@kernel
def _size_attack(state: State) -> None:
    """The largest stack to expect. We model only the rival; for the others, go by their army."""
    weights, theirs = state.weights, state.stats[state.rival]
    state.hidden_threat, met = state.hidden_stack, theirs.contact_turn != NEVER
    for player in range(state.players):
        other = state.stats[player]
        if hostile(state, player) and other.alive and player != state.rival:
            share = weights.bystander_threat * (0.5 if other.contact_turn == NEVER else 1)
            state.hidden_threat = max(state.hidden_threat, share * other.hidden_army)
    stack, shown = weights.hidden_stack_scale * state.hidden_threat, 0.0
    if state.fog_stack.closest != NOWHERE:
        stack = max(stack, state.fog_stack.army)
    for tile in range(state.tiles):  # Nearer stacks are threats, which are worked out exactly.
        if state.side[tile] == ENEMY and state.visible[tile] and state.home_steps[tile] > _NEAR:
            shown = max(shown, state.force[tile])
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
    corridor = weights.route_defence * (0.3 if state.bystanders else 1)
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
