"""Describing the state of the war to the army model, in ratios that suit a game of any length.

Threats to either general are left out on purpose. The chance of winning prices a general's life,
and that price must not fall just when ours is under attack.
"""

import math

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.insight import ARMY_FEATURES, Insight
from sparring.games.generals.bots.planner.ledger import EXPANDED, FOUGHT, UNSEEN
from sparring.games.generals.bots.planner.mind import NEVER, Mind
from sparring.games.generals.engine.layout import NOWHERE
from sparring.games.generals.engine.turn import CYCLE


@kernel
def describe_armies(mind: Mind, insight: Insight) -> None:
    """Fill the first column of `insight.values`."""
    features = _balance(mind) + _hidden(mind) + _conduct(mind, insight)
    for index in range(ARMY_FEATURES):
        insight.values[index, 0] = features[index]


@kernel
def _balance(mind: Mind) -> tuple[float, ...]:
    ours, theirs = mind.account[mind.me], mind.account[mind.rival]
    phase = mind.turn % CYCLE / CYCLE
    return (
        math.log(mind.turn + 10),
        phase,
        math.sin(2 * math.pi * phase),
        math.cos(2 * math.pi * phase),
        1.0 * (mind.turn < CYCLE),
        _lately(mind, theirs.contact_turn, 50),
        _edge(ours.army, theirs.army, 10),
        _edge(ours.land, theirs.land, 3),
        _edge(ours.land + 25 * ours.producers, theirs.land + 25 * theirs.producers, 1),
        _edge(ours.army - ours.land, theirs.army - theirs.land, 10),
        math.log(max(1, ours.producers)),
        math.log(max(1, theirs.producers)),
        1.0 * (theirs.general != NOWHERE),
        1.0 * (mind.exposed[mind.home] != 0),
    )


@kernel
def _hidden(mind: Mind) -> tuple[float, ...]:
    theirs, ghost, largest = mind.account[mind.rival], mind.ghost, 0
    for tile in range(mind.tiles):
        in_sight = mind.visible[tile] & (mind.owner[tile] == mind.rival)
        largest = max(largest, mind.army[tile] * in_sight)
    hidden, known = theirs.hidden_army + 1.0, theirs.general != NOWHERE
    haunted = ghost.tile != NOWHERE and ghost.owner == mind.rival
    return (
        math.log(hidden),
        math.log(theirs.hidden_land + 1),
        _edge(theirs.hidden_army, theirs.hidden_land, 1),
        theirs.hidden_land / max(1, theirs.land),
        theirs.pile / hidden,
        min(1.0, 0.5 * theirs.quiet / hidden),
        math.log(theirs.quiet + 1),
        largest / (largest + hidden),
        min(1.0, ghost.army / hidden) * haunted,
        _lately(mind, ghost.turn, 8) * haunted,
        _lately(mind, mind.seen_at[theirs.general], 10) if known else 0.0,
        min(1.0, mind.army[theirs.general] / hidden) if known else 0.0,
    )


@kernel
def _conduct(mind: Mind, insight: Insight) -> tuple[float, ...]:
    theirs, dossier = mind.account[mind.rival], insight.dossier[mind.rival]
    return (
        _lately(mind, theirs.bought_at, 15),
        _lately(mind, dossier.expanded_at, 5),
        _lately(mind, dossier.sortie_at, 15),
        min(1.0, 0.5 * (mind.turn - dossier.sortie_at) / (theirs.hidden_army + 1)),
        dossier.sortie,
        dossier.habit,
        float(dossier.run * (dossier.expanded_at == mind.turn)),
        math.sqrt(dossier.pause),
        dossier.deeds[0, UNSEEN],
        dossier.deeds[0, EXPANDED],
        dossier.deeds[0, FOUGHT],
        dossier.deeds[1, UNSEEN],
        dossier.deeds[1, EXPANDED],
        dossier.deeds[1, FOUGHT],
    )


@kernel
def _edge(one: int, other: int, base: int) -> float:
    return math.log((max(0, one) + base) / (max(0, other) + base))


@inlined
def _lately(mind: Mind, turn: int, half_life: int) -> float:
    """1 for what has just happened, falling to 0 for what never has."""
    return 0.0 if turn == NEVER else float(half_life / (half_life + mind.turn - turn))
