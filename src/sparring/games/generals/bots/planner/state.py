"""What the planner adds to the kit's record: its weights, its prices and its plans."""

from sparring.games.generals.bots.planner.options import PlannerOptions
from sparring.games.generals.kit.state import HORIZON, THREAT, extended, planes, record, scalars

BEAM = 6
LONGEST_WARNING = 16
MAX_PLANS = 64

WAIT, OPEN, EXPAND, GATHER, RAID, STRIKE, BUY, SEIZE, INTERCEPT, GUARD, DEFEND, SHIFT = range(12)
"""A plan's `kind`."""
USUAL, HUNTING, SETTLING, FLANKING, BLOCKING = range(5)
"""A plan's `style`: a walk for their general, or for land; a second front; a step into the way."""
NOT_SEARCHED = -1.0

STEP = record(
    *scalars("i4", "tile", "before"), *scalars("f4", "army", "value", "rank"), ("trail", "i8")
)

WALK = record(
    ("length", "i4"),
    ("tile", "i2", HORIZON + 1),
    ("sight", "f4", HORIZON + 1),  # The value of what each step shows.
    ("find", "f4", HORIZON + 1),  # The chance that this step shows us the enemy general.
    ("beam", STEP, BEAM * (HORIZON + 1)),
)

PLAN = record(
    *scalars("i4", "kind", "style", "source", "target", "half", "base", "goal", "moves", "length"),
    *scalars("f4", "value", "score"),
    *scalars("f4", "odds", "find"),  # That it takes their general; that it finds it.
    *scalars("f4", "army", "left", "land", "guard"),  # Sent, left over, won, taken from home.
    ("gathering", "i4"),  # Of its moves,
    ("rate", "f4"),  # and what each adds to the largest stack.
    ("deadline", "i4"),  # After its first move: how soon our general could fall,
    *scalars("f4", "peril", "danger"),  # the chance of that, and its cost.
    ("slack", "f4"),  # The army that we could then still lose.
    *scalars("f4", "searched_peril", "searched_odds"),
    ("route", "i2", 2 * HORIZON + 2),
)

_NUMBERS = [name for name in PlannerOptions.model_fields if name not in ("file", "beliefs")]

STATE = extended(
    ("weights", record(*scalars("f4", *_NUMBERS))),
    # This half-turn's prices.
    *planes("i2", "edge_steps", "enemy_steps", "ally_steps"),
    *planes("f4", "worth", "army_value", "place_value", "guard", "merit", "cover"),
    *scalars("f4", "win", "loss", "stack_army", "move_price"),
    *scalars("f4", "defence", "hidden_threat", "attack_size", "risk_weight", "risk"),
    ("bystander_stack", "f4"),  # The largest that any enemy but the rival has gathered.
    ("distant_stack", "f4"),  # The largest in sight that is too far away to be a threat yet.
    ("approach_cost", "f4"),  # What a stack loses on its way from the fog to our general.
    *scalars("i4", "warning", "allies", "bystanders", "largest", "enemy_stack", "captures"),
    ("home_army", "f4", LONGEST_WARNING + 1),  # By moves: what our general could hold.
    ("opportunity_cost", "f4", 2 * HORIZON + 2),  # By a plan's length in moves.
    # Planning.
    *scalars("f4", "gather_land", "gather_army_value", "gather_guard"),
    ("walk", WALK),
    ("probe", THREAT),
    ("plan", PLAN, MAX_PLANS),
    *scalars("i4", "plans", "skipped"),
    ("chosen", PLAN),
    *scalars("i4", "searched", "search_depth"),  # This half-turn's positions, and its longest line.
)


def weights_of(options: PlannerOptions) -> tuple[float, ...]:
    return tuple(getattr(options, name) for name in _NUMBERS)
