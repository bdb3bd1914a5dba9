"""Finding out which options a bot on the menu has, and setting them as a page asks."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace

from sparring.arena.bots.players import options_schema
from sparring.arena.bots.remote import RemoteBot
from sparring.arena.bots.specs import BotSpec
from sparring.arena.faults import FaultError
from sparring.core.errors import SparringError
from sparring.core.outcome import Json
from sparring.core.registry import bot_class
from sparring.web.bot_options import BotOption, as_texts, from_schema
from sparring.web.menu import Menu
from sparring.web.menu_bots import MenuBot


async def options_of(menu: Menu, bot: MenuBot) -> list[BotOption]:
    """With the values that it plays with. Raises `SparringError` if it cannot be loaded."""
    spec = await asyncio.to_thread(bot.spec, menu.game)
    character = await asyncio.to_thread(menu.adapter.character, spec)
    unset, hidden = character.options if character else {}, {*menu.adapter.hidden_options}
    if not bot.own and any(each.family == bot.family and each.level for each in menu.bots.values()):
        hidden.add("level")  # Each level is on the menu.
    return [
        each.set_to(spec.options[each.name])
        if each.name in spec.options
        else replace(each, value=unset.get(each.name, each.value))
        for each in from_schema(await _schema(menu, bot, spec))
        if each.name not in hidden
    ]


async def live_options_of(menu: Menu, bot: MenuBot) -> list[BotOption]:
    """Those that can be changed while it plays."""
    if not (live := menu.adapter.live_options):
        return []
    spec = await asyncio.to_thread(bot.spec, menu.game)
    if spec.kind != "built-in" or not hasattr(bot_class(menu.game, spec.target), "configure"):
        return []
    return [each for each in await options_of(menu, bot) if each.name in live]


async def adjusted(menu: Menu, bot: MenuBot, values: Mapping[str, Json]) -> MenuBot:
    """Raises `UsageError` for an option or a value that is not on offer."""
    return bot.with_options(as_texts(await options_of(menu, bot), values)) if values else bot


async def _schema(menu: Menu, bot: MenuBot, spec: BotSpec) -> Json:
    """A user's file is never run in the server's own process, and only once for each version."""
    if spec.kind == "built-in":
        return options_schema(await asyncio.to_thread(bot_class, menu.game, spec.target))
    if spec.kind != "python":
        return {}
    identity, schema = menu.schemas.get(bot.id, (None, None))
    if identity != spec.identity:
        async with RemoteBot(menu.game, spec) as loaded:
            try:
                schema = await loaded.schema()
            except FaultError as error:
                raise SparringError(f"The options of {bot.name} cannot be read: {error}") from None
        menu.schemas[bot.id] = spec.identity, schema
    return schema
