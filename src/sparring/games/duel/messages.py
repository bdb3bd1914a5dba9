"""All that passes between a world and a duellist: events one way, commands the other.

Units and axes are those of `units`: every vector is in the frame of the duellist who receives or
sends the message. In JSON a message is an object whose `type` is its class name in lower case.
Each carries the `time` at which it happened, so one that comes late or out of order does no harm.
"""

import math
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
from msgspec import Meta, Struct

from sparring.core.errors import MalformedMoveError
from sparring.games.duel.engine import body
from sparring.games.duel.engine.units import (
    ZERO,
    Count,
    Duration,
    Id,
    Name,
    Radius,
    Side,
    Speed,
    Time,
    Vector,
    Who,
)
from sparring.games.duel.engine.vectors import along
from sparring.games.duel.weapons import Weapon

MAX_COMMANDS = 32
"""In one move."""


class Message(Struct, frozen=True, tag=str.lower, forbid_unknown_fields=True, gc=False):
    time: Time


class Began(Message, frozen=True):
    """A match begins. Whatever was known of an earlier one is forgotten."""

    weapons: Annotated[tuple[Weapon, ...], Meta(max_length=64)] = ()
    """If there are none, the built-in weapons are meant."""
    distance: Annotated[float, Meta(ge=2, le=50)] = 5.0
    """The centre of the opponent's podium is at (0, 0, -distance)."""
    podium: Annotated[float, Meta(ge=0.2, le=1.5)] = body.PODIUM_RADIUS
    """How far the head may be from the podium's axis."""
    slots: Annotated[tuple[Vector, ...], Meta(max_length=32)] = ()
    """Where barriers can stand."""
    health: Count = 100
    """At the start of each round."""


class Bell(Message, frozen=True):
    """A new phase begins. It clears all weapons, shots and barriers; `fight` restores health."""

    phase: Literal["intro", "fight", "pause", "over"]
    round: Count = 1
    until: Time | None = None
    wins: tuple[Count, Count] = (0, 0)
    """Rounds won by the receiver, and by the opponent."""
    winner: Who | None = None
    """Of the round in a `pause`, of the match when it is `over`. None for a draw."""


class Moved(Message, frozen=True):
    """Where a body is. `gaze` and the aims are directions."""

    who: Who
    head: Vector
    gaze: Vector
    left: Vector
    left_aim: Vector
    right: Vector
    right_aim: Vector


class Spawned(Message, frozen=True):
    """A weapon appeared beside the podium of `who`, and floats there."""

    id: Id
    who: Who
    weapon: Name
    position: Vector


class Grabbed(Message, frozen=True):
    """`who` has taken the weapon `id` in that hand."""

    id: Id
    who: Who
    hand: Side
    weapon: Name


class Used(Message, frozen=True):
    """A held weapon fired, stopped a shot or placed a barrier, and has `ammo` left."""

    id: Id
    ammo: Count


class Fired(Message, frozen=True):
    """A shot, a grenade or a thrown weapon is in flight. `at` gives its path.

    Its shape is a capsule of `radius`, from `at(t) + span` to `at(t - trail) - span`.
    """

    id: Id
    who: Who
    weapon: Name
    damage: Count
    radius: Radius
    position: Vector
    velocity: Vector
    life: Duration = 10.0
    acceleration: Vector = ZERO
    coil: tuple[Vector, Vector] = (ZERO, ZERO)
    turns: Annotated[float, Meta(ge=0, le=5)] = 0.0
    span: Vector = ZERO
    trail: Duration = 0.0
    blast: Radius = 0.0
    """If not 0, it stops when its life ends and has this radius for `body.BLAST_SECONDS`."""
    thrown: bool = False

    def at(self, time: float) -> Vector:
        """Where its centre is at `time`, unless something stops it first."""
        t = min(max(time - self.time, 0.0), self.life)
        cos, sin = math.cos(math.tau * self.turns * t), math.sin(math.tau * self.turns * t)
        point = along(self.position, along(self.velocity, self.acceleration, t / 2), t)
        return along(along(point, self.coil[0], cos), self.coil[1], sin)


class Placed(Message, frozen=True):
    """A barrier: a disc that stops the shots of the opponent of `who`, until it is gone."""

    id: Id
    who: Who
    weapon: Name
    position: Vector
    normal: Vector
    radius: Radius
    until: Time


class Hit(Message, frozen=True):
    """The shot `id` hit `who`, and is gone."""

    id: Id
    who: Who
    damage: Count
    health: Count
    position: Vector


class Gone(Message, frozen=True):
    """A weapon, shot or barrier is no more. What is thrown or reflected flies under a new id."""

    id: Id
    cause: Literal[
        "expired", "dropped", "thrown", "destroyed", "shielded", "reflected", "blocked"
    ] = "expired"


class Emoted(Message, frozen=True):
    """`who` has begun the gesture of that name."""

    who: Who
    name: Name


class Lean(Message, frozen=True):
    """Take the head toward `position`, and stop there. The torso follows."""

    position: Vector
    speed: Speed = body.BODY_SPEED


class Look(Message, frozen=True):
    """Turn the head toward the point `at`, and keep it so. `speed` is in degrees a second."""

    at: Vector
    speed: Speed = body.HEAD_TURN


class Reach(Message, frozen=True):
    """Take a hand toward `position`, and keep it pointed at the point `at`."""

    hand: Side
    position: Vector
    at: Vector
    speed: Speed = body.HAND_SPEED


class Grab(Message, frozen=True):
    """Close an empty hand on the nearest weapon within `body.GRAB_RADIUS`, or only on `id`."""

    hand: Side
    id: Id | None = None


class Trigger(Message, frozen=True):
    """Fire a gun once, or place a barrier in the empty slot at which the hand points."""

    hand: Side


class Throw(Message, frozen=True):
    """Let a grenade or an empty weapon fly, at `body.THROW_BOOST` times the hand's velocity."""

    hand: Side


class Drop(Message, frozen=True):
    """Let go of whatever that hand holds."""

    hand: Side


class Emote(Message, frozen=True):
    """Name the gesture that the next movements make, for a caption."""

    name: Name


Event: TypeAlias = (
    Began | Bell | Moved | Spawned | Grabbed | Used | Fired | Placed | Hit | Gone | Emoted
)
Command: TypeAlias = Lean | Look | Reach | Grab | Trigger | Throw | Drop | Emote
Move: TypeAlias = tuple[Command, ...]
"""Most are empty: a body goes on doing what it was last told. The impossible is ignored."""


class View(Struct, frozen=True, gc=False):
    """What has happened since the last step. To join views, join their events."""

    time: float
    events: tuple[Event, ...]


_Move: Any = Annotated[Move, Meta(max_length=MAX_COMMANDS)]


def read_commands(data: Any) -> Move:
    """Check a list of commands in plain JSON values. Raises `MalformedMoveError`."""
    try:
        move: Move = msgspec.convert(data, _Move)
    except msgspec.ValidationError as error:
        raise MalformedMoveError(f"A move is a list of commands: {error}.") from None
    return move
