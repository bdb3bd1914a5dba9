"""All that decides the games of a run, as it is stored."""

from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

import msgspec

from sparring.arena.bots.specs import BotSpec
from sparring.arena.ratings.sprt import Sprt
from sparring.arena.sandbox.limits import Sandbox
from sparring.arena.schedule import Schedule
from sparring.arena.versions import snapshots
from sparring.arena.versions.audit import ABSENT
from sparring.arena.versions.fingerprints import file_digest
from sparring.arena.versions.renaming import load_stored_game
from sparring.core.contract import Game
from sparring.core.errors import SparringError

LiveKind: TypeAlias = Literal["play", "server", "online"]
"""The runs that a `Recorder` keeps."""


class Entrant(msgspec.Struct, frozen=True):
    name: str
    text: str
    """The BOT as it was typed. Empty for one that was passed as a Python object."""
    identity: dict[str, str]


class GameFile(msgspec.Struct, frozen=True):
    """Where a game that is not installed came from."""

    path: str
    name: str
    identity: dict[str, str]
    snapshot: str
    """The name of a copy in the cache, from which its games replay once the file has changed."""

    @classmethod
    def of(cls, spec: BotSpec | None) -> Self | None:
        if spec is None:
            return None
        root = snapshots.copy(spec).root
        return cls(str(spec.path), spec.target, dict(spec.identity), root.name if root else "")

    def unchanged(self) -> str:
        """A GAME whose code is what the run's was."""
        path = Path(self.path)
        code = {name: version for name, version in self.identity.items() if name.endswith(".py")}
        for file in (path, snapshots.Snapshot.named(self.snapshot).here(path)):
            if all((file_digest(file.parent / name) or ABSENT) == code[name] for name in code):
                return f"{file}:{self.name}"
        raise SparringError(f"The game's file {path.name} has changed or gone since this run.")


class Plan(msgspec.Struct, frozen=True, kw_only=True):
    kind: Literal["match", "round robin", "gauntlet", "league"] | LiveKind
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
    game_file: GameFile | None = None
    was_class: bool = False
    """Whether the game was passed as a Python class that is not installed."""
    measure: str | None = None
    """The game's, so that results can be shown without it."""
    sandbox: Sandbox | None = None

    def load_game(self) -> Game[Any, Any]:
        if self.was_class:
            raise SparringError(f"The game {self.game} was a Python class, not a file.")
        game = self.game_file.unchanged() if self.game_file else self.game
        return load_stored_game(game, self.options)

    @property
    def names(self) -> list[str]:
        return [bot.name for bot in self.bots]

    @property
    def team_names(self) -> list[str]:
        return [" + ".join(self.bots[bot].name for bot in team) for team in self.schedule.teams]
