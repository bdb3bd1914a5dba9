"""An evolved net as a bot."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import Field

from sparring.core.errors import SparringError
from sparring.core.kernels import inlined, kernel
from sparring.core.options import Options
from sparring.core.overlay import Overlay
from sparring.games.snake import engine
from sparring.games.snake.bots.compiled import CompiledBot
from sparring.games.snake.engine import Board, Ints
from sparring.games.snake.kit.features import (
    MOVE_NAMES,
    Frame,
    Workspace,
    compute_features,
    direction_of,
    input_names,
    new_workspace,
)
from sparring.neat.genome import Genome
from sparring.neat.layout import places
from sparring.neat.net import Net, step

CHAMPION = Path(__file__).with_name("champion.json")


class NetMemory(NamedTuple):
    net: Net
    workspace: Workspace


@inlined
def choose(board: Board, memory: NetMemory) -> int:
    net = memory.net
    compute_features(board, memory.workspace, len(net.outputs), net.inputs)
    step(net)
    best = 0
    for move in range(1, len(net.outputs)):
        if net.outputs[move] > net.outputs[best]:
            best = move
    return direction_of(board, best, len(net.outputs))


class NeatOptions(Options):
    file: Path | None = Field(None, description="A genome from `sparring snake evolve`.")


class Neat(CompiledBot):
    """A net evolved by NEAT. Its strongest output is played, with no safety check."""

    Options = NeatOptions
    memory: NetMemory

    def __init__(self, options: NeatOptions | None = None) -> None:
        path = (options and options.file) or CHAMPION
        self.genome = Genome.load(path)
        self.frame = frame_of(self.genome, path)
        self._net = self.genome.compile()

    def new_memory(self, board: Board) -> NetMemory:
        self._net.reset()
        return NetMemory(self._net, new_workspace(board))

    @staticmethod
    @kernel
    def play_on(board: Board, memory: NetMemory, fruit_seed: int, log: Ints) -> int:
        return engine.play_on(choose, memory, board, fruit_seed, log)

    def overlay(self) -> Overlay:
        genome, moves = self.genome, MOVE_NAMES[self.frame]
        spots = places(genome)
        order = {node: slot for slot, node in enumerate(spots)}
        labels = [*input_names(self.frame), *moves, *[""] * genome.size[0]]
        values = self._net.values.round(3).tolist()
        chosen = int(np.argmax(self._net.outputs))
        net = {
            "nodes": [
                {"label": label, "x": round(x, 3), "y": round(y, 3), "value": value}
                for label, (x, y), value in zip(labels, spots.values(), values, strict=False)
            ],
            "links": [
                (order[link.source], order[link.target], round(link.weight, 2))
                for link in genome.links
                if link.enabled
            ],
            "chosen": genome.inputs + chosen,
        }
        return Overlay(text=f"Its strongest output is {moves[chosen]}.", data={"net": net})


def frame_of(genome: Genome, path: Path) -> Frame:
    """Raises `SparringError` for a genome that does not fit the game."""
    if (game := genome.notes.get("game", "snake")) != "snake":
        raise SparringError(f"{path} was evolved for {game!r:.40}, not for Snake.")
    shapes = {frame: (len(input_names(frame)), len(moves)) for frame, moves in MOVE_NAMES.items()}
    for frame, shape in shapes.items():
        if (genome.inputs, genome.outputs) == shape:
            return frame
    wanted = ", or ".join(f"{i} and {o} in the {frame} frame" for frame, (i, o) in shapes.items())
    raise SparringError(
        f"{path} has {genome.inputs} inputs and {genome.outputs} outputs. Snake needs {wanted}."
    )
