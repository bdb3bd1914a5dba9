"""`sparring GAME`: the commands that every game has, and those that it adds."""

import functools
from typing import Any

import typer
from typer.core import TyperGroup

from sparring.cli.train import methods
from sparring.cli.tune import tune
from sparring.core.game_files import split
from sparring.core.registry import game_class, game_names, resolve
from sparring.core.text import one_line


class _GameCommands(TyperGroup):
    """Loads the game once one of its commands is asked for."""

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        return self._own.get(cmd_name) or super().get_command(ctx, cmd_name)

    def list_commands(self, ctx: Any) -> list[str]:
        return list(dict.fromkeys([*self._own, *super().list_commands(ctx)]))

    @functools.cached_property
    def _own(self) -> dict[str, Any]:
        app = resolve(game_class(str(self.name)).commands)
        return dict(typer.main.get_group(app).commands) if app else {}


def game_commands(game: str) -> TyperGroup | None:
    """None if `game` is neither a game's name nor a Python file's."""
    if game not in game_names() and not split(game):
        return None
    shown = one_line(game)
    app = typer.Typer(
        name=game,
        cls=_GameCommands,
        help=f"Tools for the game {shown}.",
        epilog=f"Example: sparring {shown} tune mybot.py --against random",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
    )

    @app.callback()
    def remember(ctx: typer.Context) -> None:
        ctx.obj = game

    app.command(help=str(tune.__doc__).replace("sparring GAME", f"sparring {shown}"))(tune)
    app.add_typer(methods(shown), name="train")
    return typer.main.get_group(app)
