"""A small multilayer perceptron that runs inside kernels, on many cases at once.

Inputs and outputs have a row for each feature and a column for each case, so that the inner loops
run along a row and compile to vector instructions.
"""

import numpy as np

from sparring.core.kernels import kernel
from sparring.games.generals.engine.layout import Ints, Record

_UNROLLED = 8


def network(inputs: int, first: int, second: int, outputs: int) -> np.dtype[np.void]:
    """The record of a network with two hidden layers. Each layer takes a multiple of 8 inputs."""
    assert inputs % _UNROLLED == first % _UNROLLED == second % _UNROLLED == 0
    return np.dtype(
        [
            ("low", "f4", inputs),  # The range of each input in training.
            ("high", "f4", inputs),
            ("weights1", "f4", (first, inputs)),
            ("biases1", "f4", first),
            ("weights2", "f4", (second, first)),
            ("biases2", "f4", second),
            ("weights3", "f4", (outputs, second)),
            ("biases3", "f4", outputs),
        ],
        align=True,
    )


@kernel
def evaluate(net: Record, values: Ints, spare: Ints, cases: int) -> None:
    """Read inputs from the rows of `values`, and leave the outputs in the first rows of `spare`.

    Both are overwritten. Inputs are held to their range in training, so it never extrapolates.
    """
    for index in range(len(net.low)):
        row, low, high = values[index], net.low[index], net.high[index]
        for case in range(cases):
            row[case] = min(high, max(low, row[case]))
    _layer(net.weights1, net.biases1, values, spare, cases, 0.0)
    _layer(net.weights2, net.biases2, spare, values, cases, 0.0)
    _layer(net.weights3, net.biases3, values, spare, cases, -np.inf)


@kernel
def _layer(weights: Ints, biases: Ints, x: Ints, y: Ints, cases: int, floor: float) -> None:
    least = np.float32(floor)
    for unit in range(len(biases)):
        out, w = y[unit], weights[unit]
        for case in range(cases):
            out[case] = biases[unit]
        for i in range(0, len(w), _UNROLLED):
            w0, w1, w2, w3 = w[i], w[i + 1], w[i + 2], w[i + 3]
            w4, w5, w6, w7 = w[i + 4], w[i + 5], w[i + 6], w[i + 7]
            x0, x1, x2, x3 = x[i], x[i + 1], x[i + 2], x[i + 3]
            x4, x5, x6, x7 = x[i + 4], x[i + 5], x[i + 6], x[i + 7]
            for case in range(cases):
                one = (w0 * x0[case] + w1 * x1[case]) + (w2 * x2[case] + w3 * x3[case])
                two = (w4 * x4[case] + w5 * x5[case]) + (w6 * x6[case] + w7 * x7[case])
                out[case] += one + two
        for case in range(cases):
            out[case] = max(least, out[case])
