"""The home reserve: what could come out of the fog, and what we could meet it with."""

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.basics import clamp, likely, spread
from sparring.games.generals.bots.planner.gather import grow, harvest, pick, plant
from sparring.games.generals.bots.planner.memory import hostile
from sparring.games.generals.bots.planner.mind import FAR, FOE, NEVER, Mind
from sparring.games.generals.engine.layout import NOWHERE

_LONGEST_WARNING = 16
_NEAR = 7
_ELBOW_ROOM = 8
"""In a crowd, any fog this far from home may hide somebody."""


@kernel
def size_reserve(mind: Mind) -> None:
    _size_menace(mind)
    _time_warning(mind)
    mind.menace -= mind.weights.toll * mind.warning
    _count_defence(mind)
    mind.risk = risk(mind, mind.defence)


@inlined
def risk(mind: Mind, defence: float) -> float:
    """What we expect to lose to a hidden stack, if `defence` can be home when it arrives."""
    short = (mind.menace - defence) / (2 + mind.weights.dread * mind.lurking)
    return float(mind.wariness * (likely(short) + mind.weights.tenacity * max(0, short) / 4))


@kernel
def _size_menace(mind: Mind) -> None:
    """The largest stack to expect. We model only the rival; for the others, go by their army."""
    weights, theirs = mind.weights, mind.account[mind.rival]
    mind.lurking, met = mind.hidden_stack, theirs.contact_turn != NEVER
    for player in range(mind.players):
        other = mind.account[player]
        if hostile(mind, player) and other.alive and player != mind.rival:
            share = weights.suspicion * (0.5 if other.contact_turn == NEVER else 1)
            mind.lurking = max(mind.lurking, share * other.hidden_army)
    stack, shown = weights.ambush * mind.lurking, 0.0
    if mind.ghost.lurk != NOWHERE:
        stack = max(stack, mind.ghost.army)
    for tile in range(mind.tiles):  # Nearer stacks are threats, which are worked out exactly.
        if mind.side[tile] == FOE and mind.visible[tile] and mind.home_steps[tile] > _NEAR:
            shown = max(shown, mind.force[tile])
    stack = max(stack, shown + 0.3 * stack)
    mind.menace = stack + weights.latent * max(0, theirs.hidden_army - stack)
    mind.wariness = mind.loss * weights.caution * (1 if met else 0.3)
    mind.wariness *= 1 if mind.exposed[mind.home] else weights.unaware
    mind.wariness *= weights.crowd_caution if mind.bystanders else 1


@kernel
def _time_warning(mind: Mind) -> None:
    """The moves that we would have once it showed. Fog far from their land counts as farther."""
    steps = mind.steps
    for tile in range(mind.tiles):
        source = mind.foe_chance[tile] > 0.3 or mind.chance[tile] > 0.25 * mind.chance[mind.aim]
        source |= mind.bystanders > 0 and _ELBOW_ROOM <= mind.home_steps[tile] < FAR
        steps[tile] = 0 if source and not mind.visible[tile] else FAR
    spread(mind, steps, True)
    nearest = _LONGEST_WARNING + 1.0
    for tile in range(mind.tiles):
        nearest = min(nearest, mind.home_steps[tile] + 0.3 * steps[tile])
    mind.warning = max(1, int(nearest) - 1)


@kernel
def _count_defence(mind: Mind) -> None:
    """`guard` is what each tile adds to it now, and `cover` the share that a stack there would."""
    weights = mind.weights
    plant(mind, mind.home)
    grow(mind, mind.toil, mind.warning)
    harvest(mind, mind.gain, mind.warning)
    pick(mind, mind.warning)
    mind.defence = mind.force[mind.home] + mind.haul.army
    for tile in mind.haul.tile[: mind.haul.moves]:
        mind.guard[tile] = max(0, mind.gain[tile] - 1)  # Some other tile would take its turn.
    mind.guard[mind.home] = mind.gain[mind.home]

    # A stack too far out to come home may still meet them on the road.
    span = mind.home_steps[mind.aim]
    corridor = weights.corridor * (0.3 if mind.bystanders else 1)
    for tile in range(mind.tiles):
        out = mind.home_steps[tile]
        on_road = clamp(1 - (out + mind.aim_steps[tile] - span) / 8, 0, 1)
        on_road *= clamp(1.2 - (out - mind.warning) / 14, 0, 1)
        afar = max(corridor * on_road, weights.militia)
        mind.cover[tile] = max(clamp((mind.warning + 2 - out) / 2, 0, 1), afar)
        if mind.gain[tile] > 0:
            share = afar if mind.gain[tile] > 4 else weights.militia
            extra = max(0, share * mind.gain[tile] - mind.guard[tile])
            mind.guard[tile] += extra
            mind.defence += extra
