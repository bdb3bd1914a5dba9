"""A bot that uses every tool. The arena plays it to compile them for bots in a sandbox."""

from sparring.core.contract import Seat
from sparring.games.generals.kit.tools import Kit
from sparring.games.generals.moves import Move
from sparring.games.generals.view import View


class Practice:
    def start(self, seat: Seat) -> None:
        self.kit = Kit(seat.seed)

    def act(self, view: View) -> Move | None:
        kit = self.kit
        kit.update(view)
        kit.distances(kit.home)
        kit.path(kit.home, kit.home)
        kit.gather(kit.home, 1)
        kit.captures()
        kit.expand()
        kit.peril()
        kit.kill()
        kit.outcome([Move(kit.home, kit.home)])
        kit.overlay()
        return kit.opening()
