"""`sparring generals train`: one thin module a trainer."""

import typer

from sparring.games.generals.cli.train.cloning import mlp, resnet
from sparring.games.generals.cli.train.red_team import red_team
from sparring.games.generals.cli.train.self_play import dagger, ppo
from sparring.games.generals.cli.train.transformer import transformer
from sparring.games.generals.cli.train.value import value

app = typer.Typer(
    help="Train a net in a FOLDER, and print the model, which is a BOT. "
    "The same command again goes on from the last checkpoint.",
    epilog="Example: sparring generals train value runs/value --minutes 10",
    no_args_is_help=True,
)
for command in value, mlp, resnet, dagger, ppo, transformer, red_team:
    app.command()(command)
