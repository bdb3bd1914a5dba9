"""Where a run is kept, how long it lasts, what it runs on, and what comes of it."""

import contextlib
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from sparring.core.errors import UsageError


@dataclass(frozen=True)
class Trained:
    """A finished run. As a path, and so as a BOT, it stands for its model."""

    model: Path
    steps: int
    samples: int
    """Moves made, or examples seen."""
    seconds: float

    def __fspath__(self) -> str:
        return str(self.model)


@dataclass(frozen=True)
class RunConfig:
    out: Path
    """The folder of the run. If it holds a checkpoint, the run goes on from there."""
    steps: int | None = None
    minutes: float | None = None
    """Both budgets count from the first step, however often it is resumed. Either ends the run."""
    seed: int = 0
    device: str = "auto"
    threads: int | None = None
    command: str = ""
    """For the model's card."""
    force: bool = False
    """Start anew where the folder holds other work."""
    inputs: tuple[Path, ...] = ()
    """The files that the run reads, and so never writes."""

    def __post_init__(self) -> None:
        if self.steps is not None and self.steps < 1:
            raise UsageError(f"--steps must be at least 1, not {self.steps}.")
        if self.minutes is not None and not 0 < self.minutes < math.inf:
            raise UsageError(f"--minutes must be above 0, not {self.minutes:g}.")

    def seed_torch(self) -> None:
        """Call before building a net, so that the seed decides its first weights."""
        torch.manual_seed(self.seed % 2**63)

    def open_device(self) -> torch.device:
        """The device asked for; by default a GPU where there is one that works."""
        if self.threads:
            torch.set_num_threads(self.threads)
        present = {
            # The count includes cards whose driver is too old to use.
            "cuda": torch.cuda.device_count() if torch.cuda.is_available() else 0,
            "mps": int(torch.backends.mps.is_available()),
            "cpu": 1,
        }
        if self.device == "auto":
            return torch.device(next(kind for kind, count in present.items() if count))
        kind, _, index = self.device.lower().partition(":")
        if kind not in present or not (index or "0").isdecimal():
            raise UsageError(f"Unknown device {self.device!r}. Give auto, cpu, cuda[:N] or mps.")
        if int(index or 0) >= present[kind]:
            raise UsageError(f"PyTorch {torch.__version__} finds no device {self.device} here.")
        return torch.device(kind, int(index)) if index else torch.device(kind)


def autocast(device: torch.device) -> contextlib.AbstractContextManager[Any]:
    """Compute in bfloat16 where the hardware has it."""
    if has_bfloat16(device):
        return torch.autocast(device.type, torch.bfloat16)
    return contextlib.nullcontext()


def has_bfloat16(device: torch.device) -> bool:
    """In hardware, that is: emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    native = getattr(torch.cpu, "_is_avx512_bf16_supported", None)
    return device.type == "cpu" and native is not None and bool(native())
