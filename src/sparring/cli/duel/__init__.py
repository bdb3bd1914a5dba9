"""`sparring duel`: the commands that only this game has."""

import typer

app = typer.Typer(help="Tools for the duel.", no_args_is_help=True)


@app.callback()
def _group() -> None:
    pass
