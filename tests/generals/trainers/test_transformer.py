import json
import threading
from pathlib import Path

import numpy as np
import pytest
import torch

from sparring import Seat
from sparring.games.generals import Board, generate
from sparring.games.generals.learn import actions
from sparring.games.generals.learn.datasets.dataset import Dataset
from sparring.games.generals.learn.observer import Observer
from sparring.games.generals.learn.transformer import tokens, train
from sparring.games.generals.learn.transformer.bot import Transformer, TransformerOptions
from sparring.games.generals.learn.transformer.net import DecisionTransformer
from sparring.learn.harness import curves
from sparring.learn.harness.checkpoint import read_weights
from sparring.learn.harness.config import RunConfig

pytestmark = pytest.mark.usefixtures("one_thread")
SMALL = train.Settings(context=4, width=32, layers=1, wait=True, batch=64, rate=0.01)


@pytest.fixture(scope="module")
def trained(lopsided, tmp_path_factory):
    run_config = RunConfig(
        tmp_path_factory.mktemp("transformer"), steps=120, threads=1, device="cpu"
    )
    return train.train(run_config, Dataset(lopsided), SMALL, test_games=0).model


def test_it_learns_the_moves_and_what_the_return_says_of_them(trained):
    learned = curves.read(trained.with_name("curves.json")).curves
    assert learned["val_loss"][-1][1] < 0.8 * learned["loss"][0][1]
    assert learned["return_gain"][-1][1] > 0.02
    assert "Ours." in trained.with_name("card.md").read_text()


def test_no_step_sees_its_own_action_or_the_future_but_each_sees_the_past(lopsided):
    torch.manual_seed(0)
    net = DecisionTransformer(4, 32, 2)
    batch = train.Windows(Dataset(lopsided), "train", SMALL).draw(np.random.default_rng(0))
    actions_taken, planes = batch.actions_taken.clone(), batch.planes.clone()
    actions_taken[:, 1] += 1
    planes[:, 2:] *= 1.5
    before = net(batch.returns, batch.planes, batch.actions_taken)
    assert torch.allclose(
        net(batch.returns, planes, actions_taken)[:, :2], before[:, :2], atol=1e-5
    )
    after = net(batch.returns, batch.planes, actions_taken)
    assert not torch.allclose(after[:, 2], before[:, 2], atol=1e-4)


@pytest.mark.parametrize("obeyed", [True, False])
def test_the_bot_gives_the_logits_of_pytorch_on_the_moves_that_were_played(trained, obeyed):
    net = DecisionTransformer(4, 32, 1)
    net.load_state_dict(read_weights(trained.parent, "transformer")[0])
    bot = Transformer(TransformerOptions(file=trained, target_return=-1, temperature=1))
    bot.start(Seat(0, 2, 5))
    board, observer, planes, made = Board(generate(3, width=9, height=11)), Observer(), [], []
    for _ in range(40):
        observer.see(view := board.view(0))
        move = bot.act(view)
        assert move is None or move in view.legal_moves(halves=True)
        if not obeyed:
            others = [each for each in view.legal_moves() if not move or each[:2] != move[:2]]
            move = next(iter(others[view.turn % 3 :]), None)
        planes.append(observer.planes())
        made.append(actions.from_move(move, 9, 11))
        board.step([move])
        if len(made) >= 4:
            window = np.stack(planes[-4:])
            actions_taken = tokens.action_features(window, np.array(made[-4:]))
            logits = net(
                -torch.ones(1, 4), torch.tensor(window)[None], torch.tensor(actions_taken)[None]
            )
            assert np.allclose(bot.logits(), logits[0, -1].detach(), atol=1e-3)
    assert len(set(made)) > 3
    assert 0.1 < sum(odds for _, odds in bot.overlay().moves) <= 1.001


def test_with_late_waits_a_wait_after_the_opening_is_a_step_of_the_window(lopsided, tmp_path):
    settings = SMALL.model_copy(update={"late_waits": True})
    run_config = RunConfig(tmp_path, steps=1, device="cpu")
    model = train.train(run_config, Dataset(lopsided), settings, test_games=0).model
    net = DecisionTransformer(4, 32, 1)
    net.load_state_dict(read_weights(tmp_path, "transformer")[0])
    bot = Transformer(TransformerOptions(file=model))
    board, observer, planes = Board(generate(3, width=9, height=11)), Observer(), []
    for _ in range(60):
        observer.see(view := board.view(0))
        bot.act(view)
        planes.append(observer.planes())
        board.step()
    waits = torch.zeros(1, 4, tokens.ACTION_SIZE)
    logits = net(torch.ones(1, 4), torch.tensor(np.stack(planes[-4:]))[None], waits)
    assert np.allclose(bot.logits(), logits[0, -1].detach(), atol=1e-3)


def test_only_the_main_thread_moves_tensors_to_the_device(lopsided, tmp_path, monkeypatch):
    movers, move = set(), torch.Tensor.to

    def watched(tensor, *args, **kwargs):
        movers.add(threading.current_thread())
        return move(tensor, *args, **kwargs)

    monkeypatch.setattr(torch.Tensor, "to", watched)
    train.train(RunConfig(tmp_path, steps=2, device="cpu"), Dataset(lopsided), SMALL, test_games=0)
    assert movers == {threading.current_thread()}


def test_the_command_overfits_trains_and_refuses_bad_input(cli, lopsided):
    command = "generals", "train", "transformer", "run", "--data", lopsided
    assert "learned one batch" in cli(*command, "--overfit", "--batch", 24).stdout
    assert "lower --context" in cli(*command, "--context", 999).stderr
    assert cli(*command, "--width", 33).exit_code == 2
    assert not Path("run").exists()
    small = "--context", 4, "--width", 32, "--layers", 1, "--wait", "--workers", 0
    assert cli(*command, *small, "--steps", 1, "--test-games", 2).stdout == "run/model.onnx\n"
    tested = curves.read(Path("run/curves.json")).curves
    low, elo, high = (tested[f"elo_against_metrics{end}"][0][1] for end in ("_low", "", "_high"))
    assert low < elo < min(high, 0)
    again = cli(*command, *small, "--steps", 2, "--test-games", 0, "--json")
    assert json.loads(again.stdout)["samples"] == 2 * 192
    result = cli("match", "generals", "value:file=run/model.onnx", "random", "--workers", 0)
    assert (result.exit_code, "is a transformer model" in result.stderr) == (1, True)
