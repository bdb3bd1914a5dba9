"""generals.io for actors: with any encoder, and with the planes of our policy nets."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.core.contract import Game, State
from sparring.core.encoder import Encoder, Floats, Mask
from sparring.core.options import Options
from sparring.core.registry import resolve
from sparring.games.generals.learn import actions
from sparring.games.generals.learn.actions import TRANSPOSE, WAIT
from sparring.games.generals.learn.features.planes import plane_names
from sparring.games.generals.learn.loader import turn_actions
from sparring.games.generals.learn.observer import Observer, render
from sparring.games.generals.learn.policy import action_probabilities
from sparring.games.generals.learn.trainers.critic_features import CriticFeatures
from sparring.games.generals.moves import Move
from sparring.games.generals.view import View
from sparring.learn.examples import Examples, Ints
from sparring.learn.task import AnyEncoder, Observed, Task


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

    def __init__(self, game: Game[View, Move | None], seat: int) -> None:
        super().__init__(game, seat)
        self.observer = Observer(self.options.planes)

    def observe(self, view: View) -> Floats:
        self.observer.see(view)
        return self.observer.planes()

    def action(self, view: View, move: Move | None) -> int:
        return actions.from_move(move, view.width, view.height)

    def move(self, view: View, action: int) -> Move | None:
        return actions.to_move(action, view.width, view.height)


class PolicyTask(GeneralsTask):
    """An example is kept as its player's memory, in a tenth of the room that its planes take."""

    encoder_class = PolicyEncoder

    def observe(self, encoders: Sequence[Any], views: Sequence[View]) -> Observed:
        for encoder, view in zip(encoders, views, strict=True):
            encoder.observer.see(view)
        memories = np.concatenate([encoder.observer._memories for encoder in encoders])
        upright = np.zeros(len(memories), np.int64)
        planes, masks = self.render(memories, upright, (views[0].height, views[0].width))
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
        odds = np.zeros(logits.shape)
        for row, own, mask in zip(odds, logits, masks, strict=True):
            legal, row[legal] = action_probabilities(own, mask, temperature)
        return odds
