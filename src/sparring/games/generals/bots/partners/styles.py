"""The four plans."""

from pydantic import Field

from sparring.games.generals.bots.partners import partner
from sparring.games.generals.bots.partners.mind import FAR, Step
from sparring.games.generals.bots.partners.partner import RAID, Partner, Temperament
from sparring.games.generals.bots.partners.senses import appraise


class Rusher(Partner):
    """Throws all it has at your general, every cycle from the first bonus on."""

    class Options(Temperament):
        gather: int = partner.gather(12)
        guard: float = partner.guard(0.0)
        alarm: int = partner.alarm(6)
        chase: int = partner.chase(1)
        lead: float = partner.lead(1.5)

    reach = 0.25
    curiosity = 2.0

    def plan(self) -> Step:
        return self.all_in() if self.fresh or (self.ahead and self.left > 20) else 0


class Turtle(Partner):
    """Stays compact behind a large home army, and strikes when you have spent yours."""

    class Options(Temperament):
        gather: int = partner.gather(12)
        guard: float = partner.guard(0.8)
        alarm: int = partner.alarm(12)
        chase: int = partner.chase(4)
        lead: float = partner.lead(1.2)
        leash: int = Field(9, ge=2, le=40, description="Steps from home within which it settles.")
        punch: float = Field(
            0.9, ge=0, le=5, description="Home army, over the enemy's force, at which it strikes."
        )

    reach = -0.05
    curiosity = 0.0

    def reserve(self) -> int:
        return 0 if self.aim == partner.HUNT and self.mind["spear"] >= 0 else super().reserve()

    def plan(self) -> Step:
        mind, options = self.mind, self.options
        home = int(mind["home"])
        hoard = mind["army"][home]
        if self.turn >= 150 and (self.ahead or hoard > options.punch * mind["rival_force"]):
            appraise(mind, 0)
            return self.all_in()
        if self.fresh and self.turn >= 100:
            return self.take_city(
                4, options.gather, neutral=mind["cities"] < self.turn // 200
            ) or self.launch(home, options.gather)
        return self.take_land(0.25, options.leash)


class Expander(Partner):
    """Gathers early in each cycle, and spends the army on your land just before the bonus."""

    class Options(Temperament):
        gather: int = partner.gather(14)
        guard: float = partner.guard(0.0)
        alarm: int = partner.alarm(10)
        chase: int = partner.chase(4)
        lead: float = partner.lead(1.5)

    def plan(self) -> Step:
        if self.ahead and self.left > 15:
            return self.all_in()
        if self.fresh and self.left > 25 and self.turn >= 100:
            return self.launch(RAID, self.options.gather)
        return 0


class CityTaker(Partner):
    """Buys cities early, takes yours, and attacks once its production has told."""

    class Options(Temperament):
        gather: int = partner.gather(16)
        guard: float = partner.guard(0.0)
        alarm: int = partner.alarm(12)
        chase: int = partner.chase(4)
        lead: float = partner.lead(1.4)
        first: int = Field(100, ge=50, le=1000, description="Half-turn of its first city.")
        nerve: float = Field(
            0.8, ge=0, le=5, description="Ratio of armies that it needs to buy a city."
        )

    reach = 0.0

    def plan(self) -> Step:
        mind, options = self.mind, self.options
        if self.ahead and mind["cities"] >= 2 and self.left > 15:
            return self.all_in()
        if self.turn >= options.first and self.left > 20 and (self.fresh or self.turn % 4 == 0):
            buying = mind["force"] >= options.nerve * mind["rival_force"]
            if step := self.take_city(FAR - 1, options.gather, neutral=bool(buying)):
                return step
            if self.fresh:
                return self.launch(RAID, options.gather)
        return 0
