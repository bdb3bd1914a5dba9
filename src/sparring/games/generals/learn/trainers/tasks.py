"""generals.io for actors: with any encoder, and with the planes of our policy nets."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.core.contract import State
from sparring.core.encoder import Encoder, Floats, Mask
from sparring.core.kernels import kernel
from sparring.core.options import Options
from sparring.core.registry import resolve
from sparring.games.generals.engine.layout import Buffer, open_view
from sparring.games.generals.kit.memory import observe, open_memory, part_used
from sparring.games.generals.learn import actions
from sparring.games.generals.learn.actions import TRANSPOSE, WAIT
from sparring.games.generals.learn.features import stack_table
from sparring.games.generals.learn.features.distances import new_caches
from sparring.games.generals.learn.features.names import plane_names
from sparring.games.generals.learn.features.scales import UNIT
from sparring.games.generals.learn.features.surveyor import Surveyor
from sparring.games.generals.learn.loader import turn_actions
from sparring.games.generals.learn.observer import new_memories, render, render_upright
from sparring.games.generals.learn.trainers.critic_features import CriticFeatures
from sparring.games.generals.moves import Move
from sparring.games.generals.view import View
from sparring.learn.play.examples import Examples, Ints
from sparring.learn.play.task import AnyEncoder, Observed, Task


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


class _OwnEncoder(Encoder[View, Move | None]):
    """For our policy nets, whose tasks observe many at once."""

    class Options(Options):
        planes: str = "full"
        wait: bool = False

    opponent = "metrics"
    truncations = ("length cap",)

    @cached_property
    def surveyor(self) -> Surveyor:
        return Surveyor()

    def see(self, view: View) -> None:
        self.surveyor.see(view)

    def decides(self, view: View) -> bool:
        return _may_move(view._buffer)

    def skip(self, view: View) -> None:
        self.see(view)


@kernel
def _may_move(buffer: Buffer) -> bool:
    view = open_view(buffer)
    found = view.head.players > 2  # One army can go to an ally.
    for tile in range(len(view.owner)):
        found |= (view.owner[tile] == view.head.player) & (view.army[tile] > 1)
    return bool(found)


class PolicyEncoder(_OwnEncoder):
    """Each map at its own size, as the bot `Policy` sees it."""

    bounds = -6.0, 6.0
    size = 0, 0

    def see(self, view: View) -> None:
        if not self.size[0]:
            self.size, count = (view.height, view.width), len(plane_names(self.options.planes))
            self._memories = new_memories(1, self.size, count)
        if self.options.planes == "kit":
            super().see(view)
        else:
            observe(self._memories[0], view._buffer)

    def memory(self, view: View) -> NDArray[np.uint8]:
        """Takes in the view, and returns all that the planes are made from."""
        self.see(view)
        if self.options.planes == "kit":
            self.surveyor.pack(self._memories[0])
        memory: NDArray[np.uint8] = self._memories[0]
        return memory

    def observe(self, view: View) -> Floats:
        planes: Floats = PolicyTask.upright(self.memory(view)[None], self)[0][0]
        return planes

    def action(self, view: View, move: Move | None) -> int:
        return actions.from_move(move, self.size[1], self.size[0])

    def move(self, view: View, action: int) -> Move | None:
        return actions.to_move(action, self.size[1], self.size[0])


class StackEncoder(_OwnEncoder):
    """Its observations are bytes."""

    shape, actions = stack_table.SHAPE, stack_table.ACTIONS
    game_row = np.zeros(stack_table.GAME_SIZE, np.int8)
    """Of its latest table."""

    def tabulate(self, view: View, table: NDArray[np.int8], mask: Mask) -> None:
        self.surveyor.see(view)
        self.surveyor.tabulate(table, mask)
        self.game_row = table[0, : stack_table.GAME_SIZE]

    def observe(self, view: View) -> Any:
        table = np.zeros(self.shape, np.int8)
        self.tabulate(view, table, np.zeros(self.actions, np.bool_))
        return table

    def action(self, view: View, move: Move | None) -> int:
        return self.surveyor.action(move)

    def move(self, view: View, action: int) -> Move | None:
        return self.surveyor.move(action)


class _OwnTask(GeneralsTask):
    def allow_waiting(self, masks: Mask) -> Mask:
        masks[:, WAIT] = self.options.wait or ~masks.any(1)
        return masks

    def probabilities(self, logits: Floats, masks: Mask, temperature: float) -> NDArray[Any]:
        """As `action_probabilities` has them, for a batch."""
        odds = np.zeros(logits.shape)
        _fill_probabilities(logits, masks, max(temperature, 1e-6), odds)
        return odds


@kernel
def _fill_probabilities(logits: Floats, masks: Mask, temperature: float, odds: Any) -> None:
    wait = masks.shape[1] - 1
    for row in range(len(masks)):
        best, plain, sharpened = -math.inf, 0.0, 0.0
        for action in range(wait):
            best = max(best, logits[row, action] if masks[row, action] else -math.inf)
        for action in range(wait):
            if masks[row, action]:
                odds[row, action] = math.exp((logits[row, action] - best) / temperature)
                plain += math.exp(logits[row, action] - best)
                sharpened += odds[row, action]
        if masks[row, wait]:
            odds[row, wait] = 1 / (1 + plain * math.exp(min(700.0, best - logits[row, wait])))
        scale = (1 - odds[row, wait]) / max(1.0, sharpened)
        for action in range(wait):
            odds[row, action] *= scale


class StackTask(_OwnTask):
    encoder_class = StackEncoder
    observation_type = np.int8

    def observe(self, encoders: Sequence[Any], views: Sequence[View]) -> Observed:
        tables: Any = np.zeros((len(views), *stack_table.SHAPE), np.int8)
        masks = np.zeros((len(views), stack_table.ACTIONS), np.bool_)
        for encoder, *arguments in zip(encoders, views, tables, masks, strict=True):
            encoder.tabulate(*arguments)
        return Observed(tables, masks, (tables, self.allow_waiting(masks)))

    def critic_features(self, encoder: Any) -> Callable[[State[Any, Any]], Floats] | None:
        """The whole board, and what the seat's own kit makes of the game."""
        whole, scale = super().critic_features(encoder), np.float32(0.5 / UNIT)
        return whole and (lambda state: np.concatenate((whole(state), encoder.game_row * scale)))


def turns_of(examples: Examples) -> Ints:
    """The half-turn of each of `PolicyTask`'s."""
    turns = np.zeros(len(examples), np.int64)
    _read_turns(examples.observations, math.prod(examples.shape[1:]), turns)
    return turns


@kernel
def _read_turns(memories: Ints, tiles: int, turns: Ints) -> None:
    for row in range(len(turns)):
        turns[row] = open_view(open_memory(part_used(memories[row], tiles)).latest).head.turn


class PolicyTask(_OwnTask):
    """An example is kept as its player's memory, in a small part of the room that planes take."""

    encoder_class = PolicyEncoder

    def observe(self, encoders: Sequence[Any], views: Sequence[View]) -> Observed:
        memories = np.array([each.memory(view) for each, view in zip(encoders, views, strict=True)])
        planes, masks = self.upright(memories, encoders[0])
        return Observed(planes, self.allow_waiting(masks), (memories, masks[:, :0]))

    @staticmethod
    def upright(memories: NDArray[Any], like: PolicyEncoder) -> tuple[Floats, Mask]:
        rows, count = np.arange(len(memories)), len(plane_names(like.options.planes))
        caches = new_caches(len(rows), math.prod(like.size))
        return render_upright(memories, rows, caches, like.size, count, False)

    def render(
        self, memories: NDArray[Any], symmetries: Ints, shape: tuple[int, int]
    ) -> tuple[Floats, Mask]:
        count = len(plane_names(self.options.planes))
        planes, masks = render(memories, np.arange(len(memories)), symmetries, shape, count)
        return planes, self.allow_waiting(masks)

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
