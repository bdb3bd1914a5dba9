"""`sparring generals train value`."""

from typing import Annotated

from typer import Option

from sparring.cli import flags as common
from sparring.games.generals.cli.train import flags


def value(
    out: flags.Out,
    steps: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Episodes of self-play in all: 400 without --minutes."),
    ] = None,
    minutes: flags.Minutes = None,
    fit: Annotated[
        int, Option(min=1, metavar="N", help="Episodes of metrics self-play to fit first.")
    ] = 10,
    games: Annotated[int, Option(min=1, metavar="N", help="Games in an episode.")] = 10,
    trace: Annotated[
        float, Option(min=0, max=1, metavar="LAMBDA", help="Of TD(lambda), for each half-turn.")
    ] = 0.96,
    rate: flags.Rate = 0.002,
    test_games: Annotated[
        int,
        Option(
            min=0, metavar="N", callback=flags.even, help="Against metrics, at each measurement."
        ),
    ] = 200,
    overfit: flags.Overfit = False,
    seed: flags.Seed = 0,
    device: flags.Device = "auto",
    threads: flags.Threads = None,
    force: common.Force = False,
    workers: common.Workers = None,
    cluster: common.Cluster = None,
) -> None:
    """Fit a value net to the score of metrics, then train it by self-play with TD(lambda).

    Example: sparring generals train value runs/value --minutes 10
    """
    run_config = flags.run_config(out, steps, minutes, seed, device, threads, force)

    from sparring.arena.pool import open_pool
    from sparring.games.generals.learn.value import train

    chosen = {"fit": fit, "games": games, "trace": trace, "rate": rate}
    settings = train.Settings.parse(chosen, "value")
    if overfit:
        flags.show(train.overfit(run_config, settings))
        return
    with open_pool(workers, cluster) as pool:
        flags.show(train.train(run_config, settings, pool, test_games))
