"""`sparring generals`: the commands that only this game has."""

import typer

from sparring.cli.generals import train
from sparring.cli.generals.dataset import audit, dataset
from sparring.cli.generals.download import download
from sparring.cli.generals.eval import evaluate
from sparring.cli.generals.online import connect, server
from sparring.cli.generals.puzzles import mine_puzzles, puzzles
from sparring.cli.generals.replay import replay
from sparring.cli.generals.train_judge import train_judge
from sparring.cli.generals.train_planner import train_planner
from sparring.cli.generals.tune import tune

app = typer.Typer(
    help="Tools for generals.io.",
    no_args_is_help=True,
    epilog="Example: sparring generals replay game.gior",
)


@app.callback()
def _group() -> None:
    pass


app.command()(replay)
app.command()(connect)
app.command()(server)
app.command()(download)
app.command()(dataset)
app.command()(audit)
app.command()(puzzles)
app.command()(mine_puzzles)
app.command("eval")(evaluate)
app.command()(tune)
app.command()(train_planner)
app.command()(train_judge)
app.add_typer(train.app, name="train")
