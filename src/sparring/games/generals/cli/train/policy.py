"""`mlp` and `resnet`, which are `clone` with our nets, and what `dagger` and `ppo` gain here."""

from enum import StrEnum
from typing import Annotated, Any

from typer import Context, Option

from sparring.cli import flags, train, train_flags
from sparring.cli.train_flags import run_flags, with_flags
from sparring.core.errors import UsageError


class Weighting(StrEnum):
    NONE = "none"
    OUTCOME = "outcome"
    ADVANTAGE = "advantage"


def _clone_flags(
    ctx: Context,
    data: Annotated[
        str, Option(metavar="DATASET", help="As made by `sparring generals dataset`, or run:N.")
    ] = "games.data",
    db: flags.Db = None,
    wait: Annotated[
        bool, Option("--wait", help="Learn when to wait too, as a good opening needs.")
    ] = False,
    weighting: Annotated[
        Weighting, Option(help="Count a move more if its player won, or did better than expected.")
    ] = Weighting.NONE,
    peril: Annotated[
        float,
        Option(
            min=1,
            max=1000,
            metavar="X",
            help="Count a move X times if an attack could take the general.",
        ),
    ] = 1,
    start: Annotated[
        str | None,
        Option(
            metavar="NET",
            help="Go on from a shipped net, an .onnx file or a run's folder, and keep its design.",
        ),
    ] = None,
    planes: Annotated[str, Option(metavar="SET", help="The planes: basic, full or kit.")] = "full",
    without: Annotated[
        list[str] | None, Option(metavar="PLANE", help="Hide this plane from the net. Repeatable.")
    ] = None,
    hidden: Annotated[
        int, Option(min=1, max=4096, metavar="N", help="Units in a dense layer.")
    ] = 48,
    batch: train_flags.Batch = None,
) -> None:
    """Those of both nets."""


@with_flags(_clone_flags, run_flags)
def mlp(**given: Any) -> None:
    """Clone the players of a dataset with an MLP, by default for one epoch.

    Example: sparring generals train mlp runs/mlp --data games.data --wait --minutes 3
    """
    given["weighting"] = given["weighting"].value
    train.run("clone", channels="", **given)


@with_flags(_clone_flags, run_flags)
def resnet(
    channels: Annotated[
        str,
        Option(metavar="N,...", help="One number gives a plain ResNet, and more a U-Net's levels."),
    ] = "16,24,32",
    blocks: Annotated[
        int, Option(min=1, max=64, metavar="N", help="Residual blocks on a level.")
    ] = 1,
    **given: Any,
) -> None:
    """Clone the players of a dataset with a ResNet, by default for one epoch.

    Example: sparring generals train resnet runs/resnet --data games.data --wait --minutes 20
    """
    levels = channels.replace(",", " ").split()
    if not levels or not all(each.isdecimal() and len(each) < 5 for each in levels):
        raise UsageError(f"--channels takes numbers, as in 32 or 16,32,64, not {channels!r}.")
    given["weighting"] = given["weighting"].value
    train.run("clone", channels=channels, blocks=blocks, **given)


def _round_flags(
    data: Annotated[
        str | None,
        Option(
            metavar="DATASET",
            help="Also teach the net to save its general, on positions from these games.",
        ),
    ] = None,
    drills: Annotated[
        int | None,
        Option(min=1, metavar="N", help="With --data: the games to search in each round."),
    ] = None,
    new: Annotated[
        bool | None,
        Option("--new", help="Begin as a new MLP on the planes kit, not as a trained net."),
    ] = None,
    curriculum: Annotated[
        float | None,
        Option(
            min=0,
            max=1,
            metavar="SHARE",
            help="Begin on small maps with near spawns, which grow for this share of the run. "
            "Default: 0.",
        ),
    ] = None,
    side: Annotated[
        int | None, Option(metavar="N", help="Play on maps of N by N, not of the ladder's sizes.")
    ] = None,
    max_turns: Annotated[
        int | None, Option(min=10, metavar="T", help="Cut a game short at this half-turn.")
    ] = None,
) -> None:
    """Those of both methods that play."""


@with_flags(train.dagger, _round_flags)
def dagger(**given: Any) -> None:
    """Let a net play, and teach it what a teacher would have done in its place.

    By default the net begins as resnet, and the teacher is planner.

    Example: sparring generals train dagger runs/dagger --new --minutes 10
    """
    _play("dagger", **given)


@with_flags(train.ppo, _round_flags)
def ppo(**given: Any) -> None:
    """Improve a net by PPO, in games against itself, its past selves and other bots.

    By default the net begins as resnet, and the bots are planner and the sparring partners.

    Example: sparring generals train ppo runs/ppo --start runs/resnet --minutes 30
    """
    _play("ppo", **given)


def _play(
    method: str, side: int | None, max_turns: int | None, settings: list[str] | None, **given: Any
) -> None:
    short = train_flags.given({"width": side, "height": side, "max_turns": max_turns})
    pairs = [f"{name}={value}" for name, value in short.items()]
    train.run(method, settings=[*pairs, *(settings or ())], **given)
