"""One half-turn of thought, from the view to the move."""

from sparring.core.contract import Bot, Seat
from sparring.core.errors import UsageError
from sparring.core.kernels import kernel
from sparring.core.overlay import Overlay
from sparring.games.generals.bots.planner.basics import roll
from sparring.games.generals.bots.planner.beliefs import believe
from sparring.games.generals.bots.planner.chooser import choose
from sparring.games.generals.bots.planner.cities import besiege
from sparring.games.generals.bots.planner.defence import defend
from sparring.games.generals.bots.planner.expansion import expand
from sparring.games.generals.bots.planner.insight import new_insight
from sparring.games.generals.bots.planner.judge import load, new_judge
from sparring.games.generals.bots.planner.ledger import count
from sparring.games.generals.bots.planner.memory import remember
from sparring.games.generals.bots.planner.mind import Mind, blank
from sparring.games.generals.bots.planner.opening import open_game
from sparring.games.generals.bots.planner.options import PlannerOptions
from sparring.games.generals.bots.planner.raids import raid
from sparring.games.generals.bots.planner.reserve import size_reserve
from sparring.games.generals.bots.planner.strikes import strike
from sparring.games.generals.bots.planner.survey import survey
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
        self._minds, self._insights = blank(self.options, 0), new_insight()
        self._judges = new_judge(None if self.options.file is None else load(self.options.file))

    def start(self, seat: Seat) -> None:
        self._minds, self._insights = blank(self.options, seat.seed), new_insight()

    def act(self, view: View) -> Move | None:
        source, target, half = _think(self._minds, self._insights, self._judges, view._buffer)
        return None if source == NOWHERE else Move(source, target, half)

    @property
    def _mind(self) -> Mind:
        return self._minds[0]

    def explain(self) -> Thought:
        """Why the last move was made."""
        if not self._mind["tiles"]:
            raise UsageError("The planner has nothing to explain until it has been shown a view.")
        return describe(self._mind)

    def overlay(self) -> Overlay:
        thought = self.explain()
        return Overlay(
            text=thought.why,
            winning=thought.winning,
            heat={"enemy general": thought.belief},
            paths={"plan": thought.route, "threat": thought.threat},
        )


@kernel
def _think(minds: Ints, insights: Ints, judges: Ints, view: Buffer) -> tuple[int, int, bool]:
    """Takes an array of one mind: Numba needs 50 µs to unbox so large a record by itself."""
    mind = minds[0]
    remember(mind, view)
    if not mind.account[mind.me].alive or mind.home == NOWHERE:
        return NOWHERE, NOWHERE, False
    count(mind, view)
    believe(mind, insights[0])
    level = int(mind.weights.level)
    mind.dawdled = roll(mind) >= _PACE[level - 1]
    if mind.dawdled:
        return NOWHERE, NOWHERE, False
    survey(mind)
    size_reserve(mind)
    expand(mind)
    if mind.turn < CYCLE:
        open_game(mind)
    else:
        raid(mind)
        if level >= _CITIES_FROM:
            besiege(mind)
    strike(mind)
    if level >= _DEFENCE_FROM:
        defend(mind)
    choose(mind, judges[0])
    return mind.chosen.source, mind.chosen.target, mind.chosen.half != 0
