"""`grid:COMMAND`: programs written for the generals.bot competition's lines of integers."""

import numpy as np

from sparring.arena.bots.programs import Program
from sparring.arena.faults import cannot_start
from sparring.arena.workers import watchdog
from sparring.core.contract import Seat
from sparring.core.outcome import Outcome
from sparring.games.generals.moves import Move
from sparring.games.generals.scenario import Modifier
from sparring.games.generals.view import View

_FOG, _PLAIN, _MOUNTAIN, _CITY, _GENERAL, _FOG_OBSTACLE = range(6)
_MOVE, _PASS, _BUILD = range(3)
_STEPS = (-1, 0), (1, 0), (0, -1), (0, 1)
_ANSWER = "'action row column direction half'"


class Grid(Program):
    """One process plays one game of two players. The end of its input is the end of the game."""

    def start(self, seat: Seat) -> None:
        if seat.players != 2:
            raise cannot_start(self.name, f"its protocol is for 2 players, not {seat.players}.")
        self.move_time, self._greeted = seat.move_time, False
        self.launch({"SPARRING_SEED": str(seat.seed % 2**32)})

    def act(self, view: View) -> Move | None:
        text, seconds = describe(view), self.patience
        if not self._greeted:
            text = f"{view.player} {view.height} {view.width}\n{text}"
            seconds, self._greeted = seconds + watchdog.FIRST_MOVE, True
        line = self.ask(text.encode(), seconds)
        try:
            return interpret(view, *map(int, line.split()))
        except (TypeError, ValueError):
            raise self.nonsense(line, _ANSWER) from None

    def finish(self, outcome: Outcome) -> None:
        self.close()


def describe(view: View) -> str:
    """The scores, then the kind, owner and army of each tile."""
    me, other, owner = view.player, 1 - view.player, view.owner
    kind = np.full(owner.shape, _MOUNTAIN)  # Which stands for lookouts and observatories too.
    kind[owner >= View.NEUTRAL] = _PLAIN
    kind[owner == View.FOG] = _FOG
    kind[owner == View.FOG_OBSTACLE] = _FOG_OBSTACLE
    kind[view.cities] = _CITY
    kind.flat[view.generals[view.generals >= 0]] = _GENERAL
    side = (owner == me) + 2 * (owner == other)
    land, army = view.total_land.tolist(), view.total_army.tolist()
    rows = [[view.turn, land[me], army[me], land[other], army[other]]]
    rows += np.concatenate((kind, side, view.army)).tolist()
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)


def interpret(
    view: View, action: int, row: int, column: int, direction: int, half: int
) -> Move | None:
    """Raises `ValueError` for numbers that mean nothing. A move off the board is a pass."""
    if action in (_PASS, _BUILD):
        return None
    if action != _MOVE or direction not in range(4) or half not in (0, 1):
        raise ValueError
    height, width = view.height, view.width
    to_row, to_column = row + _STEPS[direction][0], column + _STEPS[direction][1]
    if Modifier.TORUS in view.modifiers:
        to_row, to_column = to_row % height, to_column % width
    if all(0 <= r < height and 0 <= c < width for r, c in ((row, column), (to_row, to_column))):
        return Move(row * width + column, to_row * width + to_column, bool(half))
    return None
