"""`sparring GAME tune`."""

import contextlib
import json
import math
import shlex
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

from typer import Context, Option

from sparring.cli import flags
from sparring.cli.inputs import played_from
from sparring.core.errors import UsageError
from sparring.core.outputs import Outputs, messages, saved_often
from sparring.core.paths import expanded
from sparring.core.text import counted, one_line, printable

if TYPE_CHECKING:
    from sparring.arena.tuning.tuner import Tuner

GENERATIONS = 100


def tune(
    ctx: Context,
    bot: flags.Bot,
    against: Annotated[
        list[str],
        Option(
            metavar="BOT",
            help="An opponent; name it twice for twice the games. "
            "`self` is the tuned bot at the search's current mean.",
        ),
    ],
    state: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Keep the search in this JSON file. The same command then resumes it.",
        ),
    ] = None,
    only: Annotated[
        list[str] | None, Option(metavar="A,B", help="The options to tune. Default: all floats.")
    ] = None,
    without: Annotated[
        list[str] | None, Option("--except", metavar="A,B", help="Options to leave alone.")
    ] = None,
    sigma: Annotated[
        float,
        Option(
            metavar="SHARE",
            help="The candidates' initial spread, as a share of each option's range.",
        ),
    ] = 0.15,
    population: Annotated[int, Option(metavar="N", help="Candidates in a generation.")] = 100,
    pairs: Annotated[
        int | None,
        Option(
            metavar="N",
            help="Maps for each candidate and opponent, two games on each. "
            "Default: the fewest that give a candidate 8 games.",
        ),
    ] = None,
    generations: Annotated[
        int | None,
        Option(
            metavar="N",
            min=0,
            help="Stop at this many generations, counting those of --state. "
            f"Default: {GENERATIONS}, or no limit with --minutes.",
        ),
    ] = None,
    minutes: Annotated[
        float | None, Option(metavar="M", help="Begin no generation after this long.")
    ] = None,
    seed: flags.Seed = None,
    workers: flags.Workers = None,
    settings: flags.Settings = None,
    maps: flags.Maps = None,
    cluster: flags.Cluster = None,
    force: flags.Force = False,
    as_json: flags.Json = False,
) -> None:
    """Tune a bot's numeric options by CMA-ES, and print the tuned BOT.

    Example: sparring GAME tune mybot.py --against random --against self --state mybot.json
    """
    from sparring.arena.pool import open_pool
    from sparring.arena.tuning.resuming import tuner_at
    from sparring.arena.tuning.state import Settings
    from sparring.arena.tuning.tuner import SELF, Tuner

    if minutes is not None and not minutes > 0:
        raise UsageError(f"--minutes must be above 0, not {minutes:g}.")
    deadline = time.monotonic() + 60 * (minutes or math.inf)
    most = generations if generations is not None else math.inf if minutes else GENERATIONS
    wanted = Settings(
        game=ctx.obj,
        bot=bot,
        against=tuple(against),
        only=_names(only),
        without=_names(without),
        sigma=sigma,
        population=population,
        pairs=pairs,
        seed=seed,
        options=flags.game_options(settings, maps),
    )
    if state := state and expanded(state):
        inputs = played_from({bot, *against} - {SELF}, wanted.options, wanted.game)
        tuner = tuner_at(state, wanted, Outputs(force, inputs))
    else:
        tuner = Tuner(wanted)
    if most == 0 and tuner.state is None:
        raise UsageError("--generations 0 shows the result so far, and needs an existing --state.")
    try:
        if len(tuner.generations) < most:
            kept = saved_often(state) if state else contextlib.nullcontext()
            with kept as tuner.path, open_pool(workers, cluster) as pool:
                began = time.monotonic()
                for _ in tuner.run(pool):
                    _report(tuner, time.monotonic() - began)
                    began = time.monotonic()
                    if len(tuner.generations) >= most or began >= deadline:
                        break
    except KeyboardInterrupt:
        if tuner.state:
            _show(tuner, as_json, messages(state))
        raise
    _show(tuner, as_json, messages(state))


def _names(lists: list[str] | None) -> tuple[str, ...]:
    return tuple(sorted(set(" ".join(lists or ()).replace(",", " ").split())))


def _report(tuner: "Tuner", seconds: float) -> None:
    *earlier, last = tuner.generations
    scores = ", ".join(f"{score:.1%} against {one_line(b)}" for b, score in last.against.items())
    lines = [f"Generation {len(earlier) + 1}: {last.games:,} games in {seconds:.0f} s; {scores}"]
    told = {faults.cause.rpartition(" (")[0] for each in earlier for faults in each.faults}
    for faults in last.faults:
        who = one_line(faults.opponent or "Candidates")
        lines.append(f"  {who} forfeited {counted(faults.games, 'game')}. First: {faults.cause}")
        if faults.cause.rpartition(" (")[0] not in told:
            lines += [f"    {line}" for line in (faults.bot, *faults.detail.splitlines())]
    print(printable("\n".join(lines)), file=sys.stderr, flush=True)


def _show(tuner: "Tuner", as_json: bool, file: TextIO) -> None:
    assert tuner.state is not None
    done = tuner.generations
    games = sum(each.games for each in done)
    forfeits = sum(f.games for each in done for f in each.faults if f.opponent is None)
    if as_json:
        result = {
            "bot": tuner.bot,
            "options": tuner.state.tuned,
            "seed": tuner.state.settings.seed,
            "generations": len(done),
            "games": games,
            "forfeits": forfeits,
            "scores": [each.against for each in done],
        }
        print(json.dumps(result), file=file)
        return
    lost = f", of which candidates forfeited {forfeits:,}" if forfeits else ""
    print(f"After {counted(len(done), 'generation')} and {games:,} games{lost}:", file=sys.stderr)
    print(shlex.quote(one_line(tuner.bot)), file=file)
