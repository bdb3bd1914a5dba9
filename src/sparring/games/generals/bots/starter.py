"""A generals.io bot to start from. It opens well, and then takes all the land that it can.

It has no defence, and gathers only when it is idle: try `kit.threat()` and `kit.kill()`.
`help(Kit)` lists the tools, and `help(View)` all that a view holds. Arrays are shaped (height,
width), and a move names tiles by their flat index, row * width + column.
"""

from sparring import Overlay, Seat
from sparring.games.generals import Move, View
from sparring.games.generals.kit import Kit


class MyBot:
    def __init__(self, aggression: float = 3.0) -> None:
        """Keyword arguments are options: try `mybot.py:aggression=1`."""
        self.aggression = aggression

    def start(self, seat: Seat) -> None:
        """Called before each game. With this seed, the same match plays the same games again."""
        self.kit = Kit(seat.seed)

    def act(self, view: View) -> Move | None:
        """Called each half-turn. Answer None to wait."""
        kit = self.kit
        kit.update(view)
        if view.turn < 50:
            return kit.opening()
        worth = 1 + (self.aggression - 1) * kit.land_chance + 100 * kit.general_chance
        plan = kit.expand(worth) or kit.gather(kit.likely_general, 47)
        return plan.moves[0] if plan else None

    def overlay(self) -> Overlay:
        """What the browser app draws over the board."""
        return self.kit.overlay()
