"""What the four partners do alike: take a kill, stay alive, open well, and see a plan through."""

from abc import abstractmethod
from typing import Any

from pydantic import Field

from sparring.core.contract import Bot, Seat
from sparring.core.options import Options
from sparring.games.generals.bots.partners import campaign, defence, senses
from sparring.games.generals.bots.partners.mind import FAR, FREE, Step, new_mind, unpack
from sparring.games.generals.bots.partners.opening import open_game
from sparring.games.generals.bots.partners.raiding import raid
from sparring.games.generals.engine.layout import NOWHERE
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.moves import Move
from sparring.games.generals.view import View

HUNT, RAID = -2, -3
"""Aims that are not a fixed tile: their general, wherever we now think it is; and their land."""
_KILL_RANGE = 20
_SIEGE_EVERY = 5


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
    """A style supplies `plan`, which is asked whenever no campaign is under way."""

    Options: type[Temperament]
    reach = 0.1
    """In the opening, how much land a step toward the enemy is worth."""
    bite = 2.2
    """What an enemy tile is worth, where a neutral one is worth 1."""
    curiosity = 0.5
    """What a look at the likeliest place for their general is worth."""

    def __init__(self, options: Any = None) -> None:
        self.options = self.Options() if options is None else options
        self.start(Seat(index=0, players=2, seed=0))

    def start(self, seat: Seat) -> None:
        self.mind = new_mind(seat.seed)
        self.turn = 0
        self.aim = RAID
        self.launched = -CYCLE
        """When the last campaign began."""

    @abstractmethod
    def plan(self) -> Step:
        """Start a campaign, or take land."""

    def act(self, view: View) -> Move | None:
        if not senses.observe(self.mind, view._buffer):
            return None
        self.turn = int(self.mind["turn"])
        if not (step := self._react() or self._proceed()):
            return None
        move = Move(*unpack(step))
        if move.source == self.mind["spear"] and not self.mind["planned"]:
            self.mind["spear"] = move.target
        self.mind["last"] = move.target
        return move

    def _react(self) -> Step:
        mind, options = self.mind, self.options
        defence.spot(mind, options.alarm + (6 if mind["exposed"] else 0))
        threat, force = int(mind["threat"]), int(mind["threat_force"])
        senses.appraise(mind, 0)
        time = _KILL_RANGE if threat == NOWHERE else int(mind["depth"][threat])
        step = campaign.kill(mind, time) or defence.defend(mind, options.chase)
        if not step:
            senses.appraise(mind, max(force, self.reserve()))
        return step

    def _proceed(self) -> Step:
        mind = self.mind
        if self.turn < CYCLE:
            scripted = open_game(mind, self.reach)
            return scripted or (self.take_land() if self.turn >= CYCLE - 10 else 0)
        return self._besiege() or self._campaign() or self.plan() or self._keep_busy()

    def _campaign(self) -> Step:
        mind = self.mind
        if mind["spear"] == NOWHERE:
            return 0
        if step := campaign.follow(mind):
            return step
        if self.aim == RAID:
            mind["last"], mind["spear"] = mind["spear"], NOWHERE
            return 0
        return campaign.march(mind, int(mind["goal"]) if self.aim == HUNT else self.aim)

    def _besiege(self) -> Step:
        """Once their general is known, drop everything if a short gathering would take it."""
        mind = self.mind
        hunting = self.aim == HUNT and mind["spear"] != NOWHERE
        if not mind["found"] or hunting or self.turn % _SIEGE_EVERY:
            return 0
        need = 12 + int(mind["hidden"]) // 3
        return self.launch(HUNT, 15, need, least=need)

    def _keep_busy(self) -> Step:
        return self.take_land() or self.launch(HUNT, self.options.gather) or self.take_land(0.0)

    def reserve(self) -> int:
        """What the general keeps against an attack out of the fog."""
        mind = self.mind
        if self.turn < 2 * CYCLE:
            return 0
        return int(self.options.guard * mind["hidden"] * (1.0 if mind["exposed"] else 0.5))

    def launch(self, aim: int, moves: int, need: int = FAR, least: int = -FAR) -> Step:
        """Gather for `moves`, or until `need` would be left at `aim`, and go.

        Does nothing if no more than `least` would be left.
        """
        mind = self.mind
        target = aim if aim >= 0 else int(mind["goal"])
        if campaign.muster(mind, target, moves, need) < max(least, 1 - FAR):
            return 0
        campaign.adopt(mind)
        self.aim, self.launched = aim, self.turn
        return self._campaign()

    def take_land(self, least: float = 0.3, leash: int = FAR) -> Step:
        return raid(self.mind, self.bite, self.curiosity, leash, least)

    def take_city(self, farthest: int, moves: int, *, neutral: bool) -> Step:
        city = campaign.best_city(self.mind, farthest, neutral)
        if city == NOWHERE or self.mind["force"] <= self.mind["army"][city]:
            return 0
        need = 1 if self.mind["side"][city] == FREE else 12
        return self.launch(city, moves, need, least=need)

    def all_in(self) -> Step:
        """Gather for longer as the realm grows, and hunt their general."""
        return self.launch(HUNT, self.options.gather + int(self.mind["land"]) // 8)

    @property
    def ahead(self) -> bool:
        """Whether it is time to finish. Patience wears thin in a long game."""
        lead = self.options.lead / (1 + self.turn / 3000)
        return bool(self.mind["force"] > lead * self.mind["rival_force"] + 20)

    @property
    def left(self) -> int:
        """Moves until each tile gains an army."""
        return CYCLE - self.turn % CYCLE

    @property
    def fresh(self) -> bool:
        """Whether no campaign has begun in this cycle."""
        return self.launched // CYCLE < self.turn // CYCLE
