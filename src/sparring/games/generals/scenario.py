"""A starting position, with the variant of the rules that it is played under."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, Literal, TypeAlias, get_args

import msgspec

from sparring.core.errors import SparringError, unknown

MAX_SIDE = 128
MAX_PLAYERS = 16
LATEST_VERSION = 20
"""Of the replays that can be played."""
DEFAULT_VERSION = 18
"""That which matches are played by. Later ones differ only in Defection."""
MAX_ARMY = 1_000_000_000  # Leaves room in 32 bits for all the growth of the longest game.

Rules: TypeAlias = Literal["classic", "competition"]
"""Those of generals.io itself, or those of the generals.bot competition."""
DEATHTOUCH_TURN = 800
"""Under the competition's rules, from this half-turn on any move onto a general kills."""
DRAW_TURN = 1200
"""Under the competition's rules, a game that gets this far is a draw."""
_ONLY_CLASSIC = "modifiers", "swamps", "deserts", "lights", "lookouts", "observatories", "tunnels"


class Modifier(IntEnum):
    """The game's optional rules, by the numbers that replays give them."""

    LEAPFROG = 0
    CITY_STATE = 1
    MISTY_VEIL = 2
    CRYSTAL_CLEAR = 3
    SILENT_WAR = 4
    DEFENSELESS = 5
    WATCHTOWER = 6
    TORUS = 7
    FADING_SMOG = 8
    DEFECTION = 9
    SLIPPERY = 10
    CHESS_CLOCK = 11


class Scenario(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """All that is needed to set up a board. A tile is `row * width + column`.

    Making one checks it, and raises `SparringError` with the cause.
    """

    width: int
    height: int
    generals: Sequence[int | None]
    """One a player. A player with none starts dead."""
    mountains: Sequence[int] = ()
    cities: Sequence[int] = ()
    city_armies: Sequence[int] = ()
    teams: Sequence[int] | None = None
    neutrals: Sequence[int] = ()
    neutral_armies: Sequence[int] = ()
    swamps: Sequence[int] = ()
    deserts: Sequence[int] = ()
    lights: Sequence[int] = ()
    lookouts: Sequence[int] = ()
    observatories: Sequence[int] = ()
    tunnels: Sequence[int] = ()
    tunnel_limits: Sequence[int] = ()
    modifiers: Sequence[int] = ()
    version: int = DEFAULT_VERSION
    """The replay version whose move order and growth apply."""
    strongholds: Sequence[int] = ()
    """They play as ordinary tiles, and take the place of an obstacle."""
    rules: Rules = "classic"

    @property
    def players(self) -> int:
        """The number of players."""
        return len(self.generals)

    def replace(self, **changes: Any) -> "Scenario":
        """A copy with other values for these fields, which is checked as a new one is."""
        return Scenario(**msgspec.structs.asdict(self) | changes)

    def __post_init__(self) -> None:
        self._check_size()
        self._check_tiles()
        self._check_amounts()
        self._check_rules()

    def _check_size(self) -> None:
        if not (1 <= self.width <= MAX_SIDE and 1 <= self.height <= MAX_SIDE):
            raise SparringError(
                f"The map is {self.width}×{self.height}, but a side must be 1 to {MAX_SIDE} tiles."
            )
        if not 2 <= self.players <= MAX_PLAYERS:
            raise SparringError(f"A game has 2 to {MAX_PLAYERS} players, not {self.players}.")
        if self.teams is not None and len(self.teams) != self.players:
            raise SparringError(f"There are {len(self.teams)} teams for {self.players} players.")

    def _check_tiles(self) -> None:
        generals = [tile for tile in self.generals if tile is not None]
        for what, tiles in (
            ("A general", generals),
            ("A mountain", self.mountains),
            ("A city", self.cities),
            ("A neutral army", self.neutrals),
            ("A swamp", self.swamps),
            ("A desert", self.deserts),
            ("A light", self.lights),
            ("A lookout", self.lookouts),
            ("An observatory", self.observatories),
            ("A tunnel", self.tunnels),
            ("A stronghold", self.strongholds),
        ):
            for tile in (min(tiles), max(tiles)) if tiles else ():
                if not 0 <= tile < self.width * self.height:
                    raise SparringError(
                        f"{what} is on tile {tile}, off the {self.width}×{self.height} map."
                    )
        if len(set(generals)) < len(generals):
            raise SparringError("Two generals are on the same tile.")

    def _check_amounts(self) -> None:
        for what, tiles, unit, amounts in (
            ("cities", self.cities, "garrisons", self.city_armies),
            ("neutral tiles", self.neutrals, "neutral armies", self.neutral_armies),
            ("tunnels", self.tunnels, "tunnel limits", self.tunnel_limits),
        ):
            if len(tiles) != len(amounts):
                raise SparringError(f"There are {len(tiles)} {what} but {len(amounts)} {unit}.")
        if sum(map(abs, [*self.city_armies, *self.neutral_armies])) > MAX_ARMY:
            raise SparringError(f"The neutral armies add up to more than {MAX_ARMY:,}.")
        if not all(0 <= limit <= MAX_ARMY for limit in self.tunnel_limits):
            raise SparringError(f"A tunnel's limit must be 0 to {MAX_ARMY:,}.")

    def _check_rules(self) -> None:
        if not 1 <= self.version <= LATEST_VERSION:
            raise SparringError(
                f"Replay version {self.version} is unknown; 1 to {LATEST_VERSION} are supported."
            )
        for modifier in self.modifiers:
            if not 0 <= modifier < len(Modifier):
                raise SparringError(f"Modifier {modifier} is unknown.")
        if self.rules not in get_args(Rules):
            raise unknown("rule set", self.rules, get_args(Rules))
        if self.rules == "competition":
            self._check_competition()

    def _check_competition(self) -> None:
        if self.players != 2 or (self.teams and self.teams[0] == self.teams[1]):
            raise SparringError("The competition's rules are for one player against one other.")
        for name in _ONLY_CLASSIC:
            if getattr(self, name):
                raise SparringError(f"The competition's rules have no {name}.")
