"""NEAT, the evolution of nets and their shapes, for any task.

>>> from sparring import neat
>>> def fitness(net, seed):
...     return -abs(net.activate([1.0])[0] - 0.5)
>>> run = neat.evolve(fitness, inputs=1, outputs=1, target=-0.01, seed=1, workers=0)
>>> round(float(run.champion.compile().activate([1.0])[0]), 1)
0.5
"""

from sparring.neat.evolution import evolve
from sparring.neat.genome import Genome, Link, Node
from sparring.neat.net import Net, reset, step
from sparring.neat.pictures import draw, plot
from sparring.neat.population import Population
from sparring.neat.run import Run
from sparring.neat.settings import Settings

__all__ = [
    "Genome",
    "Link",
    "Net",
    "Node",
    "Population",
    "Run",
    "Settings",
    "draw",
    "evolve",
    "plot",
    "reset",
    "step",
]
