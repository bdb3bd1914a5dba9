"""A game as a net meets it: through an encoder. Workers get this, and need no PyTorch."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sparring.arena.bots.specs import BotSpec
from sparring.core.contract import Game, State
from sparring.core.encoder import Encoder, Floats, Mask, encoder_class
from sparring.core.errors import MissingPartError, SparringError, UsageError
from sparring.core.registry import resolve
from sparring.learn.play import user_code
from sparring.learn.play.examples import Examples, Ints
from sparring.learn.play.runtime import Net
from sparring.search.puct import Puct, PuctSettings, only_mover

AnyEncoder: TypeAlias = Encoder[Any, Any]

_HALF_FLOATS_UP_TO = 8
"""Within this, they are off by 0.002 at most."""


class Observed(NamedTuple):
    """A row a seat."""

    observations: Floats
    masks: Mask
    packed: tuple[NDArray[Any], Mask]
    """Both, as they are kept for learning."""


class Task:
    """A game may subclass it, where its own nets need more than an encoder says."""

    def __init__(
        self,
        game: Game[Any, Any],
        source: BotSpec | None = None,
        options: Mapping[str, object] | None = None,
        players: int = 2,
    ) -> None:
        """`source` is a user's encoder, and `options` are the encoder's."""
        self.game, self.source, self.players = game, source, players
        self.given_options = dict(options or {})

    def for_workers(self) -> Self:
        """A copy that needs its `game` set. A worker loads that by itself, then the encoder."""
        task = copy.copy(self)
        for name in "game", "encoder_class", "options", "first":
            vars(task).pop(name, None)
        return task

    @cached_property
    def encoder_class(self) -> type[AnyEncoder]:
        own = self.source and user_code.load(
            self.source, self.game, "encoder", lambda cls: issubclass(cls, Encoder)
        )
        return encoder_class(self.game, own)

    @cached_property
    def options(self) -> Any:
        return self.encoder_class.Options.parse(self.given_options, "encoder")

    @cached_property
    def first(self) -> AnyEncoder:
        """An encoder to ask what holds for all of them."""
        return self.encoder(self.game, 0)

    @property
    def name(self) -> str:
        return self.encoder_class.__name__

    @property
    def parts(self) -> tuple[int, ...]:
        return tuple(self.first.action_parts)

    @cached_property
    def observation_type(self) -> type[np.generic]:
        """The smallest in which observations can be copied to a device."""
        return np.float16 if max(map(abs, self.first.bounds)) <= _HALF_FLOATS_UP_TO else np.float32

    def encoder(self, game: Game[Any, Any], seat: int) -> AnyEncoder:
        return self.encoder_class.with_options(game, seat, self.options)

    def game_with(self, options: Mapping[str, object]) -> Game[Any, Any]:
        """With some of its options changed."""
        if not options:
            return self.game
        kept = self.game.options.model_dump(exclude_unset=True)
        return type(self.game)(self.game.Options.parse(kept | dict(options), self.game.name))

    def observe(self, encoders: Sequence[AnyEncoder], views: Sequence[Any]) -> Observed:
        observations, masks = self.encoder_class.observe_batch(encoders, views)
        if not np.isfinite(observations).all():
            raise SparringError(f"{self.name}.observe gave NaN, or an infinite number.")
        return Observed(observations, masks, (observations, masks))

    def unpack(self, examples: Examples, rng: np.random.Generator | None = None) -> Examples:
        """Ready for the net. With `rng`, each is under a random symmetry."""
        if rng is None or self.encoder_class.symmetries is Encoder.symmetries:
            return examples
        numbers, draws = np.arange(examples.masks.shape[1]), rng.integers(2**31, size=len(examples))
        turned = [
            (found := self.first.symmetries(observation, numbers))[draw % len(found)]
            for observation, draw in zip(examples.observations, draws.tolist(), strict=True)
        ]
        orders = np.array([order for _, order in turned], np.int64)
        policies = examples.policies
        return replace(
            examples,
            observations=np.array([observation for observation, _ in turned], np.float32),
            masks=np.take_along_axis(examples.masks, orders, 1),
            actions=(orders[:, None] == examples.actions[..., None]).argmax(2),
            policies=np.take_along_axis(policies, orders, 1) if policies.size else policies,
        )

    def critic_features(self, encoder: AnyEncoder) -> Callable[[State[Any, Any]], Floats] | None:
        """For one seat in one game. None where a critic would know no more than the net."""
        has_own = self.encoder_class.critic_features is not Encoder.critic_features
        return encoder.critic_features if has_own else None

    def count_features(self) -> int:
        """Those of the critic."""
        read = self.critic_features(self.encoder(self.game, 0))
        return np.size(read(self.game.start(self.game.setup(0, self.players)))) if read else 0

    def check_labels(self) -> None:
        if self.encoder_class.action is Encoder.action:
            raise UsageError(f"To learn a bot's moves, the encoder {self.name} needs `action`.")

    def check_search(self) -> None:
        """Raises where the game can have none, as if its moves are simultaneous."""
        only_mover(self.game, self.game.start(self.game.setup(0, self.players)))
        if not self.game.has("sample_state"):
            raise MissingPartError(self.game.name, "sample_state", "AlphaZero's search")
        if self.parts:
            raise UsageError(f"A search needs actions in one part, which {self.name} lacks.")

    def probabilities(self, logits: Floats, masks: Mask, temperature: float) -> NDArray[Any]:
        """Those of each part add up to 1."""
        legal = np.where(masks, logits.astype(np.float64) / max(temperature, 1e-6), -np.inf)
        pieces = [np.exp(each - each.max(1, keepdims=True)) for each in self._pieces(legal)]
        return np.concatenate([each / each.sum(1, keepdims=True) for each in pieces], 1)

    def draw(self, probabilities: NDArray[Any], rng: np.random.Generator) -> Ints:
        """Shaped (rows, parts), as indices into the mask."""
        drawn, start = [], 0
        for piece in self._pieces(probabilities):
            sums = piece.cumsum(1)
            drawn.append(start + (sums <= rng.random((len(sums), 1)) * sums[:, -1:]).sum(1))
            start += piece.shape[1]
        return np.stack(drawn, 1)

    def as_actions(self, indices: Ints) -> list[Any]:
        """From rows of indices into the mask to what `Encoder.move` takes."""
        actions: list[Any] = (indices - self._starts if self.parts else indices[:, 0]).tolist()
        return actions

    def as_indices(self, action: Any) -> Ints:
        """From what `Encoder.action` gives."""
        indices: Ints = np.atleast_1d(action) + self._starts
        return indices

    def evaluate(self, model: Net, observations: Floats) -> tuple[Floats, Floats]:
        """The logits and the values."""
        logits, values = model(np.ascontiguousarray(observations))[:2]
        if not (np.isfinite(logits).all() and np.isfinite(values).all()):
            raise SparringError("The net's output is not a number.")
        return logits, values

    def search(self, game: Game[Any, Any], model: Net, settings: PuctSettings) -> Puct:
        kind: type[Puct] = resolve(self.encoder_class.search) or Puct
        return kind(
            game,
            self.players,
            lambda seat: self.encoder(game, seat),
            lambda observations: self.evaluate(model, observations),
            settings,
        )

    @cached_property
    def _starts(self) -> Ints:
        return np.cumsum((0, *self.parts[:-1]))

    def _pieces(self, array: NDArray[Any]) -> list[NDArray[Any]]:
        return np.split(array, self._starts[1:], 1) if self.parts else [array]
