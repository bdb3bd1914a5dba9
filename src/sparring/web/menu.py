"""The games and bots on offer. A page names a bot by its id here, and in no other way."""

import inspect
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from sparring.arena.bots.specs import BotSpec, parse_bot
from sparring.arena.runs.recorder import distinct
from sparring.arena.schedule import match_schedule
from sparring.core.contract import Game
from sparring.core.errors import SparringError, UsageError, unknown
from sparring.core.outcome import Json
from sparring.core.registry import bot_class, game_class, game_names
from sparring.web.adapter import WebAdapter, adapter_for
from sparring.web.settings import Settings

_PUBLIC_PLAYERS = 4


@dataclass(frozen=True, slots=True)
class Offer:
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


class Menu:
    """Of one game."""

    def __init__(self, stage: WebAdapter, public: bool) -> None:
        self.stage, self._public = stage, public
        self.offers = {offer.id: offer for offer in _built_in(stage.game)}
        self.default = [stage.favourite or next(iter(self.offers), "")]
        players = stage.game.players
        self.most = max(min(players), min(max(players), _PUBLIC_PLAYERS if public else 99))

    def add(self, text: str) -> Offer:
        spec = parse_bot(self.stage.game, text)
        for offer in self.offers.values():
            if offer.text == text:
                return offer
        name = spec.name
        if self._public and (spec.path or spec.command):
            name = spec.path.stem if spec.path else "bot"
            name = distinct([*(offer.name for offer in self.offers.values()), name])[-1]
        offer = Offer(f"own-{len(self.offers)}", name, text, name, "", own=True)
        self.offers[offer.id] = offer
        return offer

    def offer(self, id: str) -> Offer:
        if id not in self.offers:
            raise UsageError(f"This server offers no bot {id[:80]!r}.")
        return self.offers[id]

    def to_json(self) -> Json:
        stage = self.stage
        keys = "id", "name", "family", "about", "level", "own"
        offers = sorted(self.offers.values(), key=lambda each: (not each.own, not each.level))
        return {
            "name": stage.game.name,
            "about": _summary(type(stage.game)),
            "least": min(stage.game.players),
            "most": self.most,
            "teams": stage.has_teams,
            "beat": stage.beat,
            "glance": stage.glance,
            "realTime": stage.real_time,
            "choices": {
                heading: [pick.label for pick in picks]
                for heading, picks in stage.choices().items()
            },
            "bots": [{key: getattr(offer, key) for key in keys} for offer in offers],
            "opponents": self.default if self.most > 1 else [],
            "favourite": self.default[0],
        }


def menus_for(settings: Settings) -> dict[str, Menu]:
    """An option or a bot of the command line goes to each game that takes it."""
    names = game_names()
    schemas = {
        name: game_class(name).Options.model_fields
        for name in ([settings.game] if settings.game else names)
    }
    known = {key for schema in schemas.values() for key in schema}
    for key in settings.options.keys() - known:
        raise unknown("option", key, known)
    menus = {
        name: Menu(
            adapter_for(name, {k: v for k, v in settings.options.items() if k in schema}),
            settings.public,
        )
        for name, schema in schemas.items()
    }
    for texts in (settings.bots, settings.against):
        taken = [_add_everywhere(menus, text) for text in texts]
        for name, menu in menus.items():
            ids = [each[name].id for each in taken if name in each]
            menu.default = (ids if texts is settings.against else ids[:1]) or menu.default
    if settings.against:
        for menu in menus.values():
            match_schedule(menu.stage.game, 1 + len(menu.default))  # Refuses a wrong number.
    return menus


def _add_everywhere(menus: dict[str, Menu], text: str) -> dict[str, Offer]:
    offers, refusals = {}, []
    for name, menu in menus.items():
        try:
            offers[name] = menu.add(text)
        except SparringError as error:
            refusals.append(error)
    if not offers:
        raise refusals[0]
    return offers


def _built_in(game: Game[Any, Any]) -> Iterator[Offer]:
    for name in game.bots:
        try:
            parse_bot(game, name)
        except SparringError:
            continue  # It needs a file, or an extra.
        if not hasattr(bot := bot_class(game, name), "act"):
            continue  # It only finds the bot that can play a file.
        about, schema = _summary(bot), getattr(bot, "Options", None)
        level = schema.model_json_schema()["properties"].get("level", {}) if schema else {}
        span = level.get("anyOf", [level])[0]
        levels = range(span.get("minimum", 1), span.get("maximum", 0) + 1)
        for each in levels:
            text = name if each == level.get("default") else f"{name}:level={each}"
            yield Offer(text, text, text, name, about, each)
        if level.get("default") not in levels:
            yield Offer(name, name, name, name, about)


def _summary(thing: object) -> str:
    return " ".join((inspect.getdoc(thing) or "").partition("\n\n")[0].split())
