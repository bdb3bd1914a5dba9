"""`grid:COMMAND`: programs written for the generals.bot competition's lines of integers."""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from sparring.arena.bots.programs import Program
from sparring.arena.faults import FaultError, cannot_start
from sparring.arena.workers import watchdog
from sparring.core.contract import Game, Seat
from sparring.core.outcome import Json, Outcome
from sparring.games.generals.maps import competition
from sparring.games.generals.moves import Move
from sparring.games.generals.scenario import Modifier
from sparring.games.generals.view import View

FOG, PLAIN, MOUNTAIN, CITY, GENERAL, FOG_OBSTACLE = range(6)
MOVE, PASS, BUILD = range(3)
STEPS = (-1, 0), (1, 0), (0, -1), (0, 1)
SEED_VARIABLE, START_VARIABLE = "SPARRING_SEED", "SPARRING_START"
_ANSWER = "'action row column direction half'"

_LARGEST_SIDE = max(competition.SIDES)
_ENOUGH_CHANCES, _MOSTLY = 30, 0.9
"""A bot idles if it lets this share of so many chances to move go by. An opening waits for 24."""
_REMEDY = "If it was made for the generals.bot competition, add --set rules=competition."
_BUILDS = f"It tries to build castles, which these rules discard. {_REMEDY}"
_IDLES = f"It hardly moves on a map larger than {_LARGEST_SIDE}×{_LARGEST_SIDE}. {_REMEDY}"
_FAILS = f"It fails on a map larger than {_LARGEST_SIDE}×{_LARGEST_SIDE}. {_REMEDY}"


class Start(msgspec.Struct):
    """What the protocol has no place for. It is passed as JSON in `START_VARIABLE`."""

    full_seed: str
    move_time: float | None
    options: dict[str, Json]


class _Symptoms:
    """Of a bot that expects the competition's rules, in one game under the classic ones."""

    def __init__(self) -> None:
        self._hints: list[str] = []
        self._chances = self._missed = 0

    def see_move(self, view: View, move: Move | None) -> None:
        if move and move.builds and move.source >= 0 and _BUILDS not in self._hints:
            self._hints.append(_BUILDS)
        if _is_too_large(view) and (movable := view.legal_mask().any(axis=2)).any():
            self._chances += 1
            self._missed += not (move and move.source >= 0 and movable.flat[move.source])

    def see_fault(self, view: View, error: FaultError) -> None:
        if _is_too_large(view) and error.kind in ("exited", "malformed"):
            self._hints.append(_FAILS)

    def hints(self) -> list[str]:
        idles = self._chances >= _ENOUGH_CHANCES and self._missed >= _MOSTLY * self._chances
        return self._hints + [_IDLES] * idles


def _is_too_large(view: View) -> bool:
    return max(view.width, view.height) > _LARGEST_SIDE


class Grid(Program):
    """One process plays one game of two players. The end of its input is the end of the game."""

    exit_time = 3
    server = "sparring.games.generals.bots.grid_server:serve"

    def __init__(self, game: Game[Any, Any], name: str, command: Sequence[str]) -> None:
        super().__init__(game, name, command)
        self._greeted, self._symptoms = False, _Symptoms()

    def start(self, seat: Seat) -> None:
        if seat.players != 2:
            raise cannot_start(self.name, f"its protocol is for 2 players, not {seat.players}.")
        self.move_time, self._greeted, self._symptoms = seat.move_time, False, _Symptoms()
        start = Start(str(seat.seed), seat.move_time, self.game.options.model_dump(mode="json"))
        text = msgspec.json.encode(start).decode()
        self.launch({SEED_VARIABLE: str(seat.seed % 2**32), START_VARIABLE: text})

    def act(self, view: View) -> Move | None:
        if view.rules == "competition":
            return self._ask_for_move(view)
        try:
            move = self._ask_for_move(view)
        except FaultError as error:
            self._symptoms.see_fault(view, error)
            raise
        self._symptoms.see_move(view, move)
        return move

    def finish(self, outcome: Outcome) -> None:
        self.close()

    def hints(self) -> Sequence[str]:
        return self._symptoms.hints()

    def _ask_for_move(self, view: View) -> Move | None:
        text, seconds = describe(view), self.patience
        if not self._greeted:
            text = f"{view.player} {view.height} {view.width}\n{text}"
            seconds, self._greeted = seconds + watchdog.FIRST_MOVE, True
        line = self.ask(text.encode(), seconds)
        try:
            return interpret(view, *map(int, line.split()))
        except (TypeError, ValueError):
            raise self.nonsense(line, _ANSWER) from None


def describe(view: View) -> str:
    """The scores, then the kind, owner and army of each tile."""
    me, other, owner = view.player, 1 - view.player, view.owner
    kind = np.full(owner.shape, MOUNTAIN)  # Which stands for lookouts and observatories too.
    kind[owner >= View.NEUTRAL] = PLAIN
    kind[owner == View.FOG] = FOG
    kind[owner == View.FOG_OBSTACLE] = FOG_OBSTACLE
    kind[view.cities] = CITY
    kind.flat[view.generals[view.generals >= 0]] = GENERAL
    side = (owner == me) + 2 * (owner == other)
    land, army = view.total_land.tolist(), view.total_army.tolist()
    rows = [[view.turn, land[me], army[me], land[other], army[other]]]
    rows += np.concatenate((kind, side, view.army)).tolist()
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)


def interpret(
    view: View, action: int, row: int, column: int, direction: int, half: int
) -> Move | None:
    """A tile off the board becomes -1, so that the rules discard the move, and count it.

    Numbers out of range raise `ValueError`. The competition's rules read them as its engine does.
    """
    if action == PASS:
        return None
    source = _tile(view, row, column)
    if action == BUILD:
        return Move.build(source)
    if view.rules == "competition":
        direction = min(max(direction + 4 * (direction < 0), 0), 3)
    elif action != MOVE or direction not in range(4) or half not in (0, 1):
        raise ValueError
    row, column = row + STEPS[direction][0], column + STEPS[direction][1]
    if Modifier.TORUS in view.modifiers:
        row, column = row % view.height, column % view.width
    return Move(source, _tile(view, row, column), half == 1)


def _tile(view: View, row: int, column: int) -> int:
    return row * view.width + column if 0 <= row < view.height and 0 <= column < view.width else -1
