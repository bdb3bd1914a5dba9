"""The built-in bots, as the arena sees them."""

import contextlib
import math
from pathlib import Path
from typing import ClassVar, Literal

import msgspec
from pydantic import Field

from sparring.core.contract import Bot, Seat
from sparring.core.errors import SparringError
from sparring.core.options import Options
from sparring.core.overlay import Overlay
from sparring.games.duel.bots.profile import load_profile, profile_path
from sparring.games.duel.messages import Move, View


class CharacterOptions(Options):
    dodge: Literal["none", "greedy", "search"] = Field(
        "search", description="Stand still, step away from the nearest threat, or plan a path."
    )
    watch: bool = Field(False, description="Take up changes to the profile during a match.")


class ProfileOptions(CharacterOptions):
    file: Path | None = Field(None, description="A TOML profile. Without one it plays `regular`.")


class _Character(Bot[View, Move]):
    Options: ClassVar[type[CharacterOptions]] = CharacterOptions
    source: ClassVar[str]

    def __init__(self, options: CharacterOptions | None = None) -> None:
        from sparring.games.duel.bots.brain.brain import warm_up

        self._options = options or self.Options()
        self._path = profile_path(getattr(self._options, "file", None) or self.source)
        self.start(Seat(0, 2, 0))
        warm_up()

    def start(self, seat: Seat) -> None:
        from sparring.games.duel.bots.brain.brain import Brain

        self._stamp, self._profile_error = self._modified(), ""
        self._next_look = 0.0 if self._options.watch else math.inf
        self.brain = Brain(load_profile(self._path), seed=seat.seed, dodge=self._options.dodge)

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
                self.brain.profile = load_profile(self._path)
            except SparringError as error:
                self._profile_error = str(error)


class Novice(_Character):
    """Pip: eager and easily distracted. Loves whatever is big, and notices shots late."""

    source = "novice"


class Regular(_Character):
    """Brick: a brawler who sprays, lobs grenades, and throws every empty gun at you."""

    source = "regular"


class Expert(_Character):
    """Vesper: a patient tactician who hides behind barriers and bends shots round yours."""

    source = "expert"


class Master(_Character):
    """Nyx: calm, quick and exact. Favours fast weapons, and wastes no movement."""

    source = "master"


class Profile(_Character):
    """A character of your own, from a TOML profile. Naming the file as the BOT is enough."""

    Options = ProfileOptions
    source = "regular"
