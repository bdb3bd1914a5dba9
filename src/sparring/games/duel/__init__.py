"""The duel: two bodies on podiums, slow shots, and a bot that dodges in space and time."""

from typing import TYPE_CHECKING

from sparring.core.lazy import lazy_names

if TYPE_CHECKING:
    from sparring.games.duel.kit.dodge.planner import Dodge, Threat, plan_dodge
    from sparring.games.duel.kit.tracker import Tracker
else:
    __getattr__ = lazy_names(
        __name__, {"kit.dodge.planner": "Dodge Threat plan_dodge", "kit.tracker": "Tracker"}
    )

__all__ = ["Dodge", "Threat", "Tracker", "plan_dodge"]
