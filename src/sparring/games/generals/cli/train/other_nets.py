"""`value` and `transformer`, which have trainers of their own."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from sparring.cli import train_flags
from sparring.cli.train_flags import run_flags, with_flags
from sparring.core.paths import expanded

if TYPE_CHECKING:
    from sparring.learn.harness.config import RunConfig


@with_flags(run_flags)
def value(
    fit: Annotated[
        int, Option(min=1, metavar="N", help="Episodes of metrics self-play to fit first.")
    ] = 10,
    games: Annotated[int, Option(min=1, metavar="N", help="Games in an episode.")] = 10,
    trace: Annotated[
        float,
        Option(
            min=0, max=1, metavar="LAMBDA", help="The lambda of TD(lambda), for each half-turn."
        ),
    ] = 0.96,
    **given: Any,
) -> None:
    """Fit a value net to the score of metrics, then train it by self-play with TD(lambda).

    A step is an episode of self-play. There are 400 in a run that is given no budget.

    Example: sparring generals train value runs/value --minutes 10
    """
    run_config = _run_config(given)

    from sparring.arena.pool import open_pool
    from sparring.games.generals.learn.value import train

    chosen = {"fit": fit, "games": games, "trace": trace, "rate": given["rate"]}
    settings = train.Settings.parse(train_flags.given(chosen), "value")
    if given["overfit"]:
        train_flags.show(train.overfit(run_config, settings), given["as_json"])
        return
    with open_pool(given["workers"], given["cluster"]) as pool:
        trained = train.train(run_config, settings, pool, given["test_games"])
    train_flags.show(trained, given["as_json"])


@with_flags(run_flags)
def transformer(
    data: Annotated[
        Path, Option(metavar="DATASET", help="As made by `sparring generals dataset`.")
    ] = Path("games.data"),
    context: Annotated[int, Option(metavar="N", help="The decisions that it remembers.")] = 12,
    width: Annotated[int, Option(metavar="N", help="The size of a token.")] = 64,
    layers: Annotated[int, Option(metavar="N", help="The number of attention blocks.")] = 2,
    wait: Annotated[
        bool, Option("--wait", help="Learn when to wait too, as a good opening needs.")
    ] = False,
    late_waits: Annotated[
        bool,
        Option(
            "--late-waits",
            help="Learn waits after the opening too. Use it for bots: people's are mostly lag.",
        ),
    ] = False,
    batch: train_flags.Batch = None,
    **given: Any,
) -> None:
    """Train a Decision Transformer, which is told how each game ended.

    Example: sparring generals train transformer runs/dt --data games.data --wait --minutes 15
    """
    run_config = _run_config(given, data)

    from sparring.arena.pool import open_pool
    from sparring.games.generals.learn.datasets.dataset import Dataset
    from sparring.games.generals.learn.transformer import train

    shape = {"context": context, "width": width, "layers": layers, "wait": wait or late_waits}
    shape["late_waits"] = late_waits
    chosen = train_flags.given({**shape, "batch": batch, "rate": given["rate"]})
    settings, dataset = train.Settings.parse(chosen, "transformer"), Dataset(data)
    if given["overfit"]:
        train_flags.show(train.overfit(run_config, dataset, settings), given["as_json"])
        return
    with open_pool(given["workers"], given["cluster"]) as pool:
        trained = train.train(run_config, dataset, settings, pool, given["test_games"])
    train_flags.show(trained, given["as_json"])


def _run_config(given: dict[str, Any], *inputs: Path) -> "RunConfig":
    """Call this before importing a trainer: it says how to install what is missing."""
    train_flags.need_extra()

    from sparring.learn.harness.config import RunConfig

    names = "steps", "minutes", "seed", "device", "threads", "force"
    return RunConfig(
        expanded(given["out"]),
        command=train_flags.command_line(),
        inputs=tuple(expanded(path) for path in inputs),
        **{name: given[name] for name in names},
    )
