"""How the MLP on the planes `kit` is trained: `neural`, and all that begins as it or as `--new`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from sparring.core.encoder import Floats
from sparring.games.generals import Board, generate
from sparring.games.generals.learn.actions import HALF, PER_TILE
from sparring.games.generals.learn.features.kit_planes import TILE_PLANES
from sparring.games.generals.learn.features.scales import UNIT
from sparring.games.generals.learn.features.stack_table import (
    ACTIONS,
    GAME_NAMES,
    STACKS,
    STEP_NAMES,
    STEP_SIZE,
)
from sparring.games.generals.learn.trainers.policy_agent import PolicyAgent
from sparring.games.generals.learn.trainers.tasks import GeneralsTask, StackTask
from sparring.learn.play.episodes import Episode
from sparring.learn.play.examples import NO_LABEL, Examples

_OWN = {"legality": 0.02}
_PPO = {"games": 48, "rate": 0.0006, "batch": 512}
_DAGGER = {"rate": 0.005, "batch": 256, "reuse": 4, "temperature": 0.3, "teacher_until": 0.05}


class StackAgent(PolicyAgent):
    defaults: ClassVar[Mapping[str, Mapping[str, object]]] = {
        "ppo": {**PolicyAgent.defaults["ppo"], **_OWN, **_PPO},
        "dagger": {**PolicyAgent.defaults["dagger"], **_OWN, **_DAGGER}
        | {"value_weight": 0.05, "discount": 0.999},
        "clone": {**PolicyAgent.defaults["clone"], **_OWN, "batch": 256},
    }
    varying_axes: ClassVar[Sequence[int]] = (0,)
    task_class: ClassVar[type[GeneralsTask]] = StackTask

    def check_real_maps(self) -> None:
        """A table has one size on any map."""

    def examples(self) -> Any:
        board = Board(generate(0))
        for _ in range(4):  # Until the generals can move.
            board.step()
        encoders = [self.task.encoder(self.game, seat) for seat in range(2)]
        return self.task.observe(encoders, [board.view(0), board.view(1)]).observations

    def round_options(self, rng: np.random.Generator) -> Mapping[str, object]:
        return {}

    def scalar(self, batch: Examples, name: str) -> Floats:
        values: Floats = batch.observations[:, 0, GAME_NAMES.index(name)] / np.float32(UNIT)
        return values

    def move_costs(self, episode: Episode) -> Floats:
        stacks, kinds = np.divmod(episode.examples.actions[:, 0], PER_TILE)
        rows = np.arange(len(episode))
        undoes = _steps(episode.examples, "undoes")[rows, stacks % STACKS, kinds % HALF] > 0
        costs: Floats = self.options.undo_cost * (undoes & (stacks < STACKS))
        return costs

    def labelled(self, episode: Episode, examples: Examples) -> Examples:
        """Until it meets an enemy, the opening to learn is the one that its own kit has planned.

        A teacher's is one of many that are as good, and nothing in the table could tell it which.
        """
        planned = _steps(examples, "plan_opening").reshape(len(examples), -1)
        stacks, directions = np.divmod(planned.argmax(1), HALF)
        opening = np.where(planned.any(1), PER_TILE * stacks + directions, ACTIONS - 1)
        is_alone = (self.scalar(examples, "opening") > 0) & (self.scalar(examples, "contact") == 0)
        is_legal = examples.masks[np.arange(len(examples)), opening]
        labels = np.where(is_alone & is_legal, opening, episode.labels[:, 0])
        return replace(examples, actions=labels[:, None])[labels != NO_LABEL]


def _steps(examples: Examples, name: str) -> Any:
    """One entry of each step, shaped (examples, stacks, directions)."""
    return examples.observations[:, 1:, TILE_PLANES + STEP_NAMES.index(name) :: STEP_SIZE]
