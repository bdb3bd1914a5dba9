"""What is trained: a net and its encoder. A game subclasses it for its own nets and defaults."""

import os
import traceback
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

import msgspec
import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from sparring.arena.bots.specs import BotSpec, game_file
from sparring.arena.runs.named import named_run, names_a_run, options_of
from sparring.arena.schedule import seats_by_side, usual_players
from sparring.arena.workers.pools import Pool
from sparring.core.contract import Game
from sparring.core.encoder import Floats, encoder_class
from sparring.core.errors import UsageError
from sparring.core.options import Options
from sparring.core.paths import expanded
from sparring.core.registry import GameName, built_in_bots, game_class, load_game
from sparring.learn import checks, losses, nets, recorded
from sparring.learn.harness import checkpoint, inputs
from sparring.learn.harness.exporting import Axes, to_onnx
from sparring.learn.harness.inference import to_device
from sparring.learn.harness.training import Training
from sparring.learn.losses import Outputs
from sparring.learn.play import fingerprint, user_code
from sparring.learn.play.episodes import Episode
from sparring.learn.play.examples import NO_LABEL, Examples
from sparring.learn.play.runtime import EncoderInfo, ModelInfo
from sparring.learn.play.task import Task
from sparring.learn.start import read_start
from sparring.search.puct import PuctSettings


@dataclass(frozen=True, kw_only=True)
class Request:
    """What the user has named. `sparring.learn.train` describes each."""

    game: GameName
    method: str
    options: Mapping[str, object] = field(default_factory=dict)
    players: int | None = None
    net: object = None
    encoder: object = None
    encoder_options: Mapping[str, object] = field(default_factory=dict)
    start: str | None = None
    data: str | None = None
    bot: str | None = None
    db: str | os.PathLike[str] | None = None
    folder: Path | None = None
    """The run's, if a checkpoint there is to go on."""
    settings: Mapping[str, object] = field(default_factory=dict)
    """The method's hyperparameters and the agent's `Options`."""


class Agent:
    class Options(Options):
        """Of the net that is used where none is named."""

        channels: int = Field(32, ge=0, le=1024, description="The ResNet's width. 0 gives an MLP.")
        blocks: int = Field(2, ge=1, le=64, description="The ResNet's residual blocks.")
        hidden: int = Field(256, ge=1, le=8192, description="Units in a layer of the MLP.")

    defaults: ClassVar[Mapping[str, Mapping[str, object]]] = {}
    """By method, the hyperparameters that suit the game."""
    task_class: ClassVar[type[Task]] = Task
    names: ClassVar[tuple[str, Sequence[str]]] = "observations", ("logits", "value")
    """Of the model's input and outputs."""
    varying_axes: ClassVar[Sequence[int]] = (0,)

    task: Task
    net: nn.Module
    example: Floats
    """A few observations."""

    @classmethod
    def for_request(cls, request: Request) -> "type[Agent]":
        """A game may have several."""
        return cls

    def __init__(self, request: Request, seed: int) -> None:
        """Loads and checks all that was named. `request.settings` are now its `Options` alone."""
        self.request, self.start = request, request.start
        self.options: Any = self.Options.parse(request.settings, "training")
        self.files: dict[str, bytes] = {}
        """The user's code that goes with the model, by its path in the run's folder."""
        self.sources: list[BotSpec] = []
        self.inputs: dict[str, inputs.Input] = {}
        torch.manual_seed(seed % 2**63)
        self.build()
        if self.start:
            self.inputs |= inputs.start(self.start, self.net)
        if file := game_file(self.game):
            self.inputs |= inputs.bots("game", [file])

    def build(self) -> None:
        """Set `task`, `net` and `example`."""
        request, start = self.request, read_start(self.start) if self.start else None
        encoder = start.source("encoder") if start and not request.encoder else None
        net = start.source("net") if start and not request.net else None
        if request.encoder:
            encoder = user_code.as_file(user_code.parse(request.encoder, "encoder"))
        if request.net:
            net = user_code.parse(request.net, "net")
        game = self.load_game(encoder)
        options = {**self.encoder_defaults(game, encoder, net)}
        if start:
            options = start.encoder.options.copy()
            design = {**start.facts.get("net_options", {}), **request.settings}
            self.options = self.Options.parse(design, "training")
        players = players_of(game, request.players)
        self.task = self.task_class(game, encoder, options | {**request.encoder_options}, players)
        self.example = checks.check_encoder(self.task)

        shape, actions = tuple(self.task.first.shape), self.task.first.actions
        if net is None:
            self.net = self.default_net(shape, actions)
        else:
            make = user_code.load(net, game, "net", lambda cls: issubclass(cls, nn.Module))
            self.net = checks.built(make, shape, actions)
        self._sources = {"encoder": encoder, "net": net}
        for role, spec in self._sources.items():
            self.files |= user_code.copies(spec, role)
            self.sources += filter(None, [spec])
            self.inputs |= inputs.code(role, spec) if spec else {}
        checks.check_net(self.net, self.example, actions)  # This also gives lazy layers a size.
        if start:
            start.load_into(self.net, self.task)

    # What a game may change.

    def load_game(self, encoder: BotSpec | None) -> Game[Any, Any]:
        """With the options of an environment, or of the run that is cloned."""
        rules = game_class(self.request.game)
        defaults = encoder_class(rules).game_defaults if rules.encoder or not encoder else {}
        return load_game(rules, {**defaults, **self.recorded_options(), **self.request.options})

    def recorded_options(self) -> Mapping[str, object]:
        return options_of(self.request.data, self.request.db, self.request.game)

    def encoder_defaults(
        self, game: Game[Any, Any], encoder: BotSpec | None, net: BotSpec | None
    ) -> Mapping[str, object]:
        """Options of the encoder. `encoder` and `net` are the user's, if any."""
        return {}

    def default_net(self, shape: tuple[int, ...], actions: int) -> nn.Module:
        chosen = self.options
        return nets.default_net(shape, actions, chosen.channels, chosen.blocks, chosen.hidden)

    def new_critic(self, features: int) -> nn.Module:
        return nets.Critic(features)

    def rivals(self) -> Sequence[str]:
        """The BOTs to train against, unless others are named."""
        return [self.task.first.opponent]

    def test_opponents(self) -> Sequence[str]:
        return [*dict.fromkeys(["random", self.task.first.opponent])]

    def teacher(self) -> str:
        if "mcts" not in built_in_bots(self.game):
            raise UsageError("Name the bot to learn from: --teacher BOT.")
        return "mcts"

    def round_options(self, rng: np.random.Generator) -> Mapping[str, object]:
        """Options of the game for the next round."""
        return {}

    def curriculum(self, progress: float, rng: np.random.Generator) -> Mapping[str, object]:
        """Options that make the next round easier, when this share of the run is spent."""
        return {}

    def test_options(self) -> Mapping[str, object]:
        """Options of the game for the tests."""
        return {}

    def tempered(self, logits: Tensor, masks: Tensor, temperature: float) -> Tensor:
        """As `Task.probabilities` has them."""
        return logits / temperature

    def value_losses(self, values: Tensor, returns: Tensor) -> Tensor:
        """Relative to the returns' spread, so that large rewards do not drown the policy's loss."""
        return (values - returns).square() / returns.var(correction=0).clamp(min=1)

    def expected(self, values: Tensor) -> Tensor:
        """The returns that the net's values stand for."""
        return values

    def move_costs(self, episode: Episode) -> Floats | float:
        """What PPO takes from each decision's advantage, for harm too small to be seen."""
        return 0

    def labelled(self, episode: Episode, examples: Examples) -> Examples:
        """What DAgger keeps of an episode. `examples` have the teacher's actions."""
        return examples[episode.labels[:, 0] != NO_LABEL]

    def example_weights(self, batch: Examples) -> Floats | None:
        """How much each counts in cloning."""
        return None

    def more_agreement(self, outputs: Outputs, batch: Examples) -> dict[str, Tensor]:
        """For each held-out example, figures beside the loss and the rank of its action."""
        return {}

    def recorded_games(self, batch: int, seed: int) -> recorded.Source:
        """What `clone` learns from."""
        request = self.request
        if not (request.data and names_a_run(request.data)):
            raise UsageError("Name the games to clone: --data run:N. `sparring runs` lists them.")
        run = named_run(request.data, request.db, request.game)
        return recorded.of_run(self.task, run, request.db, request.bot, batch, seed)

    def side_loss(self, run: Training, model: bytes, pool: Pool, batch: int) -> Iterator[Tensor]:
        """Called in each round of self-play. A term to add to each of its updates, if any."""
        if self.request.data:
            raise UsageError(f"{self.request.method} takes no --data with this net.")
        return iter(())

    def measure(self, model: bytes, search: PuctSettings | None) -> Mapping[str, float]:
        """The game's own figures for the curves, at each test."""
        return {}

    def files_read(self) -> list[Path]:
        """Beside the code of its bots, its net and its encoder. The run never writes them."""
        start = [checkpoint.find(path := expanded(self.start)) or path] if self.start else []
        return [*start, *([expanded(self.request.data)] if self.request.data else [])]

    def about(self) -> str:
        """More for the card."""
        return ""

    def settings(self) -> dict[str, object]:
        """What cannot change as a run goes on."""
        options = self.game.options.model_dump(mode="json", exclude_defaults=True)
        own = {} if self._sources["net"] else self.options.model_dump()
        return {
            "game": self.game.name,
            "options": options,
            "players": self.task.players,
            "encoder options": self.task.options.model_dump(mode="json", exclude_unset=True),
            **own,
        }

    def info(self, kind: str, facts: Mapping[str, object]) -> ModelInfo:
        """What the model says of itself. `facts` are how to play it."""
        encoder = EncoderInfo(
            game=self.game.name,
            source=user_code.name_of(self._sources["encoder"], self.task.encoder_class),
            options=self.task.options.model_dump(mode="json", exclude_unset=True),
            fingerprint=fingerprint.take(self.task),
        )
        net = {
            "net": msgspec.to_builtins(user_code.name_of(self._sources["net"], self.net)),
            "net_options": self.options.model_dump(include=set(Agent.Options.model_fields)),
        }
        return ModelInfo(kind=kind, encoder=encoder, facts={**facts, **net})

    # What the methods call.

    @property
    def game(self) -> Game[Any, Any]:
        return self.task.game

    def tensor(self, array: np.ndarray[Any, Any]) -> Tensor:
        return torch.from_numpy(array).to(next(self.net.parameters()).device)

    def forward(
        self, batch: Examples, temperature: float = 1, net: nn.Module | None = None
    ) -> Outputs:
        """`batch` is unpacked. `net` is a copy to run in place of the one that is trained."""
        observations = torch.from_numpy(batch.observations)
        if (device := next(self.net.parameters()).device).type != "cpu":
            observations = to_device(observations, self.task.observation_type, device)
        logits, values = (each.float() for each in (net or self.net)(observations))
        masks = self.tensor(batch.masks)
        scores = logits if temperature == 1 else self.tempered(logits, masks, temperature)
        log_probs = losses.masked(scores, masks, self.task.parts)
        parts = self.task.parts or (masks.shape[1],)
        return Outputs(logits, log_probs, values, masks, self.tensor(batch.actions), parts)

    def explained(self, error: Exception) -> Exception:
        """Without the traceback, if it came from the user's net or encoder."""
        files = {str(spec.path) for spec in self.sources}
        is_theirs = any(
            each.filename in files for each in traceback.extract_tb(error.__traceback__)
        )
        return user_code.failure("The net or the encoder failed", error) if is_theirs else error

    @property
    def interface(self) -> dict[str, Any]:
        """The arguments of an export."""
        name, outputs = self.names
        dynamic: Axes = {name: self.varying_axes}
        return {
            "inputs": {name: torch.from_numpy(self.example)},
            "outputs": outputs,
            "dynamic": dynamic,
        }

    def model(self, net: nn.Module | None = None, *, verify: bool = False) -> bytes:
        """The present weights, for actors."""
        return to_onnx(net or self.net, ModelInfo(kind="actor"), **self.interface, verify=verify)


def players_of(game: Game[Any, Any], wanted: int | None) -> int:
    players = wanted or usual_players(game)
    seats_by_side(game, players)
    return players
