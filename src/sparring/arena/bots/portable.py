"""A game with its options, as a value from which another process makes the same game."""

import pickle
from dataclasses import dataclass
from typing import Any, Self

import cloudpickle
import msgspec

from sparring.core import game_files
from sparring.core.contract import Game
from sparring.core.errors import SparringError
from sparring.core.registry import load_game, reference


@dataclass(frozen=True, slots=True)
class PortableGame:
    rules: str | game_files.Origin | bytes
    """A registered name, a file with its content, or a pickled class."""
    options: bytes = b"{}"

    @classmethod
    def of(cls, game: Game[Any, Any]) -> Self:
        options = game.options.model_dump_json().encode()
        if origin := game_files.origin(type(game)):
            return cls(origin, options)
        if isinstance(name := reference(game), str):
            return cls(name, options)
        try:
            return cls(cloudpickle.dumps(type(game)), options)
        except Exception as error:
            raise SparringError(
                f"The game {game.name} cannot be sent to a worker: {error}."
            ) from None

    def load(self) -> Game[Any, Any]:
        rules: Any = self.rules
        if isinstance(rules, game_files.Origin):
            rules = game_files.load_origin(rules)
        elif isinstance(rules, bytes):
            rules = pickle.loads(rules)
        return load_game(rules, msgspec.json.decode(self.options))
