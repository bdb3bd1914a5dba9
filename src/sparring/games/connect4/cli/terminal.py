"""Connect 4 in the terminal: two people, or one against a bot."""

from pathlib import Path

from rich.console import Console
from rich.text import Text

from sparring.arena.bots.players import Player
from sparring.arena.bots.specs import parse_bots
from sparring.arena.faults import FaultError, explain
from sparring.cli.terminal import TerminalGame
from sparring.core.errors import SparringError, UsageError
from sparring.core.text import one_line
from sparring.games.connect4.game import Connect4
from sparring.games.connect4.position import COLOURS, Position, as_column
from sparring.games.connect4.scores import verdict
from sparring.games.connect4.solver.solver import Solver

_STYLES = "bold red", "bold yellow"
_HINT_SECONDS = 10


def play(
    game: Connect4, *, against: list[str], seed: int | None, speed: float, db: Path | None
) -> None:
    if len(against) > 1:
        raise UsageError("Connect 4 is for two. Give --against once, or not at all for two people.")
    if "opening" not in game.options.model_fields_set:
        game = Connect4(game.options.model_copy(update={"opening": 0}))
    terminal = TerminalGame(game, 2, seed, db)
    with terminal.bots(parse_bots(game, against)) as bots:
        _Connect4Game(terminal, bots[0] if bots else None, one_line("".join(against))).play()


class _Connect4Game:
    def __init__(self, terminal: TerminalGame, bot: Player | None, name: str) -> None:
        self._terminal, self._bot, self._name = terminal, bot, name
        self._start = self.position = terminal.game.view_from_json(terminal.position)
        self._person: int = self._start.to_move
        self._console, self._solver = terminal.console, Solver()

    def play(self) -> None:
        say = self._console.print
        swap = ", s to swap sides" if self._bot else ""
        say(f"Type a column, or h for a hint, u to undo{swap}, q to quit.")
        self._seat_the_bot()
        while not self.position.is_over:
            if self._bot and self.position.to_move != self._person:
                self._let_the_bot_move(self._bot)
                continue
            _show(self._console, self.position)
            if not self._ask():
                say(f"Left unfinished. Go on with: --set moves={self.position.notation}")
                return
        _show(self._console, self.position)
        winner = self.position.winner
        say("A draw." if winner is None else f"{COLOURS[winner]} has won.")
        names = ["You" if seat == self._person else self._name for seat in (0, 1)]
        moves = self.position.moves[len(self._start.moves) :]
        self._terminal.store(names if self._bot else COLOURS, self._terminal.match(moves))

    def _ask(self) -> bool:
        """Until the position or the sides change. False if the person leaves."""
        while (word := self._terminal.ask(COLOURS[self.position.to_move])) is not None:
            try:
                if word.lower() not in ("h", "hint"):
                    self._run_command(word.lower())
                    return True
                self._hint()
            except SparringError as error:
                self._terminal.refuse(error)
        return False

    def _run_command(self, word: str) -> None:
        if word in ("u", "undo"):
            plies = 2 if self._bot else 1
            if len(self.position.moves) - plies < len(self._start.moves):
                raise SparringError("There is no move of yours to undo.")
            self.position = self.position.undo(plies)
        elif word in ("s", "swap") and self._bot:
            self._person = 1 - self._person
            self._seat_the_bot()
        else:
            self.position = self.position.play(as_column(word))

    def _hint(self) -> None:
        scores = self._solver.column_scores(self.position, seconds=_HINT_SECONDS)
        for column, score in scores.items():
            self._console.print(f"{column:>3}: {verdict(self.position, score)}")

    def _seat_the_bot(self) -> None:
        if self._bot:
            self._bot.start(self._terminal.seat(1 - self._person))

    def _let_the_bot_move(self, bot: Player) -> None:
        try:
            column = self._terminal.game.check_move(bot.act(self.position))
            self.position = self.position.play(column)
        except Exception as error:
            cause = error if isinstance(error, FaultError | SparringError) else explain(error)[1]
            raise SparringError(
                f"{self._name} failed after the moves {self.position.notation!r}: {cause}"
            ) from None
        self._console.print(f"{self._name} plays {self.position.moves[-1]}.")


def _show(console: Console, position: Position) -> None:
    """Without colour, letters tell the stones apart."""
    four, text = position.winning_cells, Text("\n")
    for y, row in enumerate(position.grid):
        for x, player in enumerate(row):
            if player is None:
                text.append("  .", "dim")
            else:
                stone = "●" if console.color_system and not console.no_color else COLOURS[player][0]
                text.append("  ").append(stone, _STYLES[player] + " reverse" * ((y, x) in four))
        text.append("\n")
    console.print(text.append("".join(f"{column + 1:>3}" for column in range(position.width))))
