"""The sets of planes, by name. In each, those that are the same on every tile come last."""

from sparring.core.errors import unknown

PLANES_VERSION = 1
"""Goes up whenever the same views could give other planes. Models record it."""

BASIC = (
    *("own_army", "enemy_army", "neutral_army", "own_land", "enemy_land", "neutral_land"),
    *("fog", "fog_obstacle", "mountain", "city", "own_general", "enemy_general"),
)

MEMORY = (
    *("allied_land", "swamp", "ever_seen", "staleness", "known_city", "known_general"),
    *("known_enemy_land", "known_army", "opponent_seen", "suspected_general", "own_share"),
)
MOVES = ("last_target", "last_source", "own_trail", "enemy_arrival", "enemy_trail")
NEARNESS = tuple(
    f"near_{goal}" for goal in ("home", "aim", "threat", "stack", "enemy", "free", "unseen", "city")
)
HAULS = ("haul_home", "haul_aim", "haul_threat", "danger", "threat_route", "rescue")
SCALARS = (
    *("cycle", "bonus_near", "odd_turn", "opening", "age", "land_lead", "army_lead", "city_lead"),
    *("total_army", "hidden_army", "largest_stack", "garrison", "peril", "threat_near"),
    *("enemy_spread", "general_found", "waited", "run"),
)

PLAN_NAMES = (
    *("opening", "expand", "march", "to_front", "to_stack", "to_home"),
    *("intercept", "defend", "take_city", "strike"),
)
SURROUNDING_NAMES = "free_land", "enemy_land", "own_army", "enemy_army", "general_chance", "unseen"
KIT_TILES = (
    *("likely_army", "small_army", "own_share", "known_general", "known_city", "land_chance"),
    *("general_chance", "opponent_seen", "last_target", "own_trail", "enemy_beside", "corridor"),
    *("threat_route", "over_slack", "haul_aim"),
    *(f"near_{goal}" for goal in ("home", "aim", "enemy", "edge", "stack", "invader")),
    *(f"around_{name}" for name in SURROUNDING_NAMES),
    *(f"plan_{name}" for name in PLAN_NAMES),
)
KIT_SCALARS = (
    *("cycle", "bonus_near", "odd_turn", "opening", "opening_waits", "age", "land_lead"),
    *("army_lead", "city_lead", "total_army", "loose_army", "hidden_stack", "winning"),
    *("largest_stack", "garrison", "contact", "general_found", "home_seen", "peril"),
    *("threat_near", "slack", "invader_near", "hidden_odds", "spare_moves", "front_haul"),
    *("stack_haul", "intercept_margin", "city_margin", "city_near", "strike_margin", "strike_near"),
)

PLANE_SETS = {
    "basic": BASIC,
    "full": BASIC + MEMORY + MOVES + NEARNESS + HAULS + SCALARS,
    "kit": BASIC + KIT_TILES + KIT_SCALARS,
}


def plane_names(planes: str) -> tuple[str, ...]:
    if planes not in PLANE_SETS:
        raise unknown("set of planes", planes, PLANE_SETS)
    return PLANE_SETS[planes]


def reads_table(planes: str, channels: object) -> bool:
    """A net with no trunk gets the planes `kit` as a `stack_table`."""
    return planes == "kit" and not channels


def first_scalar(names: tuple[str, ...]) -> int:
    """How many of a set's planes differ from tile to tile."""
    return names.index("cycle") if "cycle" in names else len(names)
