"""A partner as a bot: shared conduct first, then its style's plan, then whatever land is going."""

from abc import abstractmethod
from typing import Any

from pydantic import Field

from sparring.core.contract import Bot, Seat
from sparring.core.options import Options
from sparring.games.generals.bots.partners import conduct
from sparring.games.generals.bots.partners.mind import FAR, HUNT, RAID, Step, new_minds, unpack
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.moves import Move
from sparring.games.generals.view import View

_unpack = getattr(unpack, "py_func", unpack)


class Temperament(Options):
    """The options that every partner has. Each style gives them its own defaults."""

    gather: int
    guard: float
    alarm: int
    chase: int
    lead: float


def gather(default: int) -> Any:
    return Field(default, ge=0, le=100, description="Moves spent on gathering for an attack.")


def guard(default: float) -> Any:
    return Field(default, ge=0, le=2, description="Share of the enemy's hidden army kept at home.")


def alarm(default: int) -> Any:
    return Field(default, ge=1, le=40, description="Steps from home at which a stack is a threat.")


def chase(default: int) -> Any:
    return Field(default, ge=0, le=20, description="Steps that a stack goes to meet a raider.")


def lead(default: float) -> Any:
    return Field(default, ge=0, le=10, description="Ratio of armies at which it goes for the kill.")


class Partner(Bot[View, Move | None]):
    """A style supplies `plan`, which is asked whenever nothing is pressing or under way."""

    Options: type[Temperament]
    reach = 0.15
    """In the opening, how much land a step toward the enemy is worth."""
    bite = 3.2
    """What an enemy tile is worth, where a neutral one is worth 1."""
    curiosity = 0.5
    """What a look at the likeliest place for their general is worth."""

    def __init__(self, options: Any = None) -> None:
        self.options: Any = self.Options.model_validate({}) if options is None else options
        self.start(Seat(index=0, players=2, seed=0))

    def start(self, seat: Seat) -> None:
        self._seat = seat
        self.minds = new_minds(seat.seed)
        self.mind = self.minds[0]
        for trait in ("guard", "alarm", "chase"):
            self.mind[trait] = getattr(self.options, trait)
        for trait in ("reach", "bite", "curiosity"):
            self.mind[trait] = getattr(self, trait)
        self.turn = self._step = 0

    def act(self, view: View) -> Move | None:
        step = conduct.react(self.minds, view._buffer, self._step)
        if step == conduct.ANOTHER_GAME:
            self.start(self._seat)
            return self.act(view)
        if step == 0:
            self.turn = int(self.mind["turn"])
            step = self.take_land() if self.turn < CYCLE else self.plan() or self._keep_busy()
        self._step = max(step, 0)
        return Move(*_unpack(step)) if step > 0 else None

    @abstractmethod
    def plan(self) -> Step:
        """Start a campaign or make a move, or give 0 to take land."""

    def _keep_busy(self) -> Step:
        shut_in = self.mind["depth"][self.mind["goal"]] == FAR
        if shut_in and (step := self.take_city(FAR - 1, neutral=True)):
            return step
        return self.take_land() or self.invade(self.left) or self.take_land(least=0.0)

    def take_land(self, least: float = 0.3, leash: int = FAR) -> Step:
        return conduct.take_land(self.minds, least, leash)

    def take_city(self, farthest: int, *, neutral: bool) -> Step:
        return conduct.take_city(self.minds, farthest, self.options.gather, neutral)

    def invade(self, gather: int, spend: int = 0) -> Step:
        """Bring a stack to the border in time to have `spend` moves left before the bonus."""
        return conduct.launch(self.minds, RAID, gather, self.left - spend)

    def hunt(self) -> Step:
        """Gather, for longer as the realm grows, and go for their general."""
        return conduct.launch(
            self.minds, HUNT, self.options.gather + int(self.mind["land"]) // 8, FAR
        )

    @property
    def ahead(self) -> bool:
        """Whether it is time to finish. Patience wears thin in a long game."""
        lead = self.options.lead / (1 + self.turn / 3000)
        return bool(int(self.mind["force"]) > lead * int(self.mind["rival_force"]) + 20)

    @property
    def left(self) -> int:
        """Moves until each tile gains an army."""
        return CYCLE - self.turn % CYCLE

    @property
    def fresh(self) -> bool:
        """Whether no campaign has begun in this cycle."""
        return int(self.mind["launched"]) // CYCLE < self.turn // CYCLE
