import json
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch

import sparring
from sparring.core.contract import Seat
from sparring.games.generals.learn import policy
from sparring.games.generals.learn.features import stack_table
from sparring.games.generals.learn.features.names import KIT_TILES
from sparring.games.generals.learn.loader import Loader
from sparring.games.generals.learn.nets import Design, PolicyNet
from sparring.games.generals.learn.shipped import SHIPPED
from sparring.games.generals.learn.stack_net import StackNet
from sparring.games.generals.learn.trainers.starts import load_net
from sparring.games.generals.replays import boards
from sparring.learn.play.runtime import METADATA_KEY, Model
from tests.generals.learn import rig

pytestmark = pytest.mark.usefixtures("one_thread")
NAMES = "mlp", "resnet", "neural"


@pytest.mark.parametrize(
    "design",
    [
        Design(channels=(), planes="basic", hidden=4),
        Design(planes="kit", channels=(8,), blocks=2, without=("opponent_seen",)),
        Design(wait=True),
    ],
    ids=["mlp", "resnet", "u-net"],
)
def test_onnx_equals_pytorch_on_any_size_of_map(data, design, tmp_path):
    torch.manual_seed(0)
    net = PolicyNet(design)
    again = load_net(rig.save(net, tmp_path / "net.onnx"))
    model = Model(tmp_path / "net.onnx")
    for pad in None, 21, 40:
        planes = next(iter(Loader(data, batch_size=4, planes=design.planes, pad=pad))).planes
        for planes in planes, np.zeros_like(planes):  # noqa: B020 (the second has no stack.)
            outputs = model.run(planes=np.ascontiguousarray(planes))
            for each in net, again:
                for ours, theirs in zip(each(torch.from_numpy(planes)), outputs, strict=True):
                    assert np.allclose(ours.detach(), theirs, atol=1e-4)


@pytest.mark.parametrize("hidden", [False, True])
def test_a_hidden_plane_has_no_say(data, hidden):
    net = PolicyNet(Design(without=("opponent_seen",) * hidden))
    sample = data.sample(70)
    planes = torch.from_numpy(np.stack([sample.planes] * 2))
    planes[1, sample.plane_names.index("opponent_seen")] += 1
    assert torch.allclose(*net(planes)[0], atol=1e-5) == hidden


def test_an_mlp_on_the_kit_scores_a_step_whatever_its_direction_and_hides_planes(tmp_path):
    torch.manual_seed(0)
    net = StackNet(Design(planes="kit", channels=(), hidden=64, without=("opponent_seen",)))
    table = torch.randint(-64, 64, (2, *stack_table.SHAPE), dtype=torch.int8)
    logits, first = net(table)[0], len(KIT_TILES)
    exported, _ = Model(Path(rig.save(net, tmp_path / "net.onnx"))).run(planes=table.numpy())
    assert np.allclose(exported, logits.detach(), atol=1e-4)
    table[:, 1:, first:] = table[:, 1:, first:].roll(stack_table.STEP_SIZE, 2)
    table[:, 1:, KIT_TILES.index("opponent_seen")] += 9
    turned = net(table)[0][:, :-1].reshape(-1, 4).roll(-1, 1)
    assert torch.allclose(turned, logits[:, :-1].reshape(-1, 4), atol=1e-4)


def test_the_temperature_sharpens_the_moves_and_leaves_waiting_alone():
    logits, mask = np.log(np.float32([0.1, 0.9, 0.3, 0.6])), np.array([1, 0, 1, 1], bool)
    for temperature, expected in (1, [0.1, 0.3, 0.6]), (0.5, [0.04, 0.36, 0.6]), (0, [0, 0.4, 0.6]):
        legal, odds = policy.action_probabilities(logits, mask, temperature)
        assert legal.tolist() == [0, 2, 3]
        assert odds == pytest.approx(expected, abs=1e-6)
        masks = np.array([[0, 0, 0, 1], mask, [1, 0, 0, 0]], bool)
        batch = rig.agent_of("mlp").task.probabilities(np.tile(logits, (3, 1)), masks, temperature)
        assert batch[masks] == pytest.approx([1, *expected, 1], abs=1e-6)


@pytest.mark.parametrize("name", NAMES)
def test_a_shipped_net_has_a_card_and_beats_random(name):
    assert "Matej Straka" in (SHIPPED / f"{name}.md").read_text()
    small = {"width": 10, "height": 10, "max_turns": 2000}
    played = sparring.match("generals", name, "random", games=6, seed=1, workers=0, options=small)
    assert (played.bots[0].wins, played.faults) == (6, ())
    assert played.to_json()["mean_length"] < 250  # Ten seeds for each net gave 79 to 159.


def test_the_overlay_shows_the_chances_of_legal_moves(replays, data):
    bot = policy.Neural()
    bot.start(Seat(0, 2, 0))
    assert bot.overlay() is None
    sample = data.sample(70)
    for board in boards(data.replay(sample.game)):
        bot.act(view := board.view(sample.player))
        if board.turn == sample.turn:
            break
    thought = bot.overlay()
    assert 0 < thought.winning < 1
    assert {move for move, _ in thought.moves} <= {None, *view.legal_moves(halves=True)}
    assert not thought.heat["moves from"][~view.mine].any()
    predicted = policy.predict("neural", data, 70)
    assert (predicted.winning, predicted.moves[0][0]) == (thought.winning, thought.moves[0][0])


def test_a_file_is_a_bot_unless_it_reads_other_planes(cli):
    short = "random", "--games", 2, "--workers", 0, "--set", "max_turns=30", "--json"
    Path("mine.onnx").write_bytes((SHIPPED / "mlp.onnx").read_bytes())
    played = cli("match", "generals", "mine.onnx:temperature=0,wait=false", *short)
    assert json.loads(played.stdout)["bots"][0]["faults"] == 0
    model = onnx.load("mine.onnx")
    info = json.loads(model.metadata_props[0].value) | {"planes_version": 0}
    onnx.helper.set_model_props(model, {METADATA_KEY: json.dumps(info)})
    onnx.save(model, "old.onnx")
    for words in (
        ("match", "generals", "old.onnx", *short),
        ("generals", "train", "ppo", "run", "--start", "old.onnx", "--workers", 0),
    ):
        refused = cli(*words)
        assert refused.exit_code == 1
        assert "reads the planes 'full' version 0" in refused.stderr
