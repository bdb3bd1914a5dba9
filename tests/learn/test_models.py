import pickle
import sys

import numpy as np
import onnx
import pytest
import torch
from torch import nn

from sparring import SparringError
from sparring.learn.harness.exporting import to_onnx, weights_from_onnx
from sparring.learn.play.runtime import Model, ModelInfo

INFO = ModelInfo(kind="toy", planes="basic", planes_version=1, facts={"wait": True})
AXES = {"x": (0, 2, 3)}


@pytest.fixture
def net():
    torch.manual_seed(0)
    return nn.Sequential(nn.Conv2d(4, 32, 3), nn.BatchNorm2d(32), nn.ReLU(), nn.Conv2d(32, 32, 1))


def save(net, path, info=INFO):
    path.write_bytes(to_onnx(net, info, {"x": torch.rand(2, 4, 5, 6)}, ["y"], AXES))
    return path


def test_a_model_equals_pytorch_on_other_sizes_and_gives_its_weights_back(net, tmp_path):
    model = pickle.loads(pickle.dumps(Model(save(net, tmp_path / "net.onnx"))))
    assert net.training
    x = torch.randn(3, 4, 9, 7)
    assert np.allclose(model.run(x=x.numpy())[0], net.eval()(x).detach(), atol=1e-5)
    assert model.expect(["toy"], {"basic": 1}).info == INFO
    weights = weights_from_onnx(model.data)
    assert all(torch.equal(weights[name], each) for name, each in net.named_parameters())
    assert __file__.encode() not in (tmp_path / "net.onnx").read_bytes()


def test_an_export_that_differs_from_pytorch_is_refused():
    class Fickle(nn.Module):
        def forward(self, x):
            return x + float(torch.onnx.is_in_onnx_export())

    with pytest.raises(SparringError, match="differs"):
        to_onnx(Fickle(), INFO, {"x": torch.ones(2)}, ["y"])


def test_bad_models_get_clear_errors(net, tmp_path):
    path = save(net, tmp_path / "net.onnx")
    with pytest.raises(
        SparringError, match="'basic' version 1, and this release makes 'basic' ver"
    ):
        Model(path).expect(["toy"], {"basic": 2})
    with pytest.raises(SparringError, match="toy model, where value is needed"):
        Model(path).expect(["value"], {"basic": 1})
    with pytest.raises(SparringError, match="does not fit its inputs"):
        Model(path).run(x=np.zeros((1, 5, 5, 5), np.float32))
    with pytest.raises(SparringError, match="Cannot read the model"):
        Model(tmp_path / "absent.onnx")
    with pytest.raises(SparringError, match="damaged"):
        Model.from_bytes(path.read_bytes()[:-200])
    model = onnx.load(path)
    for metadata, message in (
        ({"sparring": "{"}, "damaged"),
        ({"sparring": '{"version":3}'}, "version 3"),
    ):
        onnx.helper.set_model_props(model, metadata)
        with pytest.raises(SparringError, match=message):
            Model.from_bytes(model.SerializeToString())


def test_the_shipped_nets_play_without_the_train_extra(write, launch):
    write(
        "lean.py",
        """
        import os, sys
        sys.modules.update(dict.fromkeys(["torch", "onnx", "safetensors", "tensorboard"]))
        import sparring
        short = {"games": 2, "workers": 0, "options": {"max_turns": 40}}
        played = sparring.match("generals", "value", "transformer", **short)
        print([bot.faults for bot in played.bots], os.environ["ORT_DISABLE_TELEMETRY"])
        """,
    )
    out, err = launch(module="lean").communicate()
    assert out == "[0, 0] 1\n", err


def test_training_without_the_extra_says_how_to_install_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "safetensors", None)
    result = cli("generals", "train", "value", "run")
    assert result.exit_code == 1
    assert 'pip install ".[train]"' in result.stderr
