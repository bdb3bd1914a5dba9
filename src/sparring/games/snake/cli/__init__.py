"""`sparring snake`: the commands that only this game has."""

import typer

from sparring.games.snake.cli.evolve import evolve
from sparring.games.snake.cli.postmortem import postmortem

app = typer.Typer(rich_markup_mode=None)
app.command()(evolve)
app.command()(postmortem)
