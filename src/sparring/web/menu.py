"""The games and bots on offer. A page names a bot by its id here, and in no other way."""

import contextlib
from collections.abc import Mapping
from typing import Any

from sparring.arena.bots.specs import distinct, parse_bot
from sparring.arena.runs.recorder import Recorder
from sparring.arena.schedule import match_schedule
from sparring.core.contract import Game
from sparring.core.errors import SparringError, UsageError, unknown
from sparring.core.outcome import Json
from sparring.core.registry import game_class, game_names
from sparring.web.adapter import WebAdapter, adapter_class
from sparring.web.menu_bots import MenuBot, built_in, default_opponent, opponents, summary
from sparring.web.settings import Settings

_PUBLIC_PLAYERS = 4


class Menu:
    """Of one game."""

    def __init__(
        self, rules: type[Game[Any, Any]], options: Mapping[str, object], settings: Settings
    ) -> None:
        self.adapter, self._public = adapter_class(rules)(rules, options), settings.public
        self.game = game = self.adapter.game
        self.recorder = Recorder(game, "play", settings.db)
        self.bots = {bot.id: bot for bot in built_in(game)}
        self.schemas: dict[str, tuple[Mapping[str, str], Json]] = {}
        """By the id of a user's bot: its identity when it was last loaded, and its options."""
        self.default_bot = self.adapter.default_bot or default_opponent(game)
        self.opponents = [self.default_bot] * opponents(game)
        most = min(max(game.players), _PUBLIC_PLAYERS if settings.public else 99)
        self.most = max(min(game.players), most)

    def add(self, text: str) -> MenuBot:
        spec = parse_bot(self.game, text)
        for bot in self.bots.values():
            if bot.text == text:
                return bot
        name = spec.name
        if self._public and (spec.path or spec.command or spec.options):
            name = spec.path.stem if spec.path else "bot" if spec.command else spec.target
            name = distinct([*(bot.name for bot in self.bots.values()), name])[-1]
        bot = MenuBot(f"own-{len(self.bots)}", name, text, name, "", own=True)
        self.bots[bot.id] = bot
        return bot

    def bot(self, id: str) -> MenuBot:
        if id not in self.bots:
            raise UsageError(f"This server offers no bot {id[:80]!r}.")
        return self.bots[id]

    def character(self, bot: MenuBot) -> Json:
        """None too if its file is at fault, which the start of its game will tell."""
        if type(self.adapter).character is not WebAdapter.character:  # Making a spec is slow.
            with contextlib.suppress(SparringError):
                if found := self.adapter.character(bot.spec(self.game)):
                    return {"name": found.name, "about": found.about, "colour": found.colour}
        return None

    def to_json(self) -> Json:
        adapter = self.adapter
        keys = "id", "name", "family", "about", "level", "own"
        bots = sorted(self.bots.values(), key=lambda each: (not each.own, not each.level))
        return {
            "name": self.game.name,
            "renderer": adapter.renderer,
            "about": summary(type(self.game)),
            "least": min(self.game.players),
            "most": self.most,
            "teams": adapter.has_teams,
            "givenTeams": adapter.teams(self.game),
            "stepSeconds": adapter.step_seconds,
            "overlayInterval": adapter.overlay_interval,
            "realTime": adapter.real_time,
            "choices": {
                heading: [choice.label for choice in among]
                for heading, among in adapter.choices().items()
            },
            "bots": [
                {key: getattr(bot, key) for key in keys} | {"character": self.character(bot)}
                for bot in bots
            ],
            "opponents": self.opponents,
            "defaultBot": self.default_bot,
        }


def installed_games() -> list[type[Game[Any, Any]]]:
    """In the order in which the app lists them."""
    return sorted(map(game_class, game_names()), key=lambda rules: adapter_class(rules).order)


def menus_for(settings: Settings) -> dict[str, Menu]:
    """An option or a bot of the command line goes to each game that takes it."""
    games = [game_class(settings.game)] if settings.game else installed_games()
    known = {key for rules in games for key in rules.Options.model_fields}
    for key in settings.options.keys() - known:
        raise unknown("option", key, known)
    menus = {}
    for rules in games:
        own = {k: v for k, v in settings.options.items() if k in rules.Options.model_fields}
        menus[rules.name] = Menu(rules, own, settings)
    offered, against = (
        [_add_everywhere(menus, text) for text in texts]
        for texts in (settings.bots, settings.against)
    )
    for name, menu in menus.items():
        if ids := [each[name].id for each in against or offered if name in each]:
            menu.default_bot = ids[0]
            menu.opponents = ids if against else ids[:1] * len(menu.opponents)
        if against:
            match_schedule(menu.game, 1 + len(menu.opponents))  # Refuses a wrong number.
    return menus


def _add_everywhere(menus: dict[str, Menu], text: str) -> dict[str, MenuBot]:
    bots, refusals = {}, []
    for name, menu in menus.items():
        try:
            bots[name] = menu.add(text)
        except SparringError as error:
            refusals.append(error)
    if not bots:
        raise refusals[0] if refusals else UsageError("No game is installed. Name one with --game.")
    return bots
