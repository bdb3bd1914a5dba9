"""The duel: two bodies on podiums, slow shots, and a bot that dodges in space and time."""

from typing import TYPE_CHECKING

from sparring.core.lazy import lazy_names

if TYPE_CHECKING:
    from sparring.games.duel.bots.brain.brain import Brain
    from sparring.games.duel.bots.profile import Profile, load_profile
    from sparring.games.duel.kit.dodge.planner import Dodge, Threat, plan_dodge
    from sparring.games.duel.kit.tracker import Tracker
else:
    __getattr__ = lazy_names(
        __name__,
        {
            "bots.brain.brain": "Brain",
            "kit.dodge.planner": "Dodge Threat plan_dodge",
            "bots.profile": "Profile load_profile",
            "kit.tracker": "Tracker",
        },
    )

__all__ = ["Brain", "Dodge", "Profile", "Threat", "Tracker", "load_profile", "plan_dodge"]
