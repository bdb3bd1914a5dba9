"""Any game with a `grid`, in the terminal: a person in the first seat, and bots in the others."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from sparring.arena.bots.players import Player
from sparring.arena.bots.specs import parse_bots
from sparring.arena.faults import FINISH, START, CannotStartError, Fault, FaultError, explain
from sparring.arena.schedule import match_schedule
from sparring.cli.terminal import TerminalGame
from sparring.cli.text_grid import ColourMarks, TextGrid
from sparring.core.contract import Game
from sparring.core.errors import (
    IllegalMoveError,
    MalformedMoveError,
    MissingPartError,
    SparringError,
    UsageError,
)
from sparring.core.picture import picture
from sparring.core.text import one_line
from sparring.web.menu_bots import default_opponent, opponents

_PERSON, _LISTED = 0, 40


def play(
    game: Game[Any, Any], *, against: list[str], seed: int | None, speed: float, db: Path | None
) -> None:
    if not game.has("grid"):
        raise MissingPartError(game.name, "grid", "Playing in the terminal")
    if against and max(game.players) == 1:
        raise UsageError(f"{game.name} is for one player. Leave out --against.")
    specs = parse_bots(game, against or [default_opponent(game)] * opponents(game))
    match_schedule(game, 1 + len(specs))  # Refuses a wrong number.
    terminal = TerminalGame(game, 1 + len(specs), seed, db)
    with terminal.bots(specs) as bots:
        _Referee(terminal, bots, ["You", *(spec.name for spec in specs)]).play()


class _Referee:
    """The person is shown their own view alone. Even a bot's moves may be hidden from them."""

    def __init__(self, terminal: TerminalGame, bots: list[Player], names: list[str]) -> None:
        self._terminal, self._bots, self._names = terminal, dict(enumerate(bots, 1)), names
        self._match, self._faults = terminal.match(), list[Fault]()
        console = terminal.console
        self._marks = None if console.color_system and not console.no_color else ColourMarks()
        self._say = console.print
        self._has_moved = False

    def play(self) -> None:
        match = self._match
        if self._bots:
            self._say(f"You play against {', '.join(self._names[1:])}.")
        self._say("Type a square such as a1, or a move. quit gives up.")
        for seat, bot in self._bots.items():
            self._call(seat, START, bot.start, self._terminal.seat(seat))
        while match.to_move:
            if not match.awaited:
                self._advance()
            elif (seat := match.awaited[0]) != _PERSON:
                self._call(seat, match.step, self._let_move, seat)
            elif not self._ask():
                if not self._has_moved:
                    return
                match.forfeit(_PERSON)
        outcome = match.record().outcome
        for seat, bot in self._bots.items():
            self._call(seat, FINISH, bot.finish, outcome)
        try:
            self._show()
            score = outcome.scores[_PERSON]
            verdict = "You won" if score == 1 else "A draw" if score else "You lost"
            stats = outcome.stats[_PERSON] if outcome.stats else {}
            facts = ", ".join([outcome.reason, *(f"{key} {n:g}" for key, n in stats.items())])
            self._say(one_line(f"{verdict if self._bots else 'The game is over'} ({facts})."))
        finally:
            self._terminal.store(self._names, match, self._faults)

    def _ask(self) -> bool:
        """False if the person leaves."""
        grid = self._show()
        if 0 < len(grid.choices) <= _LISTED:
            self._say("Moves:", "  ".join(grid.choices))
        elif others := grid.choices[len(grid.choices) - grid.off_board :]:
            more = " and more" * (len(others) > _LISTED)
            self._say(f"Besides the squares: {'  '.join(others[:_LISTED])}{more}")
        while (typed := self._terminal.ask("You", grid.choices)) is not None:
            try:
                self._match.command(_PERSON, grid.move(typed))
            except SparringError as error:
                cause = str(error) if not grid.choices else "it is not among the legal moves"
                self._terminal.refuse(SparringError(f"You cannot play {typed:.40}: {cause}"))
            else:
                self._has_moved = True
                return True
        return False

    def _show(self) -> TextGrid:
        match = self._match
        grid = TextGrid(picture(match.game, match.view(_PERSON), to_move=_PERSON in match.to_move))
        self._say()
        for line in grid.lines(self._marks):
            self._say(line, soft_wrap=True)
        if self._marks and (legend := self._marks.legend()):
            self._say(legend)
        return grid

    def _advance(self) -> None:
        try:
            self._match.advance()
        except IllegalMoveError as error:
            if error.seat == _PERSON:
                self._terminal.refuse(error)
            else:
                self._blame(error.seat, self._match.step, FaultError("illegal", str(error)))

    def _let_move(self, seat: int) -> None:
        answer = self._bots[seat].act(self._match.view(seat))
        try:
            self._match.submit(seat, self._match.game.check_move(answer))
        except MalformedMoveError as error:
            raise FaultError("malformed", str(error)) from None

    def _call(self, seat: int, step: int, hook: Callable[[Any], None], argument: object) -> None:
        try:
            hook(argument)
        except CannotStartError:
            raise
        except (Exception, SystemExit) as error:
            self._blame(seat, step, error)

    def _blame(self, seat: int, step: int, error: BaseException) -> None:
        if all(fault.seat != seat for fault in self._faults):
            self._faults.append(fault := Fault(seat, step, *explain(error)))
            self._say(one_line(f"{self._names[seat]} failed {fault.moment}: {fault.message}"))
        if self._match.to_move:
            self._match.forfeit(seat)
