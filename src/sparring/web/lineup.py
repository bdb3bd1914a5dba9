"""Who plays a live game, and on what: all that a rematch needs."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from sparring.arena.bots.specs import distinct
from sparring.web.match import Match
from sparring.web.menu import Menu
from sparring.web.menu_bots import MenuBot
from sparring.web.replay_source import ReplaySource


@dataclass(frozen=True, slots=True, kw_only=True)
class Lineup:
    menu: Menu
    players: Sequence[MenuBot | str]
    """For each seat a bot, or the person's name."""
    sides: Sequence[int]
    new_match: Callable[[], Match]
    """Makes the game. A rematch calls it again."""
    speed: float
    coach: MenuBot | None = None
    earlier: ReplaySource | None = None
    """Of a game that was taken over."""

    def names(self, entrants: Collection[int]) -> list[str]:
        """A seat that is not among `entrants` keeps the name of whoever played it earlier."""
        names = [each if isinstance(each, str) else each.name for each in self.players]
        for seat, name in enumerate(self.earlier.names if self.earlier else ()):
            if seat not in entrants:
                names[seat] = name or "Anonymous"
        return distinct(names)
