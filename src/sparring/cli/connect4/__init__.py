"""`sparring connect4`: the commands that only this game has."""

import typer

from sparring.cli.connect4.book import book
from sparring.cli.connect4.solve import solve

app = typer.Typer(
    help="Tools for Connect 4.",
    no_args_is_help=True,
    epilog="Example: sparring connect4 solve 4453",
)
app.command()(solve)
app.command()(book)
