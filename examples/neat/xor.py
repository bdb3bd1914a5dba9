"""XOR, the smallest task that needs a hidden node.

python examples/neat/xor.py [RUNS]
"""

import statistics
import sys

from sparring import neat

CASES = {(0, 0): 0, (0, 1): 1, (1, 0): 1, (1, 1): 0}
SETTINGS = neat.Settings(output_activation="sigmoid")


def fitness(net: neat.Net, seed: int) -> float:
    return -sum((net.activate(inputs)[0] - answer) ** 2 for inputs, answer in CASES.items())


def right_answers(net: neat.Net) -> float:
    return sum((net.activate(inputs)[0] >= 0.5) == answer for inputs, answer in CASES.items())


def solve(seed: int) -> neat.Run:
    return neat.evolve(
        fitness,
        2,
        1,
        SETTINGS,
        judge=right_answers,
        target=4,
        generations=300,
        seed=seed,
        workers=0,
    )


if __name__ == "__main__":
    runs = [solve(seed) for seed in range(int(sys.argv[1]) if sys.argv[1:] else 100)]
    solved = sum(run.score == 4 for run in runs)
    evaluations = statistics.mean(run.evaluations for run in runs)
    print(f"Solved {solved} of {len(runs)}, in {evaluations:,.0f} evaluations on average.")
