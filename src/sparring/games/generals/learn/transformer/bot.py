"""The bot `transformer`."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import Field

from sparring.core import options
from sparring.core.contract import Bot, Seat
from sparring.core.errors import SparringError, UsageError
from sparring.core.overlay import Overlay
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.learn import actions
from sparring.games.generals.learn.features.names import PLANES_VERSION
from sparring.games.generals.learn.observer import Floats, Observer
from sparring.games.generals.learn.policy import action_probabilities, policy_overlay, sample_index
from sparring.games.generals.learn.shipped import SHIPPED
from sparring.games.generals.learn.transformer import tokens
from sparring.games.generals.moves import Move
from sparring.games.generals.view import Mask, View
from sparring.learn.play.runtime import Model


class TransformerOptions(options.Options):
    file: Path | None = Field(
        None, description="A model from `sparring generals train transformer`."
    )
    target_return: float = Field(
        1, ge=-4, le=4, description="1 asks for a win and -1 for a loss; beyond them it guesses."
    )
    temperature: float = Field(
        0.3, ge=0, description="1 draws moves as the net rates them, and 0 takes the best."
    )


class _Decision(NamedTuple):
    turn: int
    planes: Floats
    mask: Mask
    logits: Floats
    state: Floats
    """The token that was made of the planes."""
    move: Move | None


class Transformer(Bot[View, Move | None]):
    """A Decision Transformer: it moves as those did who got the return that it is asked for."""

    Options = TransformerOptions

    def __init__(self, options: TransformerOptions | None = None) -> None:
        self.options = options or TransformerOptions()
        model = Model(self.options.file or SHIPPED / "transformer.onnx")
        self._model = model.expect([tokens.KIND], {tokens.PLANES: PLANES_VERSION})
        try:
            context, width, self._waits = (
                model.info.facts[k] for k in ("context", "width", "wait")
            )
            self._states = np.zeros((context, width), np.float32)
        except (KeyError, TypeError, ValueError):
            raise SparringError(f"{model.name} is damaged: it does not say its size.") from None
        self._waits_until = math.inf if model.info.facts.get("late_waits") else CYCLE * self._waits
        self._actions = np.zeros((context, tokens.ACTION_SIZE), np.float32)
        self._returns = np.full(context, self.options.target_return, np.float32)
        self._slots = np.eye(context, dtype=np.float32)
        self.start(Seat(0, 2, 0))

    def start(self, seat: Seat) -> None:
        self._observer, self._rng = Observer(tokens.PLANES), np.random.default_rng(seat.seed)
        self._known = 0
        self._last: _Decision | None = None

    def act(self, view: View) -> Move | None:
        self._observer.see(view)
        planes, mask = self._observer.planes(), self._observer.mask(self._waits)
        if self._last:
            self._remember(self._last, planes)
        self._last = None
        if not mask.any():
            return None
        logits, state = self._model.run(
            planes=planes[None],
            returns=self._returns,
            states=self._states,
            now=self._slots[self._known],
            **{tokens.ACTIONS_INPUT: self._actions},
        )
        legal, probabilities = action_probabilities(logits[0], mask, self.options.temperature)
        move = actions.to_move(
            legal[sample_index(probabilities, self._rng)], view.width, view.height
        )
        self._last = _Decision(view.turn, planes, mask, logits[0], state[0], move)
        return move

    def _remember(self, last: _Decision, planes: Floats) -> None:
        """Add the last step to the window, with the move that the new view shows was played.

        That is not always the one that was chosen: a move can be overtaken, or a replay be shown.
        """
        move = tokens.last_move(planes)
        if move is None and last.turn >= self._waits_until:
            return  # Such a step is in no window of training.
        if move and last.move and move[:2] == last.move[:2]:
            move = last.move  # The planes do not tell half a stack from all of it.
        action = np.array([actions.from_move(move, planes.shape[2], planes.shape[1])])
        self._states[self._known] = last.state
        self._actions[self._known] = tokens.action_features(last.planes[None], action)[0]
        if self._known + 1 < len(self._states):
            self._known += 1
        else:
            self._states[:-1], self._actions[:-1] = self._states[1:], self._actions[1:]

    def logits(self) -> Floats:
        """The last view's score for every action, legal or not."""
        if self._last is None:
            raise UsageError("The net has no scores until it is shown a view with a legal move.")
        return self._last.logits

    def overlay(self) -> Overlay | None:
        if self._last is None:
            return None
        _, height, width = self._last.planes.shape
        text = f"Asked for a return of {self.options.target_return:g}."
        return policy_overlay(self._last.logits, self._last.mask, width, height, text=text)
