"""All that decides the games of a run, as it is stored."""

from typing import Any, Literal, TypeAlias

import msgspec

from sparring.arena.ratings.sprt import Sprt
from sparring.arena.schedule import Schedule
from sparring.core.contract import Game
from sparring.core.registry import load_game

LiveKind: TypeAlias = Literal["play", "server", "online"]
"""The runs that a `Journal` keeps."""


class Entrant(msgspec.Struct, frozen=True):
    name: str
    text: str
    """The BOT as it was typed. Empty for one that was passed as a Python object."""
    identity: dict[str, str]


class Plan(msgspec.Struct, frozen=True, kw_only=True):
    kind: Literal["match", "round robin", "gauntlet"] | LiveKind
    game: str
    rules_version: int
    options: dict[str, Any]
    bots: tuple[Entrant, ...]
    schedule: Schedule
    seed: int
    games: int | None
    """In all. None where only the SPRT ends the run."""
    move_time: float | None = None
    sprt: Sprt | None = None
    anchor: int | None = None
    folder: str
    """Where it was started, which is what relative paths refer to."""
    first_map: str = ""
    """A digest, to notice on resuming that the maps have changed."""
    began: float = 0.0
    """In seconds since the epoch. A file that is newer was no part of a bot."""

    def load_game(self) -> Game[Any, Any]:
        return load_game(self.game, self.options)

    @property
    def names(self) -> list[str]:
        return [bot.name for bot in self.bots]

    @property
    def team_names(self) -> list[str]:
        return [" + ".join(self.bots[bot].name for bot in team) for team in self.schedule.teams]
