"""What the planner is thinking, for people."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sparring.core.text import counted
from sparring.games.generals.bots.planner import state as kinds
from sparring.games.generals.engine.layout import COMPETITION, NOWHERE
from sparring.games.generals.kit.state import State

_PLANS = {
    kinds.WAIT: ("wait", "No move is worth making"),
    kinds.OPEN: ("open", "Following the opening that ends with {value:.0f} tiles"),
    kinds.EXPAND: ("expand", "Taking {goal} before the bonus"),
    kinds.GATHER: ("gather", "Gathering {army:.0f} to {base}, to go on to {goal}"),
    kinds.RAID: ("raid", "Walking {army:.0f} to {goal}, for land and to scout"),
    kinds.STRIKE: (
        "strike",
        "Sending {army:.0f} at the general on {goal}, with odds of {odds:.0%}",
    ),
    kinds.BUY: ("buy", "Buying the city on {goal} with {army:.0f}"),
    kinds.SEIZE: ("seize", "Taking their city on {goal} with {army:.0f}"),
    kinds.INTERCEPT: ("intercept", "Meeting the stack on {goal} with {army:.0f}"),
    kinds.GUARD: ("guard", "Bringing {army:.0f} home against a hidden stack of about {hidden:.0f}"),
    kinds.DEFEND: ("defend", "Blocking at {goal}: our general could fall in {deadline} moves"),
    kinds.SHIFT: ("shift", "Moving {army:.0f} to {goal}, where it is better placed"),
}
_VALUED = range(kinds.EXPAND, kinds.DEFEND)


@dataclass(frozen=True, slots=True)
class Thought:
    """The reasons for the planner's last move. Tiles are flat indexes."""

    plan: str
    why: str
    route: tuple[int, ...]
    """Where the plan's main stack is to go."""
    threat: tuple[int, ...]
    """The route of the worst attack on our general; empty if none could take it."""
    belief: NDArray[np.float32]
    """Shaped (height, width): the chance that the enemy general is on each tile."""
    hidden_stack: float
    """The army that the enemy is thought to have brought together under the fog."""
    winning: float
    """The chance of winning."""
    search: str = ""
    """What the look-ahead found. Empty if neither general was under attack."""


def describe(state: State) -> Thought:
    plan, threat, width = state["chosen"], state["threat"], int(state["width"])
    name, template = _PLANS[int(plan["kind"])]
    if plan["base"] == plan["goal"]:
        template = template.removesuffix(", to go on to {goal}")
    if plan["kind"] == kinds.BUY and state["rules"] & COMPETITION:
        name, template = "build", "Building a castle on {goal}"
    why = template.format(
        army=plan["army"],
        value=plan["value"],
        odds=plan["odds"],
        base=divmod(int(plan["base"]), width),
        goal=divmod(int(plan["goal"]), width),
        hidden=state["hidden_threat"],
        deadline=threat["moves"],
    )
    if state["skipped"]:
        name, why = "wait", "Letting this move go by, as this level does"
    elif plan["kind"] in _VALUED and plan["odds"] < 1:
        why += f": worth {plan['value']:z.1f} tiles in {counted(int(plan['moves']), 'move')}"
    return Thought(
        plan=name,
        why=why + ".",
        route=tuple(plan["route"][: plan["length"]].tolist()),
        threat=tuple(threat["route"][: threat["length"] * (threat["tile"] != NOWHERE)].tolist()),
        belief=state["chance"][: state["tiles"]].reshape(-1, width).copy(),
        hidden_stack=float(state["hidden_stack"]),
        winning=float(state["winning"]),
        search="" if state["skipped"] else _findings(state),
    )


def _findings(state: State) -> str:
    plan, found = state["chosen"], []
    if (peril := plan["searched_peril"]) != kinds.NOT_SEARCHED:
        found.append(_verdict(peril, "our general"))
    if (odds := plan["searched_odds"]) != kinds.NOT_SEARCHED:
        found.append(_verdict(odds, "their general"))
    if not found:
        return ""
    depth = counted(int(state["search_depth"]), "half-turn")
    return (
        f"Searched {counted(int(state['searched']), 'position')}, up to {depth} ahead: "
        f"against the best replies to this move, {' and '.join(found)}."
    )


def _verdict(chance: float, general: str) -> str:
    if 0.05 < chance < 0.95:
        return f"{general} falls with odds of {chance:.0%}"
    return f"{general} {'falls' if chance > 0.5 else 'holds'}"
