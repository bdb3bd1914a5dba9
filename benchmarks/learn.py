"""The trainer: what each method reaches with its default settings, and PPO beside a peer.

    python benchmarks/learn.py [--only PART]... [--cores N] [--positions FOLDER]

The peer is sb3-contrib's MaskablePPO. FOLDER holds Pascal Pons's Connect 4 test sets.
"""

import argparse
import os
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import DummyVecEnv
from torch import Tensor, nn

import sparring
import sparring.envs
import sparring.learn
from sparring.arena.bots.players import build_player
from sparring.arena.bots.specs import parse_bot
from sparring.games.connect4 import Position, Solver
from sparring.learn.nets import Mlp

OTHELLO = Path(__file__).parents[1] / "examples/othello.py"
SEED = 2027


class UsersNet(nn.Module):
    """As a newcomer might write one."""

    def __init__(self, shape: tuple[int, int, int], actions: int) -> None:
        super().__init__()
        planes, rows, columns = shape
        convolutions = nn.Conv2d(planes, 32, 3, padding=1), nn.Conv2d(32, 32, 3, padding=1)
        layers = convolutions[0], nn.ReLU(), convolutions[1], nn.ReLU(), nn.Flatten()
        self.body = nn.Sequential(*layers, nn.Linear(32 * rows * columns, 128), nn.ReLU())
        self.policy, self.value = nn.Linear(128, actions), nn.Linear(128, 1)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        features = self.body(observations)
        return self.policy(features), self.value(features).squeeze(1).tanh()


def train(given: argparse.Namespace, game: Any, method: str, minutes: float, **how: Any) -> Any:
    cores = {"workers": given.cores * (given.cores > 1), "threads": given.cores}
    folder, began = tempfile.mkdtemp(dir=given.scratch), time.process_time()
    run = sparring.learn.train(game, method, folder, minutes=minutes, **cores, **how)
    cpu = f"{(time.process_time() - began) / 60:.1f} CPU minutes in this process"
    print(f"{method}: {run.samples:,} samples in {run.seconds / 60:.1f} minutes, {cpu}", flush=True)
    return run


def match(given: argparse.Namespace, game: Any, *bots: object, **how: Any) -> sparring.Summary:
    print(summary := sparring.match(game, *bots, seed=SEED, workers=given.cores, **how), flush=True)
    return summary


def othello(given: argparse.Namespace) -> None:
    small = {"options": {"size": 6}}
    teacher = "minimax:depth=2"
    games = sparring.match(
        OTHELLO, teacher, "random", games=4000, seed=1, workers=given.cores, **small
    )
    sources = {"clone": {"data": f"run:{games.run}"}}
    print(f"{teacher} scores {games.bots[0].score:.1%} against random.")
    for method in "ppo", "alphazero", "dagger", "clone":
        run = train(given, OTHELLO, method, 5, net=UsersNet, **small, **sources.get(method, {}))
        match(given, OTHELLO, run, "random", games=100 if method == "alphazero" else 1000, **small)


def snake(given: argparse.Namespace) -> None:
    match(given, "snake", train(given, "snake", "ppo", 5), "greedy", games=200)


def duel(given: argparse.Namespace) -> None:
    run = train(given, "duel", "dagger", 10, teacher="expert")
    for opponent in "random", "novice":
        match(given, "duel", run, opponent, games=60)


def alphazero(given: argparse.Namespace) -> None:
    match(given, "connect4", "alphazero", "mcts", games=1000)


def optimal_moves(given: argparse.Namespace) -> None:
    """The share of moves that keep the game's value."""
    game, solver = sparring.load_game("connect4"), Solver(table=512)
    names = "alphazero", "alphazero:simulations=0", "mcts"
    for path in sorted(given.positions.glob("Test_*")) if given.positions else ():
        rows = [line.split() for line in path.read_text().splitlines()][: given.most]
        # In a lost position every move keeps the value.
        open_ = [(Position(moves), min(1, int(score))) for moves, score in rows if int(score) >= 0]
        shares = []
        for name in names:
            player, kept = build_player(game, parse_bot(game, name)), 0
            for position, value in open_:
                player.start(sparring.Seat(position.to_move, 2, SEED))
                kept += not solver.reaches(position.play(player.act(position)), 1 - value)
            shares.append(f"{name} {kept / len(open_):.1%}")
        print(
            f"{path.name}, {len(open_)} positions that are not lost:", ", ".join(shares), flush=True
        )


class Trunk(BaseFeaturesExtractor):
    """That of `Mlp`, to which the peer adds the same two heads."""

    def __init__(self, space: Any) -> None:
        super().__init__(space, 256)
        self.trunk = Mlp(space.shape, 7).trunk

    def forward(self, observations: Tensor) -> Tensor:
        return self.trunk(observations.flatten(1))


def peer(given: argparse.Namespace) -> None:
    """The peer has no self-play, so it gets the quickest opponent that sees threats."""
    ours = train(given, "connect4", "ppo", given.minutes, net=Mlp)
    print(f"ours: {ours.samples / ours.seconds:,.0f} samples a second, tests included")
    torch.set_num_threads(given.cores)
    make = partial(gymnasium.make, "sparring/Connect4-v0", opponent="mcts:playouts=100", opening=4)
    like_ours = {"n_epochs": 3, "batch_size": 512, "n_steps": 256, "learning_rate": 0.001}
    for title, count, settings in ("its defaults", 8, {}), ("our updates", 32, like_ours):
        net = {"features_extractor_class": Trunk, "net_arch": []}
        model = MaskablePPO(
            "MlpPolicy", DummyVecEnv([make] * count), policy_kwargs=net, seed=0, **settings
        )
        began, cpu_began = time.monotonic(), time.process_time()
        model.learn(10**12, lambda *_, end=began + ours.seconds: time.monotonic() < end)
        speed = model.num_timesteps / (time.monotonic() - began)
        print(
            f"peer with {title}: {speed:,.0f} samples a second, in "
            f"{(time.process_time() - cpu_began) / 60:.1f} CPU minutes. "
            f"We make {ours.samples / ours.seconds / speed:.1f}× as many."
        )

        def policy(observation: Any, mask: Any, net: Any = model.policy) -> Any:
            return net.predict(observation, action_masks=mask, deterministic=True)[0]

        match(
            given,
            "connect4",
            ours,
            sparring.envs.PolicyBot("connect4", policy, name="peer"),
            games=400,
        )


def main() -> None:
    parts = {part.__name__: part for part in (othello, snake, duel, alphazero, optimal_moves, peer)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--minutes", type=float, default=2, help="for each side, beside the peer")
    parser.add_argument("--positions", type=Path)
    parser.add_argument("--most", type=int, default=300, help="positions of each set")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as given.scratch:
        os.environ["SPARRING_DB"] = str(Path(given.scratch, "runs.db"))
        for name in given.only or parts:
            print(f"\n== {name}", flush=True)
            parts[name](given)


if __name__ == "__main__":
    main()
