"""The four plans."""

from pydantic import Field

from sparring.games.generals.bots.partners import partner
from sparring.games.generals.bots.partners.conduct import brace, launch, take_city
from sparring.games.generals.bots.partners.mind import RAID, Step
from sparring.games.generals.bots.partners.partner import Partner, Temperament
from sparring.games.generals.engine.turn import CYCLE


class Rusher(Partner):
    """Throws all it has at your general, every cycle from the first bonus on."""

    class Options(Temperament):
        gather: int = partner.gather(12)
        guard: float = partner.guard(0.1)
        alarm: int = partner.alarm(7)
        chase: int = partner.chase(2)
        lead: float = partner.lead(1.5)

    reach = 0.2
    curiosity = 2.0

    def plan(self) -> Step:
        return self.hunt() if self.left > 20 and (self.fresh or self.ahead) else 0


class Turtle(Partner):
    """Stays compact behind a large home army, and strikes when you have spent yours."""

    class Options(Temperament):
        gather: int = partner.gather(12)
        guard: float = partner.guard(0.8)
        alarm: int = partner.alarm(12)
        chase: int = partner.chase(4)
        lead: float = partner.lead(1.3)
        leash: int = Field(9, ge=2, le=40, description="Steps from home within which it settles.")
        punch: float = Field(
            0.8, ge=0, le=5, description="Home army, over the enemy's force, at which it strikes."
        )

    reach = -0.03
    curiosity = 0.0
    thrift = 1.5

    def plan(self) -> Step:
        mind, options = self.mind, self.options
        hoard = int(mind["army"][mind["home"]])
        if self.ahead or hoard > options.punch * int(mind["rival_force"]) + 10:
            return self.hunt()
        return (
            (self.left > 15 and brace(self.minds, options.gather, self.thrift))
            or take_city(self.minds, options.leash, options.gather, False)
            or self.take_land(0.2, options.leash)
        )


class Expander(Partner):
    """Gathers early in each cycle, and spends the army on your land just before the bonus."""

    class Options(Temperament):
        gather: int = partner.gather(14)
        guard: float = partner.guard(0.3)
        alarm: int = partner.alarm(10)
        chase: int = partner.chase(4)
        lead: float = partner.lead(1.5)

    thrift = 2.5
    begin = 100

    def plan(self) -> Step:
        if self.ahead and self.left > 15:
            return self.hunt()
        if self.fresh and self.left > 25 and self.turn >= self.begin:
            return take_city(self.minds, 16, self.options.gather, False) or launch(self.minds, RAID, self.options.gather)
        return brace(self.minds, 8, self.thrift)


class CityTaker(Partner):
    """Buys cities early, takes yours, and attacks once its production has told."""

    class Options(Temperament):
        gather: int = partner.gather(16)
        guard: float = partner.guard(0.3)
        alarm: int = partner.alarm(12)
        chase: int = partner.chase(4)
        lead: float = partner.lead(1.4)
        first: int = Field(100, ge=50, le=1000, description="Half-turn of its first city.")
        nerve: float = Field(
            0.9, ge=0, le=5, description="Ratio of armies that it needs to buy a city."
        )

    reach = 0.0
    thrift = 2.5

    def plan(self) -> Step:
        mind, options = self.mind, self.options
        if self.ahead and mind["cities"] >= 2 and self.left > 15:
            return self.hunt()
        if self.turn >= options.first and self.left > 20 and (self.fresh or self.turn % 4 == 0):
            buying = int(mind["force"]) >= options.nerve * int(mind["rival_force"])
            if step := take_city(self.minds, 20, options.gather, buying):
                return step
        return brace(self.minds, 8, self.thrift) or (self.fresh and self.left > 25 and self.turn >= options.first and launch(self.minds, RAID, options.gather))
