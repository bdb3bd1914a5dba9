"""The bots that a person can choose to play."""

import inspect
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from sparring.arena.bots.specs import BotSpec, parse_bot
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

    def spec(self, game: Game[Any, Any]) -> BotSpec:
        """Files are read anew, so that each game meets the bot as it was last saved."""
        return replace(parse_bot(game, self.text), name=self.name)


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
    return next((count for count in game.players if count > 1), 1) - 1


def summary(thing: object) -> str:
    """The first paragraph of its own docstring."""
    return " ".join((thing.__doc__ or "").strip().partition("\n\n")[0].split())
