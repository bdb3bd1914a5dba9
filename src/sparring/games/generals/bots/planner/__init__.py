"""`planner`: proposes plans of several kinds each half-turn, and follows the most valuable."""

from sparring.games.generals.bots.planner.bot import Planner
from sparring.games.generals.bots.planner.thought import Thought

__all__ = ["Planner", "Thought"]
