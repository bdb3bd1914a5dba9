"""How far the tuner gets on a made-up bot whose true strength is known.

The bot has 50 options of very unequal weight, and starts with even odds against its opponent.
A game is a win or a loss, and each map favours one side. The peer is CMA-ES with the library's
population and step size control, 8 games a candidate, and its last mean for an answer.
"""

import argparse

import numpy as np
from cmaes import CMA

from sparring.arena.tuning.parameters import Parameter
from sparring.arena.tuning.search import Search, answer

OPTIONS, GAMES_EACH, SIGMA, POPULATION = 50, 8, 0.15, 100
HEADROOM = 2.0
"""What the best options gain on the first ones, in log-odds."""
ELO = 400 / np.log(10)


class Problem:
    def __init__(self, seed):
        self.rng = rng = np.random.default_rng(seed)
        start = rng.uniform(0.2, 0.7, OPTIONS)
        self.parameters = [Parameter(f"x{i}", float(value), 0, 1) for i, value in enumerate(start)]
        self.best = np.clip(start + rng.normal(0, 0.2, OPTIONS), 0, 1)
        self.weights = rng.lognormal(0, 1.5, OPTIONS)
        self.weights *= HEADROOM / (self.weights @ (start - self.best) ** 2)

    def gain(self, values):
        return HEADROOM - (np.array(values) - self.best) ** 2 @ self.weights

    def values(self, point):
        return [
            parameter.at(offset) for parameter, offset in zip(self.parameters, point, strict=True)
        ]

    def scores(self, points):
        gains = self.gain([self.values(point) for point in points])
        odds = np.exp(gains[:, None] + self.rng.normal(0, 0.7, GAMES_EACH))
        return (self.rng.random(odds.shape) < odds / (1 + odds)).mean(axis=1)


def tuner(problem, games, seed):
    search, means = Search(OPTIONS, SIGMA, POPULATION), []
    for generation in range(games // GAMES_EACH // POPULATION):
        points = search.ask(1000 * seed + generation)
        search.tell(points, problem.scores(points))
        means.append(search.mean)
    return list(answer(problem.parameters, means).values())


def peer(problem, games, seed):
    cma = CMA(np.zeros(OPTIONS), SIGMA, seed=seed)
    for _ in range(games // GAMES_EACH // cma.population_size):
        points = [cma.ask() for _ in range(cma.population_size)]
        cma.tell(list(zip(points, -problem.scores(points), strict=True)))
    return problem.values(cma.mean)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", type=int, default=10)
    seeds = range(100, 100 + parser.parse_args().problems)
    print(f"Elo gained, of {HEADROOM * ELO:.0f} possible: mean and standard error")
    for games in (5_000, 20_000, 80_000):
        for method in (tuner, peer):
            gains = [ELO * Problem(s).gain(method(Problem(s), games, s)) for s in seeds]
            error = np.std(gains, ddof=1) / np.sqrt(len(gains))
            print(f"{games:>7,} games  {method.__name__:5}  {np.mean(gains):4.0f} ± {error:.0f}")


if __name__ == "__main__":
    main()
