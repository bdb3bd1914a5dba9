"""What `gymnasium.make_vec` calls, for a game whose encoder names a vector environment."""

from typing import Any

import gymnasium
from gymnasium.vector import AutoresetMode, VectorEnv

from sparring.core.encoder import encoder_class
from sparring.core.errors import UsageError, unknown
from sparring.core.registry import GameName, game_class, resolve
from sparring.envs.registration import env_spec
from sparring.envs.task import RENDER_MODES, is_count
from sparring.envs.vector import Vector


def make_vector(
    game: GameName,
    num_envs: int,
    *,
    autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    copy: bool = True,
    observation_mode: Any = "same",
    disable_env_checker: bool | None = None,
    **settings: Any,
) -> VectorEnv[Any, Any, Any]:
    """Takes the keywords of `SyncVectorEnv` and of `gymnasium.make`.

    What the kernels cannot do is left to `SyncVectorEnv`: another encoder, several opponents, and
    whatever needs a wrapper or a space for each environment. The kernels always return new arrays.
    """
    modes: dict[Any, AutoresetMode] = {mode.value: mode for mode in AutoresetMode}
    if not isinstance(mode := modes.get(autoreset_mode, autoreset_mode), AutoresetMode):
        raise unknown("autoreset mode", str(autoreset_mode), modes)
    if not is_count(num_envs):
        raise UsageError("num_envs must be 1 or more.")
    if (limit := settings.get("max_episode_steps")) == -1:  # As `gymnasium.make` takes it.
        del settings["max_episode_steps"]
    elif not (limit is None or is_count(limit)):
        raise UsageError(f"max_episode_steps must be an int from 1 up, not {limit!r}.")

    opponent = settings.get("opponent")
    native = encoder_class(game_class(game), settings.get("encoder")).vector_env
    if (
        native is None
        or (isinstance(opponent, list | tuple) and len(opponent) > 1)
        or settings.get("render_mode") not in (None, *RENDER_MODES)
        or observation_mode != "same"
    ):
        shared = {"autoreset_mode": mode, "copy": copy, "observation_mode": observation_mode}
        spec = env_spec(game)
        return gymnasium.make_vec(
            spec, num_envs, "sync", shared, disable_env_checker=disable_env_checker, **settings
        )
    kind: type[Vector] = resolve(native)
    return kind(game, int(num_envs), autoreset_mode=mode, **settings)
