"""Arguments and flags that mean the same for every trainer."""

import shlex
import sys
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from sparring.cli.inputs import played_from
from sparring.core.errors import from_extra
from sparring.core.text import one_line

if TYPE_CHECKING:
    from sparring.learn.harness.config import RunConfig


def _positive(rate: float | None) -> float | None:
    if rate is not None and not 0 < rate < float("inf"):
        raise BadParameter("it must be above 0.")
    return rate


def even(games: int) -> int:
    if games % 2:
        raise BadParameter(f"it must be even, as each map is played twice; not {games}.")
    return games


Out = Annotated[
    Path,
    Argument(metavar="FOLDER", help="For the model, its card, curves, logs and checkpoints."),
]
Data = Annotated[Path, Option(metavar="DATASET", help="As made by `sparring generals dataset`.")]
Steps = Annotated[int | None, Option(min=1, metavar="N", help="Stop at this many steps in all.")]
Minutes = Annotated[
    float | None,
    Option(metavar="M", help="Stop after this long in all. The learning rate follows the budget."),
]
Seed = Annotated[int, Option(min=0, metavar="S", help="For the first weights and all sampling.")]
Device = Annotated[
    str, Option(metavar="NAME", help="cpu, cuda[:N] or mps; auto takes a GPU where there is one.")
]
Threads = Annotated[
    int | None, Option(min=1, metavar="N", help="PyTorch's threads: one a core by default.")
]
Rate = Annotated[float, Option(metavar="R", callback=_positive, help="The highest learning rate.")]
Batch = Annotated[int, Option(min=1, metavar="N", help="Samples in a step.")]
Wait = Annotated[bool, Option("--wait", help="Learn when to wait too, as a good opening needs.")]
Overfit = Annotated[
    bool, Option("--overfit", help="Only check that the net can learn one batch by heart.")
]


def need_extra() -> None:
    with from_extra("train", "Training"):
        for needed in ("torch", "onnx", "safetensors", "tensorboard"):
            import_module(needed)


def run_config(
    out: Path,
    steps: int | None,
    minutes: float | None,
    seed: int,
    device: str,
    threads: int | None,
    force: bool,
    *,
    data: Path | None = None,
    start: str | None = None,
    bots: Iterable[str] = (),
) -> "RunConfig":
    """Call this before importing a trainer: it says how to install what is missing."""
    need_extra()
    from sparring.games.generals.learn.policy import locate
    from sparring.learn.harness import checkpoint
    from sparring.learn.harness.config import RunConfig

    inputs = [*played_from(bots, {}, "generals"), *([data.expanduser()] if data else [])]
    if start:
        inputs.append(checkpoint.find(net := locate(start)) or net)
    command = shlex.join(["sparring", *sys.argv[1:]])
    return RunConfig(
        out.expanduser(), steps, minutes, seed, device, threads, command, force, tuple(inputs)
    )


def show(result: Path | tuple[float, float]) -> None:
    """The model, or after `--overfit` the first and the last loss."""
    if isinstance(result, Path):
        print(one_line(str(result)))
    else:
        print(f"The net learned one batch: its loss fell from {result[0]:.4g} to {result[1]:.4g}.")
