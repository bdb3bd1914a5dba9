"""`sparring generals train-judge`."""

import math
import sys
import time
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sparring.cli import flags
from sparring.cli.train_flags import need_extra
from sparring.core.errors import UsageError
from sparring.core.outputs import Outputs, is_stream, saved_often
from sparring.core.paths import expanded
from sparring.core.text import counted, one_line


def keep_installed(file: Path) -> None:
    """Refuse to write in the package, where every match would then play with the new weights."""
    if file.resolve().is_relative_to(Path(__file__).resolve().parents[1]):
        raise UsageError(f"{file} is a part of Sparring's installation. Name a file of your own.")


def train_judge(
    file: Annotated[
        Path,
        Argument(metavar="FILE.npz", help="Saved after each round. If it exists, go on from it."),
    ],
    rounds: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Rounds to add. Default: 100, or no limit with --minutes."),
    ] = None,
    minutes: Annotated[
        float | None, Option(min=0, metavar="M", help="Begin no round after this long.")
    ] = None,
    games: Annotated[int, Option(min=1, metavar="N", help="Games in a round.")] = 256,
    rate: Annotated[float, Option(min=0, max=1, help="The highest learning rate.")] = 0.0015,
    against: Annotated[
        list[str] | None,
        Option(
            metavar="BOT", help="A further opponent: a built-in bot or a ranker's file. Repeatable."
        ),
    ] = None,
    fresh: Annotated[
        bool, Option("--fresh", help="Begin a new file from nothing, not from the shipped ranker.")
    ] = False,
    seed: Annotated[
        int, Option(min=0, metavar="S", help="The seed of the maps and of all sampling.")
    ] = 0,
    workers: flags.Workers = None,
    cluster: flags.Cluster = None,
    force: flags.Force = False,
) -> None:
    """Train the planner's choice among plans by self-play. FILE.npz is then a BOT.

    Example: sparring generals train-judge mine.npz --minutes 60
    """
    if not math.isfinite(rate):
        raise UsageError(f"The learning rate cannot be {rate}.")
    keep_installed(expanded(file))
    need_extra()

    from sparring.arena.bots.specs import parse_bots
    from sparring.arena.pool import open_pool
    from sparring.games.generals.bots.planner.select import ranker
    from sparring.games.generals.game import Generals
    from sparring.games.generals.learn.planner import selfplay
    from sparring.games.generals.learn.planner.rollouts import Rival

    def goes_on(path: Path) -> bool:
        if fresh:
            raise UsageError(f"{path} exists. Leave out --fresh to go on from it.")
        return selfplay.load(path) is not None

    rivals = selfplay.POOL.copy()
    for spec in parse_bots(Generals(), against or ()):
        if not spec.is_ours:
            raise UsageError(f"{spec.name} is not a built-in bot, a ranker or a model.")
        rivals[spec.name] = Rival(spec.target, spec.options)
    file = expanded(file)
    source = file if Outputs(force).claim(file, goes_on) else ranker.SHIPPED
    nets = selfplay.fresh_nets(seed) if fresh else selfplay.load(source)
    config = selfplay.Config(games=games, rate=rate, rivals=rivals)
    began, played = time.monotonic(), 0
    most = rounds or (100 if minutes is None else math.inf)

    def progress(ahead: float = 0.5) -> float:
        """The share of the budget that is spent, `ahead` of a round from now."""
        spent = (time.monotonic() - began) / max(
            1e-9, 60 * (math.inf if minutes is None else minutes)
        )
        return max((played + ahead) / most, spent)

    with saved_often(file) as path, open_pool(workers, cluster) as pool:
        selfplay.save(nets, path)
        for report in selfplay.train(nets, config, pool, seed, progress):
            played += 1
            selfplay.save(nets, path)
            scores = ", ".join(f"{name} {score:.0%}" for name, score in report.scores.items())
            print(
                f"Round {report.round}: {scores}; {counted(report.choices, 'choice')}, entropy "
                f"{report.entropy:.2f}, KL {report.kl:.4f}, critic {report.explained_variance:.0%}",
                file=sys.stderr,
            )
            if progress(ahead=0) >= 1:
                break
    if not is_stream(file):
        print(one_line(f"planner:file={file}"))
