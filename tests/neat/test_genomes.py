import json
import math
import pickle

import numba
import numpy as np
import pytest

from sparring import SparringError, UsageError, neat
from sparring.neat import Genome, Link, Node, Population, Settings
from sparring.neat.genes import ACTIVATIONS

FUNCTIONS = {
    "identity": lambda x: x,
    "sigmoid": lambda x: (1 + math.tanh(x / 2)) / 2,
    "tanh": math.tanh,
    "relu": lambda x: max(x, 0),
    "gauss": lambda x: math.exp(-x * x),
    "sine": math.sin,
    "abs": abs,
}
WILD = Settings(population=40, add_node=0.6, add_link=0.9, recurrent=0.3, activations=ACTIVATIONS)


@pytest.fixture(scope="module")
def generations():
    rng, found = np.random.default_rng(0), [Population.first(3, 2, WILD, seed=1)]
    for _ in range(40):
        found.append(found[-1].breed(rng.random(40)))
    return found


def plain_step(genome, inputs, before):
    values, nodes = dict(enumerate(inputs)), {node.id: node for node in genome.nodes}
    links = [link for link in genome.links if link.enabled]

    def value(id):
        if id not in values:
            total = nodes[id].bias + sum(
                link.weight * (before.get(link.source, 0) if link.recurrent else value(link.source))
                for link in links
                if link.target == id
            )
            values[id] = FUNCTIONS[nodes[id].activation](total)
        return values[id]

    return {id: value(id) for id in [*range(genome.inputs), *nodes]}


def test_the_first_nets_have_inputs_wired_straight_to_outputs(generations):
    wires = {(link.source, link.target) for link in generations[0].genomes[0].links}
    assert wires == {(source, target) for source in range(3) for target in (3, 4)}


def test_every_child_is_a_sound_net_and_shapes_change(generations):
    for population in generations:
        assert len(population) == sum(population.species_sizes.values()) == 40
        for genome in population.genomes:
            assert Genome(3, 2, genome.nodes, genome.links) == genome
    last = generations[-1].genomes
    assert len({node.activation for genome in last for node in genome.nodes}) > 3
    assert any(link.recurrent for genome in last for link in genome.links)


def test_a_compiled_net_computes_what_its_genome_says(generations):
    rng = np.random.default_rng(1)
    for genome in generations[-1].genomes:
        net, memory = genome.compile(), {}
        for inputs in rng.normal(size=(4, 3)):
            memory = plain_step(genome, inputs, memory)
            assert net.activate(inputs) == pytest.approx([memory[3], memory[4]], abs=1e-7)


def test_a_users_kernel_steps_a_net_with_its_memory():
    @numba.njit
    def count(net, steps):
        neat.reset(net)
        for _ in range(steps):
            net.inputs[0] = 2
            neat.step(net)
        return net.outputs[0]

    net = Genome(1, 1, [Node(1)], [Link(0, 1, 1.0), Link(1, 1, 1.0, recurrent=True)]).compile()
    assert (count(net, 5), count(net, 2)) == (10, 4)
    assert pickle.loads(pickle.dumps(net)).activate([1])[0] == 5


def test_the_same_split_in_one_generation_is_the_same_innovation():
    settings = Settings(population=50, add_node=1, add_link=0, remove_link=0)
    children = Population.first(1, 1, settings).breed(np.arange(50)).genomes
    assert {node.id for child in children for node in child.nodes} == {1, 2}


def test_the_threshold_steers_the_number_of_species():
    rng, counts = np.random.default_rng(0), {}
    for wanted in (3, 12):
        population, seen = Population.first(4, 2, Settings(species=wanted)), []
        for _ in range(80):
            population = population.breed(rng.random(len(population)))
            seen.append(len(population.species))
        counts[wanted] = np.mean(seen[30:])
    assert counts == pytest.approx({3: 3, 12: 12}, rel=0.35)


def test_a_genome_is_json_and_can_be_drawn(generations, tmp_path):
    genome = max(generations[-1].genomes, key=lambda each: each.size)
    genome.save(path := tmp_path / "net.json")
    assert json.loads(path.read_text())["version"] == 1
    path.write_text(path.read_text().replace("\n", "\r\n"), "utf-8-sig")
    assert Genome.load(path) == genome
    neat.draw(genome, tmp_path / "net.svg", ["$x", "y", "z"])
    assert "$x" in (tmp_path / "net.svg").read_text()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "version 2; upgrade"),
        ({"nodes": []}, "node 1, which is an output, is missing"),
        ({"links": [{"source": 1, "target": 1, "weight": 1}]}, "form a loop"),
        ({"links": [{"source": 7, "target": 1, "weight": 1}]}, "the link from 7 to 1"),
        ({"links": [{"source": 0, "target": 1, "weight": math.nan}]}, "weight nan"),
    ],
)
def test_a_bad_genome_is_refused(tmp_path, change, cause):
    Genome(1, 1, [Node(1)], []).save(path := tmp_path / "net.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(SparringError, match=cause):
        Genome.load(path)


def test_settings_come_from_toml(tmp_path):
    (path := tmp_path / "neat.toml").write_text(
        'population = 12\r\nactivations = ["sine"]', "utf-16"
    )
    assert Settings.load(path) == Settings(population=12, activations=("sine",))
    path.write_text("populaton = 12")
    with pytest.raises(UsageError, match=r"neat\.toml.*Did you mean 'population'"):
        Settings.load(path)
