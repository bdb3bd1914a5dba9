"""An environment's keyword arguments, checked: a game, its encoder and their options."""

from collections.abc import Mapping
from random import Random
from typing import Any, Self, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from sparring.arena.schedule import usual_players
from sparring.core import game_files
from sparring.core.encoder import Encoder, Mask, encoder_class
from sparring.core.errors import MissingPartError, UsageError, unknown
from sparring.core.registry import GameName, game_class, load_game
from sparring.envs.rendering import draw_grid

Actions: TypeAlias = "spaces.Discrete[Any] | spaces.MultiDiscrete"

RENDER_MODES = ["rgb_array"]
_PROBED_STEPS = 100


class EncoderFactory:
    """Makes the encoders of one game. Each setting goes to the game, the encoder, or both."""

    def __init__(self, game: GameName, encoder: object, settings: Mapping[str, object]) -> None:
        rules = game_class(game)
        self.encoder_class = kind = encoder_class(rules, encoder)
        ours, theirs = kind.Options.model_fields, rules.Options.model_fields
        for key in settings.keys() - {*ours, *theirs}:
            raise unknown(f"{rules.name} option", key, [*ours, *theirs])
        own = {key: value for key, value in settings.items() if key in ours}
        self.options: Any = kind.Options.parse(own, rules.name)
        given = {key: value for key, value in settings.items() if key in theirs}
        self.game_settings = {**kind.game_defaults, **given}
        self.game = load_game(rules, self.game_settings)

    def encoder(self, seat: int = 0) -> Encoder[Any, Any]:
        return self.encoder_class.with_options(self.game, seat, self.options)


class Task(EncoderFactory):
    """It must be an environment's first attribute: unpickling it loads the game's file, whose
    classes the other attributes need.
    """

    def __init__(
        self,
        game: GameName,
        encoder: object,
        settings: Mapping[str, object],
        render_mode: str | None,
    ) -> None:
        super().__init__(game, encoder, settings)
        kind, rules = self.encoder_class, self.game
        self._simultaneous: dict[int, bool] = {}
        if render_mode not in (None, *RENDER_MODES):
            raise unknown("render mode", str(render_mode), RENDER_MODES)
        modes = RENDER_MODES if rules.has("grid") or kind.render is not Encoder.render else []
        if render_mode and not modes:
            raise MissingPartError(rules.name, "grid", "Rendering")
        self.metadata = {"render_modes": modes, "render_fps": kind.render_fps}
        self.observation_space, self.action_space = _spaces(self.encoder())

    def __deepcopy__(self, _: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        if origin := game_files.origin(type(self.game)):
            game_files.load_origin(origin)  # Another file may have taken its module's name.
        return _blank_task, (origin,), vars(self)

    def is_simultaneous(self, players: int) -> bool:
        """Whether all who are still in the game move in every step, as far as a playout shows."""
        if players not in self._simultaneous:
            game, rng = self.game, Random(0)
            state, before = game.start(game.setup(0, players)), set(range(players))
            together = len(state.to_move) == players
            for _ in range(_PROBED_STEPS):
                if not (together and state.to_move):
                    break
                together, before = before.issuperset(state.to_move), set(state.to_move)
                state.play([game.random_move(state.view(seat), rng) for seat in state.to_move])
            self._simultaneous[players] = together
        return self._simultaneous[players]

    def opponents(self, opponent: object, seat: int | None) -> list[object]:
        """The BOTs that an environment's `opponent` stands for, if they fit the game and `seat`."""
        if isinstance(opponent, list | tuple):
            bots = list(opponent)
        elif opponent is None:
            bots = [self.encoder_class.opponent] * (self.players(None) - 1)
        else:
            bots = [opponent] * max(1, self.game.players[0] - 1)
        self.players(len(bots) + 1)
        if seat not in (None, *range(len(bots) + 1)):
            raise UsageError(f"The seat must be 0 to {len(bots)}, not {seat!r}.")
        return bots

    def players(self, wanted: int | None) -> int:
        """`wanted` if the game allows it. By default 2, or else as few as it takes."""
        allowed = self.game.players
        if wanted is None:
            wanted = usual_players(self.game)
        elif wanted not in allowed:
            span = allowed[0] if len(allowed) == 1 else f"{allowed[0]} to {allowed[-1]}"
            raise UsageError(f"The number of players of {self.game.name} is {span}, not {wanted}.")
        self.game.sides(wanted)
        return wanted

    def check_action(self, action: Any) -> Any:
        given = np.asarray(action)
        if given.dtype.kind not in "iu" or not self.action_space.contains(given.astype(np.int64)):
            raise UsageError(f"{action!r:.80} is not an action of {self.action_space}.")
        return given.tolist()

    def for_sampling(self, mask: Mask) -> NDArray[np.int8] | tuple[NDArray[np.int8], ...]:
        """A mask in the form that `action_space.sample` takes."""
        if isinstance(self.action_space, spaces.MultiDiscrete):
            return tuple(np.split(mask.astype(np.int8), self.action_space.nvec.cumsum()[:-1]))
        return mask.astype(np.int8)

    def frame(self, encoder: Encoder[Any, Any], view: Any) -> NDArray[np.uint8]:
        picture = encoder.render(view)
        return np.array(draw_grid(self.game.grid(view)) if picture is None else picture, np.uint8)


def _spaces(encoder: Encoder[Any, Any]) -> tuple[spaces.Box, Actions]:
    name, parts = type(encoder).__name__, encoder.action_parts
    shape, actions = (getattr(encoder, member, None) for member in ("shape", "actions"))
    if not (isinstance(shape, tuple | list) and all(map(is_count, shape))):
        raise UsageError(f"{name}.shape must be a tuple of sizes, not {shape!r}.")
    if not is_count(actions) or (parts and sum(parts) != actions):
        needed = f"{sum(parts)}, the sum of `action_parts`" if parts else "an int from 1 up"
        raise UsageError(f"{name}.actions must be {needed}, not {actions!r}.")
    observations = spaces.Box(*encoder.bounds, shape, np.float32)
    choices = spaces.MultiDiscrete([*parts]) if parts else spaces.Discrete(encoder.actions)
    return observations, choices


def is_count(value: object) -> bool:
    return isinstance(value, int | np.integer) and int(value) >= 1


def _blank_task(origin: game_files.Origin | None) -> Task:
    if origin:
        game_files.load_origin(origin)
    return Task.__new__(Task)
