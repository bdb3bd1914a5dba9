"""From an environment back to the arena."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sparring.core.contract import Bot, Seat
from sparring.envs.codec import Floats, Mask, codec_class


class PolicyBot(Bot[Any, Any]):
    """Plays `policy(observation, mask) -> action`, with the arrays of that game's environment.

    `settings` are those of the environment that shape its observations, such as `sight`.
    """

    def __init__(
        self, game: str, policy: Callable[[Floats, Mask], Any], **settings: object
    ) -> None:
        self._kind, self._policy = codec_class(game), policy
        self._codec = self._kind(self._kind.Options.parse(settings, f"{game} environment"))

    def start(self, seat: Seat) -> None:
        self._codec = self._kind(self._codec.options, seat.index)

    def act(self, view: Any) -> Any:
        codec = self._codec
        codec.see(view)
        if (move := codec.routine()) is not None:
            return move
        return codec.move(np.asarray(self._policy(codec.observation(), codec.mask())).tolist())
