"""A run's tests: against fixed opponents, on fixed maps. Nothing is learned or chosen by them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import fmean

from sparring.arena.bots.specs import BotSpec
from sparring.arena.dispatch import Dispatcher
from sparring.arena.workers.pools import Pool
from sparring.core.seeds import derive
from sparring.core.text import counted
from sparring.learn import evaluation
from sparring.learn.agent import Agent
from sparring.learn.harness.training import Training
from sparring.learn.play.actors import FEWEST, Actor, Job, Played, job_sizes

_SHARE = 0.08
"""Of a run's time."""
_MOST, _PARALLEL = 400, 32


class Tester:
    def __init__(
        self,
        run: Training,
        agent: Agent,
        bots: Sequence[BotSpec],
        pool: Pool,
        play: Callable[[Dispatcher, Sequence[Job]], list[list[Played]]],
    ) -> None:
        self._run, self._agent, self._bots, self._play = run, agent, bots, play
        self._actors = Dispatcher(Actor(agent.task, bots), pool)
        self._tested_at, self._seconds_a_game = run.seconds, math.inf

    def affordable_games(self) -> int:
        """Against each opponent. The first and the last test are always played."""
        games = _SHARE * (self._run.seconds - self._tested_at) / self._seconds_a_game
        is_skipped = 0 < games < FEWEST and self._run.progress < 1
        return 0 if is_skipped else 2 * int(min(max(games, FEWEST), _MOST) / 2)

    def test(self, whole: Job) -> dict[str, str]:
        """Play `whole` against each opponent, and plot the results. Returns them in words."""
        run, agent, began, words = self._run, self._agent, self._run.seconds, dict[str, str]()
        whole = replace(whole, parallel=_PARALLEL)
        for rival in range(len(self._bots)) if agent.task.players > 1 else [None]:
            jobs = [
                replace(whole, seed=derive(whole.seed, number), games=size, rival=rival)
                for number, size in enumerate(job_sizes(whole.games, _PARALLEL, self._bots))
            ]
            played = [game for each in self._play(self._actors, jobs) for game in each]
            words |= self._rate(played, "" if rival is None else self._bots[rival].name)
        self._seconds_a_game = (run.seconds - began) / whole.games
        run.record(**(own := agent.measure(whole.model, whole.search)))
        self._tested_at = run.seconds
        return words | {name.replace("_", " "): f"{value:.3g}" for name, value in own.items()}

    def _rate(self, played: Sequence[Played], rival: str) -> dict[str, str]:
        scores = [game.outcome.scores[game.seat] for game in played]
        digests, games = [game.digest for game in played], counted(len(played), "game")
        if rival:
            lead = evaluation.elo_lead(scores, digests)
            self._run.record_interval(f"elo_against_{rival}", lead)
            text = f"{fmean(scores):.1%} in {games}: {evaluation.described(lead, '+.0f')} Elo"
            return {f"against {rival}": text}
        if measure := self._agent.game.measure:
            scores = [game.outcome.stats[0][measure] for game in played]
        name, mean = measure or "score", evaluation.mean(scores, digests)
        self._run.record_interval(f"test_{name}", mean)
        return {f"mean {name}": f"{evaluation.described(mean, '.3g')} in {games}"}
