"""Playing a plan over several half-turns."""

from collections import deque

from sparring.games.generals.kit.plans import Plan
from sparring.games.generals.kit.tools import Kit
from sparring.games.generals.moves import Move

_SLACK = 2  # In army: a guess at the fog may always be this far out.


class MoveQueue:
    """The rest of a plan, which is dropped as soon as it has gone stale.

    It is stale once one of its moves could not be made, it would no longer take a target that it
    was to take, or it would end with less army than promised, by more than `tolerance` of that.
    """

    def __init__(self, kit: Kit, tolerance: float = 0.3) -> None:
        self._kit, self._tolerance = kit, tolerance
        self._moves: deque[Move] = deque()
        self.plan: Plan | None = None
        """The plan under way."""

    def __len__(self) -> int:
        return len(self._moves)

    def start(self, plan: Plan | None) -> Move | None:
        """Follow `plan`, in place of any other, and return its first move."""
        self.plan, self._moves = plan, deque(plan.moves if plan else ())
        return self.next()

    def next(self) -> Move | None:
        """The move for this half-turn, after `Kit.update`. None if the plan is done or stale."""
        if self.plan and self._moves and self._holds(self.plan.army):
            return self._moves.popleft()
        self.clear()
        return None

    def clear(self) -> None:
        """Drop the plan."""
        self.plan = None
        self._moves.clear()

    def _holds(self, promised: int) -> bool:
        army = self._kit.outcome(self._moves)
        if army is None or army <= 0 < promised:
            return False
        return army >= promised - max(_SLACK, self._tolerance * abs(promised))
