"""A player that never dies, though it may stall.

It always has a way from its head to its tail through free cells. That way and the body make a loop,
so a step along it leaves such a way again, whether or not it eats.
"""

from typing import Any, NamedTuple

import numpy as np

from sparring.core.chance import draw
from sparring.core.kernels import inlined, kernel
from sparring.core.overlay import Overlay
from sparring.games.snake import engine
from sparring.games.snake.bots.compiled import PlanningBot
from sparring.games.snake.bots.simple import toward_fruit
from sparring.games.snake.engine import CELLS, FRUIT, HEAD, LENGTH, MOVES, NOWHERE, Board, Ints
from sparring.games.snake.kit.walk import ENTER, SKIP, STOP, breadth_first

_FLOODS, _STEPS_LEFT = range(2)


class Memory(NamedTuple):
    seed: int
    counts: Ints
    route: Ints
    """The cells that the head is to enter, the last one first."""
    seen: Ints
    """By cell: the number of the last flood that reached it."""
    depth: Ints
    came_from: Ints
    queue: Ints


@kernel
def _choose(board: Board, memory: Memory) -> int:
    if not memory.counts[_STEPS_LEFT]:
        memory.counts[_STEPS_LEFT] = _route_to_fruit(board, memory)
    if not memory.counts[_STEPS_LEFT]:
        return _chase_tail(board, memory)
    memory.counts[_STEPS_LEFT] -= 1
    return engine.direction_to(board, board[HEAD], memory.route[memory.counts[_STEPS_LEFT]])


@kernel
def _route_to_fruit(board: Board, memory: Memory) -> int:
    """The length of a shortest route, or 0 if that would cut the head off from the tail."""
    memory.counts[_FLOODS] += 1
    steps, cell = _flood(board, memory, board[HEAD], board[FRUIT], NOWHERE), board[FRUIT]
    for index in range(steps):
        memory.route[index], cell = cell, memory.came_from[cell]
    return steps if steps and _way_to_tail(board, memory, steps) else 0


@kernel
def _chase_tail(board: Board, memory: Memory) -> int:
    """Take the long way to the tail, which packs the body. A little chance breaks up cycles."""
    best, most = toward_fruit(board, 0), 0
    for direction in range(4):
        if engine.is_safe(board, direction):
            memory.route[0] = engine.neighbour(board, board[HEAD], direction)
            way = _way_to_tail(board, memory, 1)
            score = 2 * way + draw(memory.seed, 4 * board[MOVES] + direction, 8)
            if way and score > most:
                best, most = direction, score
    return best


@kernel
def _way_to_tail(board: Board, memory: Memory, steps: int) -> int:
    """How far the tail is from the head after a route of that many steps; 0 if out of reach."""
    length = board[LENGTH] + (memory.route[0] == board[FRUIT])
    if length <= 2 or length == board[CELLS]:
        return 1
    memory.counts[_FLOODS] += 1
    for index in range(min(steps, length - 1)):
        memory.seen[memory.route[index]] = memory.counts[_FLOODS]
    tail = (
        memory.route[length - 1] if length <= steps else engine.segment(board, length - 1 - steps)
    )
    return _flood(board, memory, memory.route[0], tail, steps + board[LENGTH] - length)


@kernel
def _flood(board: Board, memory: Memory, origin: int, goal: int, left_behind: int) -> int:
    """The moves from `origin` to `goal`, or 0, once the tail has left that many cells behind.

    With `NOWHERE` for that, `origin` is the head, and the tail moves on as the flood spreads.
    """
    flood = memory.counts[_FLOODS]
    memory.seen[origin], memory.depth[origin] = flood, 0
    end = breadth_first(
        board, origin, memory.queue, _visit, (memory, flood, origin, goal, left_behind)
    )
    return 0 if end == NOWHERE else int(memory.depth[memory.came_from[end]] + 1)


@inlined
def _visit(board: Board, context: Any, cell: int, direction: int, other: int) -> int:
    memory, flood, origin, goal, left_behind = context
    if memory.seen[other] == flood:
        return SKIP
    moving = left_behind == NOWHERE
    if moving and cell == origin and not engine.is_safe(board, direction):
        return SKIP
    memory.came_from[other] = cell
    if other == goal:
        return STOP
    if engine.stay(board, other) > (memory.depth[cell] + 1 if moving else left_behind):
        return SKIP
    memory.seen[other], memory.depth[other] = flood, memory.depth[cell] + 1
    return ENTER


class Safe(PlanningBot):
    """Takes the fruit only if its tail stays within reach. It never dies, but it may stall."""

    memory: Memory

    def new_memory(self, board: Board) -> Memory:
        return Memory(self.seed % 2**63, *np.zeros((6, board[CELLS]), np.int32))

    @staticmethod
    @kernel
    def play_on(board: Board, memory: Memory, fruit_seed: int, log: Ints) -> int:
        return engine.play_on(_choose, memory, board, fruit_seed, log)

    def overlay(self) -> Overlay:
        if not (left := self.memory.counts.item(_STEPS_LEFT)):
            eats = self.memory.route[0] == self.board[FRUIT] == self.after[HEAD]
            return Overlay(text="It eats." if eats else "No safe route: it trails its tail.")
        route = [self.board.item(HEAD), *self.memory.route[left::-1].tolist()]
        return Overlay(text="Its tail stays within reach after this meal.", paths={"route": route})
