"""`sparring generals train`: the methods of every game, and its own."""

from sparring.cli.train import methods
from sparring.games.generals.cli.train.other_nets import transformer, value
from sparring.games.generals.cli.train.policy import dagger, mlp, ppo, resnet
from sparring.games.generals.cli.train.red_team import red_team

app = methods("generals", [ppo, dagger, mlp, resnet, value, transformer, red_team])
