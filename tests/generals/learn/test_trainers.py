from pathlib import Path

import numpy as np
import pytest
import torch

from sparring.arena.bots.specs import parse_bot
from sparring.arena.workers.pools import Serial
from sparring.games.generals import Move
from sparring.games.generals.game import Generals
from sparring.games.generals.learn import actions, policy
from sparring.games.generals.learn.features.planes import plane_names
from sparring.games.generals.learn.loader import Loader
from sparring.games.generals.learn.nets import Design, PolicyNet, masked
from sparring.games.generals.learn.trainers import (
    cloning,
    dagger,
    drills,
    imitation,
    ppo,
    replay_buffer,
)
from sparring.games.generals.learn.trainers.rollouts import Duels, Rollout
from sparring.games.generals.puzzles.opponents import Attacker
from sparring.learn.harness.checkpoint import read_weights
from sparring.learn.harness.config import RunConfig

pytestmark = pytest.mark.usefixtures("one_thread")
TINY = "--side", 7, "--workers", 0, "--against", "random"


def train(cli, *words):
    result = cli("generals", "train", *words, "--device", "cpu")
    assert result.exit_code == 0, result.stderr
    return result.stdout.strip()


def model_of(name):
    return policy.open_model(policy.locate(name))


@pytest.fixture
def novice(write):
    """An MLP that has learned nothing."""
    torch.manual_seed(0)
    Path("novice.onnx").write_bytes(imitation.as_model(PolicyNet(Design(channels=())), "mlp")._data)
    return "novice.onnx"


@pytest.mark.parametrize("kind", ["mlp", "resnet"])
def test_cloning_learns_and_writes_a_card(cli, data, kind):
    model = train(
        cli, kind, "run", "--data", data.path, "--steps", 60, "--batch", 32, "--rate", 0.02
    )
    after = cloning.measure(imitation.load_net(model), Loader(data, "validation"))
    guessing = np.concatenate([1 / each.mask.sum(1) for each in Loader(data, "validation")]).mean()
    assert after["top1"] > guessing + 0.25
    assert after["legal"] > 0.85
    assert "Our own games." in Path("run/card.md").read_text()


def test_a_resumed_clone_sees_the_batches_that_it_has_not_seen(cli, data, monkeypatch):
    words = "--data", data.path, "--steps", 6, "--batch", 8, "--wait"
    train(cli, "mlp", "whole", *words)
    real, calls = imitation.losses, iter(range(99))

    def failing(net, samples):
        return real(
            net, samples._replace(planes=samples.planes * (np.nan if next(calls) == 4 else 1))
        )

    with monkeypatch.context() as patch:
        patch.setattr(imitation, "losses", failing)
        stopped = cli("generals", "train", "mlp", "halves", *words, "--device", "cpu")
    assert "turned NaN in step 5. The checkpoint of step 4 is kept" in stopped.stderr
    train(cli, "mlp", "halves", *words)
    whole, halves = (read_weights(Path(name))[0] for name in ("whole", "halves"))
    assert all(torch.equal(whole[name], halves[name]) for name in whole)


@pytest.mark.parametrize(("weighting", "leaning"), [("none", 0), ("outcome", 1), ("advantage", -1)])
def test_weighting_favours_good_moves(weighting, leaning):
    loss, nothing = torch.ones(2, requires_grad=True), torch.zeros(2)
    outcome, advantage = torch.tensor([1.0, 0.0]), torch.tensor([-0.1, 0.3])
    losses = imitation.Losses(loss, nothing, nothing, nothing, outcome, advantage)
    cloning._total(losses, cloning.CloningConfig(weighting=weighting)).backward()
    assert (loss.grad[0] - loss.grad[1]).sign() == leaning


def test_every_trainer_can_learn_one_batch(cli, data, novice):
    for kind in "mlp", "resnet":
        assert "learned" in train(
            cli, kind, "run", "--data", data.path, "--overfit", "--rate", 0.02
        )
    for kind in "dagger", "ppo":
        words = "--start", novice, "--side", 7, "--rate", 0.02 if kind == "dagger" else 0.002
        assert "learned" in train(cli, kind, "run", *words, "--overfit")
    assert not Path("run").exists()


def test_dagger_comes_to_agree_with_its_teacher(cli, data, novice):
    def agreement(name):
        play = Rollout(model_of(name), 0, 80, [parse_bot(Generals(), "planner")], teacher=0)
        episodes = play.play_here(Duels(99, 4, (7, 7), None))
        return np.mean(
            np.concatenate(
                [(e.actions == e.teacher_actions)[e.teacher_actions >= 0] for e in episodes]
            )
        )

    words = "--games", 4, "--max-turns", 80, "--steps", 4, "--batch", 32, "--rate", 0.02
    model = train(
        cli, "dagger", "run", "--start", novice, *TINY, *words, "--data", data.path, "--drills", 3
    )
    assert agreement(model) > agreement(novice) + 0.1


def test_ppo_teaches_an_idler_to_take_land_and_goes_on_from_its_checkpoint(cli):
    def land(name):
        episodes = Rollout(model_of(name), 0.5, 40).play_here(Duels(99, 16, (7, 7), None))
        return np.mean([np.exp(each.critic_inputs[-2, 0] + 4) - 10 for each in episodes])

    torch.manual_seed(0)
    idler = PolicyNet(Design(channels=(), wait=True))
    torch.nn.init.constant_(idler.wait.bias, 4.5)
    Path("idler.onnx").write_bytes(imitation.as_model(idler, "mlp")._data)
    words = "--start", "idler.onnx", *TINY, "--games", 8, "--max-turns", 40, "--batch", 32
    train(cli, "ppo", "run", *words, "--rate", 0.02, "--steps", 3)
    trained = train(cli, "ppo", "run", *words, "--rate", 0.02, "--steps", 5)
    assert land(trained) > land("idler.onnx") + 1


def test_a_teacher_that_fails_is_named(cli, write, novice):
    write("broken.py", "def act(view):\n    return 1 / 0\n")
    result = cli(
        "generals", "train", "dagger", "run", "--start", novice, *TINY, "--teacher", "broken.py"
    )
    assert result.exit_code == 1
    assert "Bot broken.py failed: ZeroDivisionError" in result.stderr


def test_shaping_adds_only_the_first_potential_to_a_game_s_return():
    shaping, config = (
        np.random.default_rng(0).normal(size=9),
        ppo.PpoConfig(discount=0.9, gae_lambda=1),
    )
    found = ppo.advantages(np.zeros(9), shaping, 0.0, config)
    assert found == pytest.approx(-(0.9 ** np.arange(8)[::-1]) - shaping[:-1], abs=1e-5)
    cut_short = ppo.advantages(np.ones(9), shaping, None, config)
    assert cut_short[-1] == pytest.approx(0.9 * (1 + shaping[-1]) - 1 - shaping[-2], abs=1e-5)


def test_only_the_very_reverse_of_the_last_move_is_an_undoing():
    moves = Move(0, 1), Move(1, 0, True), None, Move(0, 1), Move(1, 2), Move(1, 0)
    played = np.array([actions.from_move(move, 5, 6) for move in moves])
    assert np.flatnonzero(ppo.undoing(played, 6, 5)).tolist() == [1]


def test_ppo_rates_a_move_as_the_worker_did_that_drew_it():
    [episode, _] = Rollout(model_of("resnet"), 0.6, 70).play_here(Duels(0, 1, (7, 8), None))
    rows = np.arange(len(episode.actions))
    logits, _, mask = replay_buffer.forward(
        imitation.load_net("resnet"), episode.memories, rows, 0 * rows, (7, 8)
    )
    again = ppo.tempered_log_prob(masked(logits, mask), torch.from_numpy(episode.actions), 0.6)
    assert again.exp().tolist() == pytest.approx(episode.probabilities, abs=1e-3)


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
    drill = drills.Drill(model_of("mlp"))
    found = [drill((*data.stored(game), 0)) for game in data.games("train")]
    parts = [(each.memories, each.answers) for each in found if len(each.answers)]
    return replay_buffer.Examples(*map(np.concatenate, zip(*parts, strict=True)))


def answered(name, checks):
    """For each symmetry, the share of the checks in which the net's first choice is right."""
    net, rows, shares = imitation.load_net(str(name)), np.arange(len(checks.answers)), []
    for symmetry in range(8):
        shape = (9, 8) if symmetry & actions.TRANSPOSE else (8, 9)
        logits, _, mask = replay_buffer.forward(
            net, checks.memories, rows, 0 * rows + symmetry, shape
        )
        right = [
            first in [actions.turned(each, 8, 9, symmetry, shape[1]) for each in answers]
            for first, answers in zip(
                masked(logits, mask).argmax(1).tolist(), checks.answers, strict=True
            )
        ]
        shares.append(np.mean(right))
    return shares


@pytest.mark.parametrize("kind", ["dagger", "ppo"])
def test_drills_teach_the_answers_under_every_symmetry(data, checks, novice, kind):
    """Its games are too short for a check. With no weight on the drills, it stays under 0.25."""
    run_config, bot = RunConfig(Path("run"), steps=2, device="cpu"), parse_bot(Generals(), "random")
    settings = {"games": 1, "max_turns": 20, "side": 7, "drills": 40, "rate": 0.02, "batch": 128}
    if kind == "dagger":
        config = dagger.DaggerConfig(**settings, drill_weight=1, reuse=200)
        model = dagger.train(run_config, novice, bot, [bot], data, config, Serial())
    else:
        config = ppo.PpoConfig(**settings, drill_weight=1, sample_share=100)
        model = ppo.train(run_config, novice, [bot], data, config, Serial())
    assert max(answered(novice, checks)) < 0.3
    assert min(answered(model, checks)) > 0.7  # Seeds give 0.8 or more.


def test_a_full_replay_buffer_keeps_the_newest_examples(checks):
    buffer = replay_buffer.ReplayBuffer(50)
    buffer.add((8, 9), checks)
    assert 40 < len(buffer) <= 50 < len(checks.answers)
    assert np.array_equal(buffer._held[8, 9].answers, checks.answers[-len(buffer) :])


def test_cloning_goes_on_from_a_net(cli, data):
    words = "--data", data.path, "--steps", 2, "--rate", 1e-5, "--peril", 4
    tuned = imitation.load_net(train(cli, "resnet", "run", "--start", "resnet", *words))
    shipped = imitation.load_net("resnet")
    assert tuned.design == shipped.design
    assert 0 < (tuned.tiles.weight - shipped.tiles.weight).abs().max() < 1e-3
    refused = cli("generals", "train", "mlp", "other", "--planes", "basic", *words)
    assert "--peril needs the full planes" in refused.stderr


def test_only_a_deadly_stack_close_by_makes_a_move_count_more(data):
    samples = next(iter(Loader(data, "train", 3)))
    peril, near = map(plane_names("full").index, ("peril", "threat_near"))
    samples.planes[:, peril, 0, 0] = 0.5, 0.5, -0.5
    samples.planes[:, near, 0, 0] = 6 / (6 + 10), 6 / (6 + 11), 6 / (6 + 2)
    assert cloning._peril_weights(samples, Design(), cloning.CloningConfig(peril=5)).tolist() == [
        5,
        1,
        1,
    ]
