"""The built-in bots, as the arena sees them."""

import contextlib
import math
from pathlib import Path
from typing import Any, ClassVar, Literal

import msgspec
from pydantic import Field, create_model

from sparring.core.contract import Bot, Seat
from sparring.core.errors import SparringError
from sparring.core.options import Options
from sparring.core.overlay import Overlay
from sparring.games.duel.bots.profile import NUMBERS, load_profile, profile_path
from sparring.games.duel.messages import Move, View

_fields: dict[str, Any] = {
    key: (float | None, Field(None, ge=meta.ge, le=meta.le, description=meta.description))
    for key, meta in NUMBERS.items()
}
_Numbers: Any = create_model("_Numbers", __base__=Options, **_fields)


class CharacterOptions(_Numbers):
    """Each number of a profile is an option too, which overrules the profile if it is set."""

    dodge: Literal["none", "greedy", "search"] = Field(
        "search", description="Stand still, step away from the nearest threat, or plan a path."
    )
    watch: bool = Field(False, description="Reload the profile when its file changes in a match.")

    def numbers(self) -> dict[str, float]:
        return {key: value for key in NUMBERS if (value := getattr(self, key)) is not None}


class ProfileOptions(CharacterOptions):
    file: Path | None = Field(None, description="A TOML profile. Without one it plays `regular`.")


class ProfileBot(Bot[View, Move]):
    Options: ClassVar[type[CharacterOptions]] = CharacterOptions
    source: ClassVar[str]

    def __init__(self, options: CharacterOptions | None = None) -> None:
        from sparring.games.duel.bots.brain.brain import warm_up

        self._options = options or self.Options()
        self._path = self.profile_file(self._options)
        self.start(Seat(0, 2, 0))
        warm_up()

    @classmethod
    def profile_file(cls, options: CharacterOptions) -> Path:
        return profile_path(getattr(options, "file", None) or cls.source)

    def start(self, seat: Seat) -> None:
        from sparring.games.duel.bots.brain.brain import Brain

        self._stamp, self._profile_error = self._modified(), ""
        self._next_look = 0.0 if self._options.watch else math.inf
        self._written = load_profile(self._path)
        self.brain = Brain(self._written, seed=seat.seed, dodge=self._options.dodge)
        self.configure(self._options)

    def configure(self, options: CharacterOptions) -> None:
        """Apply the numbers of `options` between two moves, and forget nothing."""
        self._options = options
        self.brain.profile = msgspec.structs.replace(self._written, **options.numbers())

    def act(self, view: View) -> Move:
        if view.time >= self._next_look:
            self._next_look = view.time + 1
            self._reload()
        return self.brain.think(view.time, view.events)

    def overlay(self) -> Overlay:
        debug = self.brain.debug()
        states = ", ".join(f"{part}: {state}" for part, state in debug.states.items())
        return Overlay(text=self._profile_error or states, data=msgspec.to_builtins(debug))

    def _modified(self) -> tuple[int, int] | None:
        with contextlib.suppress(OSError):
            status = self._path.stat()
            return status.st_mtime_ns, status.st_size
        return None

    def _reload(self) -> None:
        """A file that is half edited costs no match: the last good profile stays."""
        if (stamp := self._modified()) != self._stamp:
            self._stamp, self._profile_error = stamp, ""
            try:
                self._written = load_profile(self._path)
                self.configure(self._options)
            except SparringError as error:
                self._profile_error = str(error)


class Novice(ProfileBot):
    """Pip: eager and easily distracted. Loves whatever is big, and notices shots late."""

    source = "novice"


class Regular(ProfileBot):
    """Brick: a brawler who sprays, lobs grenades, and throws every empty gun at you."""

    source = "regular"


class Expert(ProfileBot):
    """Vesper: a patient tactician who hides behind barriers and bends shots round yours."""

    source = "expert"


class Master(ProfileBot):
    """Nyx: calm, quick and exact. Favours fast weapons, and wastes no movement."""

    source = "master"


class Profile(ProfileBot):
    """A character of your own, from a TOML profile. Naming the file as the BOT is enough."""

    Options = ProfileOptions
    source = "regular"
