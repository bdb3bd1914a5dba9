from functools import partial
from itertools import islice

import numpy as np
import pytest

from sparring.arena.workers.pools import Serial
from sparring.games.generals.bots.planner.options import PlannerOptions
from sparring.games.generals.bots.planner.select.plan_features import PLAN_FEATURES
from sparring.games.generals.bots.planner.select.ranker import SHIPPED, SHORTLIST, new_ranker
from sparring.games.generals.bots.planner.select.situation import SITUATION_FEATURES
from sparring.games.generals.bots.planner.state import BUY, GATHER, STATE
from sparring.games.generals.learn.perceptron import Perceptron
from sparring.games.generals.learn.planner import selfplay
from sparring.games.generals.learn.planner.episodes import CRITIC_FEATURES, Episode
from sparring.games.generals.learn.planner.exploration import NOISE, explore
from sparring.games.generals.learn.planner.rollouts import FORMATS, Job, Rival, Rollout

pytestmark = pytest.mark.usefixtures("one_thread")


def chances(nets, situations, plans, priors):
    log_chances = selfplay.log_chances(Perceptron(nets["plans"]), situations, plans, priors)
    odds = log_chances.detach().double().exp().numpy()
    return odds / odds.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("kind", FORMATS)
def test_training_and_play_agree_on_how_likely_each_choice_was(kind):
    nets = selfplay.load(SHIPPED)
    rollout = Rollout(selfplay.ranker_of(nets)[0], PlannerOptions())
    episode = next(
        episode for seed in range(9) for episode in rollout(Job(seed, kind, Rival("turtle", {})))
    )
    odds = chances(
        nets, episode.states[episode.times, :SITUATION_FEATURES], episode.plans, episode.priors
    )
    assert len(odds) > 10
    taken = odds[np.arange(len(odds)), episode.choices]
    assert taken == pytest.approx(episode.chances, abs=0.02)


def test_exploration_draws_from_the_softmax_and_keeps_to_a_kind_of_plan():
    states, rankers, noises = np.zeros(1, STATE), new_ranker(), np.zeros(1, NOISE)
    states["plan"]["kind"][0, :3] = GATHER, GATHER, BUY
    rankers["count"], rankers["listed"][0, :3] = 3, range(3)
    choices, expected = [], []
    for _ in range(20_000):
        rankers["logits"][0, :3], rankers["choice"] = np.log([0.5, 0.3, 0.2]), 0
        explore(states, rankers, noises)
        odds = np.exp(rankers["logits"][0, :3])
        choices.append(rankers["choice"][0])
        expected.append(odds / odds.sum())
    assert np.bincount(choices) / 20_000 == pytest.approx(np.mean(expected, axis=0), abs=0.03)
    buying = np.array(choices) == 2
    assert buying[1:][buying[:-1]].mean() > 0.85


def test_the_ranker_comes_to_prefer_what_did_well():
    rng, count = np.random.default_rng(0), 4000
    plans = np.zeros((2 * count, PLAN_FEATURES), np.float16)
    plans[1::2, 5] = 1
    priors = np.where(np.arange(SHORTLIST) < 2, 0, -np.inf)[None].repeat(count, 0)
    states, choices = np.zeros((count, CRITIC_FEATURES), np.float16), rng.integers(2, size=count)
    episode = Episode(1, states, np.arange(count), plans, priors, choices, 0.5 + 0 * choices)
    nets, advantages = selfplay.fresh_nets(0), choices + rng.normal(size=count)
    config = selfplay.Config(batch=100, rate=3e-3)
    selfplay._fit_ranker(Perceptron(nets["plans"]), [episode], advantages, config, 1, rng)
    assert chances(nets, states[:1, :SITUATION_FEATURES], plans[:2], priors[:1])[0, 1] > 0.55


@pytest.mark.parametrize("winning", [0, 1])
def test_training_favours_the_plan_that_wins(monkeypatch, winning):
    """In each game there is one choice between two plans, and it decides the result."""
    plans = np.zeros((2, PLAN_FEATURES), np.float16)
    plans[1, 5] = 1
    priors = np.where(np.arange(SHORTLIST) < 2, 0.0, -np.inf)[None]
    states = np.zeros((1, CRITIC_FEATURES), np.float16)

    def odds(ranker):
        return chances(ranker, states[:, :SITUATION_FEATURES], plans, priors)[0]

    def play(ranker_net, job):
        chance = odds(ranker_net)
        choice = np.random.default_rng(job.seed).choice(SHORTLIST, 1, p=chance)
        result = 1 if choice == winning else -1
        now = np.arange(1)
        return [Episode(result, states, now, plans, priors, choice, chance[choice])]

    monkeypatch.setattr(selfplay, "Rollout", lambda ranker_net, _: partial(play, ranker_net))
    nets = selfplay.fresh_nets(0)
    config = selfplay.Config(games=64, batch=8, rate=0.01, critic_steps=2, warm_up=1)
    *_, last = islice(selfplay.train(nets, config, Serial(), 0, lambda: 0.1), 10)
    assert odds(nets)[winning] > 0.8
    assert np.mean([*last.scores.values()]) > 0.7


def test_advantages_reach_back_from_the_result():
    advantages = selfplay._advantages(np.zeros(3), 1.0, discount=1, gae_lambda=0.5)
    assert advantages == pytest.approx([0.25, 0.5, 1])


def test_a_trained_file_resumes_and_plays(cli):
    train = ("generals", "train-judge", "mine.npz", "--rounds", 1, "--games", 2, "--workers", 0)
    assert "Round 1:" in cli(*train, "--fresh").stderr
    assert "Round 2:" in cli(*train).stderr
    assert "exists" in cli(*train, "--fresh").stderr
    played = cli("match", "generals", "mine.npz", "random", "--games", 2, "--workers", 0)
    assert played.exit_code == 0


def test_an_exploit_joins_the_pool_but_a_users_program_does_not(cli, write):
    train = ("generals", "train-judge", "mine.npz", "--rounds", 1, "--games", 1, "--workers", 0)
    assert cli(*train, "--against", "rusher:guard=0").exit_code == 0
    assert "not a built-in" in cli(*train, "--against", write("b.py", "act = print")).stderr


def test_a_file_that_is_no_ranker_is_refused_and_left_alone(cli, write, tmp_path):
    write("notes.npz", "my notes")
    for command in (
        ("generals", "train-judge", "notes.npz"),
        ("match", "generals", "notes.npz", "random", "--workers", 0),
    ):
        result = cli(*command)
        assert result.exit_code == 1
        assert "notes.npz" in result.stderr
    assert (tmp_path / "notes.npz").read_text() == "my notes"
