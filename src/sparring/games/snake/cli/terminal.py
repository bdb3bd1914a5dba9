"""Snake in the terminal."""

import sys
import time
from collections import deque
from pathlib import Path

from blessed import Terminal

from sparring.cli.terminal import TerminalGame
from sparring.core.errors import UsageError
from sparring.games.snake.game import Snake
from sparring.games.snake.moves import Move
from sparring.games.snake.steering import steer
from sparring.games.snake.view import View

_STEP_SECONDS = 0.16
_KEYS = {f"KEY_{move.name}": move for move in Move} | dict(zip("wdsa", Move, strict=True))
_ENDS = {
    "won": "You filled the board",
    "stalled": "The game has stalled",
    "wall": "You hit the wall",
    "body": "You hit your body",
}


def play(
    game: Snake, *, against: list[str], seed: int | None, speed: float, db: Path | None
) -> None:
    if against:
        raise UsageError("Snake is for one player. Leave out --against.")
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError("Snake needs a real terminal. Leave out --terminal to use the browser.")
    screen, columns, rows = Terminal(), 2 * game.options.width + 2, game.options.height + 4
    if screen.width < columns or screen.height < rows:
        raise UsageError(f"This board needs a terminal of {columns} columns and {rows} rows.")
    terminal = TerminalGame(game, 1, seed, db)
    state, moves, turns = game.start(terminal.position), list[Move](), deque[Move]()
    with screen.fullscreen(), screen.cbreak(), screen.hidden_cursor():
        while state.to_move:
            view = state.view(0)
            _draw(screen, view)
            # The first key starts the game.
            due = time.monotonic() + _STEP_SECONDS / speed if moves else None
            while due is None or time.monotonic() < due:
                key = screen.inkey(None if due is None else max(due - time.monotonic(), 0))
                if key.lower() == "q":
                    return
                if (move := _KEYS.get(key.name or "", _KEYS.get(key.lower()))) is not None:
                    steer(turns, move, view.heading)
                    due = due or time.monotonic()
            moves.append(turns.popleft() if turns else view.heading)
            state.play(moves[-1:])
    assert state.outcome
    print(f"{state.view(0)}\n{_ENDS[state.outcome.reason]}, with a score of {state.view(0).score}.")
    terminal.store(["You"], terminal.match(moves))


def _draw(screen: Terminal, view: View) -> None:
    looks = {".": "  ", "o": screen.green("██"), "*": screen.bold_red("()")}
    head = screen.black_on_bright_green(("/\\", " >", "\\/", "< ")[view.heading])
    rows = ("".join(looks.get(mark, head) for mark in row) for row in str(view).splitlines())
    edge = "─" * 2 * view.width
    lines = f"┌{edge}┐", *(f"│{row}│" for row in rows), f"└{edge}┘"
    status = f"Score {view.score}. Arrows or WASD; q quits."
    print(screen.home + "\n".join(lines), status[: screen.width - 1], sep="\n", end="", flush=True)
