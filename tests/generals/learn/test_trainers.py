import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

import sparring
from sparring import learn
from sparring.games.generals import Move
from sparring.games.generals.learn import actions, policy
from sparring.games.generals.learn.features.names import plane_names
from sparring.games.generals.learn.loader import Loader
from sparring.games.generals.learn.nets import Design, PolicyNet
from sparring.games.generals.learn.shipped import locate
from sparring.games.generals.learn.trainers import drills, starts
from sparring.games.generals.learn.trainers.dataset_sources import as_examples
from sparring.games.generals.learn.trainers.policy_agent import undoing
from sparring.games.generals.learn.trainers.starts import load_net
from sparring.games.generals.learn.trainers.tasks import turns_of
from sparring.games.generals.puzzles.opponents import Attacker
from sparring.learn.harness import curves
from sparring.learn.harness.checkpoint import read_weights
from sparring.learn.methods import clone
from sparring.learn.play.actors import Actor
from sparring.learn.play.examples import ReplayBuffer, joined
from tests.generals.learn import rig

pytestmark = pytest.mark.usefixtures("one_thread", "no_pictures")
TINY = "--side", 7, "--against", "random"
QUICK = "--device", "cpu", "--workers", 0, "--test-games", 0


def train(cli, *words):
    result = cli("generals", "train", *words[:2], *QUICK, *words[2:])
    assert result.exit_code == 0, result.stderr
    return result.stdout.strip()


@pytest.fixture
def novice(write):
    """An MLP that has learned nothing."""
    torch.manual_seed(0)
    return rig.save(PolicyNet(Design(channels=())), "novice.onnx")


@pytest.mark.parametrize("kind", ["mlp", "resnet"])
def test_cloning_learns_and_writes_a_card(cli, data, kind):
    model = train(
        cli, kind, "run", "--data", data.path, "--steps", 60, "--batch", 32, "--rate", 0.02
    )
    after = clone.measure(rig.agent_of(model), map(as_examples, Loader(data, "validation")))
    guessing = np.concatenate([1 / each.mask.sum(1) for each in Loader(data, "validation")]).mean()
    assert after["top1"] > guessing + 0.25
    assert after["legal"] > 0.85
    assert "Our own games." in Path("run/card.md").read_text()


def test_a_resumed_clone_sees_the_batches_that_it_has_not_seen(cli, data, monkeypatch):
    words = "--data", data.path, "--steps", 6, "--batch", 8, "--wait"
    train(cli, "mlp", "whole", *words)
    real, calls = clone._loss, iter(range(99))

    def failing(agent, batch, config):
        planes = batch.observations * (np.nan if next(calls) == 4 else 1)
        return real(agent, replace(batch, observations=planes), config)

    with monkeypatch.context() as patch:
        patch.setattr(clone, "_loss", failing)
        stopped = cli("generals", "train", "mlp", "halves", *words, *QUICK)
    assert "turned NaN in step 5. The checkpoint of step 4 is kept" in stopped.stderr
    train(cli, "mlp", "halves", *words)
    whole, halves = (read_weights(Path(name))[0] for name in ("whole", "halves"))
    assert all(torch.equal(whole[name], halves[name]) for name in whole)


@pytest.mark.parametrize(("weighting", "leaning"), [("none", 0), ("outcome", 1), ("advantage", -1)])
def test_weighting_favours_good_moves(data, monkeypatch, weighting, leaning):
    """The first player won, as was likely. The second was as likely to lose, and drew."""
    agent, batch = rig.agent_of(channels=""), as_examples(next(iter(Loader(data, "train", 2))))
    chosen, winning = torch.zeros(2, requires_grad=True), torch.tensor([0.9, 0.1]).logit()
    outputs = agent.forward(batch)
    outputs = outputs._replace(log_probs=outputs.log_probs + chosen[:, None], values=winning)
    monkeypatch.setattr(agent, "forward", lambda _: outputs)
    batch = replace(batch, values=np.float32([1, 0]))
    clone._loss(agent, batch, clone.Config(weighting=weighting))[0].backward()
    assert (chosen.grad[1] - chosen.grad[0]).sign() == leaning


def test_every_trainer_can_learn_one_batch(cli, data, novice):
    for kind in "mlp", "resnet":
        assert "learned" in train(
            cli, kind, "run", "--data", data.path, "--overfit", "--rate", 0.02
        )
    for kind in "dagger", "ppo":
        rate = 0.02 if kind == "dagger" else 0.002
        words = "--start", novice, "--side", 7, "--max-turns", 100, "--rate", rate
        assert "learned" in train(cli, kind, "run", *words, "--overfit")
    assert not Path("run").exists()


def test_dagger_comes_to_agree_with_its_teacher(cli, data, novice):
    def agreement(name):
        episodes = rig.episodes(rig.agent_of(name), 4, 80, "planner", temperature=0)
        agreed = [(e.examples.actions == e.labels)[e.labels >= 0] for e in episodes]
        return np.mean(np.concatenate(agreed))

    words = "--games", 4, "--max-turns", 80, "--steps", 4, "--batch", 32, "--rate", 0.02
    model = train(
        cli, "dagger", "run", "--start", novice, *TINY, *words, "--data", data.path, "--drills", 3
    )
    assert agreement(model) > agreement(novice) + 0.1


def test_ppo_teaches_an_idler_to_take_land_and_goes_on_from_its_checkpoint(cli):
    def land(name):
        episodes = rig.episodes(rig.agent_of(name), 16, 40, temperature=0.5, critic=True)
        return np.mean([np.exp(each.features[-2, 0] + 4) - 10 for each in episodes])

    torch.manual_seed(0)
    idler = PolicyNet(Design(channels=(), wait=True))
    torch.nn.init.constant_(idler.wait.bias, 4.5)
    rig.save(idler, "idler.onnx")
    words = "--start", "idler.onnx", *TINY, "--games", 32, "--max-turns", 40, "--batch", 128
    train(cli, "ppo", "run", *words, "--rate", 0.02, "--steps", 3)
    trained = train(cli, "ppo", "run", *words, "--rate", 0.02, "--steps", 5)
    assert land(trained) > land("idler.onnx") + 1


def test_a_new_net_learns_to_open_on_growing_maps_and_goes_on_by_ppo_with_drills(
    cli, data, monkeypatch
):
    sides, run = [], Actor.run
    monkeypatch.setattr(Actor, "run", lambda a, job: sides.append(job.options) or run(a, job))
    words = "--against", "random", "--games", 4, "--max-turns", 52, "--batch", 32
    lessons = "--teacher", "metrics", "--steps", 4, "--curriculum", 0.6, "--set", "width=21"
    model = train(cli, "dagger", "run", "--new", *words, *lessons)
    assert [each.get("width") for each in sides] == [15, 19, None, None]
    played = sparring.match(
        "generals", model, "random", games=2, workers=0, options={"max_turns": 50}
    )
    assert played.bots[0].stats["land_at_50"] > 20
    train(
        cli, "ppo", "on", "--start", model, *words, "--steps", 1, "--data", data.path, "--drills", 9
    )
    assert {"kl", "drill_loss"} < curves.read(Path("on/curves.json")).curves.keys()
    assert "either" in cli("generals", "train", "ppo", "both", "--new", "--start", "mlp").stderr


def test_an_mlp_on_the_kit_clones_a_dataset(cli, data):
    words = "--data", data.path, "--planes", "kit", "--wait", "--steps", 30, "--batch", 64
    train(cli, "mlp", "run", *words, "--hidden", 64, "--rate", 0.02)
    assert curves.read(Path("run/curves.json")).curves["val_top1"][-1][1] > 0.45


def test_a_run_goes_on_although_the_net_that_it_began_as_is_shipped_no_more(cli, monkeypatch):
    words = "--start", "neural", *TINY, "--games", 2, "--max-turns", 20
    with monkeypatch.context() as patch:
        patch.setattr(starts, "open_model", lambda _: policy.open_model(locate("mlp")))
        train(cli, "ppo", "run", *words, "--steps", 1)
    assert load_net(train(cli, "ppo", "run", *words, "--steps", 2)).design == load_net("mlp").design
    assert load_net("neural").design != load_net("mlp").design


def test_a_teacher_that_fails_is_named(cli, write, novice):
    write("broken.py", "def act(view):\n    return 1 / 0\n")
    words = "--start", novice, *TINY, *QUICK, "--teacher", "broken.py"
    result = cli("generals", "train", "dagger", "run", *words)
    assert result.exit_code == 1
    assert "Bot broken.py failed: ZeroDivisionError" in result.stderr


def test_a_new_critic_shapes_the_reward_by_land_army_and_cities():
    agent = rig.agent_of("mlp")
    [episode, _] = rig.episodes(agent, 1, 30, critic=True)
    features = episode.features
    potential = np.tanh((features[:, :3] - features[:, 12:15]) @ [0.9, 0.9, 0.25])
    assert np.ptp(potential) > 0.01
    critic = agent.new_critic(features.shape[1])
    values = critic(torch.from_numpy(features), torch.ones(len(features))).detach().numpy()
    cut_short, _ = episode.advantages(0.9, 1, values)
    assert cut_short[-1] == pytest.approx(0.9 * potential[-1] - potential[-2], abs=1e-5)
    lost, _ = replace(episode, score=0).by_result().advantages(0.9, 1, values)
    assert lost == pytest.approx(-(0.9 ** np.arange(len(episode))[::-1]) - potential[:-1], abs=1e-5)


def test_only_the_very_reverse_of_the_last_move_is_an_undoing():
    moves = Move(0, 1), Move(1, 0, True), None, Move(0, 1), Move(1, 2), Move(1, 0)
    played = np.array([actions.from_move(move, 5, 6) for move in moves])
    assert np.flatnonzero(undoing(played, 6, 5)).tolist() == [1]


def test_the_net_is_not_asked_while_no_tile_can_move():
    [episode, _] = rig.episodes(rig.agent_of("mlp"), 1, 30)
    assert turns_of(episode.examples)[0] == 2
    assert rig.agent_of("mlp").task.unpack(episode.examples).masks[:, :-1].any(1).all()


@pytest.mark.parametrize("name", ["resnet", "neural"])
def test_ppo_rates_a_move_as_the_worker_did_that_drew_it(name):
    agent = rig.agent_of(name)
    [episode, _] = rig.episodes(agent, 1, 70, width=8, temperature=0.6)
    again = agent.forward(agent.task.unpack(episode.examples), 0.6).chosen()
    assert again.exp().tolist() == pytest.approx(np.exp(episode.log_probs), abs=1e-3)


def test_the_answers_of_a_drill_save_the_general_where_waiting_does_not(data):
    rng, saved = np.random.default_rng(0), 0
    for siege in (s for game in data.games() for s in drills._checks(*data.stored(game), rng)):
        assert not siege.safe
        for move in siege.quickest([Move(siege.home, siege.home - 1)])[:2]:
            attacker = Attacker(siege)
            while not attacker.siege.safe:
                attacker.reply(attacker.siege.board, move)
                assert not attacker.siege.lost
                move = None if attacker.siege.safe else attacker.siege.rescue()[0]
            saved += 1
    assert saved > 10


@pytest.fixture(scope="module")
def checks(data):
    drill = drills.Drill(locate("mlp").read_bytes(), rig.agent_of("mlp").task.for_workers())
    found = (drill((*data.stored(game), 0)) for game in data.games("train"))
    return joined([each.example for drilled in found for each in drilled])


def answered(name, checks):
    """For each symmetry, the share of the checks in which the net's first choice is right."""
    agent, shares = rig.agent_of(name), []
    for symmetry in range(8):
        shape = (9, 8) if symmetry & actions.TRANSPOSE else (8, 9)
        planes, masks = agent.task.render(
            checks.observations, np.full(len(checks), symmetry), shape
        )
        log_probs = agent.forward(replace(checks, observations=planes, masks=masks)).log_probs
        right = [
            first in [actions.turned(each, 8, 9, symmetry, shape[1]) for each in answers]
            for first, answers in zip(log_probs.argmax(1).tolist(), checks.actions, strict=True)
        ]
        shares.append(np.mean(right))
    return shares


@pytest.mark.parametrize("kind", ["dagger", "ppo"])
def test_drills_teach_the_answers_under_every_symmetry(data, checks, novice, kind):
    """Its games are too short for a check. With no weight on the drills, it stays under 0.25."""
    settings = {"games": 1, "drills": 40, "rate": 0.02, "batch": 128, "drill_weight": 1}
    settings |= (
        {"teacher": "random", "reuse": 200} if kind == "dagger" else {"epochs": 100, "average": 0}
    )
    settings |= {"steps": 2, "device": "cpu", "workers": 0, "test_games": 0, "against": ["random"]}
    options = {"width": 7, "height": 7, "max_turns": 20}
    trained = learn.train(
        "generals", kind, "run", start=novice, data=data.path, options=options, **settings
    )
    assert max(answered(novice, checks)) < 0.3
    assert min(answered(trained.model, checks)) > 0.7  # Seeds give 0.8 or more.


def test_a_full_replay_buffer_keeps_the_newest_examples(checks):
    buffer = ReplayBuffer(50)
    buffer.add(checks)
    assert 40 < len(buffer) <= 50 < len(checks)
    assert np.array_equal(buffer.held[checks.shape].actions, checks.actions[-len(buffer) :])


def test_cloning_goes_on_from_a_net(cli, data):
    words = "--data", data.path, "--steps", 2, "--rate", 1e-5, "--peril", 4
    tuned = load_net(train(cli, "resnet", "run", "--start", "resnet", *words))
    shipped = load_net("resnet")
    assert tuned.design == shipped.design
    assert 0 < (tuned.tiles.weight - shipped.tiles.weight).abs().max() < 1e-3
    refused = cli("generals", "train", "mlp", "other", "--planes", "basic", *words)
    assert "--peril needs the full planes" in refused.stderr


def test_only_a_deadly_stack_close_by_makes_a_move_count_more(data):
    samples = next(iter(Loader(data, "train", 3)))
    peril, near = map(plane_names("full").index, ("peril", "threat_near"))
    samples.planes[:, peril, 0, 0] = 0.5, 0.5, -0.5
    samples.planes[:, near, 0, 0] = 6 / (6 + 10), 6 / (6 + 11), 6 / (6 + 2)
    assert rig.agent_of(peril=5).example_weights(as_examples(samples)).tolist() == [5, 1, 1]


def test_our_nets_clone_a_stored_run_and_are_tested_against_metrics(cli):
    small = "--set", "width=8", "--set", "height=7", "--set", "max_turns=60"
    cli("match", "generals", "metrics", "random", "--games", 2, "--workers", 0, *small)
    words = "--data", "run:1", "--steps", 1, "--batch", 16, "--test-games", 2, "--json"
    assert json.loads(train(cli, "mlp", "run", *words))["samples"] == 16
    assert "The moves of `metrics` in 2 games" in Path("run/card.md").read_text()
    assert "elo_against_metrics_low" in curves.read(Path("run/curves.json")).curves
