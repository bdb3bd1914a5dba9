"""A duellist's shape and limits. The world enforces them, and the brain plans with them.

The head is a sphere. The torso is a capsule from the chest to the hips, and follows from where the
head is: the hips go only part of the way out with it, so the body leans. Hands cannot be hit.
"""

from sparring.games.duel.engine.units import Vector

STEPS_PER_SECOND = 90

PODIUM_RADIUS = 0.6
"""The centre of the head stays within this of the podium's axis."""
LOWEST, STANDING, HIGHEST = 0.9, 1.7, 1.9
"""Heights of the centre of the head."""

HEAD_RADIUS, TORSO_RADIUS = 0.12, 0.17
CHEST_DROP, HIP_DROP, SHOULDER_DROP = 0.32, 0.7, 0.24
"""How far below the head each is."""
HIP_SHARE = 0.7
"""The hips are this share of the head's way out from the podium's axis."""
SHOULDER_WIDTH = 0.19
"""From the middle to either side, along x."""

BODY_SPEED, BODY_ACCELERATION = 2.5, 16.0
HAND_SPEED, HAND_ACCELERATION, REACH = 5.0, 60.0, 0.65
"""All three are measured from the shoulder."""
HEAD_TURN, HAND_TURN = 400.0, 720.0
"""Degrees a second."""
AT_EASE: tuple[Vector, Vector, Vector] = (
    (0.0, STANDING, 0.0),
    (-0.25, 1.2, -0.25),
    (0.25, 1.2, -0.25),
)
"""The head and the hands as a match begins."""

GRAB_RADIUS = 0.15
THROW_BOOST = 2.0
"""What is thrown leaves at this many times the velocity of the hand."""
GRAVITY = 6.0
BLAST_SECONDS = 0.25
EMOTE_SECONDS = 4.0
"""The longest clip, and the length of a match's first and last phases."""


def shoulder(head: Vector, hand: int) -> Vector:
    """`hand` is 0 for the left and 1 for the right."""
    return head[0] + (2 * hand - 1) * SHOULDER_WIDTH, head[1] - SHOULDER_DROP, head[2]
