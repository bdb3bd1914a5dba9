"""A match at one instant, for drawing. It is in one seat's frame, and pairs are (me, foe)."""

from msgspec import Struct

from sparring.games.duel.engine.units import Side, Vector, Who
from sparring.games.duel.messages import Bell, Fired, Moved, Placed


class Item(Struct, frozen=True):
    """A weapon that floats at `position`, or is held in `hand`."""

    id: int
    who: Who
    weapon: str
    position: Vector
    hand: Side | None
    ammo: int


class Scene(Struct, frozen=True):
    time: float
    bell: Bell
    health: tuple[int, int]
    bodies: tuple[Moved, Moved]
    emotes: tuple[str, str]
    """The gesture that each last named in this phase, or nothing."""
    items: tuple[Item, ...]
    shots: tuple[Fired, ...]
    barriers: tuple[Placed, ...]
