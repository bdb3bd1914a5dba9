"""The duel as the arena sees it. Numba is imported only once a match starts."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar

import msgspec
from pydantic import Field, field_serializer

from sparring.core.contract import Game
from sparring.core.errors import MalformedMoveError, SparringError
from sparring.core.options import Options
from sparring.core.outcome import Json
from sparring.core.paths import expanded
from sparring.core.records import encode
from sparring.games.duel import messages
from sparring.games.duel.engine.position import Position, draw_spawns
from sparring.games.duel.engine.units import SIDES, Vector
from sparring.games.duel.messages import Move, View, read_commands
from sparring.games.duel.weapons import Weapon, load_weapons

if TYPE_CHECKING:
    from sparring.games.duel.engine.state import DuelState

_BOTS = "sparring.games.duel.bots.characters"


class DuelOptions(Options):
    rounds: int = Field(3, ge=1, le=9, description="The match is the best of this many rounds.")
    round_seconds: float = Field(
        120, ge=0.1, le=600, description="The length of a round, after which more health wins it."
    )
    health: int = Field(100, ge=1, le=10_000, description="Health at the start of each round.")
    distance: float = Field(5, ge=3, le=12, description="Metres between the podiums' centres.")
    spawn_seconds: float = Field(
        1.6, ge=0.3, le=30, description="Seconds from one new weapon to the next."
    )
    weapons: Path | None = Field(None, description="A TOML file in place of the built-in weapons.")
    emotes: bool = Field(True, description="Leave time for emotes before and after the match.")

    @field_serializer("weapons")
    def _from_anywhere(self, path: Path | None) -> str | None:
        """A stored run may be resumed from another folder."""
        return None if path is None else str(expanded(path).absolute())


class Duel(Game[View, Move]):
    """Grab weapons, shoot slow projectiles, and dodge with your whole body."""

    name = "duel"
    rules_version = 1
    players = range(2, 3)
    Options = DuelOptions
    bots: ClassVar[Mapping[str, str]] = {
        name: f"{_BOTS}:{name.title()}"
        for name in ("novice", "regular", "expert", "master", "profile")
    }
    bot_files: ClassVar[Mapping[str, str]] = {".toml": "profile"}
    encoder = "sparring.games.duel.encoder:DuelEncoder"
    reviewer = "sparring.games.duel.review:DuelReviewer"
    agent = "sparring.games.duel.learn.agent:DuelAgent"
    commands = "sparring.games.duel.cli:app"
    web = "sparring.games.duel.web.adapter:DuelAdapter"
    starter = "sparring.games.duel.bots.starter"
    options: DuelOptions

    @cached_property
    def _weapons(self) -> tuple[Weapon, ...]:
        return load_weapons(self.options.weapons)

    def setup(self, seed: int, players: int) -> Json:
        settings = self.options.model_dump(exclude={"weapons"})
        spawns = draw_spawns(self._weapons, seed)
        return msgspec.to_builtins(Position(**settings, weapons=self._weapons, spawns=spawns))

    def start(self, position: Json) -> "DuelState":
        from sparring.games.duel.engine.state import DuelState

        try:
            return DuelState(msgspec.convert(position, Position))
        except (msgspec.ValidationError, IndexError) as error:
            raise SparringError(f"This is not a position of the duel: {error}.") from None

    def random_move(self, view: View, rng: Random) -> Move:
        """About nine times a second, one command."""
        if rng.random() > 0.1:
            return ()

        def around(x: float, y: float, z: float, spread: float) -> Vector:
            x, y, z = (round(middle + rng.uniform(-spread, spread), 2) for middle in (x, y, z))
            return x, y, z

        time, hand = view.time, rng.choice(SIDES)
        commands = (
            messages.Lean(time, around(0, 1.5, 0, 0.5)),
            messages.Look(time, around(0, 1.5, -2, 1)),
            messages.Reach(time, hand, around(0, 1.4, 0, 0.7), around(0, 1.3, -5, 0.5)),
            messages.Grab(time, hand),
            messages.Trigger(time, hand),
            messages.Throw(time, hand),
        )
        return tuple(rng.choices(commands, (1, 1, 3, 5, 3, 0.3)))

    def view_to_json(self, view: View) -> Json:
        return msgspec.to_builtins(view)

    def view_from_json(self, data: Json) -> View:
        return msgspec.convert(data, View)

    def move_to_json(self, move: Move) -> Json:
        return msgspec.to_builtins(move) if move else ()

    def move_from_json(self, data: Json) -> Move:
        return () if data is None else read_commands(data)

    def check_move(self, answer: Any) -> Move:
        """Commands are not checked as they are made, so each goes through its JSON form."""
        if answer is None or (isinstance(answer, tuple | list) and not answer):
            return ()
        try:
            return read_commands(msgspec.json.decode(encode(answer)))
        except (NotImplementedError, TypeError, ValueError, RecursionError) as error:
            raise MalformedMoveError(f"A move is a list of commands: {error}.") from None
