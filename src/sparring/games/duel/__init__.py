"""The duel: two bodies on podiums, slow shots, and a bot that dodges in space and time."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sparring.games.duel.brain import Brain
    from sparring.games.duel.dodge import Dodge, Threat, plan_dodge
    from sparring.games.duel.profile import Profile, load_profile
    from sparring.games.duel.tracker import Tracker

__all__ = ["Brain", "Dodge", "Profile", "Threat", "Tracker", "load_profile", "plan_dodge"]

_HOMES = {
    "Brain": "brain",
    "Dodge": "dodge",
    "Profile": "profile",
    "Threat": "dodge",
    "Tracker": "tracker",
    "load_profile": "profile",
    "plan_dodge": "dodge",
}


def __getattr__(name: str) -> Any:
    """Import on first use: the brain and the planner bring in Numba."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
