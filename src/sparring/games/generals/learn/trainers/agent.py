"""How generals.io is trained with any net and encoder."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import msgspec
import torch
from torch import Tensor, nn

from sparring.arena.bots.specs import BotSpec
from sparring.arena.runs.named import names_a_run, options_of
from sparring.core.contract import Game
from sparring.core.registry import load_game, resolve
from sparring.games.generals.learn.actions import PER_TILE
from sparring.games.generals.learn.datasets.dataset import Dataset
from sparring.games.generals.learn.datasets.provenance import UNKNOWN, Provenance
from sparring.games.generals.learn.shipped import locate
from sparring.games.generals.learn.trainers import critic_features, dataset_sources
from sparring.games.generals.learn.trainers.tasks import GeneralsTask
from sparring.learn import nets, recorded
from sparring.learn.agent import Agent, Request
from sparring.learn.harness import checkpoint
from sparring.learn.play.runtime import ModelInfo
from sparring.learn.play.task import Task

_LONG_GAMES = {"discount": 0.999, "gae_lambda": 0.92, "epochs": 0.25, "keep": 0.25}
_SHARED = {"parallel": 2, "play_temperature": 0.5}


class GeneralsAgent(Agent):
    defaults: ClassVar[Mapping[str, Mapping[str, object]]] = {
        "ppo": {"games": 8, "rate": 0.0004, "entropy": 0.002, **_LONG_GAMES, **_SHARED},
        "dagger": {"games": 8, "reuse": 2, "discount": 0.999, **_SHARED},
        "clone": {"epochs": 1, "checks": 8, "play_temperature": 0.5},
    }
    task_class: ClassVar[type[Task]] = GeneralsTask
    task: GeneralsTask

    @cached_property
    def dataset(self) -> Dataset | None:
        return _dataset(self.request)

    def build(self) -> None:
        self.start = self.start and str(locate(self.start))
        super().build()

    def load_game(self, encoder: BotSpec | None) -> Game[Any, Any]:
        """On the maps of a match, which an encoder pads. Few long games are worth their time."""
        defaults = {"max_turns": 800 if self.request.method == "dagger" else 1000}
        return load_game(self.request.game, defaults | game_options(self.request, self.dataset))

    def encoder_defaults(
        self, game: Game[Any, Any], encoder: BotSpec | None, net: BotSpec | None
    ) -> Mapping[str, object]:
        """The size is fixed now, so that the model sees any map at that size."""
        ours = resolve(game.encoder)
        if not issubclass(Task(game, encoder).encoder_class, ours):
            return {}
        _, height, width = ours(game, 0).shape
        return {"height": height, "width": width}

    def default_net(self, shape: tuple[int, ...], actions: int) -> nn.Module:
        net = super().default_net(shape, actions)
        builds = (
            isinstance(net, nets.ResNet) and actions == (PER_TILE + 1) * shape[-2] * shape[-1] + 1
        )
        return _BuildsLast(net) if builds else net

    def new_critic(self, features: int) -> nn.Module:
        return _Critic(features) if self.task.has_our_critic else super().new_critic(features)

    def rivals(self) -> Sequence[str]:
        return "planner", "rusher", "turtle", "expander", "citytaker"

    def test_opponents(self) -> Sequence[str]:
        return ["metrics"]

    def teacher(self) -> str:
        return "planner"

    def recorded_games(self, batch: int, seed: int) -> recorded.Source:
        if self.dataset:
            return dataset_sources.Replayed(self.task, self.dataset, batch, seed)
        return super().recorded_games(batch, seed)

    def files_read(self) -> list[Path]:
        start = [checkpoint.find(net := locate(self.start)) or net] if self.start else []
        return [*start, *super().files_read()]

    def info(self, kind: str, facts: Mapping[str, object]) -> ModelInfo:
        info = super().info(kind, facts)
        return msgspec.structs.replace(info, facts=info.facts | self.provenance().as_facts())

    def provenance(self) -> Provenance:
        """A stored run may hold games from anywhere."""
        own = (
            UNKNOWN
            if self.request.data and not self.dataset
            else Provenance.of_dataset(self.dataset)
        )
        own |= Provenance(beliefs=getattr(self.task.options, "planes", "") == "kit")
        return own | provenance_of(locate(self.start)) if self.start else own


def game_options(request: Request, data: Dataset | None = None) -> dict[str, object]:
    """Those of the games that are cloned, and the user's. `data` is the dataset, if it is open."""
    if data := data or (_dataset(request) if request.method == "clone" else None):
        return {"rules": data.rules, **request.options}
    return {**options_of(request.data, request.db, request.game), **request.options}


def _dataset(request: Request) -> Dataset | None:
    data = request.data
    return Dataset(data) if data and not names_a_run(data) else None


def provenance_of(start: Path) -> Provenance:
    if start.suffix.lower() == ".onnx":
        return Provenance.of_model(start)
    header = checkpoint.read_weights(start)[1]
    return Provenance.of_info(header.info, unrecorded=header.unrecorded_steps > 0)


class _Critic(nets.Critic):
    """It corrects a guess from land, army and cities, in place of the net's own values.

    That is the same as shaping the reward by that potential (Wiewiora, 2003).
    """

    def forward(self, features: Tensor, values: Tensor) -> Tensor:  # type: ignore[override]
        ours, theirs = features[:, :3], features[:, critic_features.A_SIDE :][:, :3]
        guess = ((ours - theirs) @ features.new_tensor(critic_features.WEIGHTS)).tanh()
        return super().forward(features, guess)


class _BuildsLast(nn.Module):
    """A ResNet scores each tile's nine actions together. Builds are numbered after all moves."""

    def __init__(self, net: nn.Module) -> None:
        super().__init__()
        self.net = net

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        logits, values = self.net(observations)
        tiles = logits[:, :-1].unflatten(1, (-1, PER_TILE + 1))
        return torch.cat((tiles[..., :-1].flatten(1), tiles[..., -1], logits[:, -1:]), 1), values
