"""What the four methods share: an agent's run, with its actors, its tests and its model."""

import copy
import math
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any, Literal, Self

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.optim import Optimizer

from sparring.arena.bots.specs import BotSpec
from sparring.arena.dispatch import Dispatcher
from sparring.arena.workers.pools import Pool
from sparring.core.errors import UsageError
from sparring.core.options import Options
from sparring.core.seeds import derive
from sparring.learn.agent import Agent
from sparring.learn.harness import inputs
from sparring.learn.harness.config import RunConfig, Trained
from sparring.learn.harness.inference import InferenceServer, is_worth_serving
from sparring.learn.harness.muon import Muon
from sparring.learn.harness.training import Training
from sparring.learn.opponents import Opponents
from sparring.learn.play.actors import FEWEST, Actor, Job, Played, after_crash, job_sizes
from sparring.learn.play.episodes import Episode
from sparring.learn.tester import Tester
from sparring.search.puct import PuctSettings

_TESTS = 10
_FEWEST_ROUNDS = 30  # In a budget of minutes, which the last round overruns.


class Hyperparameters(Options):
    """Those of every method."""

    rate: float = Field(0.001, gt=0, description="The highest learning rate.")
    batch: int = Field(256, ge=1, description="Samples in an update.")
    optimizer: Literal["adam", "muon"] = Field("adam", description="Muon suits small matrices.")
    value_weight: float = Field(0.5, ge=0, description="The weight of the value loss.")
    legality: float = Field(0, ge=0, description="The weight of the illegal-move loss.")
    average: float = Field(
        0, ge=0, lt=1, description="The decay of a moving average of the weights. 0 turns it off."
    )
    play_temperature: float = Field(0.2, ge=0, description="The model's temperature as a bot.")
    inference: Literal["auto", "workers", "device"] = Field(
        "auto", description="Where the net plays. `auto` takes a CUDA device, unless it is tiny."
    )
    test_games: int | None = Field(
        None, ge=0, multiple_of=2, description="Test games for each opponent. Default: by time."
    )


class SelfPlay(Hyperparameters):
    """Those of the methods that learn from the net's own games, a round at a time."""

    rounds: int = Field(100, ge=1, description="The rounds of a run that has no budget.")
    games: int | None = Field(None, ge=1, description="Games a round. Default: to fill `samples`.")
    samples: int = Field(4096, ge=1, description="The decisions of a round, roughly.")
    parallel: int = Field(32, ge=1, description="The most games that an actor plays at a time.")
    self_play: float = Field(
        0.8, ge=0, le=1, description="The share of games against itself and its past selves."
    )
    past_selves: float = Field(
        0.25, ge=0, le=1, description="Of those, the share against past nets."
    )


@dataclass(frozen=True, kw_only=True)
class Setup:
    """All that a method needs beside its `Config`."""

    agent: Agent
    run_config: RunConfig
    pool: Pool
    rivals: Sequence[BotSpec] = ()
    teachers: Sequence[BotSpec] = ()
    """One or none."""
    test_opponents: Sequence[BotSpec] = ()


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What a method tells the trainer."""

    kind: str
    counter: str
    """The note that counts its samples."""
    default_steps: int
    settings: Mapping[str, object] = field(default_factory=dict)
    sources: Mapping[str, inputs.Input] = field(default_factory=dict)
    others: Mapping[str, nn.Module] = field(default_factory=dict)
    facts: Mapping[str, object] = field(default_factory=dict)
    search: PuctSettings | None = None
    """With which it is tested."""


def new_optimizer(net: nn.Module, config: Hyperparameters) -> Optimizer:
    if config.optimizer == "muon":
        return Muon(net, config.rate)
    return torch.optim.AdamW(net.parameters(), config.rate, weight_decay=0.01)


class Trainer(Training):
    def __init__(self, setup: Setup, config: Hyperparameters, plan: Plan) -> None:
        self.setup, self.agent, self.config, self._plan = setup, setup.agent, config, plan
        agent, others = self.agent, dict(plan.others)
        agent.model(verify=True)  # A net that cannot be exported is not worth training.
        self._server = self._new_server()
        self.exported = agent.net
        """The net that is tested, and becomes the model."""
        if config.average:
            self.exported = others["average"] = copy.deepcopy(agent.net)
        self._played_with = inputs.TrackedBots(
            setup.run_config.out, [*setup.rivals, *setup.teachers], is_local=setup.pool.is_local
        )
        bots = inputs.bots("teacher", setup.teachers) if setup.teachers else {}
        bots |= inputs.bots("rivals", setup.rivals) if setup.rivals else {}
        hints = {"teacher": setup.teachers[0].name} if setup.teachers else {}
        super().__init__(
            setup.run_config,
            agent.info(plan.kind, {"temperature": config.play_temperature, **plan.facts}),
            agent.net,
            new_optimizer(agent.net, config),
            settings={**agent.settings(), **plan.settings},
            inputs={**agent.inputs, **bots, **plan.sources},
            bots=self._played_with,
            hints=hints | ({"start": agent.inputs[inputs.START].name} if agent.start else {}),
            default_steps=plan.default_steps,
            others=others,
            files=agent.files,
        )

    def _new_server(self) -> InferenceServer | None:
        agent, where, is_local = self.agent, self.config.inference, self.setup.pool.is_local
        device = self.setup.run_config.open_device()
        if where == "device" and (not is_local or device.type == "mps"):
            raise UsageError("inference=device needs workers on this machine, and cpu or cuda.")
        suits = where == "auto" and is_local and device.type == "cuda"
        if where == "device" or (suits and is_worth_serving(agent.net, agent.example)):
            return InferenceServer(agent.net, device, agent.task.observation_type)
        return None

    def _map(self, actors: Dispatcher, jobs: Sequence[Job]) -> list[list[Played]]:
        if not self._server:
            return list(actors.map(jobs, after_crash))
        models = (
            each for job in jobs for each in (job.model, job.rival) if isinstance(each, bytes)
        )
        with self._server.serving(models) as server:
            return list(actors.map([replace(job, server=server) for job in jobs], after_crash))

    def __enter__(self) -> Self:
        super().__enter__()
        setup, task = self.setup, self.agent.task
        actor = Actor(task, self._played_with.versions.specs)
        self._played_with.versions.specs = actor.specs  # With the game's file.
        self._actors = Dispatcher(actor, setup.pool, self._played_with.versions)
        self._tester = Tester(self, self.agent, setup.test_opponents, setup.pool, self._map)
        self._opponents: Opponents | None = None
        self._seconds_a_game = 0.0
        return self

    def steps(self) -> Iterator[int]:
        for step in super().steps():
            began, before = time.perf_counter(), self.samples
            yield step
            self.log(samples_a_second=(self.samples - before) / (time.perf_counter() - began))
            if self.due(_TESTS):
                self._test()

    @property
    def samples(self) -> int:
        return int(self.notes.get(self._plan.counter, 0))

    def count(self, samples: int) -> None:
        self.notes[self._plan.counter] = self.samples + samples

    def descend(self, loss: Tensor, clip: float = 1.0) -> None:
        super().descend(loss, clip)
        if self.config.average:
            self.notes["updates"] = updates = self.notes.get("updates", 0) + 1
            kept = min(self.config.average, 1 - 1 / updates)  # Or the first weights would linger.
            present = self.net.state_dict()
            for name, average in self.exported.state_dict().items():
                if average.is_floating_point():
                    average.lerp_(present[name], 1 - kept)

    def play(self, model: bytes, config: SelfPlay, **how: Any) -> list[Episode]:
        """A round of games against the pool. `how` are fields of `Job`."""
        if self._opponents is None:
            self._opponents = Opponents(
                self, [b.name for b in self.setup.rivals], config.self_play, config.past_selves
            )
        opponents, is_solo = self._opponents, self.agent.task.players == 1
        if not is_solo:
            opponents.remember(model)
        sizes, began = self._job_sizes(config), self.seconds
        options = {**self.agent.round_options(self.rng)}
        options |= self.agent.curriculum(self.progress, self.rng)
        how |= {"cuts_short": is_solo, "options": options, "parallel": config.parallel}
        names, jobs = [], []
        for size in sizes:
            names.append(name := None if is_solo else opponents.draw())
            seed, rival = int(self.rng.integers(2**62)), opponents.rival(name)
            jobs.append(Job(seed=seed, games=size, model=model, rival=rival, **how))

        episodes: list[Episode] = []
        for name, played in zip(names, self._map(self._actors, jobs), strict=True):
            episodes += (episode for game in played for episode in game.episodes)
            if name:
                opponents.report(name, [game.outcome.scores[game.seat] for game in played])
        decisions, games = sum(map(len, episodes)), sum(sizes)
        self.notes["decisions_a_game"] = max(1, decisions / games)
        self._seconds_a_game = (self.seconds - began) / games
        self.log(game_length=decisions / max(1, len(episodes)))
        if is_solo:
            self.log(reward=fmean(float(episode.rewards.sum()) for episode in episodes))
        return episodes

    def _job_sizes(self, config: SelfPlay) -> list[int]:
        """Slow games, as with a teacher that searches, make a shorter round of smaller jobs."""
        each, minutes = self.notes.get("decisions_a_game"), self.run_config.minutes
        games = config.games or (math.ceil(config.samples / each) if each else FEWEST)
        bots = [*self.setup.rivals, *self.setup.teachers]
        if minutes and not config.games:
            fit = self._seconds_a_game and 60 * minutes / _FEWEST_ROUNDS / self._seconds_a_game
            if fit < games:
                return job_sizes(max(FEWEST, int(fit)), config.parallel, bots, fewest=2)
        return job_sizes(games, config.parallel, bots)

    def _test(self) -> None:
        wanted = self.config.test_games
        if games := self._tester.affordable_games() if wanted is None else wanted:
            job = Job(
                seed=derive(self.seed, "test"),
                games=games,
                model=self.agent.model(self.exported),
                temperature=self.config.play_temperature,
                options=self.agent.test_options(),
                search=self._plan.search,
                keeps_episodes=False,
            )
            self.notes["tests"] = self._tester.test(job)

    def opponents_in_words(self, config: SelfPlay) -> str:
        if self.agent.task.players == 1:
            return ""
        bots = [f"`{bot.name}`" for bot in self.setup.rivals if config.self_play < 1]
        own = ["itself", *["its past selves"] * (config.past_selves > 0)] * (config.self_play > 0)
        *others, last = own + bots
        return f" against {', '.join(others)} and {last}" if others else f" against {last}"

    def finish(self, about: str, figures: Mapping[str, float | str] | None = None) -> Trained:
        """Export the model. `about` says what it learned from."""
        agent, tests = self.agent, self.notes.get("tests", {})
        for name, text in tests.items():
            self.note(f"{name[0].upper()}{name[1:]}: {text}.")
        began = f"It began as `{agent.inputs[inputs.START].name}`. " if agent.start else ""
        return self.export(
            self.exported,
            **agent.interface,
            samples=self.samples,
            data=f"{began}{about} {agent.about()}".strip(),
            figures={**tests, **(figures or {}), **self.config.model_dump(exclude_none=True)},
        )


def sample_episodes(setup: Setup, **how: Any) -> list[Episode]:
    """A few games against itself, for `--overfit`."""
    agent = setup.agent
    options = agent.round_options(np.random.default_rng(setup.run_config.seed))
    job = Job(seed=setup.run_config.seed, games=2, model=agent.model(), options=options, **how)
    [played] = Dispatcher(Actor(agent.task, setup.teachers), setup.pool).map([job], after_crash)
    agent.net.to(setup.run_config.open_device())
    return [episode for game in played for episode in game.episodes]
