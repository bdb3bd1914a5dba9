"""`sparring stdio`."""

import contextlib
from typing import Annotated

from typer import Option

from sparring.cli import flags
from sparring.core.errors import UsageError


def stdio(
    game: flags.Game,
    bot: flags.Bot,
    grid: Annotated[
        bool, Option("--grid", help="Speak the game's grid protocol, in place of JSON lines.")
    ] = False,
    settings: flags.Settings = None,
    move_time: Annotated[
        float | None,
        Option(metavar="SECONDS", help="The move time to tell the bot, in place of the arena's."),
    ] = None,
) -> None:
    """Run a bot as a program on standard input and output, to play in another arena.

    Example: sparring stdio generals metrics --grid
    """
    from sparring.arena.bots.serving import Lines, ServedBot
    from sparring.arena.bots.specs import JSON_LINES
    from sparring.arena.referee import check_move_time
    from sparring.arena.workers.pipes import take_standard_streams
    from sparring.core.registry import game_class, resolve

    check_move_time(move_time)
    lines = Lines(*take_standard_streams())  # A game's file may print as it loads.
    rules = game_class(game)
    protocol = rules.bot_protocols.get("grid") if grid else JSON_LINES
    if not (serve := protocol and resolve(resolve(protocol).server)):
        raise UsageError(f"{rules.name} has no grid protocol. Leave out --grid for JSON lines.")
    served = ServedBot(rules, bot, flags.game_options(settings), move_time)
    with contextlib.closing(served):
        serve(served, lines)
