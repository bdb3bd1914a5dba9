"""What the kit's searches answer with."""

from dataclasses import dataclass

from sparring.games.generals.moves import Move


@dataclass(frozen=True, slots=True)
class Plan:
    """Moves that bring army onto one tile."""

    moves: tuple[Move, ...]
    """The moves, in the order in which to play them. There is at least one."""
    army: int
    """What we should hold on the target afterwards. At 0 or less, it is not taken."""
    route: tuple[int, ...]
    """The branch that the largest stack is on, from its first tile to the target."""

    @property
    def target(self) -> int:
        """The tile on which the moves end."""
        return self.moves[-1].target


@dataclass(frozen=True, slots=True)
class Threat:
    """An attack that takes our general if we do nothing."""

    route: tuple[int, ...]
    """The tiles that its largest stack crosses, from its own to our general."""
    moves: int
    """The number of moves that the attack needs. We have as many to stop it."""
    excess: int
    """The army that we lack."""
    defence: Plan | None
    """The shortest gather that stops it, or else the largest."""
    holds: bool
    """Whether `defence` is enough."""
