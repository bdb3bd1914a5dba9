"""How our own policy nets are trained: `mlp`, `resnet`, and all that begins as one of them."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, ClassVar

import msgspec
import numpy as np
import torch
from pydantic import BeforeValidator, Field
from torch import Tensor
from torch.nn import functional

from sparring.arena.workers.pools import Pool
from sparring.core.encoder import Floats
from sparring.core.errors import UsageError
from sparring.core.options import Options
from sparring.core.registry import resolve
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.learn.actions import WAIT, to_move
from sparring.games.generals.learn.datasets.provenance import Provenance
from sparring.games.generals.learn.features.names import PLANES_VERSION, plane_names
from sparring.games.generals.learn.nets import Design, example_planes
from sparring.games.generals.learn.shipped import locate
from sparring.games.generals.learn.trainers import dataset_sources
from sparring.games.generals.learn.trainers.agent import GeneralsAgent, game_options, provenance_of
from sparring.games.generals.learn.trainers.drill_loss import Drills
from sparring.games.generals.learn.trainers.starts import (
    OwnNet,
    begun_as_shipped,
    load_net,
    new_net,
)
from sparring.games.generals.learn.trainers.tasks import GeneralsTask, PolicyTask, turns_of
from sparring.learn import losses, recorded
from sparring.learn.agent import Agent, Request, players_of
from sparring.learn.harness import inputs
from sparring.learn.harness.training import Training
from sparring.learn.play.episodes import Episode
from sparring.learn.play.examples import NO_LABEL, Examples, Ints
from sparring.learn.play.runtime import ModelInfo
from sparring.learn.start import read_start

_SHARED = {"optimizer": "muon", "legality": 0.2, "play_temperature": 0.3}
_ROUNDS = {"temperature": 0.5, "parallel": 8, **_SHARED}
_NEW = {"planes": "kit", "channels": (), "hidden": 64, "wait": True}
_STACK_AGENT = "sparring.games.generals.learn.trainers.stack_agent:StackAgent"
_SMALLEST_SIDE = 11
_CLOSE = 6 / (6 + 10.5)
"""In the plane `threat_near`: within ten steps."""
_Channels = Annotated[int, Field(ge=1, le=9999)]
_Listed = BeforeValidator(
    lambda text: text.replace(",", " ").split() if isinstance(text, str) else text
)


class PolicyAgent(GeneralsAgent):
    class Options(Options):
        planes: str = "full"
        without: Annotated[tuple[str, ...], _Listed] = ()
        channels: Annotated[tuple[_Channels, ...], _Listed] = (16, 24, 32)
        blocks: int = Field(1, ge=1, le=64)
        hidden: int = Field(48, ge=1, le=4096)
        wait: bool = False
        new: bool = Field(False, description="Begin as a new net: by default an MLP on `kit`.")
        curriculum: float = Field(
            0, ge=0, le=1, description="The share of the run in which maps grow to their size."
        )
        peril: float = Field(1, ge=1, le=1000, description="The weight of a move made in peril.")
        drills: int | None = Field(None, ge=1, description="Games searched for checks in a round.")
        drill_weight: float = Field(0.3, ge=0, description="The weight of the drills' loss.")
        undo_cost: float = Field(0.02, description="PPO's penalty for undoing the last move.")

    defaults: ClassVar[Mapping[str, Mapping[str, object]]] = {
        "ppo": {**GeneralsAgent.defaults["ppo"], "games": 24, "entropy": 0, "value_weight": 0.3}
        | {"average": 0.99, **_ROUNDS},
        "dagger": {"games": 16, "reuse": 2, "capacity": 150_000, "teacher_until": 0}
        | {"value_weight": 0, **_ROUNDS},
        "clone": {"rate": 0.004, "epochs": 1, "checks": 8, "keep_best": False, **_SHARED},
    }
    names = "planes", ("policy", "winning")
    varying_axes: ClassVar[Sequence[int]] = 0, 2, 3
    task_class: ClassVar[type[GeneralsTask]] = PolicyTask
    net: OwnNet

    @classmethod
    def for_request(cls, request: Request) -> type[Agent]:
        """These nets read no encoder, and cannot build. Only they have the setting `planes`."""
        if request.net or request.encoder or request.encoder_options:
            return GeneralsAgent
        info = read_start(str(locate(request.start))).info if request.start else None
        if info and info.encoder:
            if "planes" in request.settings:
                raise UsageError(
                    f"{request.start} reads an encoder. Go on from it with `train clone`."
                )
            return GeneralsAgent
        is_named = request.start or request.settings.keys() & {"planes", "new"}
        if not is_named and game_options(request).get("rules") == "competition":
            return GeneralsAgent
        with torch.random.fork_rng(devices=()):
            design = cls._first_net(request).design
        return resolve(_STACK_AGENT) if design.reads_table else PolicyAgent

    @classmethod
    def _options(cls, request: Request) -> Any:
        own = {k: v for k, v in request.settings.items() if k in cls.Options.model_fields}
        options = cls.Options.parse(own, "training")
        return cls.Options.parse(_NEW | own, "training") if options.new else options

    @classmethod
    def _start(cls, request: Request) -> str | None:
        is_new = cls._options(request).new
        if is_new and request.start:
            raise UsageError("Give either --new or --start, not both.")
        return request.start or (None if is_new or request.method == "clone" else "resnet")

    @classmethod
    def _first_net(cls, request: Request) -> OwnNet:
        if start := cls._start(request):
            return load_net(
                str(request.folder) if begun_as_shipped(request.folder, start) else start
            )
        return new_net(Design.of(cls._options(request).model_dump()))

    def __init__(self, request: Request, seed: int) -> None:
        super().__init__(request, seed)
        if self._begun and self._begun.inputs:
            self.inputs[inputs.START] = self._begun.inputs[inputs.START]

    def build(self) -> None:
        request = self.request
        self.start, self.net = self._start(request), self._first_net(request)
        self._begun = begun_as_shipped(request.folder, self.start)
        design, game = self.net.design, self.load_game(None)
        if self.options.peril != 1 and "peril" not in plane_names(design.planes):
            raise UsageError("--peril needs the full planes.")
        if dict(game.options)["maps"] and request.method != "clone":
            self.check_real_maps()
        shown = {"planes": design.planes, "wait": design.wait}
        self.task = self.task_class(game, None, shown, players_of(game, request.players))
        if self.dataset and request.method != "clone":
            self.inputs["dataset"] = dataset_sources.identity(self.dataset)
        self._drills: Drills | None = None
        self.example = self.examples()

    def check_real_maps(self) -> None:
        raise UsageError("This net's games need maps of one size. With maps, name a --net.")

    def examples(self) -> Any:
        return example_planes(self.net.design.planes)

    def provenance(self) -> Provenance:
        if self._begun and self.request.folder:
            return provenance_of(self.request.folder)
        return super().provenance()

    def round_options(self, rng: np.random.Generator) -> Mapping[str, object]:
        """The maps of a round share a size, so that they make one batch."""
        return self._drawn_size(rng)

    def curriculum(self, progress: float, rng: np.random.Generator) -> Mapping[str, object]:
        """On a small map the generals start closer too, so a game has more fights for its moves."""
        if progress >= self.options.curriculum or dict(self.game.options)["maps"]:
            return {}
        least = _SMALLEST_SIDE + self.task.players - 2
        grown = progress / self.options.curriculum
        sides = self._drawn_size(rng).items()
        return {name: min(side, round(least + grown * (side - least))) for name, side in sides}

    def _drawn_size(self, rng: np.random.Generator) -> dict[str, int]:
        game = self.game
        view = game.start(game.setup(int(rng.integers(2**62)), self.task.players)).view(0)
        return {"width": view.width, "height": view.height}

    def test_options(self) -> Mapping[str, object]:
        return {**self.round_options(np.random.default_rng(0)), "maps": None}

    def tempered(self, logits: Tensor, masks: Tensor, temperature: float) -> Tensor:
        """The odds of waiting stay as they are."""
        moves = logits.masked_fill(~masks, losses.FORBIDDEN)[:, :WAIT]
        sharpened = (moves / temperature).log_softmax(1) + losses.log_sum_exp(moves)
        return torch.cat((sharpened, logits[:, WAIT:]), 1)

    def value_losses(self, values: Tensor, returns: Tensor) -> Tensor:
        """Its value is the logit of winning, which only viewers see."""
        winning = ((1 + returns) / 2).clamp(0, 1)
        return functional.binary_cross_entropy_with_logits(values, winning, reduction="none")

    def expected(self, values: Tensor) -> Tensor:
        return (values / 2).tanh()

    def move_costs(self, episode: Episode) -> Floats:
        _, height, width = episode.examples.shape
        costs: Floats = self.options.undo_cost * undoing(
            episode.examples.actions[:, 0], height, width
        )
        return costs

    def labelled(self, episode: Episode, examples: Examples) -> Examples:
        """In the opening the net is held to its own moves.

        `planner` plans an opening as a whole, and mostly tells a net that has left it to wait.
        """
        own = np.where(episode.log_probs[:, None] < 0, episode.examples.actions, NO_LABEL)
        labels = np.where(turns_of(examples)[:, None] < CYCLE, own, episode.labels)
        return replace(examples, actions=labels)[labels[:, 0] != NO_LABEL]

    def example_weights(self, batch: Examples) -> Floats | None:
        """Checks are rare, and one that is not answered loses the game."""
        if self.options.peril == 1:
            return None
        in_peril = (self.scalar(batch, "peril") > 0) & (self.scalar(batch, "threat_near") > _CLOSE)
        return np.where(in_peril, np.float32(self.options.peril), np.float32(1))

    def scalar(self, batch: Examples, name: str) -> Floats:
        """For each example, a plane that is the same on every tile."""
        return batch.observations[:, plane_names(self.net.design.planes).index(name), 0, 0]

    def more_agreement(self, outputs: losses.Outputs, batch: Examples) -> dict[str, Tensor]:
        """How often the best of all moves is a legal one, and the winner is foreseen."""
        best = outputs.logits[:, :WAIT].argmax(1, keepdim=True)
        return {
            "legal": self.tensor(batch.masks).gather(1, best),
            "winner": outputs.values.sign() == self.tensor(batch.values),
        }

    def recorded_games(self, batch: int, seed: int) -> recorded.Source:
        if self.dataset and not (self.dataset.builds or self.net.design.reads_table):
            return dataset_sources.Loaded(self.dataset, self.net.design, batch, seed)
        return super().recorded_games(batch, seed)

    def side_loss(self, run: Training, model: bytes, pool: Pool, batch: int) -> Iterator[Tensor]:
        if not self.dataset:
            return super().side_loss(run, model, pool, batch)
        self._drills = self._drills or Drills(self, self.dataset)
        games = self.options.drills or (80 if self.request.method == "ppo" else 150)
        self._drills.gather(run, model, games, pool)
        return (
            self.options.drill_weight * each for each in self._drills.losses(run, 1 + batch // 4)
        )

    def about(self) -> str:
        if not self.dataset or self.request.method == "clone":
            return ""
        return f"Its drills are checks from training games. {self.dataset.header.credit}"

    def settings(self) -> dict[str, object]:
        """The maps and the games' length may change."""
        own = {"peril": self.options.peril} if self.request.method == "clone" else {}
        return {**msgspec.to_builtins(self.net.design), "planes_version": PLANES_VERSION, **own}

    def info(self, kind: str, facts: Mapping[str, object]) -> ModelInfo:
        design = self.net.design
        return ModelInfo(
            kind=kind if kind != "clone" else "resnet" if design.channels else "mlp",
            planes=design.planes,
            planes_version=PLANES_VERSION,
            facts=msgspec.to_builtins(design) | self.provenance().as_facts(),
        )


def undoing(played: Ints | Sequence[int], height: int, width: int) -> Ints:
    """Whether each action walks the one before it backwards."""
    steps = [move and move[:2] for move in (to_move(each, width, height) for each in played)]
    pairs = itertools.pairwise([None, *steps])
    return np.array([last is not None and now == last[::-1] for last, now in pairs])
