"""Moving at random."""

from random import Random

from sparring.games.duel.messages import Grab, Lean, Look, Move, Reach, Throw, Trigger, View
from sparring.games.duel.units import SIDES, Vector


def random_commands(view: View, rng: Random) -> Move:
    """About nine times a second, one command."""
    if rng.random() > 0.1:
        return ()

    def around(x: float, y: float, z: float, spread: float) -> Vector:
        x, y, z = (round(middle + rng.uniform(-spread, spread), 2) for middle in (x, y, z))
        return x, y, z

    time, hand = view.time, rng.choice(SIDES)
    commands = (
        Lean(time, around(0, 1.5, 0, 0.5)),
        Look(time, around(0, 1.5, -2, 1)),
        Reach(time, hand, around(0, 1.4, 0, 0.7), around(0, 1.3, -5, 0.5)),
        Grab(time, hand),
        Trigger(time, hand),
        Throw(time, hand),
    )
    return tuple(rng.choices(commands, (1, 1, 3, 5, 3, 0.3)))
