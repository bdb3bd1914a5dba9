"""NEAT on one core, beside neat-python 2.0.0 in the same run.

    python benchmarks/evolution.py

Both step the same recurrent net of 18 inputs, 10 hidden nodes and 3 outputs, and must agree on its
outputs. Both breed 1,000 genomes of 18 inputs and 3 outputs, species included, from random fitness.
"""

import time

import numpy as np
from numba import njit
from peers import ask_peer

from sparring import neat

PEER = "neat-python==2.0.0"
INPUTS, HIDDEN, OUTPUTS = 18, 10, 3
POPULATION, GENERATIONS, ROUNDS = 1000, 10, 3


def recurrent_genome(rng: np.random.Generator) -> neat.Genome:
    """In neat-python a link between nodes always carries the step before, so ours do too."""
    outputs = range(INPUTS, INPUTS + OUTPUTS)
    hidden = range(outputs.stop, outputs.stop + HIDDEN)
    nodes = [neat.Node(node, rng.normal(), "sigmoid") for node in (*outputs, *hidden)]
    ends = [(source, target) for source in range(INPUTS) for target in hidden]
    ends += [(source, target) for source in hidden for target in (*outputs, *hidden)]
    links = [neat.Link(a, b, rng.normal(0, 0.3), recurrent=a >= INPUTS) for a, b in ends]
    return neat.Genome(INPUTS, OUTPUTS, nodes, links)


@njit
def in_a_kernel(net: neat.Net, rows: np.ndarray) -> None:
    for row in rows:
        for i in range(len(row)):
            net.inputs[i] = row[i]
        neat.step(net)


def from_python(net: neat.Net, rows: np.ndarray) -> None:
    for row in rows:
        net.activate(row)


def activations() -> None:
    rng = np.random.default_rng(1)
    genome, rows = recurrent_genome(rng), rng.normal(size=(5000, INPUTS))
    job = {"nodes": genome.nodes, "links": genome.links, "rows": rows.tolist()}
    peers = [ask_peer(PEER, "evolution_peer.py", "activate", **job) for _ in range(ROUNDS)]
    peer = len(rows) / min(each["seconds"] for each in peers)
    for way, given in (in_a_kernel, np.tile(rows, (100, 1))), (from_python, rows):
        net, times = genome.compile(), []
        for _ in range(ROUNDS + 1):
            began = time.process_time()
            way(net, given)
            times.append(time.process_time() - began)
        assert np.allclose(net.outputs, peers[0]["outputs"])
        ours, name = len(given) / min(times), way.__name__.replace("_", " ")
        print(f"activations {name}: {ours:,.0f} a second, peer {peer:,.0f}: {ours / peer:.0f}×")


def breeding() -> None:
    rng, settings = np.random.default_rng(1), neat.Settings(population=POPULATION, recurrent=0.2)
    population = neat.Population.first(INPUTS, OUTPUTS, settings).breed(rng.random(POPULATION))
    began = time.process_time()
    for _ in range(GENERATIONS):
        population = population.breed(rng.random(len(population.genomes)))
    ours = (time.process_time() - began) / GENERATIONS
    job = {"inputs": INPUTS, "outputs": OUTPUTS, "size": POPULATION, "generations": GENERATIONS}
    peer = ask_peer(PEER, "evolution_peer.py", "breed", **job)["seconds"] / GENERATIONS
    print(f"breeding: {1000 * ours:.1f} ms, peer {1000 * peer:.0f} ms: {peer / ours:.0f}×")


if __name__ == "__main__":
    activations()
    breeding()
