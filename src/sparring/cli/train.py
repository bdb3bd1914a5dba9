"""`sparring GAME train`: the methods that every game has."""

import re
from collections.abc import Callable, Iterable
from typing import Annotated, Any

import typer
from typer import Context, Option

from sparring.cli import flags, train_flags
from sparring.cli.train_flags import run_flags, with_flags


def agent_flags(
    ctx: Context,
    net: Annotated[
        str | None, Option(metavar="FILE.py:Class", help="Your own net, in place of the default.")
    ] = None,
    encoder: Annotated[
        str | None,
        Option(metavar="FILE.py:Class", help="Your own encoder. KEY=VALUE,... sets its options."),
    ] = None,
    start: Annotated[
        str | None,
        Option(
            metavar="NET", help="Start from the weights of this model, or of this training folder."
        ),
    ] = None,
    settings: flags.Settings = None,
    players: Annotated[int | None, Option(min=1, metavar="N", help="The seats in a game.")] = None,
    batch: train_flags.Batch = None,
    config: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="Any other hyperparameter. Repeatable.")
    ] = None,
    test_against: Annotated[
        list[str] | None, Option(metavar="BOT", help="Plot its Elo against this bot. Repeatable.")
    ] = None,
) -> None:
    """Those of every method."""


def round_flags(
    against: Annotated[
        list[str] | None, Option(metavar="BOT", help="An opponent to train against. Repeatable.")
    ] = None,
    self_play: Annotated[
        float | None,
        Option(
            metavar="SHARE",
            help="The share of games against itself, which includes any past versions.",
        ),
    ] = None,
    games: Annotated[
        int | None, Option(min=1, metavar="N", help="The games played for each training step.")
    ] = None,
) -> None:
    """Those of the methods that learn from the net's own games."""


@with_flags(agent_flags, round_flags, run_flags)
def ppo(**given: Any) -> None:
    """Learn by PPO, in games against itself, its past selves and other bots.

    Example: sparring GAME train ppo runs/ppo --minutes 10
    """
    run("ppo", **given)


@with_flags(agent_flags, round_flags, run_flags)
def alphazero(
    simulations: Annotated[
        int | None,
        Option(min=2, metavar="N", help="The simulations of the search for each move in training."),
    ] = None,
    **given: Any,
) -> None:
    """Learn from a tree search that the net itself guides. The model plays with that search.

    Example: sparring GAME train alphazero runs/zero --minutes 10
    """
    run("alphazero", simulations=simulations, **given)


@with_flags(agent_flags, round_flags, run_flags)
def dagger(
    teacher: Annotated[
        str | None, Option(metavar="BOT", help="The bot whose moves to learn.")
    ] = None,
    **given: Any,
) -> None:
    """Let a net play, and teach it what a teacher would have done in its place.

    Example: sparring GAME train dagger runs/dagger --teacher mybot.py --minutes 10
    """
    run("dagger", teacher=teacher, **given)


@with_flags(agent_flags, run_flags)
def clone(
    data: Annotated[
        str | None, Option(metavar="run:N", help="A stored run, or a dataset if the game has them.")
    ] = None,
    bot: Annotated[
        str | None,
        Option(
            metavar="NAME", help="The bot of that run whose moves to learn. Default: the best one."
        ),
    ] = None,
    db: flags.Db = None,
    **given: Any,
) -> None:
    """Learn the moves of recorded games.

    Example: sparring GAME train clone runs/clone --data run:1 --minutes 5
    """
    run("clone", data=data, bot=bot, db=db, **given)


def run(method: str, ctx: Context, **chosen: Any) -> None:
    """The flags that are not read here go to `sparring.learn.train` under their own names."""
    from sparring.arena.bots.specs import read_options, settings

    chosen = train_flags.given(chosen)
    folder, as_json = chosen.pop("out"), chosen.pop("as_json")
    options = flags.game_options(chosen.pop("settings", None))
    config = settings(chosen.pop("config", ()), "--config")
    source, rest = re.fullmatch(
        r"(.*?)(?:(?:^|:)(\w+=.*))?", chosen.pop("encoder", ""), re.S
    ).groups()  # type: ignore[union-attr]
    encoder = {"encoder": source or None, "encoder_options": read_options(rest or "", "--encoder")}
    train_flags.need_extra()

    from sparring.learn.api import check_settings, train

    check_settings(config)
    chosen |= {**config, **encoder, "options": options, "command": train_flags.command_line()}
    train_flags.show(train(ctx.obj, method, folder, **chosen), as_json)


def methods(game: str, own: Iterable[Callable[..., None]] = ()) -> typer.Typer:
    """The group `train`. One of a game's `own` commands replaces its namesake."""
    app = typer.Typer(
        help="Train a net in a FOLDER, and print the model, which is a BOT. "
        "The same command again goes on from the last checkpoint.",
        epilog=f"Example: sparring {game} train ppo runs/ppo --minutes 10",
        no_args_is_help=True,
        rich_markup_mode=None,
    )
    for command in {each.__name__: each for each in (ppo, alphazero, dagger, clone, *own)}.values():
        app.command(help=str(command.__doc__).replace("sparring GAME", f"sparring {game}"))(command)
    return app
