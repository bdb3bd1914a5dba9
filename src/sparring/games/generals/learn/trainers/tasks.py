"""generals.io for actors: with any encoder, and with the planes of our policy nets."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.core.contract import State
from sparring.core.encoder import Encoder, Floats, Mask
from sparring.core.options import Options
from sparring.core.registry import resolve
from sparring.games.generals.kit.memory import memory_bytes, observe
from sparring.games.generals.learn import actions
from sparring.games.generals.learn.actions import TRANSPOSE, WAIT
from sparring.games.generals.learn.features.planes import plane_names
from sparring.games.generals.learn.loader import turn_actions
from sparring.games.generals.learn.observer import render
from sparring.games.generals.learn.trainers.critic_features import CriticFeatures
from sparring.games.generals.moves import Move
from sparring.games.generals.view import View
from sparring.learn.play.examples import Examples, Ints
from sparring.learn.play.task import AnyEncoder, Observed, Task

_ONLY = np.zeros(1, np.int64)


class GeneralsTask(Task):
    @cached_property
    def has_our_critic(self) -> bool:
        """In a duel, unless the user's encoder has features of its own."""
        ours = Encoder.critic_features, resolve(self.game.encoder).critic_features
        return self.players == 2 and self.encoder_class.critic_features in ours

    def critic_features(self, encoder: AnyEncoder) -> Callable[[State[Any, Any]], Floats] | None:
        if self.has_our_critic:
            return CriticFeatures(encoder.seat)
        return super().critic_features(encoder)


class PolicyEncoder(Encoder[View, Move | None]):
    """Each map at its own size, as the bot `Policy` sees it."""

    class Options(Options):
        planes: str = "full"
        wait: bool = False

    opponent = "metrics"
    truncations = ("length cap",)

    memory: NDArray[np.uint8] | None = None
    size: tuple[int, int]

    def see(self, view: View) -> NDArray[np.uint8]:
        """Its memory, which is all that the planes are made from."""
        if self.memory is None:
            self.size = view.height, view.width
            self.memory = np.zeros(memory_bytes(view.height * view.width), np.uint8)
        observe(self.memory, view._buffer)
        return self.memory

    def observe(self, view: View) -> Floats:
        memories, count = self.see(view)[None], len(plane_names(self.options.planes))
        planes: Floats = render(memories, _ONLY, _ONLY, self.size, count)[0][0]
        return planes

    def action(self, view: View, move: Move | None) -> int:
        return actions.from_move(move, self.size[1], self.size[0])

    def move(self, view: View, action: int) -> Move | None:
        return actions.to_move(action, self.size[1], self.size[0])


class PolicyTask(GeneralsTask):
    """An example is kept as its player's memory, in a tenth of the room that its planes take."""

    encoder_class = PolicyEncoder

    def observe(self, encoders: Sequence[Any], views: Sequence[View]) -> Observed:
        memories = np.array([each.see(view) for each, view in zip(encoders, views, strict=True)])
        planes, masks = self.render(memories, np.zeros(len(memories), np.int64), encoders[0].size)
        return Observed(planes, masks, (memories, masks[:, :0]))

    def render(
        self, memories: NDArray[Any], symmetries: Ints, shape: tuple[int, int]
    ) -> tuple[Floats, Mask]:
        count = len(plane_names(self.options.planes))
        planes, masks = render(memories, np.arange(len(memories)), symmetries, shape, count)
        masks[:, WAIT] = self.options.wait | ~masks.any(1)
        return planes, masks

    def unpack(self, examples: Examples, rng: np.random.Generator | None = None) -> Examples:
        _, height, width = examples.shape
        shape, symmetries = (height, width), np.zeros(len(examples), np.int64)
        if rng is not None:
            transposed = int(rng.integers(2))
            symmetries = rng.integers(TRANSPOSE, size=len(examples)) + TRANSPOSE * transposed
            shape = (width, height) if transposed else shape
        taken = np.where(examples.actions == actions.count(*shape) - 1, WAIT, examples.actions)
        repeated, flat = symmetries.repeat(taken.shape[1]), taken.reshape(-1)
        turn_actions(flat, np.full_like(flat, height), height * width, repeated, *shape, False)
        planes, masks = self.render(examples.observations, symmetries, shape)
        return replace(
            examples, observations=planes, masks=masks, actions=flat.reshape(taken.shape)
        )

    def probabilities(self, logits: Floats, masks: Mask, temperature: float) -> NDArray[Any]:
        """As `action_probabilities` has them, for a batch. Few actions are legal."""
        rows, legal = np.divmod(np.flatnonzero(masks), masks.shape[1])
        scores, moves = logits[rows, legal].astype(np.float64), legal < masks.shape[1] - 1
        own, movers = _softmax(scores, rows), rows[moves]
        sharpened = _softmax(scores[moves] / max(temperature, 1e-6), movers)
        own[moves] = np.bincount(movers, own[moves])[movers] * sharpened
        odds = np.zeros(logits.shape)
        odds[rows, legal] = own
        return odds


def _softmax(scores: NDArray[Any], rows: NDArray[Any]) -> NDArray[Any]:
    """Among the scores of each row."""
    highest = np.full(rows.max(initial=0) + 1, -np.inf)
    np.maximum.at(highest, rows, scores)
    odds: NDArray[Any] = np.exp(scores - highest[rows])
    odds /= np.bincount(rows, odds)[rows]
    return odds
