"""The least trainer there can be. Run as a module, it trains for a very long time."""

import sys
from pathlib import Path

import torch
from torch import nn

from sparring.learn.harness import training
from sparring.learn.harness.config import RunConfig
from sparring.learn.harness.training import Training
from sparring.learn.play.runtime import ModelInfo


def train(run_config, *, width=8, during=lambda run, loss: loss):
    run_config.seed_torch()
    net = nn.Sequential(nn.Linear(3, width), nn.Dropout(0.1), nn.ReLU(), nn.Linear(width, 1))
    optimizer = torch.optim.Adam(net.parameters(), 0.05)
    with Training(
        run_config, ModelInfo(kind="toy"), net, optimizer, settings={"width": width}
    ) as run:
        for _ in run.steps():
            x = torch.tensor(run.rng.normal(size=(16, 3)), dtype=torch.float32, device=run.device)
            loss = during(run, (net(x)[:, 0] - x[:, 0]).square().mean())
            run.descend(loss)
            run.log(loss=loss)
            run.notes["count"] = run.notes.get("count", 0) + 1
            if run.due(4):
                run.record(val_loss=loss.item())
    return run


if __name__ == "__main__":
    training.SAVE_SECONDS = 0.01
    training._PICTURES = 1
    train(RunConfig(Path(sys.argv[1]), steps=10**9, threads=1))
