"""The bots that a person can choose to play."""

import contextlib
import inspect
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from sparring.arena.bots.specs import BotSpec, parse_bot, read_options
from sparring.core.contract import Game
from sparring.core.errors import SparringError
from sparring.core.registry import bot_class, built_in_bots


@dataclass(frozen=True, slots=True)
class MenuBot:
    id: str
    name: str
    text: str
    """The BOT. It may hold a path or a command, so it never leaves the server."""
    family: str
    about: str
    level: int | None = None
    own: bool = False
    """It was named on the command line."""
    adjusted: tuple[tuple[str, str], ...] = ()
    """The options that a page has set."""

    def with_options(self, options: Mapping[str, str]) -> Self:
        """Named as the BOT with these options is, so that it is never rated as the plain one."""
        if not options:
            return self
        stem, *given = re.split(r":(?=\s*[\w-]+\s*=)", self.name, maxsplit=1)
        pairs = (read_options("".join(given), self.name) | dict(options)).items()
        name = f"{stem}:{','.join(f'{key}={value}' for key, value in pairs)}"
        return replace(self, name=name, adjusted=tuple({**dict(self.adjusted), **options}.items()))

    def spec(self, game: Game[Any, Any]) -> BotSpec:
        """Files are read anew, so that each game meets the bot as it was last saved."""
        spec = parse_bot(game, self.text)
        return replace(spec, name=self.name, options={**spec.options, **dict(self.adjusted)})


def built_in(game: Game[Any, Any]) -> Iterator[MenuBot]:
    """Those that can play as they are, once for each of their levels."""
    for name in built_in_bots(game):
        try:
            parse_bot(game, name)
        except SparringError:
            continue  # It needs a file, or an extra.
        bot = bot_class(game, name)
        if inspect.isclass(bot) and not hasattr(bot, "act"):
            continue  # It only finds the bot that can play a file.
        about, schema = summary(bot), getattr(bot, "Options", None)
        level = schema.model_json_schema()["properties"].get("level", {}) if schema else {}
        span = level.get("anyOf", [level])[0]
        levels = range(span.get("minimum", 1), span.get("maximum", 0) + 1)
        for each in levels:
            text = name if each == level.get("default") else f"{name}:level={each}"
            yield MenuBot(text, text, text, name, about, each)
        if level.get("default") not in levels:
            yield MenuBot(name, name, name, name, about)


def default_opponent(game: Game[Any, Any]) -> str:
    """The game's own first bot; or else `mcts`, unless the game opens with simultaneous moves."""
    bots = [bot.id for bot in built_in(game)]
    if own := [bot for bot in bots if bot.partition(":")[0] in game.bots]:
        return own[0]
    if "mcts" in bots and len(game.start(game.setup(0, 1 + opponents(game))).to_move) == 1:
        return "mcts"
    return "random"


def opponents(game: Game[Any, Any]) -> int:
    """How many bots a person meets by default."""
    for count in game.players:
        with contextlib.suppress(SparringError):  # Its options may call for a certain number.
            if count > 1 and game.sides(count):
                return count - 1
    return min(game.players) - 1


def summary(thing: object) -> str:
    """The first paragraph of its own docstring."""
    return " ".join((thing.__doc__ or "").strip().partition("\n\n")[0].split())
