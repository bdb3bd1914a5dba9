"""The neat-python side of `evolution.py`. It runs in that package's own environment."""

import argparse
import json
import random
import sys
import tempfile
import time
from pathlib import Path

import neat
from neat.activations import sigmoid_activation

STEEPNESS = 5  # Its sigmoid is that of five times the sum.

# Its rates are those of our defaults, where it has the like.
CONFIG = """
[NEAT]
fitness_criterion = max
fitness_threshold = 2
no_fitness_termination = True
pop_size = {size}
reset_on_extinction = False
[DefaultSpeciesSet]
compatibility_threshold = 3
[DefaultStagnation]
species_fitness_func = max
max_stagnation = 20
species_elitism = 2
[DefaultReproduction]
elitism = 1
survival_threshold = 0.2
min_species_size = 2
[DefaultGenome]
num_inputs = {inputs}
num_outputs = {outputs}
num_hidden = 0
feed_forward = False
initial_connection = full_direct
single_structural_mutation = False
structural_mutation_surer = default
compatibility_disjoint_coefficient = 1
compatibility_weight_coefficient = 0.4
conn_add_prob = 0.3
conn_delete_prob = 0.05
node_add_prob = 0.1
node_delete_prob = 0.02
activation_default = tanh
activation_options = tanh relu gauss
activation_mutate_rate = 0.05
aggregation_default = sum
aggregation_options = sum
aggregation_mutate_rate = 0
enabled_default = True
enabled_mutate_rate = 0
enabled_rate_to_true_add = 0
enabled_rate_to_false_add = 0
"""
NUMBER = """
{0}_init_type = gaussian
{0}_init_mean = {1}
{0}_init_stdev = {2}
{0}_min_value = -30
{0}_max_value = 30
{0}_mutate_power = 0.5
{0}_mutate_rate = {3}
{0}_replace_rate = {4}
"""
NUMBERS = ("weight", 0, 1, 0.8, 0.02), ("bias", 0, 1, 0.8, 0.02), ("response", 1, 0, 0, 0)


def activate(nodes, links, rows):
    def reads(node):
        return [
            (each["source"], each["weight"] / STEEPNESS) for each in links if each["target"] == node
        ]

    evaluations = [
        (each["id"], sigmoid_activation, sum, each["bias"] / STEEPNESS, 1.0, reads(each["id"]))
        for each in nodes
    ]
    inputs, outputs = list(range(len(rows[0]))), [each["id"] for each in nodes[:3]]
    net = neat.nn.RecurrentNetwork(inputs, outputs, evaluations)
    began = time.process_time()
    for row in rows:
        last = net.activate(row)
    return {"seconds": time.process_time() - began, "outputs": last}


def breed(generations, **shape):
    def score(genomes, _):
        for _, genome in genomes:
            genome.fitness = random.random()

    random.seed(1)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "config")
        path.write_text(CONFIG.format(**shape) + "".join(NUMBER.format(*each) for each in NUMBERS))
        parts = neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation
        population = neat.Population(neat.Config(neat.DefaultGenome, *parts, str(path)))
    began = time.process_time()
    population.run(score, generations)
    return {"seconds": time.process_time() - began}


if __name__ == "__main__":
    tasks, parser = {"activate": activate, "breed": breed}, argparse.ArgumentParser()
    parser.add_argument("task", choices=tasks)
    print(json.dumps(tasks[parser.parse_args().task](**json.load(sys.stdin))))
