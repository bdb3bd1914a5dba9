"""`sparring generals train dagger` and `ppo`: a net that already plays learns from its games."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from sparring.cli import flags as common
from sparring.core.errors import UsageError
from sparring.games.generals.cli.train import flags

if TYPE_CHECKING:
    from sparring.arena.bots.specs import BotSpec

_RIVALS = ("planner", "rusher", "turtle", "expander", "citytaker")
_Start = Annotated[
    str, Option(metavar="NET", help="mlp, resnet, neural, an .onnx file, or a run's folder.")
]
_Against = Annotated[
    list[str] | None,
    Option(metavar="BOT", help="A rival. Repeatable. Default: planner and the sparring partners."),
]
_Data = Annotated[
    Path | None,
    Option(metavar="DATASET", help="Also drill the net on the checks in its training games."),
]
_Rounds = Annotated[int | None, Option(min=1, metavar="N", help="Stop at this many rounds in all.")]
_Games = Annotated[
    int, Option(min=1, metavar="N", help="Games in a round. A worker plays 8 at a time.")
]
_Drills = Annotated[
    int, Option(min=1, metavar="N", help="With --data: games searched for checks in a round.")
]
_Side = Annotated[
    int | None, Option(metavar="N", help="Play on maps of N by N, not of the ladder's sizes.")
]
_MaxTurns = Annotated[int, Option(min=10, metavar="T", help="Cut a game short at this half-turn.")]


def dagger(
    out: flags.Out,
    start: _Start = "resnet",
    teacher: Annotated[str, Option(metavar="BOT", help="Whose moves to learn.")] = "planner",
    against: _Against = None,
    data: _Data = None,
    steps: _Rounds = None,
    minutes: flags.Minutes = None,
    games: _Games = 16,
    drills: _Drills = 150,
    side: _Side = None,
    max_turns: _MaxTurns = 800,
    batch: flags.Batch = 128,
    rate: flags.Rate = 0.002,
    seed: flags.Seed = 0,
    device: flags.Device = "auto",
    threads: flags.Threads = None,
    force: common.Force = False,
    workers: common.Workers = None,
    cluster: common.Cluster = None,
    overfit: flags.Overfit = False,
) -> None:
    """Let a net play, and teach it what a teacher would have done in its place.

    Example: sparring generals train dagger runs/dagger --start runs/resnet --minutes 10
    """
    shared = out, steps, minutes, seed, device, threads, force
    run_config = flags.run_config(*shared, data=data, start=start, bots=[teacher, *(against or ())])
    teacher_spec, *rivals = _bots(teacher, *against or _RIVALS)

    from sparring.arena.pool import open_pool
    from sparring.games.generals.learn.datasets.dataset import Dataset
    from sparring.games.generals.learn.trainers import dagger as trainer

    config = trainer.DaggerConfig(games, drills, rate, batch, max_turns=max_turns, side=side)
    if overfit:
        flags.show(trainer.overfit_one_batch(run_config, start, teacher_spec, config))
        return
    drilled = Dataset(data) if data else None
    with open_pool(workers, cluster) as pool:
        flags.show(trainer.train(run_config, start, teacher_spec, rivals, drilled, config, pool))


def ppo(
    out: flags.Out,
    start: _Start = "resnet",
    against: _Against = None,
    self_play: Annotated[
        float,
        Option(metavar="SHARE", help="Of games against itself and its past selves, 3 to 1."),
    ] = 0.8,
    data: _Data = None,
    steps: _Rounds = None,
    minutes: flags.Minutes = None,
    games: _Games = 24,
    drills: _Drills = 80,
    side: _Side = None,
    max_turns: _MaxTurns = 1000,
    batch: flags.Batch = 256,
    rate: flags.Rate = 0.0004,
    seed: flags.Seed = 0,
    device: flags.Device = "auto",
    threads: flags.Threads = None,
    force: common.Force = False,
    workers: common.Workers = None,
    cluster: common.Cluster = None,
    overfit: flags.Overfit = False,
) -> None:
    """Improve a net by PPO, in games against itself, its past selves and other bots.

    Example: sparring generals train ppo runs/ppo --start runs/resnet --minutes 30
    """
    if not 0 <= self_play <= 1:
        raise UsageError(f"--self-play is a share from 0 to 1, not {self_play:g}.")
    shared = out, steps, minutes, seed, device, threads, force
    run_config = flags.run_config(*shared, data=data, start=start, bots=against or ())
    rivals = _bots(*against or _RIVALS)

    from sparring.arena.pool import open_pool
    from sparring.games.generals.learn.datasets.dataset import Dataset
    from sparring.games.generals.learn.trainers import ppo as trainer

    config = trainer.PpoConfig(
        games, drills, rate, batch, self_play=self_play, max_turns=max_turns, side=side
    )
    if overfit:
        flags.show(trainer.overfit_one_batch(run_config, start, config))
        return
    drilled = Dataset(data) if data else None
    with open_pool(workers, cluster) as pool:
        flags.show(trainer.train(run_config, start, rivals, drilled, config, pool))


def _bots(*names: str) -> list["BotSpec"]:
    from sparring.arena.bots.specs import parse_bot
    from sparring.games.generals.game import Generals

    return [parse_bot(Generals(), name) for name in names]
