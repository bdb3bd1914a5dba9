"""What the kit's searches answer with."""

from dataclasses import dataclass

from sparring.games.generals.moves import Move


@dataclass(frozen=True, slots=True)
class Plan:
    """Moves that bring army onto one tile."""

    moves: tuple[Move, ...]
    """In the order in which to play them. There is at least one."""
    army: int
    """What we should hold on the target afterwards. At 0 or less, it is not taken."""
    route: tuple[int, ...]
    """The branch that the largest stack is on, from its first tile to the target."""

    @property
    def target(self) -> int:
        return self.moves[-1].target


@dataclass(frozen=True, slots=True)
class Threat:
    """An attack that takes our general if we do nothing."""

    route: tuple[int, ...]
    """The tiles that its largest stack crosses, from its own to our general."""
    moves: int
    """How many it needs. We have as many."""
    excess: int
    """The army that we lack."""
    defence: Plan | None
    """The shortest gather that stops it, or else the largest."""
    holds: bool
    """Whether `defence` is enough."""
