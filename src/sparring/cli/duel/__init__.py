"""`sparring duel`: the commands that only this game has."""

import typer

from sparring.cli.duel.serve import serve

app = typer.Typer(
    help="Tools for the duel.", no_args_is_help=True, epilog="Example: sparring duel serve expert"
)


@app.callback()
def _group() -> None:
    pass


app.command()(serve)
