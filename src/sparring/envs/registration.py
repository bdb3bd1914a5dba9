"""Making environments by Gymnasium's `make` and `make_vec`."""

import re
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec

from sparring.core.encoder import encoder_class
from sparring.core.registry import GameName, game_class, game_names, reference


def gym_env(game: GameName, **settings: Any) -> gymnasium.Env[Any, Any]:
    """Make a Gymnasium environment, as `gymnasium.make` does, for any game or game file."""
    return gymnasium.make(env_spec(game), **settings)


def env_spec(game: GameName) -> EnvSpec:
    """Return what `gymnasium.make` and `gymnasium.make_vec` take in place of an id."""
    rules = game_class(game)
    return _GameSpec.of(rules.name, reference(rules))


def register_installed_games() -> None:
    for name in game_names():
        spec = _GameSpec.of(name, name)
        gymnasium.registry[spec.id] = spec


class _GameSpec(EnvSpec):
    """It imports its game only when it is used, so that no game slows or breaks another."""

    game: GameName | None = None

    @classmethod
    def of(cls, name: str, game: GameName) -> EnvSpec:
        title = re.sub(r"[^\w-]", "", name.title()) or "Game"
        spec = cls(f"sparring/{title}-v0", f"{__package__}.single:Environment")
        spec.game, spec.kwargs = game, {"game": game}
        return spec

    @property
    def vector_entry_point(self) -> Any:
        rules = game_class(self.game) if self.game else None
        is_native = rules and rules.encoder and encoder_class(rules).vector_env
        return f"{__package__}.make_vector:make_vector" if is_native else None

    @vector_entry_point.setter
    def vector_entry_point(self, _: Any) -> None:
        pass
