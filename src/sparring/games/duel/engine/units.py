"""Units and axes, and the ranges that numbers from outside must lie in.

Metres, seconds and degrees. Axes are right-handed, as in WebXR, three.js and Godot, and **each
duellist has their own frame**: the origin is on the floor at the centre of their podium, +x is
to their right, +y is up, and the opponent is toward -z.

Every range is closed at both ends, so it also keeps out NaN and infinity.
"""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta

Coordinate: TypeAlias = Annotated[float, Meta(ge=-1000, le=1000)]
Vector: TypeAlias = tuple[Coordinate, Coordinate, Coordinate]
Time: TypeAlias = Annotated[float, Meta(ge=0, le=1e10)]
"""Seconds on the world's clock, which may start anywhere."""
Duration: TypeAlias = Annotated[float, Meta(ge=0, le=60)]
Radius: TypeAlias = Annotated[float, Meta(ge=0, le=2)]
Speed: TypeAlias = Annotated[float, Meta(gt=0, le=10_000)]
Count: TypeAlias = Annotated[int, Meta(ge=0, le=10_000)]
Id: TypeAlias = Annotated[int, Meta(ge=0, le=2**53)]
"""Names one weapon, shot or barrier. No two things of a match share one."""
Name: TypeAlias = Annotated[str, Meta(min_length=1, max_length=40)]
Colour: TypeAlias = Annotated[str, Meta(pattern=r"^#[0-9a-fA-F]{6}\Z")]
Who: TypeAlias = Literal["me", "foe"]
"""As the receiver of the message would say it."""
Side: TypeAlias = Literal["left", "right"]

SIDES: tuple[Side, Side] = ("left", "right")
ZERO: Vector = (0.0, 0.0, 0.0)
