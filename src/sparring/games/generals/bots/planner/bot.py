"""One half-turn of thought, from the view to the move."""

from sparring.core.contract import Bot, Seat
from sparring.core.errors import UsageError
from sparring.core.kernels import kernel
from sparring.core.overlay import Overlay
from sparring.games.generals.bots.planner.basics import uniform
from sparring.games.generals.bots.planner.belief.army_tracker import track_armies
from sparring.games.generals.bots.planner.belief.memory import remember
from sparring.games.generals.bots.planner.belief.model import new_belief
from sparring.games.generals.bots.planner.belief.update import update_beliefs
from sparring.games.generals.bots.planner.options import PlannerOptions
from sparring.games.generals.bots.planner.plans.cities import take_cities
from sparring.games.generals.bots.planner.plans.defence import defend
from sparring.games.generals.bots.planner.plans.expansion import expand
from sparring.games.generals.bots.planner.plans.opening import open_game
from sparring.games.generals.bots.planner.plans.prices import price_board
from sparring.games.generals.bots.planner.plans.raids import raid
from sparring.games.generals.bots.planner.plans.reserve import size_reserve
from sparring.games.generals.bots.planner.plans.strikes import strike
from sparring.games.generals.bots.planner.select.ranker import load, new_ranker
from sparring.games.generals.bots.planner.select.shortlist import choose
from sparring.games.generals.bots.planner.state import State, new_state
from sparring.games.generals.bots.planner.thought import Thought, describe
from sparring.games.generals.engine.layout import NOWHERE, Buffer, Ints
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.moves import Move
from sparring.games.generals.view import View

_PACE = (0.3, 0.5, 0.68, 0.85, 1.0)
"""By level: the share of half-turns in which the bot finds time to move."""
_CITIES_FROM, _DEFENCE_FROM = 2, 3


class Planner(Bot[View, Move | None]):
    """Plans gathers, raids, defences and kills, and follows the one that is worth the most."""

    Options = PlannerOptions

    def __init__(self, options: PlannerOptions | None = None) -> None:
        self.options = options or PlannerOptions()
        self._states, self._beliefs = new_state(self.options, 0), new_belief()
        self._rankers = new_ranker(None if self.options.file is None else load(self.options.file))

    def start(self, seat: Seat) -> None:
        self._states, self._beliefs = new_state(self.options, seat.seed), new_belief()

    def act(self, view: View) -> Move | None:
        source, target, half = _think(self._states, self._beliefs, self._rankers, view._buffer)
        return None if source == NOWHERE else Move(source, target, half)

    @property
    def _state(self) -> State:
        return self._states[0]

    def explain(self) -> Thought:
        """Why the last move was made."""
        if not self._state["tiles"]:
            raise UsageError("The planner has nothing to explain until it has been shown a view.")
        return describe(self._state)

    def overlay(self) -> Overlay:
        thought = self.explain()
        return Overlay(
            text=thought.why,
            winning=thought.winning,
            heat={"enemy general": thought.belief},
            paths={"plan": thought.route, "threat": thought.threat},
        )


@kernel
def _think(states: Ints, beliefs: Ints, rankers: Ints, view: Buffer) -> tuple[int, int, bool]:
    """Takes an array of one state: Numba needs 50 µs to unbox so large a record by itself."""
    state = states[0]
    remember(state, view)
    if not state.stats[state.me].alive or state.home == NOWHERE:
        return NOWHERE, NOWHERE, False
    track_armies(state, view)
    update_beliefs(state, beliefs[0])
    level = int(state.weights.level)
    state.skipped = uniform(state) >= _PACE[level - 1]
    if state.skipped:
        return NOWHERE, NOWHERE, False
    price_board(state)
    size_reserve(state)
    expand(state)
    if state.turn < CYCLE:
        open_game(state)
    else:
        raid(state)
        if level >= _CITIES_FROM:
            take_cities(state)
    strike(state)
    if level >= _DEFENCE_FROM:
        defend(state)
    choose(state, rankers[0])
    return state.chosen.source, state.chosen.target, state.chosen.half != 0
