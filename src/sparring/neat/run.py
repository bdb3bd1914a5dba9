"""All that an evolution knows, and the checkpoint file that keeps it."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Self

import msgspec
import numpy as np

from sparring.core.errors import SparringError
from sparring.core.files import replacing
from sparring.neat import formats
from sparring.neat.genes import ACTIVATIONS, GENE, MOST_NODES
from sparring.neat.genome import Genome
from sparring.neat.population import Population
from sparring.neat.settings import Settings
from sparring.neat.species import Species

FORMAT, VERSION = "sparring-evolution", 1

_Whole = Annotated[int, msgspec.Meta(ge=0, lt=2**62)]


class Generation(msgspec.Struct, frozen=True, kw_only=True):
    """The figures of one generation."""

    number: int
    evaluations: int
    """Of the fitness, in the whole run so far."""
    best: float
    mean: float
    champion: float
    """The champion's score after this generation."""
    species: list[tuple[int, int]]
    """The id and size of each."""
    hidden: float
    links: float
    """Both are means over the genomes."""
    failures: int = 0
    """Genomes whose fitness raised, or was not a finite number."""
    failure: str = ""
    """What went wrong with the first of them."""


class _File(msgspec.Struct, kw_only=True):
    format: str = FORMAT
    version: int = VERSION
    notes: dict[str, Any]
    inputs: int
    outputs: int
    settings: dict[str, Any]
    seed: int
    threshold: Annotated[float, msgspec.Meta(gt=0)]
    next_node: Annotated[int, msgspec.Meta(lt=MOST_NODES)]
    next_species: _Whole
    species: list[Species]
    members: list[_Whole]
    genomes: list[bytes]
    """Each an array of `GENE`, which JSON holds in base 64."""
    champion: bytes | None
    score: float | None
    history: list[Generation]


@dataclass
class Run:
    """The state of an evolution, which `evolve` returns. `champion` is its best genome."""

    population: Population
    """The generation that is to be scored next."""
    champion: Genome | None = None
    score: float | None = None
    """The champion's: from the judge if there is one, or else its fitness."""
    history: list[Generation] = field(default_factory=list)
    notes: dict[str, Any] = field(default_factory=dict)

    @property
    def evaluations(self) -> int:
        return self.history[-1].evaluations if self.history else 0

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the run as a checkpoint, in JSON."""
        now = self.population
        content = _File(
            notes=self.notes,
            inputs=now.inputs,
            outputs=now.outputs,
            settings=now.settings.model_dump(),
            seed=now.seed,
            threshold=now.threshold,
            next_node=now.next_node,
            next_species=now.next_species,
            species=list(now.species),
            members=now.members.tolist(),
            genomes=[genome.genes.tobytes() for genome in now.genomes],
            champion=self.champion.genes.tobytes() if self.champion else None,
            score=self.score,
            history=self.history,
        )
        with replacing(Path(path)) as file:
            file.write(msgspec.json.encode(content) + b"\n")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a checkpoint. Raises `SparringError`, saying what is wrong with the file."""
        found = formats.read(Path(path), _File, FORMAT, VERSION, "a checkpoint")
        try:
            champion = None if found.champion is None else _genome(found, found.champion)
            if (champion is None, found.score is None) != (not found.history,) * 2:
                raise ValueError("Its champion and its history do not agree.")
            return cls(_population(found), champion, found.score, found.history, found.notes)
        except (SparringError, ValueError) as error:
            raise SparringError(f"The checkpoint {path} is damaged. {error}") from None


def _population(found: _File) -> Population:
    genes = [_genome(found, each).genes for each in found.genomes]
    if len(found.members) != len(genes) or len(genes) < 2:
        raise ValueError("Some genomes are missing.")
    if set(found.members) != set(range(len(found.species))):
        raise ValueError("Its species and its genomes do not agree.")
    return Population(
        found.inputs,
        found.outputs,
        Settings.parse(found.settings, "NEAT"),
        found.seed,
        generation=len(found.history) + 1,
        genes=np.concatenate(genes),
        starts=np.cumsum([0, *map(len, genes)]),
        species=tuple(found.species),
        members=np.array(found.members, np.int64),
        threshold=found.threshold,
        next_node=found.next_node,
        next_species=found.next_species,
    )


def _genome(found: _File, data: bytes) -> Genome:
    if len(data) % GENE.itemsize:
        raise ValueError("A genome is cut short.")
    raw = Genome._of(found.inputs, found.outputs, np.frombuffer(data, GENE))
    if not set(raw.genes["trait"].tolist()) <= set(range(len(ACTIVATIONS))):
        raise ValueError("A gene has an unknown trait.")
    genome = Genome(found.inputs, found.outputs, raw.nodes, raw.links)
    if genome.nodes[-1].id >= found.next_node:
        raise ValueError("A node has a number that was never given out.")
    return genome
