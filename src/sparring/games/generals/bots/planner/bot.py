"""One half-turn of thought, from the view to the move."""

from sparring.core.contract import Bot, Seat
from sparring.core.errors import UsageError
from sparring.core.kernels import kernel
from sparring.core.overlay import Overlay
from sparring.games.generals.bots.planner.belief.prices import price_board
from sparring.games.generals.bots.planner.belief.reserve import size_reserve
from sparring.games.generals.bots.planner.options import PlannerOptions
from sparring.games.generals.bots.planner.plans.cities import take_cities
from sparring.games.generals.bots.planner.plans.defence import defend
from sparring.games.generals.bots.planner.plans.expansion import expand
from sparring.games.generals.bots.planner.plans.proposals import propose
from sparring.games.generals.bots.planner.plans.raids import raid
from sparring.games.generals.bots.planner.plans.strikes import strike
from sparring.games.generals.bots.planner.select.ranker import load, new_ranker
from sparring.games.generals.bots.planner.select.shortlist import choose
from sparring.games.generals.bots.planner.state import OPEN, STATE, weights_of
from sparring.games.generals.bots.planner.thought import Thought, describe
from sparring.games.generals.engine.layout import NOWHERE, Ints
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.kit.belief.board import playing
from sparring.games.generals.kit.knowledge import Knowledge
from sparring.games.generals.kit.maths import uniform
from sparring.games.generals.kit.opening import LINES, open_game
from sparring.games.generals.kit.state import State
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
        self.start(Seat(0, 2, 0))
        self._rankers = new_ranker(None if self.options.file is None else load(self.options.file))

    def start(self, seat: Seat) -> None:
        self.kit = Knowledge(seat.seed, record=STATE, values={"weights": weights_of(self.options)})

    def act(self, view: View) -> Move | None:
        self.kit.update(view)
        source, target, half = _think(self.kit.states, self._rankers)
        return None if source == NOWHERE else Move(source, target, half)

    @property
    def _state(self) -> State:
        return self.kit.states[0]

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
def _think(states: Ints, rankers: Ints) -> tuple[int, int, bool]:
    """Takes an array of one state: Numba needs 50 µs to unbox so large a record by itself."""
    state = states[0]
    if not playing(state):
        return NOWHERE, NOWHERE, False
    if state.chosen.moves == 0:
        state.chosen.source = state.chosen.target = NOWHERE
    level = int(state.weights.level)
    state.skipped = uniform(state) >= _PACE[level - 1]
    if state.skipped:
        return NOWHERE, NOWHERE, False
    price_board(state)
    size_reserve(state)
    expand(state)
    if state.turn < CYCLE:
        source, target = open_game(state, LINES, state.weights.opening_spread)
        plan = state.plan[propose(state, OPEN, source, target, 0.0, 1)]
        plan.score, plan.moves, plan.value = 1.0, CYCLE - state.turn, state.opening.land
    else:
        raid(state)
        if level >= _CITIES_FROM:
            take_cities(state)
    strike(state)
    if level >= _DEFENCE_FROM:
        defend(state)
    choose(state, rankers[0])
    return state.chosen.source, state.chosen.target, state.chosen.half != 0
