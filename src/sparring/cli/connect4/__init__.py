"""`sparring connect4`: the commands that only this game has."""

import typer

app = typer.Typer(help="Tools for Connect 4.", no_args_is_help=True)


@app.callback()
def _group() -> None:
    pass
