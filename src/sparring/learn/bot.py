"""The bot that plays a model file, in any game. It needs no PyTorch."""

import math
import os
from collections.abc import Mapping
from pathlib import Path
from time import perf_counter
from typing import Any, Self

import numpy as np
from pydantic import Field

from sparring.arena.bots.specs import BotSpec
from sparring.arena.schedule import usual_players
from sparring.core.contract import Bot, Game, Seat
from sparring.core.encoder import Floats, Mask
from sparring.core.errors import SparringError, UsageError
from sparring.core.options import Options
from sparring.core.overlay import Overlay
from sparring.core.paths import expanded
from sparring.learn.play import fingerprint, user_code
from sparring.learn.play.runtime import FOREIGN, Model
from sparring.learn.play.task import Task
from sparring.search.puct import PuctSettings, Root

_SHOWN = 8
_SIMULATIONS_A_LEAF, _MOST_LEAVES = 32, 16
"""A longer search can afford larger batches."""


class NetOptions(Options, extra="allow"):
    """Any other option is the encoder's."""

    file: Path | None = Field(None, description="The ONNX model to play.")
    temperature: float | None = Field(
        None, ge=0, description="1 draws moves as the net rates them, and 0 takes the best."
    )
    simulations: int | None = Field(
        None, ge=0, le=1_000_000, description="Simulations for each move. 0 is the net alone."
    )
    encoder: str | None = Field(None, description="FILE.py:Class, in place of the model's own.")

    @classmethod
    def parse(cls, values: Mapping[str, object], owner: str) -> Self:
        own = {name: value for name, value in values.items() if name in cls.model_fields}
        return cls.model_validate({**values, **super().parse(own, owner).model_dump()})


class NetBot(Bot[Any, Any]):
    """Plays a model by its policy, or by the search that it guides. Nothing else has a say."""

    Options: type[Options] = NetOptions

    def __init__(self, options: NetOptions, game: Game[Any, Any], encoder: object = None) -> None:
        if options.file is None:
            raise UsageError("The bot net needs a model. Give the file itself as the BOT.")
        self._model = model = Model(options.file)
        source = _encoder_source(model, options.file, encoder or options.encoder)
        self._task = _task(model, game, source, options.model_extra or {})
        facts, given = model.info.facts, options.model_dump(exclude_none=True)
        self._temperature = given.get("temperature", facts.get("temperature", 0.0))
        simulations = given.get("simulations", facts.get("simulations", 0))
        leaves = min(_MOST_LEAVES, 1 + simulations // _SIMULATIONS_A_LEAF)
        self._settings = PuctSettings(simulations, leaves=leaves, discount=facts.get("discount", 1))
        self.start(Seat(0, usual_players(game), 0))
        _check_outputs(model, self._task)
        if simulations:
            self._task.check_search()

    @staticmethod
    def examine_file(options: NetOptions, game: Game[Any, Any]) -> list[Path]:
        assert options.file is not None
        return examine_model(Model(options.file), options, game)

    def start(self, seat: Seat) -> None:
        task, self._rng = self._task, np.random.default_rng(seat.seed)
        task.players, self._encoder = seat.players, task.encoder(task.game, seat.index)
        self._seconds = (seat.move_time or math.inf) / 2
        wanted = self._settings.simulations > 0
        self._search = task.search(task.game, self._model, self._settings) if wanted else None
        self._last: tuple[Any, Floats, Mask, float | None] | None = None

    def act(self, view: Any) -> Any:
        task, encoder, deadline = self._task, self._encoder, perf_counter() + self._seconds
        if not encoder.decides(view):
            return encoder.skip(view)
        observations, masks, _ = task.observe([encoder], [view])
        if self._search:
            encoder.reward(view, None)  # The search must count from here.
            root = Root(encoder, view, observations[0], masks[0])
            visits, values = self._search.search([root], self._rng, deadline)
            value: float | None
            logits, value = np.log(visits + 1e-9), float(values[0])
        else:
            logits, value = _outputs(self._model, observations, masks.shape[1])
        self._last = view, logits, masks, value
        odds = task.probabilities(logits, masks, self._temperature)
        return encoder.move(view, task.as_actions(task.draw(odds, self._rng))[0])

    def overlay(self) -> Overlay | None:
        """The probabilities are the net's own, or the shares of the search's visits."""
        if self._last is None:
            return None
        (view, logits, masks, value), task = self._last, self._task
        odds = task.probabilities(logits, masks, 1)[0]
        if task.parts:
            best = task.draw(task.probabilities(logits, masks, 0), np.random.default_rng(0))
            likely = [(task.as_actions(best)[0], float(odds[best].prod()))]
        else:
            order = np.argsort(-odds)[:_SHOWN].tolist()
            likely = [(action, float(odds[action])) for action in order if masks[0, action]]
        moves = [(self._encoder.move(view, action), share) for action, share in likely]
        if value is None or task.players == 1:
            return Overlay(text="" if value is None else f"Value {value:.3g}", moves=moves)
        return Overlay(winning=min(max((value + 1) / 2, 0.0), 1.0), moves=moves)


class _DeferredBot:
    """The arena makes the bot, once it knows the game and its options."""

    def __init__(self, options: NetOptions, encoder: object) -> None:
        self.name, self._made = str(options.file), (options, encoder)

    def set_game(self, game: Game[Any, Any]) -> None:
        self._bot = NetBot(self._made[0], game, self._made[1])

    def start(self, seat: Seat) -> None:
        self._bot.start(seat)

    def act(self, view: Any) -> Any:
        return self._bot.act(view)

    def overlay(self) -> Overlay | None:
        return self._bot.overlay()


def model_bot(model: str | os.PathLike[str], encoder: object = None, **options: object) -> object:
    """A bot for `sparring.match`, where the model's encoder is a class with no file of its own."""
    return _DeferredBot(
        NetOptions.parse({**options, "file": Path(model).absolute()}, "net"), encoder
    )


def examine_model(model: Model, options: NetOptions, game: Game[Any, Any]) -> list[Path]:
    """Refuses a model of another game. Returns the files of a user's code that it would run."""
    assert options.file is not None
    _check_game(model, game)
    source = _encoder_source(model, options.file, options.encoder)
    if model.info.kind == FOREIGN and not source:
        _check_outputs(model, Task(game, None, options.model_extra))
    return [source.path_of(name) for name in source.files] if source else []


def _encoder_source(model: Model, file: Path, named: object) -> BotSpec | None:
    if named:
        return user_code.parse(named, "encoder")
    if model.info.encoder is None:
        return None
    flag = f"{file.name}:encoder=FILE.py:Class"
    return user_code.beside(expanded(file).parent, model.info.encoder.source, "encoder", flag)


def _check_game(model: Model, game: Game[Any, Any]) -> None:
    if model.info.planes:
        raise UsageError(f"{model.name} is a model of another game than {game.name}.")
    if (recorded := model.info.encoder) and recorded.game != game.name:
        raise UsageError(f"{model.name} plays {recorded.game}, not {game.name}.")


def _task(
    model: Model, game: Game[Any, Any], source: BotSpec | None, options: Mapping[str, object]
) -> Task:
    """Raises unless the model was made for this encoder, as far as that can be told."""
    _check_game(model, game)
    if not (recorded := model.info.encoder):
        return Task(game, source, options)
    task = Task(game, source, {**recorded.options, **options})
    if not fingerprint.matches(task, recorded.fingerprint):
        raise UsageError(
            f"{model.name} was trained with the encoder {recorded.source.name}, and {task.name} "
            "now gives other arrays than that did. Restore it, or train again."
        )
    return task


def _check_outputs(model: Model, task: Task) -> None:
    shape, wanted = tuple(task.first.shape), list(model.input_shapes.values())
    fits = len(wanted) == 1 and len(wanted[0]) == 1 + len(shape)
    sizes = zip(wanted[0], (1, *shape), strict=True) if fits else ()
    if not fits or any(isinstance(size, int) and size != ours for size, ours in sizes):
        takes = " and ".join(f"({', '.join(map(str, each))})" for each in wanted)
        raise UsageError(
            f"{model.name} takes {takes}, but with these options {task.name} gives a batch "
            f"of {shape}."
        )
    _outputs(model, np.zeros((1, *shape), np.float32), task.first.actions, finite=False)


def _outputs(
    model: Model, observations: Floats, actions: int, *, finite: bool = True
) -> tuple[Floats, float | None]:
    """The logits, and the value if it gives one. A model from elsewhere may give either first."""
    outputs = model(np.ascontiguousarray(observations))
    logits = next((each.reshape(1, -1) for each in outputs if each.size == actions), None)
    if logits is None:
        gives = " and ".join(str(each.shape) for each in outputs)
        raise UsageError(f"{model.name} gives {gives}, where {actions} logits are needed.")
    if finite and (np.isnan(logits).any() or np.isposinf(logits).any()):
        raise SparringError("The net's output is not a number.")
    value = next((float(each.item()) for each in outputs[::-1] if each.size == 1), None)
    return np.maximum(logits, np.float32(-1e30)), value
