"""The Gymnasium environment of any game: one learner, and a BOT in each other seat."""

from typing import Any

import gymnasium
import numpy as np

from sparring.core.encoder import Floats, Mask
from sparring.core.registry import GameName
from sparring.envs.episode import Episode, begun
from sparring.envs.opponent import Opponent
from sparring.envs.task import RENDER_MODES, Task


class Environment(gymnasium.Env[Any, Any]):
    metadata: dict[str, Any] = {"render_modes": RENDER_MODES}  # noqa: RUF012 (Gymnasium's own.)

    def __init__(
        self,
        game: GameName,
        opponent: object = None,
        seat: int | None = None,
        render_mode: str | None = None,
        encoder: object = None,
        **settings: object,
    ) -> None:
        """`opponent` is a BOT, or a list of them. Without a `seat`, each episode draws one."""
        self._task = task = Task(game, encoder, settings, render_mode)
        self.metadata, self.render_mode = task.metadata, render_mode
        self.observation_space, self.action_space = task.observation_space, task.action_space
        self._bots = [Opponent(task.game, bot) for bot in task.opponents(opponent, seat)]
        self._fixed_seat, self._seat = seat, 0
        self._episode: Episode | None = None
        self._ended_early = False
        """The game was over before the learner's first move. The next step reports that."""

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        players, rng = len(self._bots) + 1, self.np_random
        self._seat = int(rng.integers(players)) if self._fixed_seat is None else self._fixed_seat
        others = (seat for seat in range(players) if seat != self._seat)
        bots = dict(zip(others, self._bots, strict=True))
        self._episode = episode = Episode(self._task, int(rng.integers(2**63)), players, bots)
        self._ended_early = not episode.waiting
        info = {"action_mask": self._task.for_sampling(self.action_masks())}
        return episode.observation(self._seat), info

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        episode, seat = begun(self._episode), self._seat
        if not self._ended_early:
            episode.play({seat: action})
        self._ended_early = False
        observation, reward = episode.observation(seat), episode.reward(seat)
        return observation, reward, *episode.ending(), episode.info(seat)

    def action_masks(self) -> Mask:
        """Under the name, and in the form, that sb3-contrib asks for."""
        mask = begun(self._episode).mask(self._seat)
        return np.ones_like(mask) if self._ended_early else mask

    def render(self) -> Any:
        return begun(self._episode).frame(self._seat) if self.render_mode else None

    def close(self) -> None:
        while self._bots:
            self._bots.pop().close()
