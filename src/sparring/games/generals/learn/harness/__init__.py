"""What every trainer needs around its algorithm, so that the trainer can be one readable file."""

from sparring.games.generals.learn.harness.checkpoint import read_weights
from sparring.games.generals.learn.harness.config import RunConfig, seed_everything
from sparring.games.generals.learn.harness.descent import overfit
from sparring.games.generals.learn.harness.exporting import export, to_onnx, weights_from_onnx
from sparring.games.generals.learn.harness.training import Training

__all__ = [
    "RunConfig",
    "Training",
    "export",
    "overfit",
    "read_weights",
    "seed_everything",
    "to_onnx",
    "weights_from_onnx",
]
