"""Bots with one planted weakness each, and how often a review of their losses names it.

python benchmarks/planted.py
"""

import functools
import os
import runpy
import tempfile
from pathlib import Path

import sparring
from sparring.games.connect4 import Solver
from sparring.games.duel.bots.starter import MyBot
from sparring.games.duel.messages import Look
from sparring.games.generals import Move

Tactician = runpy.run_path(str(Path(__file__).parents[1] / "examples/tactician.py"))["Tactician"]
SEED = 2028


@functools.cache
def solver():
    return Solver(table=16)


def never_blocks(view):
    careless = [c for c in view.legal_moves() if view.play(c).winning_moves() not in ([], [c])]
    return (view.winning_moves() or careless or solver().best_moves(view))[0]


def plays_under_threats(view):
    careless = [c for c in view.legal_moves() if view.play(c).winning_moves() == [c]]
    return (view.winning_moves() or careless or solver().best_moves(view))[0]


def never_wins(view):
    others = [c for c in view.legal_moves() if c not in view.winning_moves()]
    return ((view.winning_moves() and others) or solver().best_moves(view))[0]


class NeverDefends(Tactician):
    def defend(self, move, threat):
        return move

    def meet_raider(self):
        return None


class EmptiesItsGeneral(Tactician):
    def act(self, view):
        move, home = super().act(view), self.kit.home
        if view.turn > 50 and view.army.flat[home] > 2:
            return Move(home, self.kit.neighbours(home)[0])
        return move


def blind(view):
    return view.heading


def circles(view):
    turn = (view.heading + 1) % 4
    return turn if turn in view.safe_moves() else (view.safe_moves() or [0])[0]


class LooksAway(MyBot):
    def act(self, view):
        return [*super().act(view), Look(view.time, (0, 1.7, 5))]


def losses(game, *bots, games, seed=1, **options):
    """Those of the first bot."""
    summary = sparring.match(game, *bots, games=games, seed=seed, workers=0, options=options)
    found = sparring.review(summary, workers=0)
    return [loss for loss in found.losses if loss.bot == next(iter(found.bots))]


def count(cause, game, *bots, **how):
    found = losses(game, *bots, seed=SEED, **how)
    named = sum(loss.cause.startswith(cause) for loss in found)
    print(f"{game}, {cause}: {named} of {len(found)} losses in {how['games']} games", flush=True)


def main():
    for cause, bot in (
        ("missed block", never_blocks),
        ("played under a threat", plays_under_threats),
        ("missed win", never_wins),
    ):
        count(cause, "connect4", bot, "minimax:depth=2", games=20, opening=14)
    count("undefended", "generals", NeverDefends, "rusher", games=60)
    count("emptied", "generals", EmptiesItsGeneral, "rusher", games=60)
    count("outbuilt", "generals", "builder:nerve=5", "builder", games=60)
    for cause, bot in ("hit the wall", blind), ("trapped", "greedy"), ("stalled", circles):
        count(cause, "snake", bot, games=20, width=6, height=6)
    for cause, bot in (
        ("unseen shots", LooksAway),
        ("seen shots", MyBot),
        ("held its fire", lambda _: []),
    ):
        count(cause, "duel", bot, "expert", games=6, rounds=1, emotes=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SPARRING_DB"] = str(Path(folder, "runs.db"))
        main()
