"""Sorting genomes into species, and sharing the next generation among them."""

import math

import msgspec
import numpy as np

from sparring.core.kernels import kernel
from sparring.neat.genes import Floats, Genes, Ints
from sparring.neat.settings import Settings

_STEERING = 0.15  # The threshold's relative change when there are e times too many species.
_THRESHOLDS = 1e-3, 1e9
_UNMATCHED = 4.0  # The distance that two genomes with no gene in common would have.


class Species(msgspec.Struct, frozen=True):
    id: int
    improved: int
    """The generation in which it arose, or last set a record."""
    record: float | None = None


@kernel
def distance(a: Genes, b: Genes, weight_distance: float) -> float:
    """From the share of genes that do not match, and the mean difference of those that do."""
    i = j = matching = unlike = 0
    difference = 0.0
    while i < len(a) and j < len(b):
        if a[i]["innovation"] < b[j]["innovation"]:
            i += 1
        elif a[i]["innovation"] > b[j]["innovation"]:
            j += 1
        else:
            difference += abs(a[i]["value"] - b[j]["value"])
            unlike += a[i]["trait"] != b[j]["trait"]
            i, j, matching = i + 1, j + 1, matching + 1
    union = len(a) + len(b) - matching
    structure = _UNMATCHED * (union - matching + unlike) / union
    return structure + weight_distance * difference / max(matching, 1)


def assign(
    genes: Genes, starts: Ints, leaders: Ints, threshold: float, settings: Settings
) -> tuple[Ints, list[int]]:
    """The species of each genome, and the genome that leads each species.

    The old `leaders` go first, best first, and then all others. Each joins the nearest leader so
    far, or leads a species itself if that is `threshold` away and there are not yet twice as many
    as wanted. So a rising threshold merges species, and a falling one splits them.
    """
    order = np.concatenate([leaders, np.delete(np.arange(len(starts) - 1), leaders)])
    members, found = np.empty_like(order), np.empty(2 * settings.species, np.int64)
    count = _assign(genes, starts, order, members, found, threshold, settings.weight_distance)
    return members, found[:count].tolist()


def steered(threshold: float, count: int, settings: Settings) -> float:
    """The threshold for the next generation, given that this one has `count` species."""
    threshold *= math.exp(_STEERING * math.log(count / settings.species))
    return min(max(threshold, _THRESHOLDS[0]), _THRESHOLDS[1])


def allot(weights: Floats, total: int) -> Ints:
    """Whole numbers of at least 1 that add up to `total`, in proportion to `weights`."""
    edges = np.rint(np.cumsum(weights) / weights.sum() * (total - len(weights))).astype(np.int64)
    shares: Ints = 1 + np.diff(edges, prepend=0)
    return shares


@kernel
def _assign(
    genes: Genes,
    starts: Ints,
    order: Ints,
    members: Ints,
    leaders: Ints,
    threshold: float,
    weight_distance: float,
) -> int:
    count = 0
    for index in order:
        genome, least = genes[starts[index] : starts[index + 1]], math.inf
        for species in range(count):
            leader = genes[starts[leaders[species]] : starts[leaders[species] + 1]]
            gap = distance(genome, leader, weight_distance)
            if gap < least:
                members[index], least = species, gap
        if least >= threshold and count < len(leaders):
            members[index], leaders[count] = count, index
            count += 1
    return count
