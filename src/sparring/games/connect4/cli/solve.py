"""`sparring connect4 solve`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from sparring.cli import flags
from sparring.core.errors import UsageError
from sparring.core.files import read_file
from sparring.core.paths import expanded
from sparring.core.text import one_line

if TYPE_CHECKING:
    from sparring.games.connect4.solver.analysis import Answer


def solve(
    moves: Annotated[
        list[str] | None,
        Argument(
            metavar="[MOVES]",
            help='Columns from 1, as in 4453. "" is the empty board. Default: standard input.',
        ),
    ] = None,
    file: Annotated[
        Path | None,
        Option("--file", metavar="FILE", help="A position a line; - is standard input."),
    ] = None,
    weak: Annotated[bool, Option("--weak", help="Only win, draw or loss: 1, 0 or -1.")] = False,
    best: Annotated[bool, Option("--best", help="Give the best moves too.")] = False,
    columns: Annotated[bool, Option("--columns", help="Give each column's score too.")] = False,
    line: Annotated[bool, Option("--line", help="Give the best line to the end too.")] = False,
    seconds: Annotated[
        float | None,
        Option("--time-limit", metavar="SECONDS", help="Give up on a position after this long."),
    ] = None,
    book: Annotated[
        Path | None,
        Option(metavar="FILE", help="An opening book to use in place of the shipped one."),
    ] = None,
    no_book: Annotated[bool, Option("--no-book", help="Search every position.")] = False,
    settings: flags.Settings = None,
    table: flags.Table = 64,
    workers: flags.Workers = None,
    cluster: flags.Cluster = None,
    as_json: flags.Json = False,
) -> None:
    """Give the exact score of positions, for the player to move.

    Example: sparring connect4 solve 4453 --columns --line
    """
    from sparring.arena.pool import open_pool
    from sparring.games.connect4.game import Connect4
    from sparring.games.connect4.solver.analysis import Analyzer
    from sparring.games.connect4.solver.position_files import positions_in

    if moves is not None and file is not None:
        raise UsageError("Give moves or --file, not both.")
    if book and no_book:
        raise UsageError("Give --book or --no-book, not both.")
    if seconds is not None and not seconds > 0:
        raise UsageError(f"--time-limit must be above 0, not {seconds}.")
    size = Connect4.Options.parse(flags.game_options(settings), "connect4")
    chosen = expanded(book).absolute() if book else not no_book
    analyzer = Analyzer(size.width, size.height, chosen, table, weak, best, columns, line, seconds)
    analyzer.check()

    if moves is not None:
        lines, workers = [(0, " ".join(moves))], 0
    elif file is None and sys.stdin.isatty():
        lines, workers = [(0, "")], 0
    else:
        lines = [*positions_in(_read(file), size.width, size.height)]
    refused = False
    with open_pool(0 if len(lines) < 2 else workers, cluster) as pool:
        answers = pool.map(analyzer, (text for _, text in lines))
        for (number, _), answer in zip(lines, answers, strict=True):
            refused |= "error" in answer
            if as_json:
                print(json.dumps(answer), flush=True)
            elif "error" in answer:
                where = f"line {number}, " if number else ""
                problem = f"Error: {where}{answer['moves']:.60}: {answer['error']}"
                print(one_line(problem), file=sys.stderr)
            else:
                print(_in_words(answer), flush=True)
    if refused:
        raise Exit(1)


def _read(file: Path | None) -> bytes:
    if file is None or str(file) == "-":
        return sys.stdin.buffer.read()
    return read_file(expanded(file))


def _in_words(answer: "Answer") -> str:
    parts = [f"{answer['moves'] or '(empty)'} {answer['score']}", answer["verdict"]]
    if "best" in answer:
        parts.append("best: " + (" ".join(map(str, answer["best"])) or "none"))
    if "columns" in answer:
        scores = ("full" if score is None else str(score) for score in answer["columns"])
        parts.append(f"columns: {' '.join(scores)}")
    if "line" in answer:
        parts.append("line: " + (" ".join(map(str, answer["line"])) or "none"))
    return "  ".join(parts)
