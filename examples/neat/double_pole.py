"""Two poles on one cart, with a compiled fitness: the net is stepped inside the simulation.

    python examples/neat/double_pole.py [--blind] [--runs N]

The task is that of Stanley and Miikkulainen (2002): keep both poles up for 100,000 steps. A blind
net is not told the velocities, so it has to remember, and must also last 1,000 steps from 200 of
625 other starts. The paper's fitness for it uses one start, which nets overfit. Here each
generation gets another, and a population that has not succeeded in 80 generations is replaced.
"""

import argparse
import itertools
import math
import statistics
from functools import partial

import numpy as np
from numba import njit

from sparring import neat

GRAVITY, CART, FORCE, FRICTION = -9.8, 1.0, 10.0, 2e-6
POLES = (0.1, 0.5), (0.01, 0.05)  # The mass and half the length of each.
TRACK, FALLEN = 2.4, math.radians(36)
TICK = 0.01  # Seconds. The net acts every other tick.
SOLVED, BRIEFLY = 100_000, 1000

# A state is the cart's place and the poles' angles, and then the velocities of those three.
SCALE = np.array([4.8, 0.52, 0.52, 2.0, 2.0, 2.0])
SEEING_START = np.radians([0, 1, 0, 0, 0, 0])
BLIND_START = np.radians([0, 4.5, 0, 0, 0, 0])
SPREAD = np.array([2.16, math.radians(3.6), 0, 1.35, math.radians(8.6), 0])
OTHER_STARTS = [
    SPREAD * (a, b, 0, c, d, 0)
    for a, b, c, d in itertools.product((-0.9, -0.5, 0, 0.5, 0.9), repeat=4)
]
BLIND = neat.Settings(
    recurrent=0.8, power=3, weight_spread=3, add_link=0.5, add_node=0.03, activations=("tanh",)
)


@njit
def derivatives(state, force, rates):
    mass = CART
    for pole, (weight, half) in enumerate(POLES):
        sin, cos, spin = math.sin(state[1 + pole]), math.cos(state[1 + pole]), state[4 + pole]
        pull = FRICTION * spin / (weight * half) + GRAVITY * sin
        force += weight * (half * spin**2 * sin + 0.75 * cos * pull)
        mass += weight * (1 - 0.75 * cos**2)
        rates[1 + pole], rates[4 + pole] = cos, pull
    rates[3] = force / mass
    for pole, (_, half) in enumerate(POLES):
        rates[4 + pole] = -0.75 * (rates[3] * rates[1 + pole] + rates[4 + pole]) / half
    for axis in range(3):
        rates[axis] = state[3 + axis]


@njit
def tick(state, force, work):
    """One step of Runge-Kutta."""
    trial, rates = work[4], work[:4]
    derivatives(state, force, rates[0])
    for stage, share in enumerate((0.5, 0.5, 1.0)):
        for i in range(6):
            trial[i] = state[i] + share * TICK * rates[stage, i]
        derivatives(trial, force, rates[stage + 1])
    for i in range(6):
        state[i] += TICK / 6 * (rates[0, i] + 2 * (rates[1, i] + rates[2, i]) + rates[3, i])


@njit
def balance(net, start, most):
    """The steps that it lasts, and how much it moved in the last 100 of them."""
    state, work, wiggles = start.copy(), np.empty((5, 6)), np.zeros(100)
    neat.reset(net)
    for steps in range(most):
        if abs(state[0]) > TRACK or max(abs(state[1]), abs(state[2])) > FALLEN:
            return steps, wiggles.sum()
        for i in range(len(net.inputs)):
            net.inputs[i] = state[i] / SCALE[i]
        neat.step(net)
        tick(state, FORCE * net.outputs[0], work)
        tick(state, FORCE * net.outputs[0], work)
        wiggles[steps % 100] = abs(state[0]) + abs(state[1]) + abs(state[3]) + abs(state[4])
    return most, wiggles.sum()


def lasting(net, seed):
    return balance(net, SEEING_START, SOLVED)[0]


def calmness(net, seed):
    start = SPREAD * np.random.default_rng(seed).uniform(-0.9, 0.9, 6)
    steps, wiggle = balance(net, start, BRIEFLY)
    return steps + (1 / wiggle if steps == BRIEFLY else 0)


def generality(net):
    if balance(net, BLIND_START, SOLVED)[0] < SOLVED:
        return 0
    return sum(balance(net, start, BRIEFLY)[0] == BRIEFLY for start in OTHER_STARTS)


def evaluations_to_solve(blind, seed):
    """Those of the populations that failed count too."""
    if blind:
        task, goal = partial(neat.evolve, calmness, 3, 1, BLIND, judge=generality), 200
    else:
        task, goal = partial(neat.evolve, lasting, 6, 1), SOLVED
    evaluations, seeds = 0, itertools.count(1000 * seed)
    while True:
        run = task(target=goal, generations=80, seed=next(seeds), workers=0)
        evaluations += run.evaluations
        if run.score >= goal:
            return evaluations


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--blind", action="store_true")
    parser.add_argument("--runs", type=int, default=50)
    given = parser.parse_args()
    mean = statistics.mean(evaluations_to_solve(given.blind, seed) for seed in range(given.runs))
    print(f"Solved {given.runs} times, in {mean:,.0f} evaluations on average.")
