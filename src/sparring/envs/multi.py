"""PettingZoo environments: every seat is a learner, named `player_0`, `player_1` and so on."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv, ParallelEnv

from sparring.core.encoder import Floats
from sparring.core.errors import UsageError
from sparring.core.registry import GameName
from sparring.envs.episode import Episode, begun
from sparring.envs.task import Actions, Task


def aec_env(
    game: GameName,
    players: int | None = None,
    render_mode: str | None = None,
    *,
    encoder: object = None,
    **settings: object,
) -> "AecEnvironment":
    """Make a PettingZoo environment in which agents act one by one.

    Where the rules have them move at once, none sees another's move.
    """
    return AecEnvironment(Task(game, encoder, settings, render_mode), players, render_mode)


def parallel_env(
    game: GameName,
    players: int | None = None,
    render_mode: str | None = None,
    *,
    encoder: object = None,
    **settings: object,
) -> "ParallelEnvironment":
    """Make a PettingZoo environment in which all agents act in each step.

    The action of an agent that is not to move is ignored.
    """
    return ParallelEnvironment(Task(game, encoder, settings, render_mode), players, render_mode)


class _MultiAgent:
    """What the two kinds share. All agents stay until the game ends, as their team may yet win."""

    def __init__(self, task: Task, players: int | None, render_mode: str | None) -> None:
        self._task, players = task, task.players(players)
        self._simultaneous = task.is_simultaneous(players)
        self.metadata = {
            **task.metadata,
            "name": f"sparring_{task.game.name}_v0",
            "is_parallelizable": self._simultaneous,
        }
        self.render_mode = render_mode
        self._seats = {f"player_{seat}": seat for seat in range(players)}
        self.possible_agents = list(self._seats)
        self.observation_spaces = {
            name: copy.deepcopy(task.observation_space) for name in self._seats
        }
        self.action_spaces = {name: copy.deepcopy(task.action_space) for name in self._seats}
        self._rng = np.random.default_rng()
        self._episode: Episode | None = None

    def observation_space(self, agent: str) -> spaces.Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Actions:
        return self.action_spaces[agent]

    def observe(self, agent: str) -> Floats:
        return begun(self._episode).observation(self._seats[agent])

    def render(self) -> Any:
        """What `player_0` sees."""
        return begun(self._episode).frame(0) if self.render_mode else None

    def close(self) -> None:
        self._episode = None

    def _begin(self, seed: int | None) -> Episode:
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        self.agents = list(self._seats)
        self._episode = Episode(self._task, int(self._rng.integers(2**63)), len(self._seats), {})
        self._record_step(self._episode)
        return self._episode

    def _record_step(self, episode: Episode) -> None:
        terminated, truncated = episode.ending()
        self.rewards = {name: episode.reward(seat) for name, seat in self._seats.items()}
        self.terminations = dict.fromkeys(self._seats, terminated)
        self.truncations = dict.fromkeys(self._seats, truncated)
        self.infos = {name: episode.info(seat) for name, seat in self._seats.items()}


class AecEnvironment(_MultiAgent, AECEnv):  # type: ignore[misc]
    """Where agents move at once, each has a turn in every cycle, as PettingZoo's conversions
    expect. The action of one that is out of the game is ignored.
    """

    agent_selection: str

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._begin_cycle(self._begin(seed))
        self._cumulative_rewards = dict.fromkeys(self._seats, 0.0)
        self._skip_agent_selection = None

    def step(self, action: Any) -> None:
        episode, agent = begun(self._episode), self.agent_selection
        if not self.agents:
            raise UsageError("The episode is over. Call reset().")
        if self.terminations[agent] or self.truncations[agent]:  # A wrapper may have set these.
            self._was_dead_step(action)
            return
        seat = self._seats[agent]
        self._decided[seat] = self._task.check_action(action) if seat in episode.waiting else None
        self._cumulative_rewards[agent] = 0.0
        self._clear_rewards()
        if len(self._decided) < len(self._cycle):
            self.agent_selection = self.possible_agents[self._cycle[len(self._decided)]]
            return
        episode.play(self._decided)
        self._record_step(episode)
        self._accumulate_rewards()
        self._begin_cycle(episode)

    def _begin_cycle(self, episode: Episode) -> None:
        everyone = self._simultaneous or not episode.waiting
        self._cycle = list(self._seats.values()) if everyone else episode.waiting
        self._decided: dict[int, Any] = {}
        self.agent_selection = self.possible_agents[self._cycle[0]]


class ParallelEnvironment(_MultiAgent, ParallelEnv):  # type: ignore[misc]
    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Floats], dict[str, Any]]:
        self._begin(seed)
        return self._observations(), self.infos

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        episode = begun(self._episode)
        due = {seat: self.possible_agents[seat] for seat in episode.waiting}
        if missing := [name for name in due.values() if name not in actions]:
            raise UsageError(f"There is no action for {', '.join(missing)}.")
        episode.play({seat: actions[name] for seat, name in due.items()})
        self._record_step(episode)
        if not episode.waiting:
            self.agents = []
        return self._observations(), self.rewards, self.terminations, self.truncations, self.infos

    def _observations(self) -> dict[str, Floats]:
        return {name: self.observe(name) for name in self._seats}
