"""The planner's weights. The unit of value is one tile of neutral land."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from pydantic import Field

from sparring.core.options import Options

MOST_NODES = 50_000


def _weight(default: float, low: float, high: float, description: str) -> Any:
    return Field(default, ge=low, le=high, description=description)


class PlannerOptions(Options):
    level: int = Field(5, ge=1, le=5, description="From a beginner's opponent to full strength.")
    file: Path | None = Field(None, description="A plan ranker from train-judge, in place of ours.")
    instinct: float = _weight(1, 0, 1.5, "Trust in the learned plan ranker. 0 leaves it out.")
    daring: float = _weight(0.05, 0, 1, "The most risk to our general that the ranker may add.")

    beliefs: Path | None = Field(None, description="Beliefs from train-planner, in place of ours.")
    nodes: int = Field(
        2000, ge=0, le=MOST_NODES, description="Positions to search when a general is attacked."
    )
    search_trust: float = _weight(0.7, 0, 1, "Weight of the search against the static estimate.")

    move_price: float = _weight(0.74, 0, 1.2, "Value of a spare move, in neutral tiles.")
    move_price_growth: float = _weight(0.148, 0, 0.6, "Rise in move_price with army per tile.")
    plan_length_offset: float = _weight(11, 1, 40, "Moves added to a plan's length in its score.")
    current_plan_bonus: float = _weight(0.18, 0, 1, "Share added to the current plan's score.")
    early_capture: float = _weight(0.35, 0, 2, "Scales a one-move capture that could wait.")
    late_land: float = _weight(0.68, 0, 1, "Scales land taken after the coming bonus.")

    enemy_land: float = _weight(3.1, 1, 5, "Value of an enemy tile, in neutral tiles.")
    enemy_near_home: float = _weight(3.11, 0, 8, "Extra for an enemy tile near our general.")
    tile_revealed: float = _weight(0.085, 0, 0.4, "Value of seeing a tile for the first time.")
    general_found: float = _weight(6.5, 0, 60, "Value of finding the enemy general.")
    opening_spread: float = _weight(0.2, -1, 2, "In the opening, value of a step from home.")
    pull_to_general: float = _weight(0.14, 0, 1.5, "Value of a step toward the enemy general.")

    stack_army: float = _weight(0.67, 0.05, 1.2, "Value of one army in a large stack.")
    stack_army_phase: float = _weight(-0.7, -1.5, 1.5, "Change in stack_army over a cycle.")
    stack_army_lead: float = _weight(-0.22, -1, 1, "Change in stack_army with our winning odds.")
    stack_army_age: float = _weight(-0.06, -1, 1, "Change in stack_army as the game goes on.")
    half_value_stack: float = _weight(6, 2, 40, "Stack size at which stack_army is halved.")
    rear_discount: float = _weight(0.23, 0, 0.8, "Share of stack_army lost far from the enemy.")
    border_gather_cost: float = _weight(0.618, 0, 1, "Cost of gathering from a border tile.")

    win: float = _weight(100, 10, 300, "Value of winning an even game.")
    loss: float = _weight(75, 10, 300, "Cost of losing an even game.")
    odds_sensitivity: float = _weight(0.715, 0, 1.5, "How far our odds shift win and loss.")
    enemy_recall_rate: float = _weight(0.08, 0, 0.3, "Share of their stack that gets home a move.")
    enemy_gather_rate: float = _weight(0.682, 0, 2, "How well they gather loose army to defend.")
    unseen_kill_trust: float = _weight(0.678, 0, 1.5, "Trust in a kill on an unseen general.")
    kill_odds_decay: float = _weight(0.003, 0, 0.1, "How a kill's odds fall with each move.")
    general_damage: float = _weight(0.519, 0, 1, "Value of killing one army on their general.")
    hidden_army_error: float = _weight(0.135, 0.05, 0.8, "Relative error in their hidden army.")

    hidden_attack_odds: float = _weight(0.75, 0, 1.5, "Odds that a hidden stack is attacking us.")
    route_defence: float = _weight(0.71, 0, 1, "Share of a stack on their route that defends.")
    hidden_stack_growth: float = _weight(0.17, 0, 1.5, "Their hidden stack's growth a move.")
    attacker_tile_loss: float = _weight(1.8, 0, 5, "What an attacker loses on each tile of ours.")
    hidden_stack_error: float = _weight(0.462, 0.05, 0.8, "Relative error in their hidden stack.")
    loose_army_threat: float = _weight(0.101, 0, 0.7, "Share of their loose army to expect.")
    distant_defence: float = _weight(0.0973, 0, 0.7, "Share of our far army that defends.")
    outnumbered_risk: float = _weight(0.215, 0, 1, "How risk rises once we are outnumbered.")
    bystander_threat: float = _weight(1, 0, 2, "Scales the stack to expect of a third player.")
    stranger_threat: float = _weight(0.6, 0, 1, "Scales bystander_threat until we meet them.")
    crowd_attack_odds: float = _weight(
        0.85, 0.5, 5, "Scales hidden_attack_odds, with several enemies."
    )
    crowd_win: float = _weight(3.4, 0.5, 6, "Scales win, with several enemies.")
    crowd_stack_army: float = _weight(0.9, 0.3, 1.5, "Scales stack_army, with several enemies.")
    crowd_enemy_land: float = _weight(
        0.9, 0, 1.5, "Scales the extra for an enemy tile, with several enemies."
    )
    crowd_city: float = _weight(0, -40, 40, "Added to city, with several enemies.")
    crowd_kill_trust: float = _weight(1, 0, 2, "Scales unseen_kill_trust, with several enemies.")
    crowd_route_defence: float = _weight(0.35, 0, 1, "Scales route_defence, with several enemies.")
    visible_threat: float = _weight(2.09, 0.2, 5, "Scales the danger from a stack that we can see.")
    unseen_home_risk: float = _weight(0.44, 0, 1, "Scales danger while our general is unseen.")
    hidden_stack_scale: float = _weight(0.727, 0.3, 1.6, "Scales the hidden stack to expect.")
    invader_damage: float = _weight(1.03, 0, 2, "Value of killing one army of an invader.")
    attack_route_trust: float = _weight(0.47, 0, 1, "Trust that an attacker keeps its route.")

    city: float = _weight(40, 0, 70, "Value of a neutral city, beyond the army that it costs.")
    city_late_bonus: float = _weight(9, 0, 25, "Added to city for each 100 half-turns played.")
    city_deficit_bonus: float = _weight(6.1, 0, 25, "Added to city for each city that we lag by.")
    city_lead_bonus: float = _weight(16, 0, 60, "Added to city when our army is the larger.")
    city_exposure_cost: float = _weight(15.5, 0, 60, "Taken from city as it lies nearer them.")
    enemy_city: float = _weight(42, 5, 100, "Value of an enemy city.")

    renamed: ClassVar[Mapping[str, str]] = {
        "inflation": "move_price_growth", "patience": "plan_length_offset",
        "loyalty": "current_plan_bonus", "eagerness": "early_capture", "foe_land": "enemy_land",
        "eviction": "enemy_near_home", "outlook": "tile_revealed", "sighting": "general_found",
        "reach": "opening_spread", "lure": "pull_to_general", "muster": "stack_army",
        "muster_phase": "stack_army_phase", "muster_lead": "stack_army_lead",
        "muster_age": "stack_army_age", "critical_mass": "half_value_stack",
        "forward": "rear_discount", "thrift": "border_gather_cost", "boldness": "odds_sensitivity",
        "rally": "enemy_recall_rate", "scrape": "enemy_gather_rate",
        "blind_kill": "unseen_kill_trust", "fade": "kill_odds_decay", "attrition": "general_damage",
        "doubt": "hidden_army_error", "caution": "hidden_attack_odds", "corridor": "route_defence",
        "foresight": "hidden_stack_growth", "cost": "attacker_tile_loss",
        "dread": "hidden_stack_error", "latent": "loose_army_threat", "militia": "distant_defence",
        "tenacity": "outnumbered_risk", "suspicion": "bystander_threat",
        "crowd_caution": "crowd_attack_odds", "crowd_muster": "crowd_stack_army",
        "alarm": "visible_threat", "unaware": "unseen_home_risk", "ambush": "hidden_stack_scale",
        "interception": "invader_damage", "optimism": "attack_route_trust",
        "city_haste": "city_late_bonus", "city_match": "city_deficit_bonus",
        "city_lead": "city_lead_bonus", "city_exposure": "city_exposure_cost",
        "foe_city": "enemy_city",
    }  # fmt: skip
