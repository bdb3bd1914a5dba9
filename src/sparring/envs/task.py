"""An environment's keyword arguments, checked: a game, its codec and their options."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from sparring.core.errors import UsageError, unknown
from sparring.core.registry import game_class, load_game
from sparring.envs.codec import Codec, Mask, codec_class

RENDER_MODES = ["rgb_array"]


class Task:
    def __init__(self, name: str, settings: Mapping[str, object], render_mode: str | None) -> None:
        self.kind = kind = codec_class(name)
        ours, theirs = kind.Options.model_fields, game_class(name).Options.model_fields
        for key in settings.keys() - {*ours, *theirs}:
            raise unknown(f"{name} option", key, [*ours, *theirs])
        if render_mode not in (None, *RENDER_MODES):
            raise unknown("render mode", str(render_mode), RENDER_MODES)
        self.options: Any = kind.Options.parse(
            {k: v for k, v in settings.items() if k in ours}, name
        )
        rules = {key: value for key, value in settings.items() if key in theirs}
        self.game = load_game(name, {**kind.defaults, **rules})
        self.rules: Any = self.game.options
        self.metadata = {"render_modes": RENDER_MODES, "render_fps": kind.frames_a_second}
        self.observations, self.actions = self.codec().spaces(self.game.options)

    def codec(self, seat: int = 0) -> Codec[Any, Any]:
        return self.kind(self.options, seat)

    def opponents(self, opponent: object, seat: int | None) -> list[object]:
        """The BOTs that an environment's `opponent` stands for, if they fit the game and `seat`."""
        if opponent is None:
            opponent = [self.kind.opponent] * (self.game.players[0] - 1)
        bots = list(opponent) if isinstance(opponent, list | tuple) else [opponent]
        self.check_players(len(bots) + 1)
        if seat not in (None, *range(len(bots) + 1)):
            raise UsageError(f"The seat must be 0 to {len(bots)}, not {seat!r}.")
        return bots

    def check_players(self, players: int) -> None:
        allowed = self.game.players
        if players not in allowed:
            span = allowed[0] if len(allowed) == 1 else f"{allowed[0]} to {allowed[-1]}"
            raise UsageError(f"The number of players of {self.game.name} is {span}, not {players}.")
        self.game.sides(players)

    def check_action(self, action: Any) -> Any:
        given = np.asarray(action)
        if given.dtype.kind not in "iu" or not self.actions.contains(given.astype(np.int64)):
            raise UsageError(f"{action!r:.80} is not an action of {self.actions}.")
        return given.tolist()

    def for_sampling(self, mask: Mask) -> NDArray[np.int8] | tuple[NDArray[np.int8], ...]:
        """A mask in the form that `action_space.sample` takes."""
        if isinstance(self.actions, spaces.MultiDiscrete):
            return tuple(np.split(mask.astype(np.int8), self.actions.nvec.cumsum()[:-1]))
        return mask.astype(np.int8)
