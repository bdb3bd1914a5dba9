"""Training generals.io with a user's net and encoder."""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

import sparring
from sparring.games.generals.learn import actions, policy
from sparring.games.generals.web.samples import DataFiles
from sparring.learn.play.runtime import Model

pytestmark = pytest.mark.usefixtures("one_thread", "no_pictures")
EXAMPLE = Path(__file__).parents[3] / "examples" / "own_net"
OWN = "--encoder", EXAMPLE / "encoder.py", "--net", EXAMPLE / "net.py"
QUICK = "--device", "cpu", "--workers", 0, "--test-games", 0, "--batch", 8, "--steps", 2
SHORT = "--set", "max_turns=20"


@pytest.fixture
def train(cli):
    def train(*words):
        result = cli("generals", "train", *words[:2], *QUICK, *words[2:])
        assert result.exit_code == 0, result.stderr
        return result.stdout.strip()

    return train


def plays(*bots, **options):
    played = sparring.match(
        "generals", *bots, games=len(bots), workers=0, options={"max_turns": 20, **options}
    )
    return played.faults == ()


def test_the_example_clones_a_run_goes_on_by_ppo_and_plays_on_any_map(cli, train):
    cli("match", "generals", "metrics", "random", "--games", 4, "--workers", 0, *SHORT)
    train("clone", "cloned", "--data", "run:1", *OWN)
    model = train("ppo", "ppo", "--start", "cloned", "--against", "random", "--games", 2, *SHORT)
    assert Model(Path(model)).input_shapes["observations"][1:] == [13, 23, 23]
    assert "It began as `cloned`" in Path("ppo/card.md").read_text()
    assert plays(model, "random")
    assert plays(model, "random", width=30, height=9)
    ours = cli("generals", "train", "mlp", "other", "--start", "ppo", "--data", "run:1")
    assert "ppo reads an encoder" in ours.stderr
    shipped = cli("generals", "train", "ppo", "other", "--start", "resnet", *OWN)
    assert "--teacher" in shipped.stderr


def test_the_example_learns_a_dataset_and_is_evaluated_on_it(cli, train, data):
    small = f"{OWN[1]}:width=9,height=8"
    words = "--data", data.path, "--steps", 80, "--batch", 32, "--rate", 0.01
    model = train("clone", "run", "--encoder", small, *OWN[2:], *words)
    words = "--data", data.path, "--replays", 2, "--puzzles", 1, "--games", 0, "--workers", 0
    report = json.loads(cli("generals", "eval", model, *words, "--json").stdout)
    guessed = json.loads(cli("generals", "eval", "random", *words, "--json").stdout)
    assert report["agreement"]["top1"] > guessed["agreement"]["top1"] + 0.1
    assert report["training"]["agreement"]["held_out"]

    [page] = DataFiles([data.path], [Path(model)]).datasets
    assert page.sample(70, Path(model))["prediction"]
    likely = {move for move, _ in policy.predict(model, data, 70).moves}
    assert likely <= {None, *data.sample(70).view.legal_moves(halves=True)}


def test_under_the_competition_s_rules_the_default_net_can_build(cli, train):
    rules = "--set", "rules=competition", *SHORT
    cli("match", "generals", "metrics", "random", "--games", 2, "--workers", 0, *rules)
    model = train(
        "clone", "run", "--data", "run:1", "--config", "channels=4", "--config", "blocks=1"
    )
    logits, _ = Model(Path(model))(np.zeros((1, 12, 21, 21), np.float32))
    assert logits.shape == (1, actions.count(21, 21, builds=True))
    assert plays(model, "random", rules="competition")


def test_our_net_trains_in_a_free_for_all(train):
    words = "--players", 3, "--games", 1, "--self-play", 1, "--config", "past_selves=0", *SHORT
    trained = json.loads(train("ppo", "run", "--start", "mlp", *words, "--json"))
    assert trained["samples"] == 2 * 3 * 20
    assert plays(trained["model"], "random", "random")


def test_a_model_from_elsewhere_tells_the_encoder_its_size(write):
    """It always waits."""
    logits = np.zeros((1, actions.count(6, 7)), np.float32)
    logits[0, actions.WAIT] = 1
    graph = helper.make_graph(
        [helper.make_node("Constant", [], ["logits"], value=numpy_helper.from_array(logits))],
        "idler",
        [helper.make_tensor_value_info("board", TensorProto.FLOAT, [1, 12, 6, 7])],
        [helper.make_tensor_value_info("logits", TensorProto.FLOAT, logits.shape)],
    )
    onnx.save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]),
        "idler.onnx",
    )
    played = sparring.match(
        "generals", "idler.onnx", "metrics", games=2, workers=0, options={"width": 9, "height": 9}
    )
    assert (played.bots[0].losses, played.faults) == (2, ())
