import logging
import math
import os
import signal
import warnings

import pytest
import safetensors.torch
import torch
from PIL import Image
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from sparring import SparringError, UsageError
from sparring.learn.harness import checkpoint, curves
from sparring.learn.harness.checkpoint import LATEST, PREVIOUS, read_weights
from sparring.learn.harness.config import RunConfig
from sparring.learn.harness.descent import overfit
from sparring.learn.harness.exporting import to_onnx
from sparring.learn.play.runtime import ModelInfo
from tests.learn.toy import train

pytestmark = pytest.mark.usefixtures("one_thread")
draw = curves.draw


def step_of(path):
    return checkpoint.load(path)[0].curves.step


def test_a_run_learns_and_leaves_curves_logs_and_a_picture(tmp_path, monkeypatch):
    monkeypatch.setattr(curves, "draw", draw)
    train(RunConfig(tmp_path, steps=200))
    kept = curves.read(tmp_path / "curves.json")
    assert (kept.kind, kept.step, kept.progress) == ("toy", 200, 1)
    assert [step for step, _ in kept.curves["val_loss"]] == [50, 100, 150, 200]
    assert kept.curves["loss"][-1][1] < kept.curves["loss"][0][1] / 4
    events = EventAccumulator(str(tmp_path / "tensorboard")).Reload().Scalars("loss")
    assert [event.step for event in events] == [step for step, _ in kept.curves["loss"]]
    with Image.open(tmp_path / "curves.png") as picture:
        assert len(picture.convert("RGB").getcolors(2**16)) > 10


def test_ctrl_c_saves_and_the_run_ends_as_an_unbroken_one(tmp_path):
    def press(run, loss):
        if run.step == 13:
            signal.raise_signal(signal.SIGINT)
        return loss

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt) as stop:
            train(RunConfig(tmp_path / "broken", steps=30), during=press)
    finally:
        signal.signal(signal.SIGINT, before)
    assert "step 13" in stop.value.__notes__[0]
    resumed, whole = (train(RunConfig(tmp_path / name, steps=30)) for name in ("broken", "whole"))
    assert resumed.notes == whole.notes == {"count": 30}
    for ours, theirs in zip(resumed.net.parameters(), whole.net.parameters(), strict=True):
        assert torch.equal(ours, theirs)


def test_a_run_goes_on_after_kill_9_and_nobody_else_may_use_its_folder(
    tmp_path, launch, wait_for, request
):
    out = tmp_path / "run"
    job = launch(out, module="tests.learn.toy", cwd=request.config.rootpath)
    wait_for(lambda: (out / PREVIOUS).exists() or job.poll() is not None, seconds=180)
    with pytest.raises(SparringError, match="Another process"):
        train(RunConfig(out, steps=5))
    os.kill(job.pid, signal.SIGKILL)
    job.wait()
    header, _ = checkpoint.load(checkpoint.find(out))
    run = train(RunConfig(out, steps=header.curves.step + 5))
    assert run.notes["count"] == run.step == header.curves.step + 5
    assert checkpoint.load(out / LATEST)[0].cpu_seconds >= header.cpu_seconds > 0


def test_the_rate_follows_a_budget_of_minutes(tmp_path, monkeypatch):
    now, rates = [0.0], []

    def tick(run, loss):
        now[0] += 1
        rates.append(run.optimizer.param_groups[0]["lr"])
        return loss

    monkeypatch.setattr("time.monotonic", lambda: now[0])
    assert train(RunConfig(tmp_path, minutes=1), during=tick).step == 61
    assert rates[0] < rates[3] > rates[30] > rates[-1]
    assert rates[30] == pytest.approx(0.025, rel=0.1)
    assert train(RunConfig(tmp_path, minutes=1), during=tick).step == 61
    assert train(RunConfig(tmp_path, minutes=2), during=tick).step == 121


def test_a_nan_loss_keeps_the_last_good_checkpoint(tmp_path):
    with pytest.raises(SparringError, match=r"loss turned NaN in step 25\. .* step 20 is kept"):
        train(
            RunConfig(tmp_path, steps=50),
            during=lambda run, loss: loss * math.nan if run.step == 25 else loss,
        )
    assert step_of(tmp_path / LATEST) == 20
    assert all(weight.isfinite().all() for weight in read_weights(tmp_path, "toy")[0].values())


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:-9], lambda data: b"", lambda data: data[:-9] + b"\xa5" + data[-8:]],
    ids=["cut", "empty", "one byte"],
)
def test_a_damaged_checkpoint_is_named_and_the_one_before_serves(tmp_path, damage):
    train(RunConfig(tmp_path, steps=10))
    spoilt = damage((tmp_path / LATEST).read_bytes())
    (tmp_path / LATEST).write_bytes(spoilt)
    with pytest.raises(SparringError, match=f"is damaged. Delete it to go on from {PREVIOUS}"):
        train(RunConfig(tmp_path, steps=20))
    assert (tmp_path / LATEST).read_bytes() == spoilt
    assert step_of(tmp_path / PREVIOUS) == 8
    (tmp_path / LATEST).unlink()
    assert train(RunConfig(tmp_path, steps=20)).notes == {"count": 20}


@pytest.mark.parametrize(
    ("metadata", "message"), [({}, "not a checkpoint"), ({"sparring-checkpoint": "2"}, "version 2")]
)
def test_foreign_and_newer_checkpoints_are_refused(tmp_path, metadata, message):
    safetensors.torch.save_file({"x": torch.ones(1)}, tmp_path / LATEST, metadata)
    with pytest.raises(SparringError, match=message):
        train(RunConfig(tmp_path, steps=1))


def test_a_model_without_its_checkpoint_is_not_overwritten(tmp_path):
    (tmp_path / "model.onnx").write_text("precious")
    with pytest.raises(UsageError, match="no checkpoint"):
        train(RunConfig(tmp_path, steps=1))


def test_other_settings_do_not_overwrite_a_run(tmp_path):
    train(RunConfig(tmp_path, steps=2))
    with pytest.raises(UsageError, match="width 8, not 9"):
        train(RunConfig(tmp_path, steps=4), width=9)
    with pytest.raises(SparringError, match="toy run, where resnet is needed"):
        read_weights(tmp_path, "resnet")
    assert step_of(tmp_path / LATEST) == 2


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"device": "tpu"}, "Unknown device"),
        ({"device": "cuda:99"}, "no device cuda:99"),
        ({"minutes": math.nan}, "--minutes"),
    ],
)
def test_a_wrong_run_config_is_refused(tmp_path, wrong, message):
    with pytest.raises(UsageError, match=message):
        train(RunConfig(tmp_path, **wrong))


@pytest.mark.parametrize(("usable", "chosen"), [(True, "cuda"), (False, "cpu")])
def test_a_card_is_taken_only_if_its_driver_works(tmp_path, monkeypatch, usable, chosen):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: usable)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    assert RunConfig(tmp_path).open_device().type == chosen
    if not usable:
        with pytest.raises(UsageError, match="no device cuda"):
            RunConfig(tmp_path, device="cuda").open_device()


def test_an_export_shows_the_nets_own_warnings_and_none_of_pytorchs(caplog, monkeypatch):
    class Noisy(torch.nn.Linear):
        def forward(self, x):
            warnings.warn("The net's own.", FutureWarning, stacklevel=1)
            return super().forward(x)

    logger = logging.getLogger("torch.onnx._internal.exporter._registration")
    monkeypatch.setattr(logger, "handlers", [caplog.handler])
    with warnings.catch_warnings(record=True, action="always", category=FutureWarning) as shown:
        to_onnx(Noisy(2, 2), ModelInfo(kind="toy"), {"x": torch.ones(2, 2)}, ["y"], verify=False)
    assert {str(each.message) for each in shown if each.category is FutureWarning} == {
        "The net's own."
    }
    assert "torchvision" not in caplog.text
    assert not logger.filters


def test_the_overfit_check_passes_a_net_that_can_learn_and_fails_one_that_cannot():
    torch.manual_seed(0)
    net, x = torch.nn.Linear(3, 1), torch.randn(32, 3)
    optimizer = torch.optim.Adam(net.parameters(), 0.05)
    first, last = overfit(net, optimizer, lambda: (net(x) - 3 * x[:, :1]).square().mean())
    assert last < first / 10
    with pytest.raises(SparringError, match="did not learn one batch"):
        overfit(net, optimizer, lambda: (net(0 * x) - 3 * x[:, :1]).square().mean(), steps=50)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format": "sparring-curves", "version": 2}', "version 2"),
        ('{"format": "other", "version": 1}', "no training curves"),
        ("[", "damaged"),
    ],
)
def test_bad_curves_are_refused(tmp_path, text, message):
    (tmp_path / "curves.json").write_text(text)
    with pytest.raises(SparringError, match=message):
        curves.read(tmp_path / "curves.json")
