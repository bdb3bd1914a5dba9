"""`sparring compile`."""

from typing import Annotated

from typer import Argument, Option

from sparring.core.errors import SparringError
from sparring.core.text import one_line


def compile(
    game: Annotated[
        str | None,
        Argument(metavar="GAME", help="The game to compile. Default: every game."),
    ] = None,
    workers: Annotated[
        int | None,
        Option(metavar="W", min=1, help="The number of processes: one a core by default, up to 8."),
    ] = None,
) -> None:
    """Compile the kernels of the games and their bots now: for images and clusters.

    They are kept beside the package, or in $NUMBA_CACHE_DIR, and fit this kind of processor. To
    suit any, set NUMBA_CPU_NAME=generic both here and where they are used. Trainers, puzzles
    and a few rare rules still compile small kernels of their own on first use.

    Example: sparring compile generals
    """
    from sparring.arena.bots.compiling import compile_games
    from sparring.core.kernel_cache import folder_for
    from sparring.core.registry import game_names, load_game

    games = [load_game(name) for name in (game_names() if game is None else [game])]
    if folder_for(compile_games) is None:
        raise SparringError("No folder can hold the kernels. Set NUMBA_CACHE_DIR to one.")
    compile_games(games, workers)
    print(one_line(f"The kernels of {', '.join(each.name for each in games)} are compiled."))
