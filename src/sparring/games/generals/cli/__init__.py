"""`sparring generals`: the commands that only this game has."""

import typer

from sparring.games.generals.cli import train
from sparring.games.generals.cli.dataset import audit, dataset
from sparring.games.generals.cli.download import download
from sparring.games.generals.cli.eval import evaluate
from sparring.games.generals.cli.online import connect, server
from sparring.games.generals.cli.puzzles import mine_puzzles, puzzles
from sparring.games.generals.cli.replay import replay
from sparring.games.generals.cli.train_judge import train_judge
from sparring.games.generals.cli.train_planner import train_planner

app = typer.Typer(rich_markup_mode=None)
app.command()(replay)
app.command()(connect)
app.command()(server)
app.command()(download)
app.command()(dataset)
app.command()(audit)
app.command()(puzzles)
app.command()(mine_puzzles)
app.command("eval")(evaluate)
app.command()(train_planner)
app.command()(train_judge)
app.add_typer(train.app, name="train")
