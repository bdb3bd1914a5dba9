"""From an environment back to the arena."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sparring.core.contract import Bot, Game, Seat
from sparring.core.encoder import Floats, Mask
from sparring.core.errors import UsageError
from sparring.core.registry import GameName
from sparring.envs.task import EncoderFactory


class PolicyBot(Bot[Any, Any]):
    """Plays `policy(observation, mask) -> action`, with the arrays of that game's environment.

    `name` is what results call it. `encoder` and `settings` are those of the environment.
    """

    def __init__(
        self,
        game: GameName,
        policy: Callable[[Floats, Mask], Any],
        *,
        name: str = "PolicyBot",
        encoder: object = None,
        **settings: object,
    ) -> None:
        if not (isinstance(name, str) and name.strip()):
            raise UsageError(f"The name of a PolicyBot must be some text, not {name!r}.")
        self.name, self._policy = name, policy
        self._factory = EncoderFactory(game, encoder, settings)
        self._encoder = self._factory.encoder()

    def set_game(self, game: Game[Any, Any]) -> None:
        """The arena calls this. The match's options apply, unless the bot has its own."""
        if game.name != self._factory.game.name:
            raise UsageError(f"{self.name} plays {self._factory.game.name}, not {game.name}.")
        if not self._factory.game_settings:
            self._factory.game = game

    def start(self, seat: Seat) -> None:
        self._encoder = self._factory.encoder(seat.index)

    def act(self, view: Any) -> Any:
        encoder = self._encoder
        if not encoder.decides(view):
            return encoder.skip(view)
        observation = np.array(encoder.observe(view), np.float32)
        action = self._policy(observation, np.array(encoder.mask(view), np.bool_))
        return encoder.move(view, np.asarray(action).tolist())
