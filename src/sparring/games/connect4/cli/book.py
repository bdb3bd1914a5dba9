"""`sparring connect4 book`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from sparring.cli import flags
from sparring.core.errors import UsageError
from sparring.core.outputs import Outputs, messages, saved_often
from sparring.core.paths import expanded
from sparring.core.text import counted, one_line


def book(
    out: Annotated[
        Path | None,
        Option(
            "--out",
            "-o",
            metavar="FILE",
            help="The file to build. Default: connect4.book, or connect4.memo.",
        ),
    ] = None,
    plies: Annotated[
        int | None,
        Option(min=0, max=12, metavar="N", help="Solve all positions this deep. Default: 8."),
    ] = None,
    self_play: Annotated[
        int | None,
        Option(min=1, metavar="GAMES", help="Fill a memo for minimax:memo=FILE instead."),
    ] = None,
    depth: Annotated[
        int, Option(min=1, max=12, metavar="N", help="The depth of minimax in self-play.")
    ] = 5,
    settings: flags.Settings = None,
    table: flags.Table = 1024,
    seed: flags.Seed = None,
    workers: flags.Workers = None,
    cluster: flags.Cluster = None,
    force: flags.Force = False,
) -> None:
    """Build an opening book, or a memo for minimax. Run it again to go on.

    With --set moves=4453, the book holds what follows those moves.

    Example: sparring connect4 book --set width=5 --set height=4 --plies 4 --out small.book
    """
    import secrets

    from sparring.arena.pool import open_pool
    from sparring.core.progress import Progress
    from sparring.games.connect4.bots.self_play import fill
    from sparring.games.connect4.game import Connect4
    from sparring.games.connect4.position import Position
    from sparring.games.connect4.score_table import Kind, ScoreTable
    from sparring.games.connect4.solver.book import build

    if self_play and plies is not None:
        raise UsageError("--plies is for a book and --self-play for a memo. Give one of them.")
    game = Connect4(Connect4.Options.parse(flags.game_options(settings), "connect4"))
    kind: Kind = "memo" if self_play else "book"
    out = expanded(out or Path(f"connect4.{kind}"))
    size = game.options.width, game.options.height
    goes_on = Outputs(force).claim(out, lambda path: ScoreTable.open(path, kind, *size) is not None)
    progress = Progress("Games" if self_play else "Positions")
    try:
        with saved_often(out) as path, open_pool(workers, cluster) as pool, progress:
            if not goes_on:
                ScoreTable(kind, *size).save(path)
            if self_play:
                seed = secrets.randbelow(2**31) if seed is None else seed
                made = fill(path, game, self_play, depth, seed, pool, progress.update)
            else:
                start = Position(game.options.moves, *size)
                plies = 8 if plies is None else plies
                made = build(path, start, plies, pool, table, progress.update)
            length = path.stat().st_size
    except KeyboardInterrupt as stop:
        stop.add_note("Run the same command to go on.")
        raise
    told = f"{out}: {counted(len(made), 'position')}, {length:,} bytes"
    print(one_line(told), file=messages(out))
