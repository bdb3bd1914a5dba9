"""Where to draw the nodes of a genome."""

import functools
import graphlib
from collections import defaultdict

from sparring.neat.genome import Genome


@functools.lru_cache(maxsize=8)
def places(genome: Genome) -> dict[int, tuple[float, float]]:
    """By node, in the order of `Net.values`: from 0 to 1 rightwards, and downwards."""
    hidden = [node.id for node in genome.nodes[genome.outputs :]]
    feeders: dict[int, set[int]] = {node: set() for node in hidden}
    for link in genome.links:
        if link.enabled and not link.recurrent and {link.source, link.target} <= feeders.keys():
            feeders[link.target].add(link.source)
    depths: dict[int, int] = {}
    for node in graphlib.TopologicalSorter(feeders).static_order():
        depths[node] = 1 + max((depths[feeder] for feeder in feeders[node]), default=0)
    last = 1 + max(depths.values(), default=0)
    outputs = range(genome.inputs, genome.inputs + genome.outputs)
    depths |= dict.fromkeys(range(genome.inputs), 0) | dict.fromkeys(outputs, last)
    columns = defaultdict(list)
    for node in sorted(depths):
        columns[depths[node]].append(node)
    found = {
        node: (depth / last, (row + 0.5) / len(nodes))
        for depth, nodes in columns.items()
        for row, node in enumerate(nodes)
    }
    return dict(sorted(found.items()))
