"""Reading stored games and bots whose options have other names by now: see `Options.renamed`."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sparring.core.contract import Game
from sparring.core.options import Options
from sparring.core.registry import GameName, bot_class, built_in_bots, game_class, load_game


def with_current_names(schema: type[Options], stored: Mapping[str, object]) -> dict[str, object]:
    return {schema.renamed.get(key, key): value for key, value in stored.items()}


def load_stored_game(game: GameName, options: Mapping[str, object]) -> Game[Any, Any]:
    """As `load_game`, for options that were stored."""
    rules = game_class(game)
    return load_game(rules, with_current_names(rules.Options, options))


def renamed_options(game: Game[Any, Any], bot: str) -> Mapping[str, str]:
    """From old name to new, for a BOT."""
    head = bot.partition(":")[0]
    name = game.bot_files.get(Path(head).suffix.lower(), head)
    if name not in built_in_bots(game):
        return {}
    return getattr(getattr(bot_class(game, name), "Options", None), "renamed", {})


def current_bot(game: Game[Any, Any], bot: str) -> str:
    """The BOT as it is typed today."""
    names = renamed_options(game, bot)
    return re.sub(r"(?<=[:,])\s*(\w+)(?=\s*=)", lambda key: names.get(key[1], key[0]), bot)


def current_options(game: Game[Any, Any], bot: str, stored: str) -> str:
    """The JSON of its options, as its identity holds them today."""
    names, values = renamed_options(game, bot), json.loads(stored)
    for old in names.keys() & values.keys():
        stored = stored.replace(f'"{old}":', f'"{names[old]}":', 1)
    return stored
