"""A stack that marches on a general, and the search for a defence against it.

The search tries a few promising defences, each against every step that the stack could take. So a
defence that it finds is proven, though it can miss one.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from sparring.games.generals.board import Board
from sparring.games.generals.engine.layout import NEUTRAL, NOWHERE, Ints
from sparring.games.generals.moves import Move
from sparring.games.generals.puzzles.marches import HOPELESS, Ground, March, spread
from sparring.games.generals.puzzles.proofs import holds, rate
from sparring.games.generals.view import Mask

MOST_MOVES = 5
"""The longest defence that is looked for."""


@dataclass(frozen=True)
class Siege:
    board: Board
    defender: int
    stack: int
    """NOWHERE once the march is over."""
    field: Mask
    """The tiles that either side may use."""
    visited: tuple[int, ...]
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
    def _unvisited(self) -> Mask:
        free = self.field & (self.ground.owner >= NEUTRAL)
        free[list(self.visited)] = False
        return free

    @cached_property
    def threat(self) -> March:
        """The stack's best march if the defender waits."""
        if self.stack == NOWHERE or self.home == NOWHERE:
            return March(HOPELESS, [])
        return self.ground.march(self._unvisited, self.stack, self.home, self.left)

    def steps(self) -> list[Move]:
        """Every move of the stack after which it could still arrive in time, the best first."""
        if self.stack == NOWHERE:
            return []
        distance = spread(self._unvisited, self.ground.near, self.home, self.left - 1)[1]
        tiles = self.ground.near[self.stack].tolist()
        onward = [tile for tile in tiles if tile != self.stack and distance[tile] < self.left]
        onward.sort(key=lambda tile: ([tile] != self.threat.path[1:2], distance[tile]))
        return [Move(self.stack, tile) for tile in onward]

    def after(self, defence: Move | None, step: Move | None) -> Self:
        board, attacker = self.board.copy(), 1 - self.defender
        going = board.step((step, defence) if self.defender else (defence, step))
        owner, stack = board._planes.owner, NOWHERE
        if going and step and owner[step.source] == owner[step.target] == attacker:
            stack = step.target
        visited = (*self.visited, step.source) if step else self.visited
        return replace(self, board=board, stack=stack, visited=visited, left=self.left - 1)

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
            for defence in self._promising(moves):
                if self._holds(defence, moves):
                    return defence, moves
        return None

    def quickest(self, options: Sequence[Move]) -> list[Move]:
        """Of `options` and the search's own moves, all that begin a shortest defence found."""
        for moves in range(1, MOST_MOVES + 1):
            promising = self._promising(moves)
            if promising or (moves == 1 and self.safe):
                tried = dict.fromkeys([*options, *promising])
                if held := [defence for defence in tried if self._holds(defence, moves)]:
                    return held
        return []

    def _holds(self, defence: Move, moves: int) -> bool:
        return holds(
            self.board._buffer,
            self.defender,
            self.home,
            self.ground.near,
            self.stack,
            self.field,
            self._unvisited,
            self.left,
            self.fogged,
            (defence.source, defence.target, defence.half),
            moves,
        )

    def _promising(self, moves: int) -> list[Move]:
        """`defences`, unless even the best rate of gathering falls short in so few moves."""
        if not self.threat.path:
            return []
        enough = self._interceptions[1][1].max() * moves >= self.threat.margin
        return self.defences() if enough else []

    def defences(self) -> list[Move]:
        """First moves of the marches that put most in the stack's way, and most for each move."""
        if not self.threat.path or (self.fogged and not self._in_sight):
            return []
        targets, scores = self._interceptions
        moves = (
            Move(int(source), int(targets[kind, source]))
            for kind in range(2)
            for source in np.argsort(-scores[kind], kind="stable")[:3]
            if scores[kind, source] > 0
        )
        return list(dict.fromkeys(moves))

    @cached_property
    def _interceptions(self) -> tuple[Ints, Ints]:
        ground, (need, path) = self.ground, self.threat
        need = need if need > 0 else -HOPELESS
        return rate(*ground[:2], self.defender, self.field, ground.near, np.array(path), need)

    @property
    def _in_sight(self) -> bool:
        return bool(self.board._planes.sight[self.defender * len(self.field) + self.stack])
