"""Each method learns a tiny game in seconds, and its model plays it."""

import os
import signal
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch

import sparring
import sparring.learn
from sparring.learn import recorded
from sparring.learn.agent import Agent, Request
from sparring.learn.bot import NetBot, NetOptions
from sparring.learn.harness import checkpoint, curves
from sparring.learn.harness.training import Training
from sparring.learn.losses import ppo_loss
from sparring.learn.methods import clone
from sparring.learn.opponents import Opponents
from sparring.learn.play.actors import Actor
from sparring.learn.play.episodes import Episode
from sparring.learn.play.examples import Examples, ReplayBuffer
from sparring.learn.play.task import Task

ECHO = "tiny.py:Echo"
SMALL = "--batch 64 --rate 0.004 --games 48"
WINS = [left for left in range(1, 12) if left % 4]
ECHOER = """
    class Echoer:
        last = 0

        def act(self, view):
            answer, self.last = self.last, view["digit"]
            return answer
"""


def wins_found(model):
    """By the net alone, with no search."""
    options = NetOptions(file=model, temperature=0, simulations=0)
    bot = NetBot(options, sparring.load_game("tiny.py:Race"))
    return sum(bot.act([left, 0]) == left % 4 for left in WINS)


def points(model, *others):
    bots = model, *others
    return sparring.match(ECHO, *bots, games=12, workers=0).bots[0].stats["points"]


@pytest.mark.parametrize(
    "line",
    [
        f"ppo out {SMALL} --steps 25 --config entropy=0.05",
        f"alphazero out {SMALL} --steps 5",
        f"dagger out {SMALL} --steps 3 --teacher perfect.py --against random",
        "clone out --data run:1 --steps 60",
    ],
    ids=lambda line: line.split()[0],
)
def test_a_method_learns_and_tests_itself(train, line):
    sparring.match("tiny.py:Race", "random", "perfect.py", games=200, workers=0)
    result = train(f"{line} --test-games 16")
    assert list(result) == ["model", "steps", "samples", "seconds"]
    assert result["samples"] > 100
    assert wins_found(result["model"]) == len(WINS)
    plotted = curves.read(Path("out/curves.json")).curves
    low, elo, high = (plotted[f"elo_against_random{end}"][-1][1] for end in ("_low", "", "_high"))
    assert 0 < low < elo < high
    assert "| against random | " in Path("out/card.md").read_text()
    assert "last_loss" in train(f"{line} --overfit".replace(" out ", " other "))
    assert not Path("other").exists()


def test_slow_games_make_short_rounds_so_that_the_minutes_are_kept(train, monkeypatch):
    now, play = [0.0], Actor.run

    def slowly(actor, job, *others):
        now[0] += job.games / 8
        return play(actor, job, *others)

    monkeypatch.setattr(Actor, "run", slowly)
    monkeypatch.setattr(Training, "seconds", property(lambda _: now[0]))
    train("dagger out --teacher perfect.py --against random --minutes 1 --test-games 0")
    assert now[0] == 63  # A first round of 8 games, then 31 of 16.


@pytest.mark.parametrize("players", [1, 3])
def test_ppo_learns_alone_and_with_simultaneous_moves_in_parts(train, players):
    model = train(f"ppo out {SMALL} --steps 12 --players {players} --test-games 4", ECHO)["model"]
    assert points(model, *["random"] * (players - 1)) > 3.8
    tensors = checkpoint.load(Path("out", checkpoint.LATEST))[1]
    assert tensors["others/critic/4.weight"].any()


@pytest.mark.parametrize("method", ["dagger --teacher echoer.py --steps 3", "clone --data run:1"])
def test_a_teacher_gets_the_steps_that_need_no_decision(train, write, method):
    sparring.match(ECHO, write("echoer.py", ECHOER), "random", games=100, workers=0)
    name, _, rest = method.partition(" ")
    assert points(train(f"{name} out {rest} --test-games 0", ECHO)["model"], "random") == 4


def test_cloning_takes_the_best_bot_unless_one_is_named(train, attempt, write):
    write("timid.py", "def act(view):\n    return 1\n")
    sparring.match("tiny.py:Race", "timid.py", "perfect.py", games=40, workers=0)
    line = "--data run:1 --steps 40 --test-games 0"
    assert wins_found(train(f"clone timid {line} --bot timid.py")["model"]) == 3
    train(f"clone best {line}")
    assert "The moves of `perfect.py`" in Path("best/card.md").read_text()
    assert "Did you mean 'timid.py'" in attempt(f"clone other {line} --bot timid").stderr
    assert "of race, not of echo" in attempt(f"clone other {line}", ECHO).stderr
    assert "had other content" in attempt(f"clone timid {line}").stderr


def test_a_clones_held_out_figures_are_those_of_its_model(train, monkeypatch):
    def with_test_split(*arguments, of_run=recorded.of_run):
        games = of_run(*arguments)
        games._splits["validation"] = games._splits["test"] = games._splits["train"]
        return games

    monkeypatch.setattr(recorded, "of_run", with_test_split)
    sparring.match("tiny.py:Race", "perfect.py", "random", games=20, workers=0)
    model = train("clone out --data run:1 --steps 20 --test-games 0 --config average=0.99")["model"]
    agent = Agent(Request(game="tiny.py:Race", method="clone", start=model, data="run:1"), 0)
    loss = clone.measure(agent, agent.recorded_games(1, 0).held_out("test", 1000))["loss"]
    assert f"| test loss | {loss:.4g} |" in Path("out/card.md").read_text()
    validated = curves.read(Path("out/curves.json")).curves["val_loss"]
    assert min(value for _, value in validated) == pytest.approx(loss, rel=1e-3)


def test_held_out_games_without_a_move_give_no_figures(train, monkeypatch):
    def with_empty_splits(*arguments, of_run=recorded.of_run):
        games = of_run(*arguments)
        empty = [games._splits["train"][0]._replace(steps=lambda seat: np.zeros(0, bool))]
        games._splits["validation"] = games._splits["test"] = empty
        return games

    monkeypatch.setattr(recorded, "of_run", with_empty_splits)
    sparring.match("tiny.py:Race", "perfect.py", "random", games=4, workers=0)
    train("clone out --data run:1 --steps 4 --test-games 0")
    assert "test loss" not in Path("out/card.md").read_text()


def test_a_killed_run_on_workers_ends_as_an_unbroken_one_in_this_process(train, launch, wait_for):
    line = "--games 20 --steps 10 --test-games 0 --config average=0.5"
    words = f"tiny.py:Race train ppo broken {line} --threads 1 --device cpu --workers 1"
    job = launch(*words.split())
    wait_for(lambda: Path("broken", checkpoint.LATEST).exists() or job.poll(), seconds=240)
    os.killpg(job.pid, signal.SIGKILL)
    job.wait()
    assert not Path("broken/model.onnx").exists()
    ends = [train(f"ppo {name} {line}") for name in ("broken", "whole")]
    assert ends[0]["samples"] == ends[1]["samples"]
    broken, whole = (
        checkpoint.load(Path(name, checkpoint.LATEST))[1] for name in ("broken", "whole")
    )
    assert all(torch.equal(broken[name], whole[name]) for name in whole)
    assert not torch.equal(whole["net/policy.weight"], whole["others/average/policy.weight"])


def test_from_python_a_run_is_a_bot_and_the_start_of_another(games):
    quick = {"workers": 0, "threads": 1, "device": "cpu", "test_games": 0, "games": 48}
    taught = sparring.learn.train(
        "tiny.py:Race", "dagger", "a", teacher="perfect.py", steps=3, **quick
    )
    tuned = sparring.learn.train(
        "tiny.py:Race", "ppo", "b", start=taught, steps=1, rate=1e-5, **quick
    )
    assert wins_found(tuned.model) == len(WINS)
    assert sparring.match("tiny.py:Race", tuned, "random", games=20, workers=0).bots[0].score > 0.8


def test_the_net_meets_more_often_the_rival_that_it_loses_to():
    run = SimpleNamespace(notes={}, arrays={}, rng=np.random.default_rng(0), step=1, log=dict)
    pool = Opponents(run, ["weak", "strong"], self_play=0.6, past_selves=0.5)
    pool.remember(b"first")
    for _ in range(9):
        pool.report("weak", [1, 1]), pool.report("strong", [0, 0.5])
    met = Counter(pool.rival(pool.draw()) for _ in range(4000))
    shares = [met[rival] / 4000 for rival in (None, b"first", 0, 1)]
    assert shares == pytest.approx([0.3, 0.3, 0.03, 0.37], abs=0.02)


def test_a_game_that_was_cut_short_keeps_its_last_value():
    def episode(last_value):
        nothing = np.zeros((2, 0))
        examples = Examples((), nothing, nothing, nothing, np.array([1, 2], np.float32), nothing)
        return Episode(examples, nothing, nothing, np.array([0.0, 3.0]), nothing, last_value, 1)

    assert episode(None).advantages(0.5, 1)[1].tolist() == [1.5, 3]
    assert episode(4.0).advantages(0.5, 1)[1].tolist() == [2.5, 5]
    assert episode(None).advantages(0.5, 0)[0].tolist() == [0, 1]
    assert episode(4.0).by_result().with_returns(1, 1).values.tolist() == [1, 1]


def test_ppo_stops_pushing_a_ratio_that_has_left_its_range():
    log_probs = torch.tensor([1.5, 1.1, 0.5, 0.5]).log().requires_grad_()
    found = ppo_loss(log_probs, torch.zeros(4), torch.tensor([1.0, 1, 1, -1]), 0.2)
    found.loss.backward()
    assert (4 * log_probs.grad).tolist() == pytest.approx([0, -1.1, -0.5, 0])
    assert found.clipped == 0.75


def test_a_symmetry_turns_the_planes_the_mask_the_action_and_the_policy_alike():
    task = Task(sparring.load_game(Path(__file__).parents[2] / "examples/othello.py", {"size": 4}))
    planes, masks = np.zeros((64, 2, 4, 4), np.float32), np.zeros((64, 17), np.bool_)
    planes[:, 0, 0, 1] = masks[:, 1] = 1
    examples = Examples((2, 4, 4), planes, masks, np.ones((64, 1), int), masks[:, 0], 1.0 * masks)
    turned = task.unpack(examples, np.random.default_rng(0))
    cells = turned.observations[:, 0].reshape(64, -1).argmax(1).tolist()
    assert len(set(cells)) == 8
    assert cells == turned.actions[:, 0].tolist() == turned.masks.argmax(1).tolist()
    assert cells == turned.policies.argmax(1).tolist()


def test_a_full_replay_buffer_keeps_the_newest_examples():
    buffer = ReplayBuffer(50)
    for first in 0, 40:
        numbers = np.arange(first, first + 40)
        buffer.add(Examples((), numbers, numbers, numbers, numbers, numbers))
    assert buffer.held[()].actions.tolist() == list(range(30, 80))


DRIFTED = """
    import torch

    class Drifted(torch.nn.Module):
        def __init__(self, shape, actions):
            super().__init__()
            self.layer = torch.nn.Linear(shape[0], actions + 1)
            self.offset = torch.nn.Parameter(torch.ones(1))

        def forward(self, x):
            x = self.layer(x).float()
            return x[:, 1:] + 500 * self.offset, x[:, 0]
"""


@pytest.mark.parametrize(
    "line",
    [
        "ppo out --games 48 --steps 8",
        "alphazero out --games 24 --steps 3",
        "dagger out --games 48 --steps 3 --teacher perfect.py --against random",
        "clone out --data run:1 --steps 60 --config keep_best=false",
    ],
    ids=lambda line: line.split()[0],
)
def test_logits_are_drawn_back_to_where_bfloat16_tells_them_apart(train, write, line):
    write("net.py", DRIFTED)
    sparring.match("tiny.py:Race", "random", "perfect.py", games=40, workers=0)
    train(f"{line} --net net.py:Drifted --batch 16 --rate 0.05 --test-games 0")
    assert abs(500 * checkpoint.read_weights(Path("out"))[0]["offset"].item()) < 32
