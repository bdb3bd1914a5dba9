"""The bot `transformer`."""

from pathlib import Path

import numpy as np
from pydantic import Field

from sparring.core import options
from sparring.core.contract import Bot, Seat
from sparring.core.errors import SparringError
from sparring.core.overlay import Overlay
from sparring.games.generals.learn import actions
from sparring.games.generals.learn.observer import Floats, Observer
from sparring.games.generals.learn.planes import PLANES_VERSION
from sparring.games.generals.learn.runtime import SHIPPED, Model
from sparring.games.generals.learn.transformer import tokens
from sparring.games.generals.moves import Move
from sparring.games.generals.view import View

_SHOWN = 5


class TransformerOptions(options.Options):
    file: Path | None = Field(
        None, description="A model from `sparring generals train transformer`."
    )
    target_return: float = Field(
        1, ge=-4, le=4, description="1 asks for a win and -1 for a loss; beyond them it guesses."
    )
    temperature: float = Field(
        0.5, ge=0, le=10, description="0 always makes the likeliest move; 1 draws as it learned."
    )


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
        self._deeds = np.zeros((context, tokens.DEED_SIZE), np.float32)
        self._returns = np.full(context, self.options.target_return, np.float32)
        self._slots = np.eye(context, dtype=np.float32)
        self.start(Seat(0, 2, 0))

    def start(self, seat: Seat) -> None:
        self._observer, self._rng = Observer(tokens.PLANES), np.random.default_rng(seat.seed)
        self._known = 0
        self._view: View | None = None

    def act(self, view: View) -> Move | None:
        self._observer.see(view)
        self._view, self._mask = None, self._observer.mask(self._waits)
        if not self._mask.any():
            return None
        if self._known == len(self._states):
            self._states[:-1], self._deeds[:-1] = self._states[1:], self._deeds[1:]
            self._known -= 1
        planes, now = self._observer.planes()[None], self._known
        logits, state = self._model.run(
            planes=planes,
            returns=self._returns,
            states=self._states,
            deeds=self._deeds,
            now=self._slots[now],
        )
        self._view, self._logits = view, logits[0]
        legal = np.flatnonzero(self._mask)
        noise = self._rng.gumbel(0, self.options.temperature, len(legal))
        action = legal[(self._logits[legal] + noise).argmax()]
        self._states[now], self._deeds[now] = state[0], tokens.deeds(planes, action[None])[0]
        self._known += 1
        return actions.to_move(action, view.width, view.height)

    def logits(self) -> Floats:
        """The unmasked scores behind the last move, one for each action."""
        scores: Floats = self._logits
        return scores

    def overlay(self) -> Overlay | None:
        if (view := self._view) is None:
            return None
        logits = np.where(self._mask, self._logits, -np.inf)
        odds = np.exp(logits - logits.max())
        odds /= odds.sum()
        best = [action for action in np.argsort(-odds)[:_SHOWN].tolist() if self._mask[action]]
        return Overlay(
            text=f"Asked for a return of {self.options.target_return:g}.",
            heat={"move from": odds[: actions.WAIT].reshape(view.height, view.width, -1).sum(2)},
            moves=[(actions.to_move(a, view.width, view.height), float(odds[a])) for a in best],
        )
