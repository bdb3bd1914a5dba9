"""`sparring connect4`: the commands that only this game has."""

import typer

from sparring.games.connect4.cli.book import book
from sparring.games.connect4.cli.solve import solve

app = typer.Typer(rich_markup_mode=None)
app.command()(solve)
app.command()(book)
