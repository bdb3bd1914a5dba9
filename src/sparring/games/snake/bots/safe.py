"""A player that never dies, though it may stall.

It always has a way from its head to its tail through free cells. That way and the body make a loop,
so a step along it leaves such a way again, whether or not it eats.
"""

from typing import NamedTuple

import numpy as np

from sparring.core.chance import draw
from sparring.core.kernels import kernel
from sparring.core.overlay import Overlay
from sparring.games.snake import engine
from sparring.games.snake.bots.compiled import PlanningBot
from sparring.games.snake.bots.simple import toward_fruit
from sparring.games.snake.engine import CELLS, FRUIT, HEAD, LENGTH, MOVES, NOWHERE, Board, Ints

_FLOODS, _STEPS_LEFT = range(2)


class Mind(NamedTuple):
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
def _choose(board: Board, mind: Mind) -> int:
    if not mind.counts[_STEPS_LEFT]:
        mind.counts[_STEPS_LEFT] = _route_to_fruit(board, mind)
    if not mind.counts[_STEPS_LEFT]:
        return _bide_time(board, mind)
    mind.counts[_STEPS_LEFT] -= 1
    return engine.direction_to(board, board[HEAD], mind.route[mind.counts[_STEPS_LEFT]])


@kernel
def _route_to_fruit(board: Board, mind: Mind) -> int:
    """The length of a shortest route, or 0 if that would cut the head off from the tail."""
    mind.counts[_FLOODS] += 1
    steps, cell = _flood(board, mind, board[HEAD], board[FRUIT], NOWHERE), board[FRUIT]
    for index in range(steps):
        mind.route[index], cell = cell, mind.came_from[cell]
    return steps if steps and _way_to_tail(board, mind, steps) else 0


@kernel
def _bide_time(board: Board, mind: Mind) -> int:
    """Take the long way to the tail, which packs the body. A little chance breaks up cycles."""
    best, most = toward_fruit(board, 0), 0
    for direction in range(4):
        if engine.is_safe(board, direction):
            mind.route[0] = engine.neighbour(board, board[HEAD], direction)
            way = _way_to_tail(board, mind, 1)
            worth = 2 * way + draw(mind.seed, 4 * board[MOVES] + direction, 8)
            if way and worth > most:
                best, most = direction, worth
    return best


@kernel
def _way_to_tail(board: Board, mind: Mind, steps: int) -> int:
    """How far the tail is from the head after a route of that many steps; 0 if out of reach."""
    length = board[LENGTH] + (mind.route[0] == board[FRUIT])
    if length <= 2 or length == board[CELLS]:
        return 1
    mind.counts[_FLOODS] += 1
    for index in range(min(steps, length - 1)):
        mind.seen[mind.route[index]] = mind.counts[_FLOODS]
    tail = mind.route[length - 1] if length <= steps else engine.segment(board, length - 1 - steps)
    return _flood(board, mind, mind.route[0], tail, steps + board[LENGTH] - length)


@kernel
def _flood(board: Board, mind: Mind, origin: int, goal: int, left_behind: int) -> int:
    """The moves from `origin` to `goal`, or 0, once the tail has left that many cells behind.

    With `NOWHERE` for that, `origin` is the head, and the tail moves on as the flood spreads.
    """
    seen, depth, queue, flood = mind.seen, mind.depth, mind.queue, mind.counts[_FLOODS]
    seen[origin], depth[origin], queue[0] = flood, 0, origin
    done, queued, moving = 0, 1, left_behind == NOWHERE
    while done < queued:
        cell = queue[done]
        done += 1
        for direction in range(4):
            other = engine.neighbour(board, cell, direction)
            if other == NOWHERE or seen[other] == flood:
                continue
            if moving and cell == origin and not engine.is_safe(board, direction):
                continue
            mind.came_from[other] = cell
            if other == goal:
                return int(depth[cell] + 1)
            if engine.stay(board, other) <= (depth[cell] + 1 if moving else left_behind):
                seen[other], depth[other], queue[queued] = flood, depth[cell] + 1, other
                queued += 1
    return 0


class Safe(PlanningBot):
    """Takes the fruit only if its tail stays within reach. It never dies, but it may stall."""

    mind: Mind

    def new_mind(self, board: Board) -> Mind:
        return Mind(self.seed % 2**63, *np.zeros((6, board[CELLS]), np.int32))

    @staticmethod
    @kernel
    def play_on(board: Board, mind: Mind, luck: int, log: Ints) -> int:
        return engine.play_on(_choose, mind, board, luck, log)

    def overlay(self) -> Overlay:
        if not (left := self.mind.counts.item(_STEPS_LEFT)):
            eats = self.mind.route[0] == self.board[FRUIT] == self.after[HEAD]
            return Overlay(text="It eats." if eats else "No safe route: it trails its tail.")
        route = [self.board.item(HEAD), *self.mind.route[left::-1].tolist()]
        return Overlay(text="Its tail stays within reach after this meal.", paths={"route": route})
