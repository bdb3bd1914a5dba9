"""The next boards of a view: one for waiting, and one for each legal move.

A next board is the view after our move alone. Two of them differ in at most four tiles, which is
too little for a pooled convolution to rank them by, so each also comes with figures that say how
it differs from the board before. The first of those are what the `metrics` score is made of.
"""

import numpy as np

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.map_features import UNSEEN
from sparring.games.generals.engine.combat import fight, marching
from sparring.games.generals.engine.layout import (
    CITY,
    GENERAL,
    NEUTRAL,
    SWAMP,
    Buffer,
    Ints,
    Record,
    ViewPlanes,
    open_view,
)
from sparring.games.generals.engine.order import acceptable
from sparring.games.generals.engine.tiles import friendly
from sparring.games.generals.learn.value.features import describe_game, hostile, span, squash

SOURCE, TARGET, HALF, LEFT, HELD, GARRISON = range(6)
"""The columns of a move: then what stays on the source, and whose the target is, with how many."""

CHANGES = np.dtype(
    [
        (name, "f4")
        for name in (
            *("moved", "land", "raided", "city", "kill", "spent", "destroyed", "gathered"),
            *("spread", "advance", "retreat", "blocked", "uncovered", "recalled"),
            *("half", "arrived", "share", "from_general", "from_city", "onward", "undone"),
            *(
                "repelled",
                "to_goal",
                "to_home",
                "to_stack",
                "to_enemy",
                "to_enemy_stack",
                "to_city",
            ),
            *("from_home", "from_goal", "from_enemy", "strike", "to_threat"),
            *("revealed", "free_near", "weak_near", "ours_near", "theirs_near", "fled"),
            "onto_general",
        )
    ]
)
_STACK_SHARE = 0.2  # As `metrics` has it.
_KILL = 8.0  # Rare, so made loud.


@kernel
def list_boards(buffer: Buffer, states: Ints, standing: Ints, moves: Ints, changes: Ints) -> int:
    """Fill a row of `moves` and of `changes` for each next board, and return their number."""
    view, state = open_view(buffer), states[0]
    describe_game(buffer, state, standing[0])
    features, count = state.map, 1  # Row 0 is waiting, and never written.
    for source in features.stacks[: features.stack_count]:
        for target in features.near[source]:
            if acceptable(view, view.head.player, source, target):
                for half in range(1 + (view.army[source] > 2)):  # Half of 2 is all but one.
                    move = moves[count]
                    move[SOURCE], move[TARGET], move[HALF] = source, target, half
                    _play(view, state, move, changes[count])
                    _walk(view, state, move, changes[count])
                    _look_around(view, state, move, changes[count])
                    count += 1
    return count


@inlined
def _play(view: ViewPlanes, state: Record, move: Ints, change: Record) -> None:
    source, target, features = move[SOURCE], move[TARGET], state.map
    owner, garrison, labels = view.owner[target], view.army[target], view.labels[target]
    sent = marching(view.army[source], move[HALF] != 0)
    ours, theirs = friendly(view.head, view.head.player, owner), hostile(view, target)
    taken, left = (False, sent + garrison) if ours else fight(sent, garrison)
    losses = 0 if ours else min(sent, garrison)
    arrived = sent if ours else left * taken
    move[LEFT], move[HELD], move[GARRISON] = view.army[source] - sent, ours or taken, left

    change.moved, change.half, change.repelled = 1, move[HALF], not (ours or taken)
    change.land, change.raided = taken and not labels & SWAMP, taken and theirs
    change.city = taken and labels & CITY != 0
    change.kill = _KILL * (taken and labels & GENERAL != 0)
    change.spent, change.destroyed = squash(losses * (not theirs)), squash(losses * theirs)
    change.gathered = 3 * squash(max(0, min(sent, garrison - 1)) * ours)
    spreads = owner == view.head.player and features.to_land[target] < features.to_land[source]
    change.spread = sent / (sent + features.to_land[source]) if spreads else 0
    change.arrived, change.share = squash(arrived), arrived / max(1, view.army[state.stack])

    nearer = _nearer(features.to_goal, source, target)
    march = 3 * squash(arrived / (1 + arrived / (_STACK_SHARE * features.army)))
    change.advance, change.retreat = march * (nearer > 0), march * (nearer < 0)
    margin = arrived - state.guard - 2 * features.to_goal[target]
    change.strike = nearer * (state.guard > 0 and margin > 0)

    blocked = losses * (target == features.threat_tile)
    shortfall, steps = state.shortfall - blocked, features.to_home[source]
    change.blocked = squash(min(blocked, max(0, state.shortfall)))
    change.uncovered = squash(min(sent, max(0, shortfall + sent))) * (steps == 0)
    recalls = shortfall > 0 and features.to_home[target] < steps <= features.time_left
    change.recalled = 2 * squash(min(arrived, shortfall) / steps) if recalls else 0
    change.to_threat = (
        change.arrived * _nearer(state.to_enemy_stack, source, target) * (features.threat > 0)
    )


@inlined
def _nearer(steps: Ints, source: int, target: int) -> int:
    """1 or -1; or 0, as when one of the two tiles is cut off."""
    gain = int(steps[source]) - int(steps[target])
    return gain if abs(gain) == 1 else 0


@inlined
def _walk(view: ViewPlanes, state: Record, move: Ints, change: Record) -> None:
    source, target, features = move[SOURCE], move[TARGET], state.map
    change.from_general, change.onto_general = source == features.home, target == features.home
    change.from_city = view.labels[source] & CITY != 0
    change.onward = source == state.last[TARGET]
    change.undone = source == state.last[TARGET] and target == state.last[SOURCE]
    change.to_goal = _nearer(features.to_goal, source, target)
    change.to_home = _nearer(features.to_home, source, target)
    change.to_stack = _nearer(state.to_stack, source, target)
    change.to_enemy = _nearer(state.to_enemy, source, target)
    change.to_enemy_stack = _nearer(state.to_enemy_stack, source, target)
    change.to_city = _nearer(state.to_city, source, target) / (1 + state.to_city[target] / 4)
    change.from_home = span(features.to_home[source]) - 1
    change.from_goal = span(features.to_goal[source]) - 1
    change.from_enemy = span(2 * state.to_enemy[source]) - 1


@inlined
def _look_around(view: ViewPlanes, state: Record, move: Ints, change: Record) -> None:
    """What the stack will find next to it."""
    source, target, features = move[SOURCE], move[TARGET], state.map
    revealed = free = weak = ours = theirs = fled = 0
    for near in features.near[target]:
        if near not in (source, target):
            revealed += features.ground[near] == UNSEEN
            beaten = move[HELD] and view.army[near] + 1 < move[GARRISON]
            if view.owner[near] == view.head.player:
                ours = max(ours, view.army[near] - 1)
            elif hostile(view, near):
                weak, theirs = weak + beaten, max(theirs, view.army[near] - 1)
            else:
                free += beaten and view.owner[near] == NEUTRAL
    for near in features.near[source]:
        if near != target and hostile(view, near):
            fled = max(fled, view.army[near] - move[LEFT])
    change.revealed, change.free_near, change.weak_near = revealed, free / 2, weak / 2
    change.ours_near = 2 * squash(min(ours, move[GARRISON]))
    change.theirs_near, change.fled = squash(theirs), squash(fled)
