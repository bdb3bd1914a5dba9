"""What the four methods share: an agent's run, with its actors, its tests and its model."""

import copy
import math
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, Literal, Self

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.optim import Optimizer, swa_utils

from sparring.arena.bots.specs import BotSpec
from sparring.arena.dispatch import Dispatcher
from sparring.arena.workers.pools import Pool
from sparring.core.options import Options
from sparring.core.seeds import derive
from sparring.core.text import counted
from sparring.learn import evaluation
from sparring.learn.actors import Actor, Job, Played, after_crash
from sparring.learn.agent import Agent
from sparring.learn.episodes import Episode
from sparring.learn.harness import inputs
from sparring.learn.harness.config import RunConfig, Trained
from sparring.learn.harness.muon import Muon
from sparring.learn.harness.training import Training
from sparring.learn.opponents import Opponents
from sparring.search.puct import PuctSettings

_TESTS, _TEST_SHARE = 10, 0.08
"""How often a run is tested, and in how much of its time."""
_FEWEST, _MOST_TESTED = 8, 400
"""Games of a job or a test. A user's bot has a process for each, so it gets no more at a time."""


class Hyperparameters(Options):
    """Those of every method."""

    rate: float = Field(0.001, gt=0, description="The highest learning rate.")
    batch: int = Field(256, ge=1, description="Samples in an update.")
    optimizer: Literal["adam", "muon"] = Field("adam", description="Muon suits small matrices.")
    value_weight: float = Field(0.5, ge=0, description="Of the value's loss, beside the policy's.")
    legality: float = Field(0, ge=0, description="The weight of a loss that teaches the mask.")
    average: float = Field(
        0, ge=0, lt=1, description="The model is a moving average that keeps this much an update."
    )
    play_temperature: float = Field(0.2, ge=0, description="The model's default as a bot.")
    test_games: int | None = Field(
        None, ge=0, multiple_of=2, description="Against each opponent. Default: as time allows."
    )


class SelfPlay(Hyperparameters):
    """Those of the methods that learn from the net's own games, a round at a time."""

    rounds: int = Field(100, ge=1, description="Of a run that is given no budget.")
    games: int | None = Field(None, ge=1, description="In a round. Default: enough for `samples`.")
    samples: int = Field(4096, ge=1, description="The decisions of a round, roughly.")
    parallel: int = Field(32, ge=1, description="The most games that an actor plays at a time.")
    self_play: float = Field(
        0.8, ge=0, le=1, description="The share of games against itself and its past selves."
    )
    past_selves: float = Field(0.25, ge=0, le=1, description="The share of those against the past.")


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
        self.exported = agent.net
        """The net that is tested, and becomes the model."""
        if config.average:
            self.exported = others["average"] = copy.deepcopy(agent.net)
        self._played_with = inputs.TrackedBots(
            setup.run_config.out, [*setup.rivals, *setup.teachers], is_local=setup.pool.is_local
        )
        roles = {"teacher": setup.teachers, "rivals": setup.rivals}
        bots = {
            k: v for role, own in roles.items() if own for k, v in inputs.bots(role, own).items()
        }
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

    def __enter__(self) -> Self:
        super().__enter__()
        setup, task = self.setup, self.agent.task
        actor = Actor(task, self._played_with.versions.specs)
        self._played_with.versions.specs = actor.specs  # With the game's file.
        self._actors = Dispatcher(actor, setup.pool, self._played_with.versions)
        self._testers = Dispatcher(Actor(task, setup.test_opponents), setup.pool)
        self._opponents: Opponents | None = None
        self._tested_at, self._seconds_a_game = self.seconds, math.inf
        return self

    def steps(self) -> Iterator[int]:
        for step in super().steps():
            began, before = time.perf_counter(), self.samples
            yield step
            self.log(samples_a_second=(self.samples - before) / (time.perf_counter() - began))
            if self.due(_TESTS) and self.config.test_games != 0:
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
            ours, theirs = ([*net.state_dict().values()] for net in (self.exported, self.net))
            swa_utils.get_ema_multi_avg_fn(kept)(  # type: ignore[no-untyped-call]
                *([each for each in net if each.is_floating_point()] for net in (ours, theirs)),
                None,
            )

    def play(self, model: bytes, config: SelfPlay, **how: Any) -> list[Episode]:
        """A round of games against the pool. `how` are fields of `Job`."""
        if self._opponents is None:
            self._opponents = Opponents(
                self, [b.name for b in self.setup.rivals], config.self_play, config.past_selves
            )
        opponents, is_solo = self._opponents, self.agent.task.players == 1
        if not is_solo:
            opponents.remember(model)
        each = self.notes.get("decisions_a_game")
        games = config.games or (math.ceil(config.samples / each) if each else _FEWEST)
        how["cuts_short"] = is_solo
        options, names, jobs = self.agent.round_options(self.rng), [], []
        for size in _split(games, self._group(games, config.parallel, self._actors)):
            names.append(name := None if is_solo else opponents.draw())
            chosen = {"seed": int(self.rng.integers(2**62)), "rival": opponents.rival(name)}
            jobs.append(Job(games=size, model=model, options=options, **chosen, **how))

        episodes: list[Episode] = []
        for name, played in zip(names, self._actors.map(jobs, after_crash), strict=True):
            episodes += (episode for game in played for episode in game.episodes)
            if name:
                opponents.report(name, [game.outcome.scores[game.seat] for game in played])
        decisions = sum(map(len, episodes))
        self.notes["decisions_a_game"] = max(1, decisions / games)
        self.log(game_length=decisions / max(1, len(episodes)))
        if is_solo:
            self.log(reward=fmean(float(episode.rewards.sum()) for episode in episodes))
        return episodes

    def _group(self, games: int, most: int, actors: Dispatcher) -> int:
        """The games of a job. It does not depend on the workers, so neither does the run."""
        is_light = all(s.is_ours or s.kind == "game" for s in actors.versions.specs)
        return min(most, max(_FEWEST, 2 * math.ceil(games / 8)) if is_light else _FEWEST)

    def _test(self) -> None:
        """Against fixed opponents, on fixed maps. Nothing is learned or chosen by it."""
        allowed = _TEST_SHARE * (self.seconds - self._tested_at) / self._seconds_a_game
        if 0 < allowed < _FEWEST and self.progress < 1 and not self.config.test_games:
            return
        games = self.config.test_games or 2 * int(min(max(allowed, _FEWEST), _MOST_TESTED) / 2)
        began, model, figures = self.seconds, self.agent.model(self.exported), {}
        how: dict[str, Any] = {"temperature": self.config.play_temperature, "keeps_episodes": False}
        how["options"] = self.agent.test_options()
        sizes = _split(games, self._group(games, 32, self._testers))
        names = [bot.name for bot in self.setup.test_opponents]
        for rival in range(len(names)) if self.agent.task.players > 1 else [None]:
            jobs = [
                Job(
                    seed=seed, games=size, model=model, rival=rival, search=self._plan.search, **how
                )
                for number, size in enumerate(sizes)
                for seed in [derive(self.seed, "test", number)]
            ]
            played = [game for each in self._testers.map(jobs, after_crash) for game in each]
            figures |= self._rate(played, "" if rival is None else names[rival])
        self._seconds_a_game = (self.seconds - began) / games
        self.record(**(own := self.agent.measure(model, self._plan.search)))
        figures |= {name.replace("_", " "): f"{value:.3g}" for name, value in own.items()}
        self.notes["tests"], self._tested_at = figures, self.seconds

    def _rate(self, played: Sequence[Played], rival: str) -> dict[str, str]:
        scores = [game.outcome.scores[game.seat] for game in played]
        digests, games = [game.digest for game in played], counted(len(played), "game")
        if rival:
            self.record_interval(
                f"elo_against_{rival}", lead := evaluation.elo_lead(scores, digests)
            )
            text = f"{fmean(scores):.1%} in {games}: {evaluation.described(lead, '+.0f')} Elo"
            return {f"against {rival}": text}
        if measure := self.agent.game.measure:
            scores = [game.outcome.stats[0][measure] for game in played]
        self.record_interval(f"test_{measure or 'score'}", mean := evaluation.mean(scores, digests))
        return {f"mean {measure or 'score'}": f"{evaluation.described(mean, '.3g')} in {games}"}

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


def _split(games: int, size: int) -> list[int]:
    return [min(size, games - done) for done in range(0, games, size)]


def sample_episodes(setup: Setup, **how: Any) -> list[Episode]:
    """A few games against itself, for `--overfit`."""
    agent = setup.agent
    options = agent.round_options(np.random.default_rng(setup.run_config.seed))
    job = Job(seed=setup.run_config.seed, games=2, model=agent.model(), options=options, **how)
    [played] = Dispatcher(Actor(agent.task, setup.teachers), setup.pool).map([job], after_crash)
    agent.net.to(setup.run_config.open_device())
    return [episode for game in played for episode in game.episodes]
