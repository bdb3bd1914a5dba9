"""`sparring match` and `sparring tournament`."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, cast

from typer import Context, Option

from sparring.cli import flags
from sparring.core.errors import UsageError
from sparring.core.text import one_line

if TYPE_CHECKING:
    from sparring.arena.ratings.sprt import Model, Sprt
    from sparring.arena.runs.summary import Summary

Bounds = Annotated[
    str | None,
    Option(
        metavar="ELO0,ELO1",
        help="Run a sequential test of whether the first bot leads by ELO0 or by ELO1, and stop "
        "once it decides. Games are then unlimited, unless --games is given.",
    ),
]
EloModel = Annotated[
    str,
    Option(
        metavar="MODEL", help="The kind of Elo that --sprt is given in: logistic or normalized."
    ),
]


def match(
    ctx: Context,
    game: flags.Game,
    bots: flags.Bots,
    games: Annotated[
        int | None, Option(metavar="N", help="The number of games. Default: 100.")
    ] = None,
    seed: flags.Seed = None,
    workers: flags.Workers = None,
    settings: flags.Settings = None,
    maps: flags.Maps = None,
    move_time: flags.MoveTime = None,
    sprt: Bounds = None,
    sprt_model: EloModel = "logistic",
    sandbox: flags.Sandbox = False,
    limits: flags.Limits = None,
    db: flags.Db = None,
    cluster: flags.Cluster = None,
    as_json: flags.Json = False,
) -> None:
    """Play bots against each other, and rate them.

    Every bot is in every game, and seats rotate on each map.

    Example: sparring match generals mybot.py metrics --games 200
    """
    from sparring.arena.runs import playing

    summary = _play(playing.match, **ctx.params)
    if not as_json and any(bot.losses for bot in summary.bots):
        from sparring.arena.runs.store import Store

        with Store(db, create=False) as store:
            hint = f"To see why games were lost: {store.command('review', summary.run)}"
        print(f"\n{one_line(hint)}", file=sys.stderr)


def tournament(
    ctx: Context,
    game: flags.Game,
    bots: flags.Bots,
    games: Annotated[
        int | None, Option(metavar="N", help="The number of games for each pairing. Default: 100.")
    ] = None,
    gauntlet: Annotated[
        bool, Option("--gauntlet", help="Play only the first bot against each of the others.")
    ] = False,
    players: Annotated[
        int | None, Option(metavar="N", help="The seats in each game, if more than two.")
    ] = None,
    anchor: Annotated[
        str | None, Option(metavar="BOT", help="The bot that is rated 0. Default: the average.")
    ] = None,
    seed: flags.Seed = None,
    workers: flags.Workers = None,
    settings: flags.Settings = None,
    maps: flags.Maps = None,
    move_time: flags.MoveTime = None,
    sprt: Bounds = None,
    sprt_model: EloModel = "logistic",
    sandbox: flags.Sandbox = False,
    limits: flags.Limits = None,
    db: flags.Db = None,
    cluster: flags.Cluster = None,
    as_json: flags.Json = False,
) -> None:
    """Play every pairing of several bots, and rate them all.

    Example: sparring tournament generals v1.py v2.py metrics --anchor metrics
    """
    from sparring.arena.runs import playing

    _play(playing.tournament, **ctx.params)


def _play(run: Callable[..., "Summary"], game: str, bots: list[str], **given: Any) -> "Summary":
    """The flags that are not read here go to `run` under their own names."""
    options = flags.game_options(given.pop("settings"), given.pop("maps"))
    sprt, as_json = _sprt(given.pop("sprt"), given.pop("sprt_model")), given.pop("as_json")
    given["sandbox"] = flags.sandbox(given["sandbox"], given.pop("limits"))
    summary = run(game, *bots, options=options, sprt=sprt, **given)
    flags.show(summary, as_json)
    return summary


def _sprt(bounds: str | None, model: str) -> "Sprt | None":
    from sparring.arena.ratings.sprt import Sprt

    if bounds is None:
        return None
    try:
        elo0, elo1 = map(float, bounds.strip("[]() ").split(","))
    except ValueError:
        raise UsageError(f"--sprt takes two Elo bounds, as in 0,10; not {bounds!r}.") from None
    return Sprt(elo0, elo1, cast("Model", model))
