"""Playing one game between players. This loop runs for every move of every match."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any

from sparring.arena.bots.players import Player
from sparring.arena.faults import FINISH, START, CannotStartError, Fault, FaultError, explain
from sparring.arena.workers import watchdog
from sparring.arena.workers.watchdog import DEADLINE, EXCUSED, SEAT, STEP
from sparring.core.contract import Game, Seat, State
from sparring.core.errors import IllegalMoveError, MalformedMoveError, UsageError
from sparring.core.outcome import Json
from sparring.core.records import Record, compact

_FAILED: Any = object()


@dataclass(frozen=True, slots=True)
class Played:
    record: Record
    faults: list[Fault]
    seconds: list[float]
    """For each seat, its thinking time over `moves` moves. Start-up is left out of both."""
    moves: list[int]
    slowest: list[float]


def check_move_time(seconds: float | None) -> None:
    if seconds is not None and not 0 < seconds < math.inf:
        raise UsageError(f"The move time must be a positive number of seconds, not {seconds}.")


def referee(
    game: Game[Any, Any], position: Json, players: Sequence[Player], seats: Sequence[Seat]
) -> Played:
    """Play a game to its end. A player that fails in any way forfeits."""
    return _Referee(game, position, players, seats).play()


class _Referee:
    def __init__(
        self, game: Game[Any, Any], position: Json, players: Sequence[Player], seats: Sequence[Seat]
    ) -> None:
        self.game, self.position, self.players, self.seats = game, position, players, seats
        self.state: State[Any, Any] = game.start(position)
        self.cells = watchdog.cells
        self.steps: list[list[Any]] = []
        self.faults: list[Fault] = []
        self.forfeits: list[tuple[int, int]] = []
        self.times: list[list[float]] = [[] for _ in players]
        move_time = seats[0].move_time
        self.limit = math.inf if move_time is None else move_time

    def play(self) -> Played:
        for seat, player in zip(self.seats, self.players, strict=True):
            player.fresh |= player.always_fresh
            self.notify(seat.index, START, player.start, seat)
        self.apply_forfeits()
        if len(self.players) == 1 and self.limit == math.inf and (played := self.fast_forward()):
            return played

        state, steps, faults, ask, cells = self.state, self.steps, self.faults, self.ask, self.cells
        known = len(faults)
        while to_move := state.to_move:
            cells[STEP] = len(steps)
            moves = list(map(ask, to_move))
            if len(faults) == known:
                try:
                    state.play(moves)
                    steps.append(moves)
                    continue
                except IllegalMoveError as error:
                    self.blame(error.seat, len(steps), FaultError("illegal", str(error)))
            self.finish_step(dict(zip(to_move, moves, strict=True)))
            known = len(faults)

        to_json = self.game.move_to_json
        return Played(
            self.finish(compact([list(map(to_json, moves)) for moves in steps])),
            faults,
            seconds=[sum(times) for times in self.times],
            moves=[len(times) for times in self.times],
            slowest=[max(times, default=0.0) for times in self.times],
        )

    def fast_forward(self) -> Played | None:
        """The whole of a one-player game, unless it has to be played step by step."""
        bot, cells = self.players[0].built_in, self.cells
        if bot is None:
            return None
        stretches, began = [], perf_counter()
        cells[SEAT], cells[STEP], cells[DEADLINE] = 0, 0, began + watchdog.FOREVER
        try:
            while letters := self.state.fast_forward(bot):
                stretches.append(letters)
        except Exception as error:
            self.blame(0, step := sum(map(len, stretches)), error)
            self.state.forfeit(0)
            self.forfeits.append((step, 0))
        finally:
            spent = perf_counter() - began - cells[EXCUSED]
            cells[DEADLINE] = cells[EXCUSED] = 0.0
        if not (steps := "".join(stretches)):
            return None
        return Played(self.finish(steps), self.faults, [spent], [len(steps)], [spent / len(steps)])

    def finish(self, steps: list[list[Json]] | str) -> Record:
        outcome = self.state.outcome
        assert outcome is not None, "nobody is to move, yet the game has no outcome"
        for index, player in enumerate(self.players):
            self.notify(index, FINISH, player.finish, outcome)
        return Record(
            game=self.game.name,
            rules_version=self.game.rules_version,
            position=self.position,
            steps=steps,
            forfeits=self.forfeits,
            outcome=outcome,
        )

    def ask(self, seat: int) -> Any:
        """The seat's move, or `_FAILED` with a fault noted."""
        player, cells = self.players[seat], self.cells
        view = self.state.view(seat)
        cells[SEAT] = seat
        began = perf_counter()
        cells[DEADLINE] = began + watchdog.FOREVER
        try:
            move = player.act(view)
            spent = perf_counter() - began
            if player.foreign:
                move = self.game.check_move(move)
        except BaseException as error:
            cells[EXCUSED] = 0.0
            if isinstance(error, MalformedMoveError):
                error = FaultError("malformed", str(error))
            self.blame(seat, len(self.steps), error)
            return _FAILED
        finally:
            cells[DEADLINE] = 0.0
        if cells[EXCUSED]:
            spent, cells[EXCUSED] = max(0.0, spent - cells[EXCUSED]), 0.0
        if player.fresh:
            player.fresh = False
            return move
        self.times[seat].append(spent)
        if spent > self.limit:
            late = FaultError("timeout", f"took {spent:.3g} s, with {self.limit:g} s allowed")
            self.blame(seat, len(self.steps), late)
            return _FAILED
        return move

    def notify(self, seat: int, step: int, hook: Callable[[Any], None], argument: object) -> None:
        cells = self.cells
        cells[SEAT], cells[STEP] = seat, step
        cells[DEADLINE] = perf_counter() + watchdog.FOREVER
        try:
            hook(argument)
        except CannotStartError:
            raise
        except BaseException as error:
            self.blame(seat, step, error)
        finally:
            cells[DEADLINE] = cells[EXCUSED] = 0.0

    def blame(self, seat: int, step: int, error: BaseException) -> None:
        if isinstance(error, KeyboardInterrupt) and not watchdog.supervised:
            raise error
        if isinstance(error, UsageError) and self.players[seat].built_in is not None:
            raise error  # It is not made for this game, which is no reason to rate it.
        if all(fault.seat != seat for fault in self.faults):
            self.faults.append(Fault(seat, step, *explain(error)))

    def apply_forfeits(self) -> None:
        for fault in self.faults[len(self.forfeits) :]:
            self.state.forfeit(fault.seat)
            self.forfeits.append((len(self.steps), fault.seat))

    def finish_step(self, answers: dict[int, Any]) -> None:
        """Finish a step in which somebody failed. Nobody is asked twice."""
        while len(self.forfeits) < len(self.faults):
            self.apply_forfeits()
            to_move = self.state.to_move
            moves = [answers[seat] if seat in answers else self.ask(seat) for seat in to_move]
            answers.update(zip(to_move, moves, strict=True))
            if to_move and len(self.forfeits) == len(self.faults):
                try:
                    self.state.play(moves)
                    self.steps.append(moves)
                except IllegalMoveError as error:
                    self.blame(error.seat, len(self.steps), FaultError("illegal", str(error)))
