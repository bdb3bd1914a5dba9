"""The bot `value`: it plays the move whose next board the net values most."""

from pathlib import Path

import numpy as np
from pydantic import Field

from sparring.core import options
from sparring.core.contract import Bot, Seat
from sparring.core.errors import SparringError
from sparring.core.overlay import Overlay
from sparring.games.generals.learn.shipped import SHIPPED
from sparring.games.generals.learn.value import lookahead
from sparring.games.generals.learn.value.changes import SOURCE
from sparring.games.generals.learn.value.lookahead import FINE, Floats, Lookahead
from sparring.games.generals.moves import Move
from sparring.games.generals.view import View
from sparring.learn.play.runtime import Model

_SHOWN = 8


class ValueOptions(options.Options):
    file: Path | None = Field(None, description="A model from `sparring generals train value`.")


def read_weights(path: Path) -> Floats:
    model = Model(path).expect(["value"], {lookahead.PLANES_NAME: lookahead.PLANES_VERSION})
    *_, weights = model.run(
        planes=np.zeros((1, lookahead.PLANES, lookahead.CELL, lookahead.CELL), np.float32),
        standing=np.zeros((1, lookahead.STANDING_SIZE), np.float32),
        changes=np.zeros((1, lookahead.CHANGES_SIZE), np.float32),
    )
    fits = weights.dtype == np.float32 and weights.nbytes == lookahead.NET.itemsize
    if not (fits and np.isfinite(weights).all()):
        raise SparringError(f"{path} is damaged: these are not the weights of a value net.")
    return weights.ravel()


class Value(Bot[View, Move | None]):
    """Plays the move whose next board a small convolutional net values most."""

    Options = ValueOptions

    def __init__(self, options: ValueOptions | None = None) -> None:
        self._weights = read_weights((options and options.file) or SHIPPED / "value.onnx")
        self.start(Seat(0, 2, 0))

    def start(self, seat: Seat) -> None:
        self._lookahead, self._logits = Lookahead(self._weights), np.zeros(0, np.float32)

    def act(self, view: View) -> Move | None:
        self._logits, self._view = self._lookahead.look(view), view
        return self._lookahead.play(int(self._logits.argmax()))

    def overlay(self) -> Overlay | None:
        """The probabilities are those with which the net would explore in training."""
        if not len(logits := self._logits):
            return None
        odds = np.exp((logits - logits.max()) / FINE)
        odds /= odds.sum()
        heat = np.zeros(self._view.army.shape)
        np.add.at(heat.reshape(-1), self._lookahead.moves[1 : len(odds), SOURCE], odds[1:])
        best = np.argsort(-logits, kind="stable")[:_SHOWN].tolist()
        chances = (1 + np.tanh(logits / 2)) / 2
        return Overlay(
            text=f"The best of {len(logits)} next boards wins {chances.max():.1%}; "
            f"waiting wins {chances[0]:.1%}.",
            winning=float(chances.max()),
            heat={"moves from": heat},
            moves=[(self._lookahead.move(index), float(odds[index])) for index in best],
        )
