"""One half-turn of thought, from the view to the move."""

import numpy as np

from sparring.core.contract import Bot, Seat
from sparring.core.errors import UsageError
from sparring.core.overlay import Overlay
from sparring.games.generals.bots.planner.options import PlannerOptions
from sparring.games.generals.bots.planner.plans.listing import list_plans
from sparring.games.generals.bots.planner.search.lookahead import look_ahead
from sparring.games.generals.bots.planner.search.tree import SEARCH
from sparring.games.generals.bots.planner.select.ranker import load, new_ranker
from sparring.games.generals.bots.planner.select.shortlist import choose
from sparring.games.generals.bots.planner.state import STATE, weights_of
from sparring.games.generals.bots.planner.thought import Thought, describe
from sparring.games.generals.engine.layout import NOWHERE
from sparring.games.generals.kit.knowledge import Knowledge
from sparring.games.generals.moves import Move
from sparring.games.generals.view import View


class Planner(Bot[View, Move | None]):
    """Plans gathers, raids, defences and kills, and follows the one that is worth the most."""

    Options = PlannerOptions

    def __init__(self, options: PlannerOptions | None = None) -> None:
        self.options = options or PlannerOptions()
        self._rankers = new_ranker(None if self.options.file is None else load(self.options.file))
        self._searches = np.zeros(1, SEARCH)
        self.start(Seat(0, 2, 0))

    def start(self, seat: Seat) -> None:
        values = {"weights": weights_of(self.options)}
        self.kit = Knowledge(seat.seed, beliefs=self.options.beliefs, record=STATE, values=values)

    def act(self, view: View) -> Move | None:
        self.kit.update(view)
        states = self.kit.states
        if not list_plans(states):
            return None
        look_ahead(states, self._searches)
        source, target, half = choose(states, self._rankers)
        return None if source == NOWHERE else Move(source, target, half)

    def explain(self) -> Thought:
        """Why the last move was made."""
        if not self.kit.states["tiles"]:
            raise UsageError("The planner has nothing to explain until it has been shown a view.")
        return describe(self.kit.states[0])

    def overlay(self) -> Overlay:
        thought = self.explain()
        return Overlay(
            text=f"{thought.why} {thought.search}".strip(),
            winning=thought.winning,
            heat={"enemy general": thought.belief},
            paths={"plan": thought.route, "threat": thought.threat},
        )
