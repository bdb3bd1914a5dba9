"""`sparring generals train red-team`."""

import json
import math
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from sparring.cli import flags
from sparring.cli.inputs import played_from
from sparring.cli.train_flags import even, need_extra
from sparring.core.errors import UsageError
from sparring.core.outputs import Outputs
from sparring.core.paths import expanded
from sparring.core.text import counted, one_line

GENERATIONS = 10
_LISTED = 5


def red_team(
    out: Annotated[
        Path,
        Argument(
            metavar="FOLDER", help="The folder for the searches, the report and the lost games."
        ),
    ],
    bot: flags.Bot,
    attacker: Annotated[
        list[str] | None,
        Option(
            metavar="BOT",
            help="A bot to tune against it. Repeatable. "
            "Default: rusher, turtle, expander and citytaker.",
        ),
    ] = None,
    generations: Annotated[
        int | None,
        Option(
            min=0,
            metavar="N",
            help=f"Stop at this many in all. Default: {GENERATIONS}, or no limit with --minutes.",
        ),
    ] = None,
    minutes: Annotated[
        float | None, Option(metavar="M", help="Begin no generation after this long.")
    ] = None,
    population: Annotated[int, Option(metavar="N", help="Candidates in a generation.")] = 16,
    pairs: Annotated[
        int, Option(metavar="N", help="Maps for each candidate, two games on each.")
    ] = 4,
    games: Annotated[
        int,
        Option(
            min=2,
            metavar="N",
            callback=even,
            help="Test games for each attacker, tuned and untuned.",
        ),
    ] = 100,
    seed: Annotated[int, Option(metavar="S", help="The same seed gives the same games.")] = 0,
    settings: flags.Settings = None,
    maps: flags.Maps = None,
    workers: flags.Workers = None,
    cluster: flags.Cluster = None,
    force: flags.Force = False,
    as_json: flags.Json = False,
) -> None:
    """Search for an opponent that exploits BOT, and list the games that BOT loses by cause.

    Example: sparring generals train red-team runs/red planner --minutes 10
    """
    if minutes is not None and not minutes > 0:
        raise UsageError(f"--minutes must be above 0, not {minutes:g}.")
    need_extra()

    from sparring.arena.pool import open_pool
    from sparring.games.generals.learn import red_team

    most = generations if generations is not None else math.inf if minutes else GENERATIONS
    config = red_team.Config(
        target=bot,
        attackers=attacker or red_team.PARTNERS,
        generations=most,
        minutes=minutes or math.inf,
        population=population,
        pairs=pairs,
        games=games,
        seed=seed,
        options=flags.game_options(settings, maps),
    )
    outputs = Outputs(force, played_from([bot, *config.attackers], config.options, "generals"))
    with open_pool(workers, cluster) as pool:
        report = red_team.red_team(expanded(out), config, pool, outputs)
    print(json.dumps(report) if as_json else "\n".join(map(one_line, _lines(report))))


def _lines(report: dict[str, Any]) -> Iterator[str]:
    from sparring.games.generals.learn.evaluation.play import format_score
    from sparring.games.generals.review.causes import CAUSES

    yield f"Scores against {report['target']}, with 95% intervals:"
    for each in report["attackers"]:
        before, after = format_score(each["before"]), format_score(each["after"])
        yield f"  {each['attacker']}: {before}; tuned, {after}"
        yield f"    {shlex.quote(each['tuned'])}"
    yield ""
    yield f"It lost {len(report['lost']):,} of {counted(report['games'], 'game')}."
    for cause, count in report["causes"].items():
        yield ""
        yield f"{cause}: {count:,}. {CAUSES[cause]}"
        for game in [game for game in report["lost"] if game["cause"] == cause][:_LISTED]:
            scores = ", ".join(
                "{} {} to {}".format(k, *game[k]) for k in ("army", "land", "cities")
            )
            yield f"  {game['file']}: to {game['winner']} at {game['half_turns']}; {scores}"
        if count > _LISTED:
            yield f"  and {count - _LISTED:,} more, in report.json"
