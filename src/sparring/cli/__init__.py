"""The command line. Each command imports what it needs only when it runs."""

import contextlib
import io
import os
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from sparring.cli import bots, browser, compile, league, matches, review, runs, stdio
from sparring.cli.games import game_commands
from sparring.core.errors import SparringError, UsageError
from sparring.core.registry import game_names
from sparring.core.text import printable


class _Commands(TyperGroup):
    """Ours, and then a group for each game. A game's own are imported only if it is named."""

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        return super().get_command(ctx, cmd_name) or game_commands(cmd_name)

    def list_commands(self, ctx: Any) -> list[str]:
        return [*super().list_commands(ctx), *game_names()]

    def invoke(self, ctx: Any) -> Any:
        """Turn our errors into a message and an exit status."""
        try:
            return super().invoke(ctx)
        except (SparringError, KeyboardInterrupt) as error:
            stopped = isinstance(error, KeyboardInterrupt)
            lines = ["Stopped." if stopped else f"Error: {error}", *getattr(error, "__notes__", ())]
            print(printable("\n".join(lines)), file=sys.stderr)
            status = 130 if stopped else 2 if isinstance(error, UsageError) else 1
            raise typer.Exit(status) from None


app = typer.Typer(
    cls=_Commands,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Example: sparring match generals metrics random",
)
for command in (
    matches.match,
    matches.tournament,
    league.league,
    runs.runs,
    runs.resume,
    review.review,
    runs.report,
    runs.export,
    bots.bots,
    bots.new,
    bots.new_game,
    bots.check,
    stdio.stdio,
    compile.compile,
    browser.play,
    browser.ui,
):
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"sparring {version('sparring')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Build game bots, rate them honestly, and play against them."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            app(prog_name="sparring")
        finally:
            sys.stdout.flush()
    except OSError as error:
        with contextlib.suppress(OSError):  # Or Python tries the flush again as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1 if isinstance(error, BrokenPipeError) else printable(f"Error: {error}"))
