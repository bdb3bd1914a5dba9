"""One seat's decisions in one game: noting them as it goes, and the episode that they make."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.core.contract import Game, State
from sparring.core.encoder import Encoder, Floats, Mask
from sparring.core.outcome import Outcome
from sparring.learn.play.advantages import gae
from sparring.learn.play.examples import NO_LABEL, Examples, Ints
from sparring.learn.play.task import Observed, Task

CUT_SHORT = Outcome("cut short", (0.5,), (1,), ({},))
"""Stands for the outcome of a one-player game that an actor left unfinished."""


@dataclass(frozen=True, slots=True)
class Episode:
    """Each array has a row a decision."""

    examples: Examples
    """With the actions that were taken, and the values of the net or of its search."""
    log_probs: Floats
    """Of those actions, as they were drawn."""
    labels: Ints
    """The teacher's actions. `NO_LABEL` without one, or where the mask forbids it or all else."""
    rewards: Floats
    features: Floats
    """The critic's, with one more row for the end."""
    last_value: float | None
    """The net's, where the game was only cut short."""
    score: float

    def __len__(self) -> int:
        return len(self.rewards)

    @property
    def values(self) -> Floats:
        """With one more for the end."""
        return np.append(self.examples.values, np.float32(self.last_value or 0))

    def advantages(
        self, discount: float, gae_lambda: float, values: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """Each decision's advantage, and its TD(λ) return. `values` replace its own."""
        values = self.values if values is None else values
        if self.last_value is None:
            values = np.append(values[:-1], np.float32(0))
        found = gae(self.rewards, values, discount, gae_lambda).astype(np.float32)
        return found, values[:-1] + found

    def by_result(self) -> "Episode":
        """With the result as its only reward."""
        result = np.append(np.zeros(len(self) - 1), 2 * self.score - 1).astype(np.float32)
        return replace(self, rewards=result, last_value=None)

    def without_observations(self) -> "Episode":
        examples = self.examples
        empty = np.zeros((len(self), 0), np.bool_)
        return replace(self, examples=replace(examples, observations=empty, masks=empty))

    def with_returns(self, discount: float, gae_lambda: float) -> Examples:
        return replace(self.examples, values=self.advantages(discount, gae_lambda)[1])


class NetSeat:
    """A seat that a net plays. Its encoder gets the views that it would get in a match."""

    def __init__(
        self, task: Task, game: Game[Any, Any], index: int, state: State[Any, Any], critic: bool
    ) -> None:
        self.task, self.index, self.state = task, index, state
        self.encoder = task.encoder(game, index)
        self.read_features = task.critic_features(self.encoder) if critic else None
        self.view: Any = None
        self.move: Any = None
        self.actions: list[Any] = []
        self.rewards: list[float] = []
        """Each is what was earned before a decision."""
        self.features: list[Floats] = []
        self.rows: list[int] = []
        """Its own among the `Decisions`."""
        self.last_value: float | None = None

    def look(self) -> bool:
        """Whether it has to decide."""
        self.view = self.state.view(self.index)
        return self.encoder.decides(self.view)

    def collect_reward(self, outcome: Outcome | None = None) -> None:
        self.rewards.append(self.encoder.reward(self.view, outcome))

    def note_features(self) -> None:
        if self.read_features:
            self.features.append(np.ravel(self.read_features(self.state)))

    def label(self, move: Any, mask: Mask) -> Ints | int:
        indices = self.task.as_indices(self.encoder.action(self.view, move))
        is_legal = indices.min() >= 0 and indices.max() < len(mask) and mask[indices].all()
        return indices if is_legal and mask.sum() > len(indices) else NO_LABEL

    def act(self, action: Any) -> None:
        self.actions.append(action)
        self.move = self.encoder.move(self.view, action)


class Decisions:
    """Those of all the seats of a job, a batch at a time."""

    def __init__(self) -> None:
        self._batches: list[tuple[NDArray[Any], ...]] = []
        self._count = 0

    def add(self, seats: Sequence[NetSeat], seen: Observed, *columns: NDArray[Any]) -> None:
        """`columns` are the actions, values, policies, log-probabilities and labels."""
        self._shape, self._type = seen.observations.shape[1:], seen.observations.dtype
        self._batches.append((*seen.packed, *columns))
        for row, seat in enumerate(seats, self._count):
            seat.rows.append(row)
            seat.note_features()
        self._count += len(seats)

    @cached_property
    def _columns(self) -> list[NDArray[Any]]:
        columns = [np.concatenate(column) for column in zip(*self._batches, strict=True)]
        self._batches.clear()
        return columns

    def close(self, seat: NetSeat, outcome: Outcome, value: Callable[[Floats], float]) -> None:
        """Once its game is over. `value` rates a batch of one observation."""
        seat.view, encoder = seat.state.view(seat.index), seat.encoder
        if outcome is CUT_SHORT or outcome.reason in encoder.truncations:
            seat.last_value = value(np.asarray(encoder.observe(seat.view), self._type)[None])
        elif type(encoder).reward is not Encoder.reward:
            encoder.observe(seat.view)
        seat.collect_reward(None if outcome is CUT_SHORT else outcome)
        seat.note_features()

    def episode(self, seat: NetSeat, outcome: Outcome) -> Episode:
        """Of a seat that was closed, once all the games are over."""
        rows = np.array(seat.rows)
        *examples, log_probs, labels = (column[rows] for column in self._columns)
        return Episode(
            Examples(self._shape, *examples),
            log_probs.astype(np.float32),
            labels,
            np.array(seat.rewards[1:], np.float32),
            np.array(seat.features, np.float32).reshape(len(rows) + 1, -1),
            seat.last_value,
            outcome.scores[seat.index],
        )
