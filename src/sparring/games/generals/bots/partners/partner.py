"""A partner as a bot: shared tactics first, then its style's plan, then whatever land is going."""

from abc import abstractmethod
from typing import Annotated, Any

from pydantic import Field

from sparring.core import options
from sparring.core.contract import Bot, Seat
from sparring.games.generals.bots.partners import tactics
from sparring.games.generals.bots.partners.state import (
    HUNT,
    INITIAL_VALUES,
    RAID,
    STATE,
    Step,
    unpack,
)
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.kit.knowledge import Knowledge
from sparring.games.generals.kit.state import FAR
from sparring.games.generals.moves import Move
from sparring.games.generals.view import View

_unpack = getattr(unpack, "py_func", unpack)
_TRAITS = "opening_spread", "enemy_land", "scouting"

Gather = Annotated[int, Field(ge=0, le=100, description="Moves spent on gathering for an attack.")]
Guard = Annotated[
    float, Field(ge=0, le=2, description="Share of the enemy's hidden army kept at home.")
]
Alarm = Annotated[
    int, Field(ge=1, le=40, description="Steps from home at which a stack is a threat.")
]
Chase = Annotated[int, Field(ge=0, le=20, description="Steps that a stack goes to meet a raider.")]
Lead = Annotated[
    float,
    Field(ge=0, le=10, description="Its army, over the enemy's, at which it goes for the kill."),
]
"""The options that every partner has. Each style gives them its own defaults."""


class Partner(Bot[View, Move | None]):
    """A style supplies `plan`, which is asked whenever nothing is pressing or under way."""

    Options: type[options.Options]
    opening_spread = 0.5
    """In the opening, what a step from home is worth, against one toward the enemy."""
    enemy_land = 3.2
    """What an enemy tile is worth, where a neutral one is worth 1."""
    scouting = 0.5
    """What a look at the likeliest place for their general is worth."""

    def __init__(self, options: Any = None) -> None:
        self.options: Any = self.Options.model_validate({}) if options is None else options
        self.start(Seat(index=0, players=2, seed=0))

    def start(self, seat: Seat) -> None:
        values = {name: getattr(self.options, name) for name in ("guard", "alarm", "chase")}
        values |= {name: getattr(self, name) for name in _TRAITS}
        self._kit = Knowledge(seat.seed, record=STATE, values=INITIAL_VALUES | values)
        self._begin()

    def _begin(self) -> None:
        self.states = self._kit.states
        self.state = self.states[0]
        self.turn = self._step = 0

    def act(self, view: View) -> Move | None:
        self._kit.update(view)
        if self._kit.states is not self.states:  # The view is of another game.
            self._begin()
        step = tactics.react(self.states, self._step)
        if step == 0:
            self.turn = int(self.state["turn"])
            step = self.take_land() if self.turn < CYCLE else self.plan() or self._keep_busy()
        self._step = max(step, 0)
        return Move(*_unpack(step)) if step > 0 else None

    @abstractmethod
    def plan(self) -> Step:
        """Start a campaign or make a move, or give 0 to take land."""

    def _keep_busy(self) -> Step:
        shut_in = self.state["home_steps"][self.state["aim"]] == FAR
        if shut_in and (step := self.take_city(FAR - 1, neutral=True)):
            return step
        return self.take_land() or self.invade(self.left) or self.take_land(least=0.0)

    def take_land(self, least: float = 0.3, leash: int = FAR) -> Step:
        return tactics.take_land(self.states, least, leash)

    def take_city(self, farthest: int, *, neutral: bool, guarded: bool = False) -> Step:
        return tactics.take_city(self.states, farthest, self.options.gather, neutral, guarded)

    def invade(self, gather: int, spend: int = 0) -> Step:
        """Bring a stack to the border in time to have `spend` moves left before the bonus."""
        return tactics.launch(self.states, RAID, gather, self.left - spend)

    def hunt(self) -> Step:
        """Gather, for longer as our land grows, and go for their general."""
        moves = self.options.gather + self._ours("land") // 8
        return tactics.launch(self.states, HUNT, moves, FAR)

    def _ours(self, name: str) -> int:
        return int(self.state["stats"][name][self.state["me"]])

    @property
    def cities(self) -> int:
        return self._ours("producers") - 1

    @property
    def ahead(self) -> bool:
        """Whether it is time to finish. A long game lowers the lead that it needs."""
        lead = self.options.lead / (1 + self.turn / 3000)
        return bool(int(self.state["movable"]) > lead * int(self.state["rival_movable"]) + 20)

    @property
    def left(self) -> int:
        """Moves until each tile gains an army."""
        return CYCLE - self.turn % CYCLE

    @property
    def fresh(self) -> bool:
        """Whether no campaign has begun in this cycle."""
        return int(self.state["launched"]) // CYCLE < self.turn // CYCLE
