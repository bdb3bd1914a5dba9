"""`sparring generals train`: one thin module a trainer."""

import typer

app = typer.Typer(
    help="Train a net in a FOLDER, and print the model, which is a BOT. "
    "The same command again goes on from the last checkpoint.",
    epilog="Example: sparring generals train value runs/value --minutes 10",
    no_args_is_help=True,
)


@app.callback()
def _group() -> None:
    pass
