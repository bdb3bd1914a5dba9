"""What the commands that train have in common."""

import functools
import inspect
import json
import shlex
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Option

from sparring.cli import flags
from sparring.core.errors import from_extra
from sparring.core.text import one_line

if TYPE_CHECKING:
    from sparring.learn.harness.config import Trained


def _positive(rate: float | None) -> float | None:
    if rate is not None and not 0 < rate < float("inf"):
        raise BadParameter("it must be above 0.")
    return rate


def even(games: int | None) -> int | None:
    if games and games % 2:
        raise BadParameter(f"it must be even, as each map is played twice; not {games}.")
    return games


Out = Annotated[
    Path,
    Argument(
        metavar="FOLDER", help="The folder for the model, its card, curves, logs and checkpoints."
    ),
]
Steps = Annotated[int | None, Option(min=1, metavar="N", help="Stop at this many steps in all.")]
Rate = Annotated[
    float | None, Option(metavar="R", callback=_positive, help="The highest learning rate.")
]
Batch = Annotated[int | None, Option(min=1, metavar="N", help="Samples in an update.")]


def run_flags(
    out: Out,
    steps: Steps = None,
    minutes: Annotated[
        float | None,
        Option(
            metavar="M",
            help="Stop after this long in all. The learning rate decays over this time.",
        ),
    ] = None,
    rate: Rate = None,
    seed: Annotated[
        int, Option(min=0, metavar="S", help="The seed of the first weights and of all sampling.")
    ] = 0,
    device: Annotated[
        str, Option(metavar="NAME", help="cpu, cuda[:N] or mps; auto takes a GPU if there is one.")
    ] = "auto",
    threads: Annotated[
        int | None, Option(min=1, metavar="N", help="PyTorch's threads: one a core by default.")
    ] = None,
    workers: flags.Workers = None,
    cluster: flags.Cluster = None,
    test_games: Annotated[
        int | None,
        Option(
            min=0,
            metavar="N",
            callback=even,
            help="Games against each opponent, at each test. 0 leaves the tests out.",
        ),
    ] = None,
    overfit: Annotated[
        bool, Option("--overfit", help="Only check that the net can learn one batch by heart.")
    ] = False,
    force: flags.Force = False,
    as_json: flags.Json = False,
) -> None:
    """Those of every run."""


def with_flags(
    *groups: Callable[..., None],
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the parameters of `groups` after its own. It takes them as `**keywords`."""

    def extend(command: Callable[..., None]) -> Callable[..., None]:
        found: dict[str, inspect.Parameter] = {}
        for function in (command, *groups):
            for name, each in inspect.signature(function).parameters.items():
                if each.kind is not each.VAR_KEYWORD:
                    found.setdefault(name, each.replace(kind=each.KEYWORD_ONLY))
        extended = functools.wraps(command)(lambda **given: command(**given))
        extended.__signature__ = inspect.Signature([*found.values()])  # type: ignore[attr-defined]
        extended.__annotations__ = {name: each.annotation for name, each in found.items()}
        return extended

    return extend


def need_extra() -> None:
    """Call this before importing a trainer: it says how to install what is missing."""
    with from_extra("train", "Training"):
        for needed in ("torch", "onnx", "onnxscript", "safetensors", "tensorboard"):
            import_module(needed)


def command_line() -> str:
    return shlex.join(["sparring", *sys.argv[1:]])


def given(values: dict[str, Any]) -> dict[str, Any]:
    """Without the flags that were left out."""
    return {name: value for name, value in values.items() if value not in (None, [], ())}


def show(result: "Trained | tuple[float, float]", as_json: bool) -> None:
    """The model, or after `--overfit` the first and the last loss."""
    if not isinstance(result, tuple):
        fields = {**vars(result), "model": str(result.model)}
        print(json.dumps(fields) if as_json else one_line(fields["model"]))
    elif as_json:
        print(json.dumps({"first_loss": result[0], "last_loss": result[1]}))
    else:
        print(f"The net learned one batch: its loss fell from {result[0]:.4g} to {result[1]:.4g}.")
