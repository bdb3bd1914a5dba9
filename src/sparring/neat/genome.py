"""Genomes as people see them: nodes and links, checked, and kept as JSON."""

import graphlib
import itertools
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np

from sparring.core.errors import SparringError
from sparring.core.files import replacing
from sparring.neat import formats
from sparring.neat.genes import (
    ACTIVATIONS,
    GENE,
    LARGEST,
    MOST_NODES,
    Activation,
    Genes,
    pack,
    unpack,
)
from sparring.neat.net import Net, compile_net

FORMAT, VERSION = "sparring-genome", 1
MOST_INPUTS = 1 << 20


class Node(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An output or a hidden node. Its value is `activation(bias + weighted sum)`."""

    id: int
    bias: float = 0.0
    activation: Activation = "identity"


class Link(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A weighted connection from the node `source` to the node `target`."""

    source: int
    target: int
    weight: float
    enabled: bool = True
    recurrent: bool = False
    """A recurrent link carries the value that its source had one step earlier."""

    @property
    def innovation(self) -> int:
        """The same for this link in every genome of a run."""
        return int(pack(self.target, self.source, self.recurrent))


class _File(msgspec.Struct):
    inputs: int
    outputs: int
    nodes: list[Node]
    links: list[Link]
    notes: dict[str, Any] = {}


class Genome:
    """The description of a net. Inputs are numbered from 0, then outputs, then hidden nodes."""

    __slots__ = ("genes", "inputs", "notes", "outputs")

    def __init__(
        self,
        inputs: int,
        outputs: int,
        nodes: Iterable[Node],
        links: Iterable[Link],
        notes: Mapping[str, Any] | None = None,
    ) -> None:
        """Raises `SparringError` unless these make a net. `notes` is any JSON, saved with it."""
        nodes, links = list(nodes), list(links)
        if problem := _problem(inputs, outputs, nodes, links):
            raise SparringError(f"The genome is not a net: {problem}.")
        rows = [(pack(node.id), node.bias, ACTIVATIONS.index(node.activation)) for node in nodes]
        rows += [(link.innovation, link.weight, link.enabled) for link in links]
        self.inputs, self.outputs, self.notes = inputs, outputs, dict(notes or {})
        self.genes: Genes = np.array(sorted(rows), GENE)

    @classmethod
    def _of(cls, inputs: int, outputs: int, genes: Genes) -> Self:
        """From genes that are known to be sound."""
        genome = cls.__new__(cls)
        genome.inputs, genome.outputs, genome.genes, genome.notes = inputs, outputs, genes, {}
        return genome

    @property
    def nodes(self) -> list[Node]:
        """The outputs, then the hidden nodes."""
        return [
            Node(target, value, ACTIVATIONS[trait])
            for target, source, _, value, trait in self._rows()
            if source < 0
        ]

    @property
    def links(self) -> list[Link]:
        return [
            Link(source, target, value, bool(trait), bool(recurrent))
            for target, source, recurrent, value, trait in self._rows()
            if source >= 0
        ]

    @property
    def size(self) -> tuple[int, int]:
        """The numbers of hidden nodes and of enabled links."""
        is_link = unpack(self.genes["innovation"])[1] >= 0
        return int((~is_link).sum()) - self.outputs, int(self.genes["trait"][is_link].sum())

    def compile(self) -> Net:
        """Return a new `Net` of this genome, with an empty memory."""
        return compile_net(self.genes, self.inputs, self.outputs)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the genome as JSON, one gene a line."""
        head = {"format": FORMAT, "version": VERSION, "notes": self.notes}
        head |= {"inputs": self.inputs, "outputs": self.outputs}
        parts = [f'"{key}": {json.dumps(value)}' for key, value in head.items()]
        for key, genes in ("nodes", self.nodes), ("links", self.links):
            lines = ",".join(f"\n    {json.dumps(msgspec.to_builtins(gene))}" for gene in genes)
            parts.append(f'"{key}": [{lines}\n  ]')
        with replacing(Path(path)) as file:
            file.write(("{\n  " + ",\n  ".join(parts) + "\n}\n").encode())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a saved genome. Raises `SparringError`, saying what is wrong with the file."""
        found = formats.read(Path(path), _File, FORMAT, VERSION, "a genome")
        if problem := _problem(found.inputs, found.outputs, found.nodes, found.links):
            raise SparringError(f"{path} is not a genome: {problem}.")
        return cls(found.inputs, found.outputs, found.nodes, found.links, found.notes)

    def _rows(self) -> list[tuple[int, int, int, float, int]]:
        return [(*unpack(number), value, trait) for number, value, trait in self.genes.tolist()]

    def __eq__(self, other: object) -> bool:
        """The same net, whatever the notes."""
        return isinstance(other, Genome) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[int, int, bytes]:
        return self.inputs, self.outputs, self.genes.tobytes()

    def __getstate__(self) -> tuple[Any, ...]:
        """Bytes travel to a worker several times faster than a structured array."""
        return *self._key(), self.notes

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.inputs, self.outputs, genes, self.notes = state
        self.genes = np.frombuffer(bytearray(genes), GENE)

    def __repr__(self) -> str:
        hidden, links = self.size
        return f"<Genome {self.inputs}-{hidden}-{self.outputs} with {links} links>"


def _problem(inputs: int, outputs: int, nodes: list[Node], links: list[Link]) -> str | None:
    """What keeps these from being a net. Kernels rely on all of it."""
    if not (0 < inputs <= MOST_INPUTS and 0 < outputs <= MOST_INPUTS):
        return f"it has {inputs} inputs and {outputs} outputs, and needs 1 to {MOST_INPUTS} of each"
    feeders: dict[int, set[int]] = {}
    for node in nodes:
        if node.id in feeders:
            return f"node {node.id} appears twice"
        if not inputs <= node.id < MOST_NODES:
            return f"node {node.id} must be numbered from {inputs} to {MOST_NODES - 1}"
        if node.activation not in ACTIVATIONS:
            return f"node {node.id} has the unknown activation {node.activation!r}"
        if not abs(node.bias) <= LARGEST:
            return f"node {node.id} has the bias {node.bias}"
        feeders[node.id] = set()
    for output in range(inputs, inputs + outputs):
        if output not in feeders:
            return f"node {output}, which is an output, is missing"
    seen = set()
    for link in links:
        name = f"the link from {link.source} to {link.target}"
        if link.target not in feeders or not (link.source in feeders or 0 <= link.source < inputs):
            return f"{name} must lead from an input or a node to a node"
        if not abs(link.weight) <= LARGEST:
            return f"{name} has the weight {link.weight}"
        if link.innovation in seen:
            return f"{name} appears twice"
        seen.add(link.innovation)
        if not link.recurrent:
            feeders[link.target].add(link.source)
    try:
        graphlib.TopologicalSorter(feeders).prepare()
    except graphlib.CycleError as error:
        loop = " to ".join(map(str, itertools.islice(error.args[1], 20)))
        return f"the links from {loop} form a loop, so one of them must be recurrent"
    return None
