"""The planner's judgement, as numbers. The unit of value is one tile of neutral land."""

from pathlib import Path
from typing import Any

from pydantic import Field

from sparring.core.options import Options


def _weight(default: float, low: float, high: float, description: str) -> Any:
    return Field(default, ge=low, le=high, description=description)


class PlannerOptions(Options):
    level: int = Field(5, ge=1, le=5, description="From a beginner's opponent to full strength.")
    file: Path | None = Field(None, description="A judge from train-judge, in place of ours.")
    instinct: float = _weight(1, 0, 1.5, "Trust in the learned judge. 0 leaves it out.")
    daring: float = _weight(0.05, 0, 1, "The most that the judge may add to our general's peril.")

    move_price: float = _weight(0.74, 0, 1.2, "What a spare move is worth.")
    inflation: float = _weight(0.148, 0, 0.6, "Extra for each army lying loose on an average tile.")
    patience: float = _weight(
        13.5, 1, 40, "Moves added to a plan's length when plans are compared."
    )
    loyalty: float = _weight(0.18, 0, 1, "The edge that the current plan has over a new one.")
    eagerness: float = _weight(0.35, 0, 2, "The pull of a one-move capture that could wait.")
    late_land: float = _weight(0.6, 0, 1, "Land taken after the coming bonus.")

    foe_land: float = _weight(3.1, 1, 5, "An enemy tile.")
    eviction: float = _weight(3.11, 0, 8, "Extra for an enemy tile beside our general.")
    outlook: float = _weight(0.085, 0, 0.4, "Seeing a tile for the first time.")
    sighting: float = _weight(6.5, 0, 60, "Finding the enemy general.")
    reach: float = _weight(
        0.2, -1, 2, "In the opening, distance from home against nearness to them."
    )
    lure: float = _weight(0.14, 0, 1.5, "How strongly a walk is drawn to the enemy general.")

    muster: float = _weight(0.67, 0.05, 1.2, "One army in a large stack.")
    muster_phase: float = _weight(-0.7, -1.5, 1.5, "How that changes over the cycle.")
    muster_lead: float = _weight(-0.22, -1, 1, "How that changes with our chance of winning.")
    muster_age: float = _weight(-0.06, -1, 1, "How that changes as the game goes on.")
    critical_mass: float = _weight(6, 2, 40, "The stack size at which an army has half that.")
    forward: float = _weight(0.23, 0, 0.8, "The share of a stack's value lost far from the enemy.")
    thrift: float = _weight(0.618, 0, 1, "Reluctance to gather a tile that could take land itself.")

    win: float = _weight(100, 10, 300, "Winning an even game.")
    loss: float = _weight(75, 10, 300, "Losing an even game.")
    boldness: float = _weight(0.715, 0, 1.5, "How far the chance of winning shifts those two.")
    rally: float = _weight(0.09, 0, 0.3, "The share of their hidden stack that gets home a move.")
    scrape: float = _weight(0.682, 0, 2, "How well they gather loose army to defend.")
    blind_kill: float = _weight(
        0.678, 0, 1.5, "Trust in a kill on a general that we have not seen."
    )
    fade: float = _weight(0.005, 0, 0.1, "How fast the odds of a kill fall with each move.")
    attrition: float = _weight(0.519, 0, 1, "Destroying one army on their general.")
    doubt: float = _weight(0.17, 0.05, 0.8, "The relative error of a guess at hidden army.")

    caution: float = _weight(0.75, 0, 1.5, "The chance that a hidden stack is coming for us.")
    corridor: float = _weight(0.71, 0, 1, "How far a stack on the road to them still guards us.")
    foresight: float = _weight(0.17, 0, 1.5, "How fast their hidden stack grows during a plan.")
    toll: float = _weight(1.8, 0, 5, "What an attacker loses on each tile of ours.")
    dread: float = _weight(0.462, 0.05, 0.8, "The relative error of a guess at their hidden stack.")
    latent: float = _weight(0.101, 0, 0.7, "The share of their loose army that counts as a menace.")
    militia: float = _weight(0.0973, 0, 0.7, "The share of our far army that counts as a defence.")
    tenacity: float = _weight(0.215, 0, 1, "How far risk goes on rising once we are outnumbered.")
    suspicion: float = _weight(0.5, 0, 1, "The share of a third player's hidden army to fear.")
    crowd_caution: float = _weight(0.85, 0.5, 5, "Scales caution while there are several enemies.")
    crowd_win: float = _weight(3.1, 0.5, 6, "Scales a kill in a crowd, where it brings loot.")
    crowd_muster: float = _weight(1, 0.3, 1.5, "Scales what armies are worth in a crowd.")
    alarm: float = _weight(2.09, 0.2, 5, "Scales the danger from a stack that we can see.")
    unaware: float = _weight(0.44, 0, 1, "Danger from an enemy who has not seen our general.")
    ambush: float = _weight(0.727, 0.3, 1.6, "Scales the hidden stack that we guard against.")
    interception: float = _weight(1.03, 0, 2, "Destroying one army of an invading stack.")
    optimism: float = _weight(0.47, 0, 1, "Trust that an attacker keeps to the expected route.")

    city: float = _weight(32, 0, 70, "A neutral city, beyond the army that it costs.")
    city_haste: float = _weight(5, 0, 25, "Extra for a city for each hundred half-turns played.")
    city_match: float = _weight(6.1, 0, 25, "Extra for a city for each one that they are ahead.")
    city_lead: float = _weight(16, 0, 60, "Extra for a city when our army is the larger.")
    city_exposure: float = _weight(
        15.5, 0, 60, "Less for a city that is nearer to them than to us."
    )
    foe_city: float = _weight(42, 5, 100, "An enemy city.")
