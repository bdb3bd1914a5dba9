"""Crossover and mutation: one kernel call makes a whole generation.

A child is built in place at the end of the new generation's genes, so each operator takes that
tail of the array with the number of genes in it, and returns the new number. Chance comes from an
array of uniform numbers and one of normal ones, both drawn by NumPy.
"""

import math
from typing import NamedTuple

import numpy as np

from sparring.core.kernels import inlined, kernel
from sparring.neat.genes import (
    ACTIVATIONS,
    GENE,
    Floats,
    Genes,
    Ints,
    ends_of,
    innovation_of,
    is_link,
    locate,
)
from sparring.neat.settings import Settings

CLONE = -1
"""In place of a father: the child is its mother, unchanged."""

_GROWTH = 4  # The most genes that a child gains: a node with two links, and one more link.
_TRIES = 8  # At finding two nodes to link.
_DRAWS_A_GENE, _DRAWS_A_CHILD = 3, 24 + 3 * _TRIES  # The most uniform numbers that they use.
_UNIFORM, _NORMAL, _NEXT_NODE, _SPLITS = range(4)


class _Rates(NamedTuple):
    weight_spread: float
    weight_limit: float
    perturb: float
    power: float
    power_range: float
    replace: float
    add_node: float
    remove_node: float
    add_link: float
    remove_link: float
    change_activation: float
    recurrent: float
    blend: float


class _Workspace(NamedTuple):
    inputs: int
    outputs: int
    rates: _Rates
    activations: Ints
    uniform: Floats
    normal: Floats
    counters: Ints
    splits: Ints
    """The links that were split in this generation, in the order of their new nodes."""
    scratch: Ints


def breed(
    genes: Genes,
    starts: Ints,
    parents: Ints,
    shape: tuple[int, int],
    next_node: int,
    settings: Settings,
    rng: np.random.Generator,
) -> tuple[Genes, Ints, int]:
    """The children's genes, where each child starts, and the next unused node number.

    Genome `i` is `genes[starts[i] : starts[i + 1]]`. A row of `parents` holds a mother, whose
    structure the child inherits, and a father: another genome, the mother again, or `CLONE`.
    """
    sizes = np.diff(starts)[parents[:, 0]] + _GROWTH
    room = int(sizes.sum())
    work = _Workspace(
        *shape,
        _Rates(*(float(getattr(settings, name)) for name in _Rates._fields)),
        np.array([ACTIVATIONS.index(name) for name in settings.activations], np.int64),
        rng.random(_DRAWS_A_GENE * room + _DRAWS_A_CHILD * len(parents)),
        rng.standard_normal(room),
        np.array([0, 0, next_node, 0], np.int64),
        np.empty(len(parents), np.int64),
        np.empty(sizes.max(), np.int64),
    )
    children, places = np.empty(room, GENE), np.zeros(len(parents) + 1, np.int64)
    _breed(genes, starts, parents, children, places, work)
    return children[: places[-1]], places, int(work.counters[_NEXT_NODE])


@kernel
def _breed(
    genes: Genes, starts: Ints, parents: Ints, children: Genes, places: Ints, work: _Workspace
) -> None:
    rates = work.rates
    for index in range(len(parents)):
        mother, father = parents[index, 0], parents[index, 1]
        child, count = children[places[index] :], starts[mother + 1] - starts[mother]
        for each in range(count):
            child[each] = genes[starts[mother] + each]
        if father != CLONE:
            if father != mother:
                _crossover(child, count, genes[starts[father] : starts[father + 1]], work)
            if _uniform(work) < rates.perturb:
                _perturb(child, count, work)
            if _uniform(work) < rates.change_activation:
                node = _pick(child, count, False, work)
                if node >= 0:
                    child[node]["trait"] = _any_activation(work)
            if _uniform(work) < rates.remove_node:
                count = _remove(child, count, _pick(child, count, False, work))
            if _uniform(work) < rates.remove_link:
                count = _remove(child, count, _pick(child, count, True, work))
            if _uniform(work) < rates.add_node:
                count = _add_node(child, count, work)
            if _uniform(work) < rates.add_link:
                count = _add_link(child, count, work)
        places[index + 1] = places[index] + count


@kernel
def _crossover(child: Genes, count: int, father: Genes, work: _Workspace) -> None:
    """Genes that both parents have are picked from either, or set on the line through the two."""
    blending, share = _uniform(work) < work.rates.blend, 2 * _uniform(work) - 1
    at = 0
    for index in range(count):
        gene = child[index]
        while at < len(father) and father[at]["innovation"] < gene["innovation"]:
            at += 1
        if at == len(father) or father[at]["innovation"] != gene["innovation"]:
            continue
        if blending:
            value = gene["value"] + share * (father[at]["value"] - gene["value"])
            gene["value"] = _limited(value, work)
        elif _uniform(work) < 0.5:
            gene["value"] = father[at]["value"]
            if not is_link(gene["innovation"]):
                gene["trait"] = father[at]["trait"]


@kernel
def _perturb(child: Genes, count: int, work: _Workspace) -> None:
    """Each child draws how many values it changes and how far, so no one scale must fit a task."""
    rates = work.rates
    power = rates.power * math.exp(-_uniform(work) * math.log(rates.power_range))
    share = math.exp(-_uniform(work) * math.log(count))
    certain = _below(count, work)
    for index in range(count):
        if _uniform(work) < share or index == certain:
            if _uniform(work) < rates.replace:
                value = rates.weight_spread * _normal(work)
            else:
                value = child[index]["value"] + power * _normal(work)
            child[index]["value"] = _limited(value, work)


@kernel
def _add_node(child: Genes, count: int, work: _Workspace) -> int:
    """Children that split the same link in one generation get the same node."""
    split = _pick(child, count, True, work)
    if split < 0 or not child[split]["trait"]:
        return count
    innovation, weight = child[split]["innovation"], child[split]["value"]
    child[split]["trait"] = 0
    counters, at = work.counters, 0
    while at < counters[_SPLITS] and work.splits[at] != innovation:
        at += 1
    if at == counters[_SPLITS]:
        work.splits[at] = innovation
        counters[_SPLITS] += 1
        counters[_NEXT_NODE] += 1
    node = counters[_NEXT_NODE] - counters[_SPLITS] + at
    target, source, recurrent = ends_of(innovation)
    count = _put(child, count, innovation_of(node, -1, 0), 0.0, _any_activation(work))
    count = _put(child, count, innovation_of(node, source, recurrent), 1.0, 1)
    return _put(child, count, innovation_of(target, node, 0), weight, 1)


@kernel
def _add_link(child: Genes, count: int, work: _Workspace) -> int:
    inputs, recurrent = work.inputs, int(_uniform(work) < work.rates.recurrent)
    for _ in range(_TRIES):
        nodes = 0
        for index in range(count):
            if not is_link(child[index]["innovation"]):
                work.scratch[nodes] = ends_of(child[index]["innovation"])[0]
                nodes += 1
        target, source = work.scratch[_below(nodes, work)], _below(inputs + nodes, work)
        if source >= inputs:
            source = work.scratch[source - inputs]
            is_output = source < inputs + work.outputs
            if not recurrent and (is_output or _feeds(child, count, target, source, work)):
                continue
        innovation = innovation_of(target, source, recurrent)
        at = locate(child, count, innovation)
        if at == count or child[at]["innovation"] != innovation:
            weight = _limited(work.rates.weight_spread * _normal(work), work)
            return _put(child, count, innovation, weight, 1)
        if not child[at]["trait"]:
            child[at]["trait"] = 1
            break
    return count


@kernel
def _feeds(child: Genes, count: int, first: int, last: int, work: _Workspace) -> bool:
    """Whether forward links lead from `first` to `last`. Disabled ones count: they may return."""
    found, done, size = work.scratch, 0, 1
    found[0] = last
    while done < size:
        if found[done] == first:
            return True
        index = locate(child, count, innovation_of(found[done], -1, 0)) + 1
        while index < count and is_link(child[index]["innovation"]):
            _, source, recurrent = ends_of(child[index]["innovation"])
            if source >= work.inputs and not recurrent:
                found[size], at = source, 0
                while found[at] != source:
                    at += 1
                size += at == size
            index += 1
        done += 1
    return False


@kernel
def _pick(child: Genes, count: int, link: bool, work: _Workspace) -> int:
    """The index of any link, or of any hidden node. -1 if there is none."""
    hidden, found = innovation_of(work.inputs + work.outputs, -1, 0), 0
    for index in range(count):
        innovation = child[index]["innovation"]
        if is_link(innovation) == link and (link or innovation >= hidden):
            work.scratch[found] = index
            found += 1
    return int(work.scratch[_below(found, work)]) if found else -1


@kernel
def _put(child: Genes, count: int, innovation: int, value: float, trait: int) -> int:
    at = locate(child, count, innovation)
    for index in range(count, at, -1):
        child[index] = child[index - 1]
    child[at]["innovation"], child[at]["value"], child[at]["trait"] = innovation, value, trait
    return count + 1


@kernel
def _remove(child: Genes, count: int, at: int) -> int:
    """Take out a link, or a node with its links."""
    if at < 0:
        return count
    innovation, kept = child[at]["innovation"], 0
    node = -2 if is_link(innovation) else ends_of(innovation)[0]
    for index in range(count):
        target, source, _ = ends_of(child[index]["innovation"])
        if index != at and target != node and source != node:
            child[kept] = child[index]
            kept += 1
    return kept


@inlined
def _uniform(work: _Workspace) -> float:
    work.counters[_UNIFORM] += 1
    return float(work.uniform[work.counters[_UNIFORM] - 1])


@inlined
def _normal(work: _Workspace) -> float:
    work.counters[_NORMAL] += 1
    return float(work.normal[work.counters[_NORMAL] - 1])


@inlined
def _below(count: int, work: _Workspace) -> int:
    return int(_uniform(work) * count)


@inlined
def _any_activation(work: _Workspace) -> int:
    return int(work.activations[_below(len(work.activations), work)])


@inlined
def _limited(value: float, work: _Workspace) -> float:
    return min(max(value, -work.rates.weight_limit), work.rates.weight_limit)
