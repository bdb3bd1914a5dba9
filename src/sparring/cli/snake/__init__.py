"""`sparring snake`: the commands that only this game has."""

import typer

from sparring.cli.snake.evolve import evolve
from sparring.cli.snake.postmortem import postmortem

app = typer.Typer(
    help="Tools for Snake.", no_args_is_help=True, epilog="Example: sparring snake evolve my-snake"
)
app.command()(evolve)
app.command()(postmortem)
