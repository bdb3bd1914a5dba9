"""One generation, and how the next comes from it."""

import itertools
import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sparring.core.errors import UsageError
from sparring.core.seeds import derive
from sparring.neat.breeding import CLONE, breed
from sparring.neat.genes import ACTIVATIONS, GENE, Floats, Genes, Ints, pack
from sparring.neat.genome import MOST_INPUTS, Genome
from sparring.neat.settings import Settings
from sparring.neat.species import Species, allot, assign, distance, steered


@dataclass(frozen=True, eq=False, repr=False)
class Population:
    """A generation of genomes. Score `genomes` in any way, and `breed` gives the next one."""

    inputs: int
    outputs: int
    settings: Settings
    seed: int
    generation: int
    """Counted from 1."""
    genes: Genes
    starts: Ints
    """Genome `i` is `genes[starts[i] : starts[i + 1]]`."""
    species: tuple[Species, ...]
    members: Ints
    """For each genome, its place in `species`."""
    threshold: float
    next_node: int
    next_species: int

    @classmethod
    def first(
        cls, inputs: int, outputs: int, settings: Settings | None = None, seed: int = 0
    ) -> Self:
        """Nets with random weights, in which every input is wired straight to every output."""
        if not (0 < inputs <= MOST_INPUTS and 0 < outputs <= MOST_INPUTS):
            raise UsageError(
                f"A net has 1 to {MOST_INPUTS} inputs and outputs, not {inputs} and {outputs}."
            )
        settings = settings or Settings()
        rng = np.random.default_rng(derive(seed, "first"))
        table = np.ones((settings.population, outputs, 1 + inputs), GENE)
        targets = np.arange(inputs, inputs + outputs, dtype=np.int64)[:, None]
        table["innovation"] = pack(targets, np.arange(-1, inputs))
        table["trait"][..., 0] = ACTIVATIONS.index(settings.output_activation)
        values = rng.normal(0, settings.weight_spread, table.shape)
        table["value"] = values.clip(-settings.weight_limit, settings.weight_limit)
        rows = table.reshape(settings.population, -1)
        gaps = [distance(rows[0], other, settings.weight_distance) for other in rows[1:20]]
        threshold = steered(float(np.median(gaps)), settings.species, settings)
        starts = np.arange(settings.population + 1, dtype=np.int64) * rows.shape[1]
        members, leaders = assign(rows.ravel(), starts, np.zeros(1, np.int64), threshold, settings)
        return cls(
            inputs,
            outputs,
            settings,
            seed,
            generation=1,
            genes=rows.ravel(),
            starts=starts,
            species=tuple(Species(number, 1) for number in range(len(leaders))),
            members=members,
            threshold=threshold,
            next_node=inputs + outputs,
            next_species=len(leaders),
        )

    def __len__(self) -> int:
        return len(self.members)

    @property
    def genomes(self) -> list[Genome]:
        """The genomes of this generation, in the order in which `breed` takes their scores."""
        spans = itertools.pairwise(self.starts.tolist())
        return [Genome._of(self.inputs, self.outputs, self.genes[a:b].copy()) for a, b in spans]

    @property
    def species_sizes(self) -> dict[int, int]:
        """The size of each species, by its id."""
        sizes = np.bincount(self.members).tolist()
        return {each.id: size for each, size in zip(self.species, sizes, strict=True)}

    def breed(self, fitness: ArrayLike) -> Self:
        """The next generation, given a fitness for each genome. Higher is better.

        Only their order counts, so any scale and sign will do. NaN and infinities rank last.
        """
        scores = np.asarray(fitness, np.float64)
        if scores.shape != (len(self),):
            raise UsageError(f"Expected {len(self)} fitnesses, not an array of {scores.shape}.")
        scores = np.where(np.isfinite(scores), scores, -math.inf)
        settings = self.settings
        rng = np.random.default_rng(derive(self.seed, "breed", self.generation))
        # Of equals the later one leads, and that is never an elite: a plateau can be crossed.
        order = np.argsort(scores, kind="stable")[::-1]
        survivors = self._survivors(scores, order)
        parents, leaders = _select_parents(
            [ranked for _, ranked in survivors], scores, order, settings, rng
        )
        shape = self.inputs, self.outputs
        genes, starts, next_node = breed(
            self.genes, self.starts, parents, shape, self.next_node, settings, rng
        )
        threshold = steered(self.threshold, len(self.species), settings)
        old = {leader: each for leader, (each, _) in zip(leaders.tolist(), survivors, strict=True)}
        members, led_by = assign(genes, starts, leaders, threshold, settings)
        ids = itertools.count(self.next_species)
        species = [old.get(leader) or Species(next(ids), self.generation + 1) for leader in led_by]
        return replace(
            self,
            generation=self.generation + 1,
            genes=genes,
            starts=starts,
            species=tuple(species),
            members=members,
            threshold=threshold,
            next_node=next_node,
            next_species=next(ids),
        )

    def _survivors(self, scores: Floats, order: Ints) -> list[tuple[Species, Ints]]:
        """The species that go on, best first, each with its members, best first."""
        settings, ranked_members = self.settings, self.members[order]
        survivors = []
        for place, index in enumerate(dict.fromkeys(ranked_members.tolist())):
            species, ranked = self.species[index], order[ranked_members == index]
            best = float(scores[ranked[0]])
            if best > (-math.inf if species.record is None else species.record):
                species = Species(species.id, self.generation, best)
            stagnant = self.generation - species.improved >= settings.stagnation
            if place < settings.protected or not (stagnant or best == -math.inf):
                survivors.append((species, ranked))
        # Each needs room for a child beside its elites, or nothing new would ever be tried.
        return survivors[: max(1, settings.population // (settings.elites + 1))]


def _select_parents(
    species: list[Ints], scores: Floats, order: Ints, settings: Settings, rng: np.random.Generator
) -> tuple[Ints, Ints]:
    """The mother and father of each child, and the child that is each species' best, unchanged.

    Fitness is shared: a species has children by the mean rank of its members, not by their number.
    """
    ascending = scores[order[::-1]]
    ranks = (ascending.searchsorted(scores) + ascending.searchsorted(scores, "right")) / len(scores)
    elites = [ranked[: min(settings.elites, settings.population - 1)] for ranked in species]
    weights = np.array([np.mean(ranks[ranked] ** 2) for ranked in species])
    offspring = allot(weights, settings.population - sum(map(len, elites)))
    pools = [ranked[: math.ceil(settings.survival * len(ranked))] for ranked in species]
    breeders, sizes = np.concatenate(pools), np.array([len(pool) for pool in pools])
    first, size = np.repeat(sizes.cumsum() - sizes, offspring), np.repeat(sizes, offspring)
    mothers, fathers = breeders[first + rng.integers(size, size=(2, len(size)))]
    interspecies = rng.random(len(size)) < settings.interspecies
    fathers = np.where(interspecies, rng.choice(breeders, len(size)), fathers)
    fathers = np.where(rng.random(len(size)) < settings.crossover, fathers, mothers)
    couples = np.column_stack([mothers, fathers])
    swapped = scores[fathers] > scores[mothers]
    couples[swapped] = couples[swapped, ::-1]
    clones = np.concatenate(elites)
    parents = np.concatenate([np.column_stack([clones, np.full_like(clones, CLONE)]), couples])
    return parents, np.cumsum([0, *map(len, elites[:-1])])
