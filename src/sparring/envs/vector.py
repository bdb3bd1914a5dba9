"""Gymnasium's side of a vector environment."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from sparring.core.encoder import Floats, Mask
from sparring.core.errors import UsageError
from sparring.core.registry import GameName
from sparring.envs.task import RENDER_MODES, Task

Infos: TypeAlias = dict[str, Any]
Rows: TypeAlias = NDArray[np.intp]
"""Indices of environments, in order."""


class Vector(VectorEnv[Floats, Any, Any], ABC):
    """Given the same seeds and actions, it returns what a `SyncVectorEnv` returns."""

    metadata: dict[str, Any] = {"render_modes": RENDER_MODES}  # noqa: RUF012 (Gymnasium's own.)

    def __init__(
        self,
        game: GameName,
        num_envs: int,
        *,
        render_mode: str | None = None,
        encoder: object = None,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode = AutoresetMode.NEXT_STEP,
        **settings: object,
    ) -> None:
        self._task = task = Task(game, encoder, settings, render_mode)
        self.num_envs, self.render_mode = num_envs, render_mode
        self.autoreset_mode, self._max_steps = autoreset_mode, max_episode_steps
        self.metadata = {**task.metadata, "autoreset_mode": autoreset_mode}
        self.single_observation_space = task.observation_space
        self.single_action_space = task.action_space
        self.observation_space = batch_space(task.observation_space, num_envs)
        self.action_space = batch_space(task.action_space, num_envs)
        self._all = np.arange(num_envs)
        self._generators = [seeding.np_random() for _ in range(num_envs)]
        """Each environment's generator, and its seed."""
        self._steps, self._ended = np.zeros(num_envs, np.int64), np.zeros(num_envs, np.bool_)
        self._masks: Mask | None = None

    @property  # type: ignore[misc]
    def np_random(self) -> tuple[np.random.Generator, ...]:  # type: ignore[override]
        return tuple(generator for generator, _ in self._generators)

    @property
    def np_random_seed(self) -> tuple[int, ...]:  # type: ignore[override]
        return tuple(seed for _, seed in self._generators)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Floats, Infos]:
        seeds, chosen = self._seeds(seed), self._chosen(options or {})
        rows = np.flatnonzero(chosen)
        for row in rows.tolist():
            if seeds[row] is not None:
                self._generators[row] = seeding.np_random(seeds[row])
        if chosen.all():
            self._begin()
        self._restart(rows)
        observations, self._masks = self._observe(self._all)
        return observations, columns(chosen, action_mask=self._masks[rows].view(np.int8))

    def step(self, actions: Any) -> tuple[Floats, NDArray[np.float64], Mask, Mask, Infos]:
        mode, playing = self.autoreset_mode, ~self._ended
        chosen = self._checked(actions, playing)
        if mode is AutoresetMode.DISABLED and not playing.all():
            raise UsageError(
                f"The episodes of environments {np.flatnonzero(~playing).tolist()} are over. "
                'Call reset(options={"reset_mask": terminated | truncated}).'
            )
        earned, done, truncations = self._advance(chosen, playing)
        rewards, done = (earned * playing).astype(np.float64), done & playing
        terminated, truncated = done & ~truncations, done & truncations
        if self._max_steps:
            self._steps += 1
            truncated |= playing & (self._steps >= self._max_steps)
        self._ended = ended = terminated | truncated
        infos = self._outcomes(done) if done.any() else {}
        if mode is AutoresetMode.NEXT_STEP:
            self._restart(np.flatnonzero(~playing))
        elif mode is AutoresetMode.SAME_STEP and ended.any():
            infos = self._final(ended.copy(), infos)
            self._restart(np.flatnonzero(ended))
        observations, self._masks = self._observe(self._all)
        infos["action_mask"] = self._masks.astype(np.int8)
        infos["_action_mask"] = np.ones(self.num_envs, np.bool_)
        return observations, rewards, terminated, truncated, infos

    def action_masks(self) -> Mask:
        if self._masks is None:
            raise UsageError("Call reset() first.")
        return self._masks

    def render(self) -> Any:
        if not self.render_mode:
            return (None,) * self.num_envs
        task, rows = self._task, range(len(self.action_masks()))
        return tuple(task.frame(task.encoder(), self._view(row)) for row in rows)

    def call(self, name: str) -> tuple[Any, ...]:
        """What each environment has, or returns, under `name`."""
        if name in ("action_masks", "render"):
            return tuple(getattr(self, name)())
        if name in ("np_random", "np_random_seed"):
            return tuple(getattr(self, name))
        if name in ("observation_space", "action_space"):
            return (getattr(self, f"single_{name}"),) * self.num_envs
        if name in ("metadata", "render_mode", "spec"):
            return (getattr(self, name),) * self.num_envs
        raise AttributeError(f"The environments have no attribute {name!r}.")

    get_attr = call

    def _seeds(self, seed: int | Sequence[int | None] | None) -> Sequence[int | None]:
        if seed is None:
            return [None] * self.num_envs
        seeds = range(seed, seed + self.num_envs) if isinstance(seed, int) else seed
        fits = isinstance(seeds, Sequence) and len(seeds) == self.num_envs
        if not (fits and all(one is None or (isinstance(one, int) and one >= 0) for one in seeds)):
            raise UsageError(
                f"The seed must be an int from 0 up, or a list of {self.num_envs} that are such "
                f"or None, not {seed!r:.80}."
            )
        return seeds

    def _chosen(self, options: Mapping[str, Any]) -> Mask:
        """The environments that a `reset` with these options is for."""
        mask: Mask = np.asarray(options.get("reset_mask", np.ones(self.num_envs, np.bool_)))
        if mask.shape != (self.num_envs,) or mask.dtype != np.bool_ or not mask.any():
            raise UsageError(f"reset_mask must be {self.num_envs} booleans, one or more true.")
        if self._masks is None and not mask.all():
            raise UsageError("The first reset() must be of all environments.")
        return mask

    def _checked(self, actions: Any, playing: Mask) -> NDArray[np.int64]:
        """The action of an environment that is about to be reset is ignored."""
        given, count = np.asarray(actions), self.action_masks().shape[1]
        if given.shape == (self.num_envs,) and given.dtype.kind in "iu":
            chosen = given.astype(np.int64) * playing
            if chosen.min() >= 0 and chosen.max() < count:
                return chosen
        raise UsageError(f"Actions must be {self.num_envs} integers from 0 to {count - 1}.")

    def _final(self, ended: Mask, outcomes: Infos) -> Infos:
        """What the environments that have ended would show, were they not reset at once."""
        observations, masks = self._observe(np.flatnonzero(ended))
        return {
            **columns(ended, final_obs=np.fromiter(observations, object)),
            "final_info": columns(ended, action_mask=masks.view(np.int8)) | outcomes,
            "_final_info": ended,
        }

    def _restart(self, rows: Rows) -> None:
        if len(rows):
            self._steps[rows], self._ended[rows] = 0, False
            self._start(rows)

    def _begin(self) -> None:
        """Called before a `reset` of all environments."""

    @abstractmethod
    def _start(self, rows: Rows) -> None:
        """Begin an episode in each, drawn from its generator as `Environment.reset` draws it."""

    @abstractmethod
    def _advance(self, actions: NDArray[np.int64], playing: Mask) -> tuple[Floats, Mask, Mask]:
        """Step, and give reward, done and truncated. Only the `playing` entries count."""

    @abstractmethod
    def _outcomes(self, done: Mask) -> Infos:
        """The `reason` and `stats` of the games that this step ended."""

    @abstractmethod
    def _observe(self, rows: Rows) -> tuple[Floats, Mask]:
        """New arrays."""

    @abstractmethod
    def _view(self, row: int) -> Any: ...


def columns(present: Mask, **values: NDArray[Any]) -> Infos:
    """Entries of `infos`, from values for only the environments that are `present`."""
    infos = {}
    for key, given in values.items():
        shape = len(present), *given.shape[1:]
        column = np.full(shape, None) if given.dtype == object else np.zeros(shape, given.dtype)
        column[present] = given
        infos[key], infos[f"_{key}"] = column, present.copy()
    return infos
