"""What a game adds to the contract to become an environment: arrays for its views and moves."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Generic, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from PIL import Image

from sparring.core.contract import MoveT, ViewT
from sparring.core.options import Options
from sparring.core.outcome import Outcome
from sparring.core.registry import game_class, resolve

Floats: TypeAlias = NDArray[np.float32]
Mask: TypeAlias = NDArray[np.bool_]
Actions: TypeAlias = "spaces.Discrete[Any] | spaces.MultiDiscrete"


class Codec(ABC, Generic[ViewT, MoveT]):
    """One seat's side of one game. All that it knows comes from the views that it is shown."""

    Options: ClassVar[type[Options]] = Options
    defaults: ClassVar[Mapping[str, object]] = {}
    """Options of the game, where an environment needs other defaults."""
    opponent: ClassVar[str] = "random"
    frames_a_second: ClassVar[int]
    cut_short: ClassVar[str | None] = None
    """The reason of an outcome that truncates an episode."""
    simultaneous: ClassVar[bool] = True
    """Whether all players that are still in the game decide in every step."""
    in_matches: ClassVar[str | None] = None
    """If its arrays depend on `defaults`: the `module:Class` that gives them in any match."""

    view: ViewT

    def __init__(self, options: Any, seat: int = 0) -> None:
        self.options, self.seat = options, seat

    @abstractmethod
    def spaces(self, rules: Any) -> tuple[spaces.Box, Actions]:
        """Of observations and of actions, under these options of the game."""

    def see(self, view: ViewT) -> None:
        """Take in each view of the game, once and in order."""
        self.view = view

    def routine(self) -> MoveT | None:
        """The move for a step that needs no decision. None if this one does."""
        return None

    @abstractmethod
    def observation(self) -> Floats: ...

    @abstractmethod
    def mask(self) -> Mask:
        """Which actions are legal. The parts of a `MultiDiscrete` lie end to end."""

    @abstractmethod
    def move(self, action: Any) -> MoveT: ...

    def reward(self, outcome: Outcome | None) -> float:
        """All that was earned since the last call."""
        return 0.0 if outcome is None else 2 * outcome.scores[self.seat] - 1

    @abstractmethod
    def picture(self) -> Image.Image: ...


def codec_class(game: str) -> type[Codec[Any, Any]]:
    found: type[Codec[Any, Any]] = resolve(game_class(game).encoder)
    return found
