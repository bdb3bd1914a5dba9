"""`sparring generals train mlp` and `resnet`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from sparring.cli import flags as common
from sparring.core.errors import UsageError
from sparring.games.generals.cli.train import flags

if TYPE_CHECKING:
    from sparring.games.generals.learn.harness.config import RunConfig


class Weighting(StrEnum):
    NONE = "none"
    OUTCOME = "outcome"
    ADVANTAGE = "advantage"


_Fields = dict[str, Any]
_Planes = Annotated[str, Option(metavar="SET", help="The planes: basic or full.")]
_Without = Annotated[
    list[str] | None, Option(metavar="PLANE", help="Hide this plane from the net. Repeatable.")
]
_Hidden = Annotated[int, Option(min=1, max=4096, metavar="N", help="Units in a dense layer.")]
_Weighting = Annotated[
    Weighting, Option(help="Count a move more if its player won, or did better than expected.")
]
_Peril = Annotated[
    float,
    Option(min=1, max=1000, metavar="X", help="Count a move X times if the general is in peril."),
]
_Start = Annotated[
    str | None,
    Option(
        metavar="NET",
        help="Go on from a shipped net, an .onnx file or a run's folder, and keep its design.",
    ),
]


def mlp(
    out: flags.Out,
    data: flags.Data = Path("games.data"),
    steps: flags.Steps = None,
    minutes: flags.Minutes = None,
    wait: flags.Wait = False,
    weighting: _Weighting = Weighting.NONE,
    peril: _Peril = 1,
    start: _Start = None,
    planes: _Planes = "full",
    without: _Without = None,
    hidden: _Hidden = 48,
    batch: flags.Batch = 128,
    rate: flags.Rate = 0.004,
    seed: flags.Seed = 0,
    device: flags.Device = "auto",
    threads: flags.Threads = None,
    force: common.Force = False,
    overfit: flags.Overfit = False,
) -> None:
    """Clone the players of a dataset with an MLP, by default for one epoch.

    Example: sparring generals train mlp runs/mlp --data games.data --wait --minutes 3
    """
    shared = out, steps, minutes, seed, device, threads, force
    run_config = flags.run_config(*shared, data=data, start=start)
    design = {"planes": planes, "without": without or (), "hidden": hidden, "wait": wait}
    config = {"batch": batch, "rate": rate, "weighting": weighting.value, "peril": peril}
    _clone(run_config, data, start or design | {"channels": ()}, config, overfit)


def resnet(
    out: flags.Out,
    data: flags.Data = Path("games.data"),
    steps: flags.Steps = None,
    minutes: flags.Minutes = None,
    wait: flags.Wait = False,
    weighting: _Weighting = Weighting.NONE,
    peril: _Peril = 1,
    start: _Start = None,
    planes: _Planes = "full",
    without: _Without = None,
    channels: Annotated[
        str,
        Option(metavar="N,...", help="One number gives a plain ResNet, and more a U-Net's levels."),
    ] = "16,24,32",
    blocks: Annotated[
        int, Option(min=1, max=64, metavar="N", help="Residual blocks on a level.")
    ] = 1,
    hidden: _Hidden = 48,
    batch: flags.Batch = 128,
    rate: flags.Rate = 0.004,
    seed: flags.Seed = 0,
    device: flags.Device = "auto",
    threads: flags.Threads = None,
    force: common.Force = False,
    overfit: flags.Overfit = False,
) -> None:
    """Clone the players of a dataset with a ResNet, by default for one epoch.

    Example: sparring generals train resnet runs/resnet --data games.data --wait --minutes 20
    """
    levels = channels.replace(",", " ").split()
    if not levels or not all(each.isdecimal() and len(each) < 5 for each in levels):
        raise UsageError(f"--channels takes numbers, as in 32 or 16,32,64, not {channels!r}.")
    shared = out, steps, minutes, seed, device, threads, force
    run_config = flags.run_config(*shared, data=data, start=start)
    design = {"planes": planes, "without": without or (), "hidden": hidden, "wait": wait}
    trunk = {"channels": list(map(int, levels)), "blocks": blocks}
    config = {"batch": batch, "rate": rate, "weighting": weighting.value, "peril": peril}
    _clone(run_config, data, start or {**design, **trunk}, config, overfit)


def _clone(
    run_config: "RunConfig", data: Path, start: str | _Fields, config: _Fields, overfit: bool
) -> None:
    from sparring.games.generals.learn.datasets.dataset import Dataset
    from sparring.games.generals.learn.nets import Design
    from sparring.games.generals.learn.trainers import cloning

    design = start if isinstance(start, str) else Design.of(start)
    work = cloning.overfit_one_batch if overfit else cloning.train
    flags.show(work(run_config, Dataset(data), design, cloning.CloningConfig(**config)))
