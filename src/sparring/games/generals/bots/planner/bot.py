"""One half-turn of thought, from the view to the move."""

from sparring.core.contract import Bot, Seat
from sparring.core.errors import UsageError
from sparring.core.kernels import kernel
from sparring.games.generals.bots.planner.beliefs import believe
from sparring.games.generals.bots.planner.chooser import choose
from sparring.games.generals.bots.planner.cities import besiege
from sparring.games.generals.bots.planner.defence import defend
from sparring.games.generals.bots.planner.expansion import expand
from sparring.games.generals.bots.planner.ledger import count
from sparring.games.generals.bots.planner.memory import remember
from sparring.games.generals.bots.planner.mind import Mind, blank
from sparring.games.generals.bots.planner.opening import open_game
from sparring.games.generals.bots.planner.options import PlannerOptions
from sparring.games.generals.bots.planner.raids import raid
from sparring.games.generals.bots.planner.strikes import strike
from sparring.games.generals.bots.planner.survey import survey
from sparring.games.generals.bots.planner.thought import Thought, describe
from sparring.games.generals.engine.layout import NOWHERE
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.moves import Move
from sparring.games.generals.view import View


class Planner(Bot[View, Move | None]):
    """Plans gathers, raids, defences and kills, and follows the one that is worth the most."""

    Options = PlannerOptions

    def __init__(self, options: PlannerOptions | None = None) -> None:
        self.options = options or PlannerOptions()
        self._mind = blank(self.options, 0)

    def start(self, seat: Seat) -> None:
        self._mind = blank(self.options, seat.seed)

    def act(self, view: View) -> Move | None:
        mind = self._mind
        remember(mind, view._buffer)
        if not _in_play(mind):
            return None
        count(mind, view._buffer)
        believe(mind)
        survey(mind)
        expand(mind)
        if mind["turn"] < CYCLE:
            open_game(mind)
        else:
            raid(mind)
            besiege(mind)
        strike(mind)
        defend(mind)
        choose(mind)
        source, target, half = _first_move(mind)
        return None if source == NOWHERE else Move(source, target, half)

    def explain(self) -> Thought:
        """Why the last move was made."""
        if not self._mind["tiles"]:
            raise UsageError("The planner has nothing to explain until it has been shown a view.")
        return describe(self._mind)


@kernel
def _in_play(mind: Mind) -> bool:
    return bool(mind.account[mind.me].alive and mind.home != NOWHERE)


@kernel
def _first_move(mind: Mind) -> tuple[int, int, bool]:
    return mind.chosen.source, mind.chosen.target, mind.chosen.half != 0
