"""From an environment back to the arena."""

import pkgutil
from collections.abc import Callable
from typing import Any

import numpy as np

from sparring.core.contract import Bot, Seat
from sparring.core.errors import UsageError
from sparring.envs.codec import Floats, Mask, codec_class


class PolicyBot(Bot[Any, Any]):
    """Plays `policy(observation, mask) -> action`, with the arrays of that game's environment.

    `name` is what results call it. `settings` are those of the environment that shape its
    observations, such as `sight`, or the `width` and `height` of generals.io.
    """

    def __init__(
        self,
        game: str,
        policy: Callable[[Floats, Mask], Any],
        *,
        name: str = "PolicyBot",
        **settings: object,
    ) -> None:
        if not (isinstance(name, str) and name.strip()):
            raise UsageError(f"The name of a PolicyBot must be some text, not {name!r}.")
        self.name, self._policy, self._kind = name, policy, codec_class(game)
        if self._kind.in_matches:
            self._kind = pkgutil.resolve_name(self._kind.in_matches)
        self._codec = self._kind(self._kind.Options.parse(settings, f"{game} environment"))

    def start(self, seat: Seat) -> None:
        self._codec = self._kind(self._codec.options, seat.index)

    def act(self, view: Any) -> Any:
        codec = self._codec
        codec.see(view)
        if (move := codec.routine()) is not None:
            return move
        return codec.move(np.asarray(self._policy(codec.observation(), codec.mask())).tolist())
