"""`sparring duel`: the commands that only this game has."""

import typer

from sparring.games.duel.cli.serve import serve

app = typer.Typer(rich_markup_mode=None)
app.command()(serve)
