"""Dodging in space and time: the path of least damage through any predicted shots."""

from sparring.games.duel.dodge.planner import Dodge, Threat, plan_dodge

__all__ = ["Dodge", "Threat", "plan_dodge"]
