"""`sparring.learn.train`: from what a user names to a method's run."""

import importlib
import inspect
import itertools
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from types import ModuleType
from typing import Any

from sparring.arena.bots.specs import BotSpec, game_file, parse_bots
from sparring.arena.pool import open_pool
from sparring.core.errors import UsageError, from_extra, unknown
from sparring.core.paths import expanded
from sparring.core.registry import GameName, game_class, resolve

with from_extra("train", "Training"):
    from sparring.learn.agent import Agent, Request
    from sparring.learn.harness.config import RunConfig, Trained
    from sparring.learn.trainer import SelfPlay, Setup

METHODS = "ppo", "alphazero", "dagger", "clone"


def train(
    game: GameName,
    method: str,
    folder: str | os.PathLike[str],
    *,
    net: object = None,
    encoder: object = None,
    encoder_options: Mapping[str, object] | None = None,
    options: Mapping[str, object] | None = None,
    players: int | None = None,
    start: str | os.PathLike[str] | None = None,
    against: Sequence[object] | None = None,
    teacher: object = None,
    data: str | os.PathLike[str] | None = None,
    bot: str | None = None,
    test_against: Sequence[object] | None = None,
    steps: int | None = None,
    minutes: float | None = None,
    seed: int = 0,
    device: str = "auto",
    threads: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    db: str | os.PathLike[str] | None = None,
    force: bool = False,
    overfit: bool = False,
    command: str = "",
    **settings: object,
) -> Trained | tuple[float, float]:
    """Train a net in `folder`, or go on with the run that is there.

    Args:
        game: A name, `FILE.py`, `FILE.py:Class`, or the class.
        method: `ppo`, `alphazero`, `dagger` or `clone`.
        net: `FILE.py:Class`, or a class or function that makes one of `shape` and `actions`.
        encoder: `FILE.py:Class` or the class, in place of the game's own.
        options: The game's own.
        players: The seats in a game: by default 2, or as few as the game takes.
        start: A model or a run's folder, whose weights, net and encoder to begin with.
        against: The BOTs to train against, beside itself.
        teacher: The BOT that `dagger` learns from.
        data: What `clone` learns from: `run:N`, or a dataset of the game.
        bot: Whose moves in that run. By default those of the bot that did best.
        test_against: The BOTs against which its Elo is plotted.
        steps: With `minutes`, the budget: rounds of games, or for `clone` updates.
        overfit: Only check that the net can learn one batch, and return its first and last loss.
        command: For the model's card.
        settings: Any field of the method's `Config`, or an option of the default net.

    Returns:
        The model's path, with the steps, samples and seconds. It is a BOT as it stands.
    """
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    algorithm: ModuleType = importlib.import_module(f"sparring.learn.methods.{method}")
    out = expanded(folder)
    run_config = RunConfig(out, steps, minutes, seed, device, threads, command, force)
    request = Request(
        game=game,
        method=method,
        options=options or {},
        players=players,
        net=net,
        encoder=encoder,
        encoder_options=encoder_options or {},
        start=None if start is None else os.fspath(start),
        data=None if data is None else os.fspath(data),
        bot=bot,
        db=db,
        folder=None if force or overfit else out,
        settings=settings,
    )
    kind = (resolve(game_class(game).agent) or Agent).for_request(request)
    ours, theirs = algorithm.Config.model_fields, kind.Options.model_fields
    for name in settings.keys() - {*ours, *theirs}:
        raise unknown(f"{method} setting", name, [*ours, *theirs])
    own = {name: value for name, value in settings.items() if name in ours}
    config = algorithm.Config.parse({**kind.defaults.get(method, {}), **own}, method)
    if against and getattr(config, "self_play", 0) == 1 and "self_play" not in own:
        config = config.model_copy(update={"self_play": SelfPlay().self_play})  # To meet them.
    run_config.open_device()  # For its errors, and its threads.
    rest = {name: value for name, value in settings.items() if name not in ours}
    agent = kind(replace(request, settings=rest), seed)

    bots = _bots(agent, config, against, teacher, test_against)
    named = [
        *agent.sources,
        *filter(None, [game_file(agent.game)]),
        *itertools.chain(*bots.values()),
    ]
    read = [*agent.files_read(), *(spec.path_of(name) for spec in named for name in spec.identity)]
    with open_pool(workers, cluster) as pool:
        setup = Setup(
            agent=agent, run_config=replace(run_config, inputs=(*read,)), pool=pool, **bots
        )
        try:
            result: Any = (algorithm.overfit if overfit else algorithm.train)(setup, config)
        except Exception as error:
            if (explained := agent.explained(error)) is error:
                raise
            raise explained from None
        return result  # type: ignore[no-any-return]


def check_settings(names: Iterable[str]) -> None:
    """For names that were typed, which must not stand for the other arguments of `train`."""
    for name in inspect.signature(train).parameters.keys() & names:
        raise UsageError(f"{name} is no hyperparameter. Give it as a flag, not with --config.")


def _bots(
    agent: Agent, config: object, against: Any, teacher: object, tests: Any
) -> dict[str, list[BotSpec]]:
    method, is_solo = agent.request.method, agent.task.players == 1
    has_rivals = isinstance(config, SelfPlay) and not is_solo
    if (against and not has_rivals) or (tests and is_solo):
        raise UsageError(f"There are no opponents in {'a game alone' if is_solo else method}.")
    if teacher is not None and method != "dagger":
        raise UsageError(f"Only dagger has a teacher, not {method}.")
    if method == "dagger":
        agent.task.check_labels()
    named = {
        "rivals": (against or agent.rivals()) if has_rivals else [],
        "teachers": [agent.teacher() if teacher is None else teacher] if method == "dagger" else [],
        "test_opponents": [] if is_solo else tests or agent.test_opponents(),
    }
    return {
        role: parse_bots(agent.game, bots if isinstance(bots, list | tuple) else [bots])
        for role, bots in named.items()
    }
