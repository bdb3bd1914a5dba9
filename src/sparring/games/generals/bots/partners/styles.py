"""The five plans."""

from typing import Annotated

from pydantic import Field

from sparring.core import options
from sparring.games.generals.bots.partners.partner import Alarm, Chase, Gather, Guard, Lead, Partner
from sparring.games.generals.bots.partners.state import Step
from sparring.games.generals.bots.partners.tactics import gather_home
from sparring.games.generals.engine.turn import CYCLE

_Nerve = Annotated[
    float, Field(ge=0, le=5, description="Its army, over the enemy's, at which it buys a city.")
]


class Rusher(Partner):
    """Throws all it has at your general, every cycle from the first bonus on."""

    class Options(options.Options):
        gather: Gather = 11
        guard: Guard = 0.15
        alarm: Alarm = 7
        chase: Chase = 1
        lead: Lead = 1.5

    opening_spread = 0.2
    scouting = 1.0

    def plan(self) -> Step:
        return self.hunt() if self.left > 20 and (self.fresh or self.ahead) else 0


class Turtle(Partner):
    """Stays compact behind a large home army, and strikes when you have spent yours."""

    class Options(options.Options):
        gather: Gather = 13
        guard: Guard = 0.5
        alarm: Alarm = 12
        chase: Chase = 1
        lead: Lead = 1.3
        leash: int = Field(10, ge=2, le=40, description="Steps from home within which it settles.")
        punch: float = Field(
            0.6, ge=0, le=5, description="Home army, over the enemy's, at which it strikes."
        )

    opening_spread = -1.0
    scouting = 0.0

    def plan(self) -> Step:
        state, options = self.state, self.options
        if self.fresh and self.left > 25:
            return gather_home(self.states, options.gather)
        garrison = int(state["army"][state["home"]])
        share = 0.3 + float(state["quiet"])  # Less as they expand.
        expected = share * int(state["rival_movable"])
        if self.ahead or garrison > options.punch * expected + 10:
            return self.hunt()
        return (
            self.take_city(options.leash, neutral=False)
            or self.take_land(0.2, options.leash)
            or gather_home(self.states, min(self.left, 6))
        )


class Expander(Partner):
    """Gathers early in each cycle, and spends the army on your land just before the bonus."""

    class Options(options.Options):
        gather: Gather = 12
        guard: Guard = 0.2
        alarm: Alarm = 13
        chase: Chase = 3
        lead: Lead = 1.7
        spend: int = Field(24, ge=0, le=50, description="Moves a cycle that it keeps for captures.")

    enemy_land = 2.4

    def plan(self) -> Step:
        options = self.options
        if self.ahead and self.left > 15:
            return self.hunt()
        if self.fresh and self.left > 25:
            return self.take_city(16, neutral=False) or self.invade(options.gather, options.spend)
        return 0


class CityTaker(Partner):
    """Buys cities early, takes yours, and attacks once its army has outgrown yours."""

    class Options(options.Options):
        gather: Gather = 24
        guard: Guard = 0.15
        alarm: Alarm = 12
        chase: Chase = 3
        lead: Lead = 1.4
        first: int = Field(100, ge=50, le=1000, description="Half-turn from which it buys cities.")
        nerve: _Nerve = 0.85

    def plan(self) -> Step:
        state, options = self.state, self.options
        if self.ahead and self.left > 15 and (self.cities >= 2 or self.turn >= 8 * CYCLE):
            return self.hunt()
        if self.turn >= options.first and self.left > 20 and (self.fresh or self.turn % 4 == 0):
            buying = int(state["movable"]) >= options.nerve * int(state["rival_movable"])
            if step := self.take_city(20, neutral=buying):
                return step
        return self.invade(14, spend=22) if self.fresh and self.left > 25 else 0


class Builder(Partner):
    """Keeps a guard at home, buys each city that it can spare the army for, and outgrows you."""

    class Options(options.Options):
        gather: Gather = 26
        guard: Guard = 0.35
        alarm: Alarm = 14
        chase: Chase = 5
        lead: Lead = 1.6
        nerve: _Nerve = 0.85

    opening_spread = 0.0
    scouting = 0.2

    def plan(self) -> Step:
        state, options = self.state, self.options
        if self.ahead and self.left > 15 and self.turn >= 8 * CYCLE:
            return self.hunt()
        if self.turn >= 3 * CYCLE and (self.fresh or self.turn % 4 == 0):
            buying = int(state["movable"]) >= options.nerve * int(state["rival_movable"])
            if step := self.take_city(14, neutral=buying, guarded=True):
                return step
        if self.fresh and self.left > 25:
            defend = self.turn >= 3 * CYCLE and state["army"][state["home"]] < state["reserve"]
            return gather_home(self.states, 12) if defend else self.invade(12, spend=24)
        return 0
