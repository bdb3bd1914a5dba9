"""A stack that marches on a general, and the search for a defence against it.

The search tries a few promising defences, each against every step that the stack could take. So a
defence that it finds is proven, though it can miss one.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from sparring.core.kernels import allocating
from sparring.games.generals.board import Board
from sparring.games.generals.engine.layout import NEUTRAL, NOWHERE, Ints
from sparring.games.generals.moves import Move
from sparring.games.generals.puzzles.marches import HOPELESS, Ground, March, beside, spread
from sparring.games.generals.view import Mask

MOST_MOVES = 5
"""The longest defence that is looked for."""
_REACH = 7


@dataclass(frozen=True)
class Siege:
    board: Board
    defender: int
    stack: int
    """NOWHERE once the march is over."""
    field: Mask
    """The tiles that either side may use."""
    trodden: tuple[int, ...]
    left: int
    """Half-turns."""
    fogged: bool = True
    """Whether the defender can answer only a stack that is in sight."""

    @cached_property
    def ground(self) -> Ground:
        return Ground.of(self.board)

    @cached_property
    def home(self) -> int:
        return int(self.board.generals[self.defender])

    @cached_property
    def _untrodden(self) -> Mask:
        free = self.field & (self.ground.owner >= NEUTRAL)
        free[list(self.trodden)] = False
        return free

    @cached_property
    def threat(self) -> March:
        """The stack's best march if the defender waits."""
        if self.stack == NOWHERE or self.home == NOWHERE:
            return March(HOPELESS, [])
        return self.ground.march(self._untrodden, self.stack, self.home, self.left)

    def steps(self) -> list[Move]:
        """Every move of the stack after which it could still arrive in time, the best first."""
        if self.stack == NOWHERE:
            return []
        free, width = self._untrodden, self.ground.width
        distance = spread(free, width, self.home, self.left - 1)[1]
        tiles = (beside(width, len(free), self.stack, direction) for direction in range(4))
        onward = [tile for tile in tiles if tile != NOWHERE and distance[tile] < self.left]
        onward.sort(key=lambda tile: ([tile] != self.threat.path[1:2], distance[tile]))
        return [Move(self.stack, tile) for tile in onward]

    def after(self, defence: Move | None, step: Move | None) -> Self:
        board, attacker = self.board.copy(), 1 - self.defender
        going = board.step((step, defence) if self.defender else (defence, step))
        owner, stack = board._planes.owner, NOWHERE
        if going and step and owner[step.source] == owner[step.target] == attacker:
            stack = step.target
        trodden = (*self.trodden, step.source) if step else self.trodden
        return replace(self, board=board, stack=stack, trodden=trodden, left=self.left - 1)

    @property
    def lost(self) -> bool:
        return not self.board.alive[self.defender]

    @property
    def safe(self) -> bool:
        """Whether waiting is enough from here on."""
        return not self.lost and self.threat.margin <= 0

    def rescue(self) -> tuple[Move, int] | None:
        """The first move of the shortest defence found, and the most moves that it can take."""
        for moves in range(1, MOST_MOVES + 1):
            for defence in self._hopeful(moves, 3, 3):
                if self._holds(defence, moves):
                    return defence, moves
        return None

    def _holds(self, defence: Move, moves: int) -> bool:
        for step in self.steps():
            then = self.after(defence, step)
            if not then.safe and not any(
                then._holds(onward, moves - 1) for onward in then._hopeful(moves - 1, 2, 1)
            ):
                return False
        return True

    def _hopeful(self, moves: int, large: int, quick: int) -> list[Move]:
        """`defences`, unless even the best rate of gathering falls short in so few moves."""
        if moves == 0 or not self.threat.path:
            return []
        enough = self._interceptions[1][1].max() * moves >= self.threat.margin
        return self.defences(large, quick) if enough else []

    def defences(self, large: int, quick: int) -> list[Move]:
        """First moves of the marches that put most in the stack's way, and most for each move."""
        if not self.threat.path or (self.fogged and not self._in_sight):
            return []
        targets, scores = self._interceptions
        sources = [*np.argsort(-scores[0], kind="stable")[:large]]
        sources += [*np.argsort(-scores[1], kind="stable")[:quick]]
        kinds = [0] * large + [1] * quick
        moves = (
            Move(int(source), int(targets[kind, source]))
            for kind, source in zip(kinds, sources, strict=True)
            if scores[kind, source] > 0
        )
        return list(dict.fromkeys(moves))

    @cached_property
    def _interceptions(self) -> tuple[Ints, Ints]:
        ground, (need, path) = self.ground, self.threat
        worth = np.where(ground.owner == self.defender, ground.army, -ground.army)
        free = self.field & (ground.owner >= NEUTRAL)
        return _rate(worth, free, ground.width, np.array(path), need if need > 0 else -HOPELESS)

    @property
    def _in_sight(self) -> bool:
        return bool(self.board._planes.sight[self.defender * len(self.field) + self.stack])


@allocating
def _rate(worth: Ints, free: Mask, width: int, path: Ints, need: int) -> tuple[Ints, Ints]:
    """For each tile, its best first step towards `path` and that step's score, by two measures.

    One is the army brought, up to `need`, with the shorter way first. The other is army a move.
    """
    targets, scores = np.zeros((2, len(worth)), np.int64), np.zeros((2, len(worth)))
    spare, gathered = worth - 1, np.zeros(len(worth), np.int64)
    for tile in path:  # What already stands in the way adds nothing, unless the stack goes round.
        spare[tile] = min(spare[tile], max(spare[tile] // 2, 0))
    for index in range(len(path) - 1, -1, -1):
        # A chaser strikes before the stack moves on, but nothing comes after a fallen general.
        deadline = index + (index < len(path) - 1)
        near, steps = spread(free, width, path[index], min(deadline, _REACH))
        gathered[path[index]] = 0
        for tile in near[1:]:
            onward, best = NOWHERE, HOPELESS
            for direction in range(4):
                other = beside(width, len(worth), tile, direction)
                if other != NOWHERE and steps[other] == steps[tile] - 1 and gathered[other] > best:
                    onward, best = other, gathered[other]
            gathered[tile] = best + spare[tile]
            if worth[tile] > 1 and gathered[tile] > 0:
                measures = (
                    min(gathered[tile], need) - steps[tile] / 16,
                    gathered[tile] / steps[tile],
                )
                for kind in range(2):
                    if measures[kind] > scores[kind, tile]:
                        scores[kind, tile], targets[kind, tile] = measures[kind], onward
    return targets, scores
