"""The bots that play a policy net, and the one that plays any `.onnx` file of ours."""

import os
import pkgutil
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from pydantic import Field

from sparring.core.contract import Bot, Game, Seat
from sparring.core.errors import SparringError, UsageError
from sparring.core.options import Options
from sparring.core.overlay import Overlay
from sparring.core.registry import load_game
from sparring.games.generals.engine.layout import Ints
from sparring.games.generals.learn import actions
from sparring.games.generals.learn.features import stack_table
from sparring.games.generals.learn.features.names import (
    PLANE_SETS,
    PLANES_VERSION,
    plane_names,
    reads_table,
)
from sparring.games.generals.learn.features.surveyor import Surveyor
from sparring.games.generals.learn.observer import Floats, Observer
from sparring.games.generals.learn.shipped import locate
from sparring.games.generals.moves import Move
from sparring.games.generals.replays import boards
from sparring.games.generals.view import Mask, View
from sparring.learn.bot import NetBot, NetOptions, examine_model
from sparring.learn.play.runtime import FOREIGN, Model

if TYPE_CHECKING:
    from sparring.games.generals.learn.datasets.dataset import Dataset

KINDS = "mlp", "resnet", "dagger", "ppo"
"""The trainers whose models are policy nets."""
_OTHER_KINDS = {
    "value": "sparring.games.generals.learn.value.bot:Value",
    "transformer": "sparring.games.generals.learn.transformer.bot:Transformer",
}
_SHOWN = 8
_UNLISTED = -1e4
"""The logit of a move from a tile that is not in a table."""


def open_model(path: Path) -> Model:
    return Model(path).expect(KINDS, dict.fromkeys(PLANE_SETS, PLANES_VERSION))


def action_probabilities(
    logits: Floats, mask: Mask, temperature: float = 1.0
) -> tuple[Ints, Floats]:
    """The legal actions and their probabilities. With none, all that is left is to wait.

    The temperature sharpens the choice among moves, but not that between moving and waiting: at
    any one half-turn of the opening a wait is likelier, so the sharpened net would never start.
    """
    legal = np.flatnonzero(mask) if mask.any() else np.array([len(mask) - 1])
    scores = logits[legal].astype(np.float64)
    if not np.isfinite(scores).all():
        raise SparringError("The net's output is not a number.")
    probabilities = _softmax(scores)
    if temperature != 1 and (moves := len(legal) - int(legal[-1] == len(mask) - 1)):
        sharpened = _softmax(scores[:moves] / max(temperature, 1e-6))
        probabilities[:moves] = probabilities[:moves].sum() * sharpened
    return legal, probabilities


def _softmax(scores: Ints) -> Ints:
    odds: Ints = np.exp(scores - scores.max())
    odds /= odds.sum()
    return odds


def sample_index(probabilities: Floats, rng: np.random.Generator) -> int:
    """An index. `rng.choice` takes ten times as long."""
    return int(np.searchsorted(probabilities.cumsum()[:-1], rng.random(), "right"))


def logistic(logit: Any) -> Any:
    return 0.5 + 0.5 * np.tanh(logit / 2)


def policy_overlay(logits: Floats, mask: Mask, width: int, height: int, **rest: Any) -> Overlay:
    """The probabilities are the net's own, at a temperature of 1."""
    legal, probabilities = action_probabilities(logits, mask)
    heat = np.bincount(legal // actions.PER_TILE, probabilities, width * height + 1)[:-1]
    moves = [
        (actions.to_move(legal[at], width, height), float(probabilities[at]))
        for at in np.argsort(-probabilities)[:_SHOWN]
    ]
    return Overlay(heat={"moves from": heat.reshape(height, width)}, moves=moves, **rest)


class PolicyOptions(Options):
    file: Path | None = Field(None, description="A model to play in place of the shipped one.")
    temperature: float = Field(
        0.3, ge=0, description="1 draws moves as the net rates them, and 0 takes the best."
    )
    wait: bool = Field(True, description="Whether it may wait, if it was trained to.")


class Policy(Bot[View, Move | None]):
    """Draws a legal move from the net's policy. Nothing else has a say."""

    Options = PolicyOptions
    shipped: ClassVar[str] = "neural"

    def __init__(self, options: PolicyOptions | None = None) -> None:
        self.options = options or PolicyOptions()
        self._model = open_model(self.options.file or locate(self.shipped))
        self._wait = self.options.wait and bool(self._model.info.facts.get("wait"))
        self.start(Seat(0, 2, 0))

    def start(self, seat: Seat) -> None:
        info = self._model.info
        is_table = reads_table(info.planes, info.facts.get("channels"))
        self._observer = Surveyor() if is_table else Observer(info.planes)
        self._rng = np.random.default_rng(seat.seed)
        self._output: tuple[Floats, Mask, float, int, int] | None = None

    def act(self, view: View) -> Move | None:
        self._observer.see(view)
        logits, mask, winning = self._infer(self._observer)
        self._output = logits, mask, winning, view.width, view.height
        legal, probabilities = action_probabilities(logits, mask, self.options.temperature)
        return actions.to_move(
            legal[sample_index(probabilities, self._rng)], view.width, view.height
        )

    def _infer(self, observer: Observer | Surveyor) -> tuple[Floats, Mask, float]:
        if isinstance(observer, Observer):
            [logits], [winning] = self._model.run(planes=observer.planes()[None])
            return logits, observer.mask(self._wait), winning
        table, mask = np.zeros(stack_table.SHAPE, np.int8), np.zeros(stack_table.ACTIONS, np.bool_)
        observer.tabulate(table, mask)
        [logits], [winning] = self._model.run(planes=table[None])
        mask[actions.WAIT] = self._wait
        return observer.on_map(logits, _UNLISTED), observer.on_map(mask, False), winning

    def logits(self) -> Floats:
        """The last view's score for every action, legal or not."""
        if self._output is None:
            raise UsageError("The net has no scores until it has been shown a view.")
        return self._output[0]

    def overlay(self) -> Overlay | None:
        if self._output is None:
            return None
        logits, mask, winning, width, height = self._output
        return policy_overlay(logits, mask, width, height, winning=float(logistic(winning)))


class Mlp(Policy):
    """An MLP that has learned the moves of strong players."""

    shipped = "mlp"


class ResNet(Policy):
    """A U-shaped ResNet on the kit's planes that has learned the moves of the planner."""

    shipped = "resnet"


class Neural(Policy):
    """An MLP on the kit's planes, taught by the planner and then by its own games."""


class Net:
    """Plays a model from any trainer. `FILE.onnx` is short for `net:file=FILE.onnx`."""

    Options = NetOptions

    def __new__(cls, options: NetOptions, game: Game[Any, Any]) -> Any:
        model = Model(options.file or locate("neural"))
        if not model.info.planes:
            return NetBot(_fitted(options, model), game)
        kind, values = model.info.kind, options.model_dump(exclude_none=True)
        bot = pkgutil.resolve_name(_OTHER_KINDS[kind]) if kind in _OTHER_KINDS else Policy
        return bot(bot.Options.parse(values, f"{kind} model"))

    @staticmethod
    def examine_file(options: NetOptions, game: Game[Any, Any]) -> list[Path]:
        assert options.file is not None
        model = Model(options.file)
        return [] if model.info.planes else examine_model(model, _fitted(options, model), game)


def _fitted(options: NetOptions, model: Model) -> NetOptions:
    """The input of a model from elsewhere tells the options of our encoder."""
    sets = {len(plane_names(name)): name for name in PLANE_SETS}
    match options.encoder, list(model.input_shapes.values()):
        case None, [[_, int(planes), int(height), int(width)]] if (
            model.info.kind == FOREIGN and planes in sets
        ):
            told = {"planes": sets[planes], "height": height, "width": width}
            return NetOptions.parse(told | options.model_dump(), "net")
    return options


def check_predicts(model: Path) -> None:
    """Raises unless it is a model for `predict`."""
    if Model(model).info.planes:
        open_model(model)


def predict(model: str | os.PathLike[str], dataset: "Dataset", sample: int) -> Overlay | None:
    """What a policy net, by name or file, makes of a sample."""
    path = locate(model)
    if (info := Model(path).info).planes in ("", "kit"):
        return _replayed(path, dataset, sample)
    found = dataset.sample(sample, info.planes)
    [logits], [winning] = open_model(path).run(planes=np.ascontiguousarray(found.planes[None]))
    width, height = found.view.width, found.view.height
    return policy_overlay(logits, found.mask, width, height, winning=float(logistic(winning)))


def _replayed(model: Path, dataset: "Dataset", sample: int) -> Overlay | None:
    """An encoder or a kit may remember, so the bot is shown the game up to the sample."""
    found = dataset.sample(sample)
    bot: Any = Net(NetOptions(file=model), load_game("generals", {"rules": dataset.rules}))
    bot.start(Seat(found.player, found.view.players, 0))
    for board in boards(dataset.replay(found.game)):
        bot.act(board.view(found.player))
        if board.turn == found.turn:
            break
    overlay: Overlay | None = bot.overlay()
    return overlay
