from functools import partial
from itertools import islice

import numpy as np
import pytest

from sparring.arena.workers.pools import Serial
from sparring.games.generals.bots.planner.judge import SHIPPED, SHORTLIST
from sparring.games.generals.bots.planner.options import PlannerOptions
from sparring.games.generals.bots.planner.plan_features import PLAN_FEATURES, SITUATION_FEATURES
from sparring.games.generals.bots.planner.training import selfplay
from sparring.games.generals.bots.planner.training.bouts import CRITIC_FEATURES, Bout, Episode
from sparring.games.generals.bots.planner.training.learner import Learner


def chances(pupil, situations, plans, priors):
    inputs = np.dstack([np.repeat(situations[:, None], SHORTLIST, axis=1), plans])
    logits = priors + Learner(pupil["plans"], 0).forward(selfplay._inputs(inputs))[..., 0]
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def test_training_and_play_agree_on_how_likely_each_choice_was():
    pupil = selfplay.load(SHIPPED)
    episode = Bout(selfplay.chooser_of(pupil), PlannerOptions())(7)[0]
    odds = chances(
        pupil, episode.states[episode.times, :SITUATION_FEATURES], episode.plans, episode.priors
    )
    assert len(odds) > 10
    taken = odds[np.arange(len(odds)), episode.verdicts]
    assert taken == pytest.approx(episode.chances, abs=0.02)


def test_the_judge_comes_to_prefer_what_did_well():
    rng, count = np.random.default_rng(0), 4000
    plans = np.zeros((count, SHORTLIST, PLAN_FEATURES), np.float16)
    plans[:, 1, 5] = 1
    priors = np.where(np.arange(SHORTLIST) < 2, 0, -np.inf)[None].repeat(count, 0)
    states, verdicts = np.zeros((count, CRITIC_FEATURES), np.float16), rng.integers(2, size=count)
    episode = Episode(
        "self", None, 1, states, np.arange(count), plans, priors, verdicts, 0.5 + 0 * verdicts
    )
    pupil, advantages = selfplay.fresh_pupil(0), verdicts + rng.normal(size=count)
    course = selfplay.Course(batch=100)
    selfplay._improve(Learner(pupil["plans"], 0), [episode], advantages, course, 3e-3, rng)
    assert chances(pupil, states[:1, :SITUATION_FEATURES], plans[:1], priors[:1])[0, 1] > 0.55


@pytest.mark.parametrize("winning", [0, 1])
def test_practice_favours_the_plan_that_wins(monkeypatch, winning):
    """In each game there is one choice between two plans, and it decides the result."""
    plans = np.zeros((1, SHORTLIST, PLAN_FEATURES), np.float16)
    plans[:, 1, 5] = 1
    priors = np.where(np.arange(SHORTLIST) < 2, 0.0, -np.inf)[None]
    states = np.zeros((1, CRITIC_FEATURES), np.float16)

    def odds(judge):
        return chances(judge, states[:, :SITUATION_FEATURES], plans, priors)[0]

    def play(chooser, seed):
        chance = odds(chooser[0])
        verdict = np.random.default_rng(seed).choice(SHORTLIST, 1, p=chance)
        result = 1 if verdict == winning else -1
        now = np.arange(1)
        return [Episode("self", None, result, states, now, plans, priors, verdict, chance[verdict])]

    monkeypatch.setattr(selfplay, "Bout", lambda chooser, _: partial(play, chooser))
    pupil = selfplay.fresh_pupil(0)
    course = selfplay.Course(games=64, batch=8, rate=0.01, critic_steps=2, warm_up=1)
    *_, last = islice(selfplay.practise(pupil, course, Serial(), 0), 10)
    assert odds(pupil)[winning] > 0.8
    assert last.scores["self"] > 0.7


def test_advantages_reach_back_from_the_result():
    advantages = selfplay._advantages(np.zeros(3), 1.0, discount=1, trace=0.5)
    assert advantages == pytest.approx([0.25, 0.5, 1])


def test_a_trained_file_resumes_and_plays(cli):
    train = ("generals", "train-judge", "mine.npz", "--rounds", 1, "--games", 2, "--workers", 0)
    assert "Round 1:" in cli(*train, "--fresh").stderr
    assert "Round 2:" in cli(*train).stderr
    assert "exists" in cli(*train, "--fresh").stderr
    played = cli("match", "generals", "mine.npz", "random", "--games", 2, "--workers", 0)
    assert played.exit_code == 0


def test_a_file_that_is_no_judge_is_refused_and_left_alone(cli, write, tmp_path):
    write("notes.npz", "my notes")
    for command in (
        ("generals", "train-judge", "notes.npz"),
        ("match", "generals", "notes.npz", "random", "--workers", 0),
    ):
        result = cli(*command)
        assert result.exit_code == 1
        assert "notes.npz" in result.stderr
    assert (tmp_path / "notes.npz").read_text() == "my notes"
