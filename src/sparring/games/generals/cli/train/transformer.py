"""`sparring generals train transformer`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from sparring.cli import flags as common
from sparring.games.generals.cli.train import flags


def transformer(
    out: flags.Out,
    data: flags.Data = Path("games.data"),
    steps: flags.Steps = None,
    minutes: flags.Minutes = None,
    context: Annotated[int, Option(metavar="N", help="The decisions that it remembers.")] = 12,
    width: Annotated[int, Option(metavar="N", help="The size of a token.")] = 64,
    layers: Annotated[int, Option(metavar="N", help="Blocks of attention.")] = 2,
    wait: flags.Wait = False,
    batch: flags.Batch = 192,
    rate: flags.Rate = 0.004,
    overfit: flags.Overfit = False,
    seed: flags.Seed = 0,
    device: flags.Device = "auto",
    threads: flags.Threads = None,
    force: common.Force = False,
) -> None:
    """Train a Decision Transformer, which is told how each game ended.

    Example: sparring generals train transformer runs/dt --data games.data --wait --minutes 15
    """
    run_config = flags.run_config(out, steps, minutes, seed, device, threads, force, data=data)

    from sparring.games.generals.learn.datasets.dataset import Dataset
    from sparring.games.generals.learn.transformer import train

    shape = {"context": context, "width": width, "layers": layers, "wait": wait}
    settings = train.Settings.parse({**shape, "batch": batch, "rate": rate}, "transformer")
    work = train.overfit if overfit else train.train
    flags.show(work(run_config, Dataset(data), settings))
