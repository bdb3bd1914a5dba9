"""Actors keep their batches full, and may ask the trainer's device for their moves."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch

import sparring
from sparring.arena.bots.specs import parse_bot
from sparring.arena.dispatch import Dispatcher
from sparring.arena.workers.pools import Serial
from sparring.learn.agent import Agent, Request
from sparring.learn.harness import checkpoint, inference
from sparring.learn.methods import ppo
from sparring.learn.play.actors import Actor, Job, after_crash
from sparring.learn.play.runtime import Model
from sparring.learn.play.task import Task

CPU = torch.device("cpu")
COUNTER = """
    class Counter:
        def start(self, seat):
            self.left = 99

        def act(self, view):
            assert view[0] < self.left, "It is in two games at once."
            self.left = view[0]
            return 1
"""


@pytest.fixture
def agent(games):
    return Agent(Request(game="tiny.py:Race", method="ppo"), seed=0)


def test_a_game_that_ends_makes_room_for_the_next(agent, write, monkeypatch):
    batches, evaluate = [], Task.evaluate
    monkeypatch.setattr(
        Task, "evaluate", lambda *given: batches.append(len(given[2])) or evaluate(*given)
    )
    actor = Actor(agent.task, [parse_bot(agent.game, write("counter.py", COUNTER))])
    job = Job(seed=1, games=40, parallel=4, model=agent.model(), rival=0, teacher=0)
    with Serial() as pool:
        [played] = Dispatcher(actor, pool).map([job], after_crash)
    lengths = [len(each) for game in played for each in game.episodes]
    assert (len(played), sum(lengths)) == (40, sum(batches))
    assert len(set(lengths)) > 1
    assert set(batches[: -max(lengths)]) == {4}


def test_the_server_answers_as_each_model_does_and_joins_the_questions_that_wait(agent):
    models = [agent.model()]
    torch.nn.init.normal_(agent.net.policy.weight)
    models.append(agent.model())
    server = inference.InferenceServer(agent.net, CPU, np.float16)
    agent.net.register_forward_pre_hook(lambda *_: time.sleep(0.01))

    def ask(number):
        observations, model = agent.example[number % 5 :], models[number % 2]
        with address.connected() as load:
            for _ in range(10):
                answers = load(model)(observations)
                for ours, exact in zip(answers, Model.from_bytes(model)(observations), strict=True):
                    assert ours == pytest.approx(exact, abs=0.1)

    with server.serving(models) as address, ThreadPoolExecutor(8) as threads:
        list(threads.map(ask, range(8)))
    assert server.batches < server.requests == 80


def test_a_net_that_fails_on_the_device_is_named_to_its_actor(agent):
    server = inference.InferenceServer(agent.net, CPU, np.float32)
    with server.serving([model := agent.model()]) as address, address.connected() as load:
        with pytest.raises(sparring.SparringError, match="The net failed on cpu"):
            load(model)(np.zeros((1, 999), np.float32))
        assert len(load(model)(agent.example)[0]) == len(agent.example)


def test_observations_cross_in_their_smallest_type(agent):
    floats, counts = torch.tensor([1.0001, 6.0]), torch.tensor([3], dtype=torch.int8)
    assert inference.to_device(floats, np.float16, CPU).tolist() == [1, 6]
    assert inference.to_device(counts, np.int8, CPU).dtype == torch.int8
    assert agent.task.observation_type is np.float32  # Its encoder states no bounds.
    assert Task(sparring.load_game("generals")).observation_type is np.float16
    assert not inference.is_worth_serving(agent.net, agent.example)
    assert inference.is_worth_serving(torch.nn.Linear(2000, 2000), np.zeros((2, 2000), np.float32))


def test_workers_train_through_the_device(train, monkeypatch):
    asked, answer = [], inference.InferenceServer._answer
    monkeypatch.setattr(
        inference.InferenceServer, "_answer", lambda *given: asked.append(answer(*given))
    )
    train("ppo out --games 16 --steps 2 --workers 2 --test-games 8 --config inference=device")
    assert len(asked) > 20
    assert "| inference | device |" in Path("out/card.md").read_text()


def test_ppo_can_keep_only_the_largest_advantages():
    advantages, config = np.arange(-50.0, 50) + 0.5, ppo.Config(keep=0.2, epochs=0.5, batch=10)
    batches = ppo._batches(advantages, 0 * advantages, config, np.random.default_rng(0))
    drawn = np.concatenate([rows for rows, _ in batches])
    assert (len(drawn), set(drawn)) == (60, {*range(10), *range(90, 100)})


def test_a_run_can_take_up_averaging(train):
    train("ppo out --games 8 --steps 1 --test-games 0")
    train("ppo out --games 8 --steps 2 --test-games 0 --config average=0.9")
    tensors = checkpoint.load(Path("out", checkpoint.LATEST))[1]
    gap = tensors["others/average/policy.weight"] - tensors["net/policy.weight"]
    assert gap.abs().max() < 0.01
