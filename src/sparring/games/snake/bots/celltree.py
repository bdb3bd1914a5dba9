"""The fastest of the players that cannot lose.

It always holds a tour that its body lies along, and it does only two things:

- It steps along that tour. The next cell is free or is the tail, and the fruit comes a step nearer.
- It takes a whole route to the fruit, which it has played through on a copy of the board. The route
  is no longer than the way along the tour, and a new tour has been found for the body at its end.

So it never crashes, and it needs less than one lap for each fruit, so it never stalls. None of this
rests on how routes are found or chosen: `beam_search` finds them, and they are chosen by their
length and by how far the next fruit is likely to be afterwards.
"""

from typing import Any, NamedTuple

import numpy as np

from sparring.core.kernels import kernel
from sparring.core.overlay import Overlay
from sparring.games.snake import engine
from sparring.games.snake.bots.touring import Shortcut
from sparring.games.snake.engine import (
    CELLS,
    FRUIT,
    HEAD,
    HEIGHT,
    LENGTH,
    NOWHERE,
    PLAYING,
    STATUS,
    WIDTH,
    WON,
    Board,
    Ints,
)
from sparring.games.snake.kit import beam_search
from sparring.games.snake.kit.tour_search import TourWorkspace, find_tour, new_tour_workspace
from sparring.games.snake.kit.tours import follow

_ROUTES, _CROWD = 256, 800
"""The width of the beam, and how many routes the cells of the board share between them."""
_SHORT = 15
"""A shorter snake fits a tour almost however it lies, and may make any move."""
_DETOUR = 6
"""How much longer than the best so far a route may be, and still be looked at."""
_NEXT_WALK_WEIGHT = 2.0
"""The weight of the next walk. It is above 1 because a tidy body also shortens the ones after."""
_PATIENCE = 4
"""Steps along the tour after a search that found nothing."""
_WAITING = -2
_STEPS_LEFT, _REST = range(2)


class Memory(NamedTuple):
    tour: Ints
    """The one for the body as it will be at the end of `route`."""
    route: Ints
    """The cells that the head is to enter, the last one first."""
    counts: Ints
    beam: beam_search.Beam
    work: TourWorkspace
    copy: Board
    candidate: Ints
    reached: Ints
    queue: Ints


@kernel
def _choose(board: Board, memory: Memory) -> int:
    counts = memory.counts
    if not counts[_STEPS_LEFT] and not counts[_REST]:
        counts[_STEPS_LEFT] = _plan(board, memory)
        counts[_REST] = 0 if counts[_STEPS_LEFT] else _PATIENCE
    if counts[_STEPS_LEFT]:
        counts[_STEPS_LEFT] -= 1
        return engine.direction_to(board, board[HEAD], memory.route[counts[_STEPS_LEFT]])
    counts[_REST] = 0 if memory.tour[board[HEAD]] == board[FRUIT] else counts[_REST] - 1
    return follow(board, memory.tour)


@kernel
def _plan(board: Board, memory: Memory) -> int:
    """Take the best route that is found, with its tour, and return its length; or 0."""
    beam, freely = memory.beam, board[LENGTH] < _SHORT
    limit, cell = 0, board[HEAD]
    while cell != board[FRUIT]:
        limit, cell = limit + 1, memory.tour[cell]
    crowding = max(1, _CROWD // board[CELLS])
    beam_search.begin(board, beam, freely)
    routes, time, steps, least = 1, 0, 0, np.inf
    while routes and time < limit:
        time += 1
        routes = beam_search.grow(board, beam, routes, time, limit, freely, crowding)
        for route in range(routes):
            if beam.ends[time, route] != board[FRUIT] or not _simulate(board, memory, time, route):
                continue
            won = memory.copy[STATUS] == WON
            cost = time + (
                0.0 if won else _NEXT_WALK_WEIGHT * _next_walk(memory.copy, memory, freely)
            )
            if cost < least and (won or find_tour(memory.copy, memory.work, 0, memory.tour)):
                steps, least, limit = time, cost, min(limit, time + _DETOUR)
                for index in range(time):
                    memory.route[index] = memory.candidate[index]
    return steps


@kernel
def _simulate(board: Board, memory: Memory, length: int, route: int) -> bool:
    """Play a route of the beam on `memory.copy`. The rules say whether it is safe."""
    copy, cells = memory.copy, memory.candidate
    for index in range(length):
        cells[index] = memory.beam.ends[length - index, route]
        route = memory.beam.parents[length - index, route]
    for index in range(len(board)):
        copy[index] = board[index]
    for index in range(length - 1, -1, -1):
        status = engine.step(copy, engine.direction_to(copy, copy[HEAD], cells[index]), 0)
        if copy[HEAD] != cells[index] or (status != PLAYING and status != WON):
            return False
    return True


@kernel
def _next_walk(board: Board, memory: Memory, freely: bool) -> float:
    """The mean number of moves to a free cell, waiting wherever the body is still in the way."""
    reached, queue, cells = memory.reached, memory.queue, board[CELLS]
    for cell in range(cells):
        reached[cell] = NOWHERE
    reached[board[HEAD]], queue[0] = 0, board[HEAD]
    done, queued, time, total, missing = 0, 1, 0, 0, cells - board[LENGTH]
    while missing:
        time += 1
        frontier = queued
        if time < board[LENGTH]:
            freed = engine.segment(board, board[LENGTH] - time)
            if reached[freed] == _WAITING:
                reached[freed], queue[queued] = time, freed
                queued += 1
        for cell in queue[done:frontier]:
            for direction in range(4):
                other = engine.neighbour(board, cell, direction)
                if other == NOWHERE or reached[other] != NOWHERE:
                    continue
                if not (freely or beam_search.is_tree_move(board, cell, direction)):
                    continue
                if engine.stay(board, other) > time:
                    reached[other] = _WAITING
                    continue
                reached[other], queue[queued] = time, other
                queued += 1
                if not engine.stay(board, other):
                    total, missing = total + time, missing - 1
        done = frontier
        if done == queued and time >= board[LENGTH]:
            total, missing = total + missing * time, 0
    return float(total / (cells - board[LENGTH]))


class CellTree(Shortcut):
    """Takes a short way to each fruit, but only if a tour still fits afterwards. It always wins."""

    def memory_for(self, board: Board, tour: Ints) -> Any:
        if _is_odd(board):
            return super().memory_for(board, tour)
        route, counts, candidate, reached, queue = np.zeros((5, board[CELLS]), np.int32)
        beam, work = beam_search.new_beam(board, _ROUTES), new_tour_workspace(board)
        return Memory(tour, route, counts, beam, work, board.copy(), candidate, reached, queue)

    @staticmethod
    def play_on(board: Board, memory: Any, fruit_seed: int, log: Ints) -> int:
        return (Shortcut.play_on if _is_odd(board) else _play_on)(board, memory, fruit_seed, log)

    def describe(self) -> Overlay:
        if not isinstance(self.memory, Memory):
            return super().describe()
        data, left = {"tour": self.tour}, self.memory.counts.item(_STEPS_LEFT)
        if not left:
            return Overlay(text="It holds this tour.", data=data)
        route = [self.board.item(HEAD), *self.memory.route[left::-1].tolist()]
        text = "After this route, its body fits this tour."
        return Overlay(text=text, paths={"route": route}, data=data)


@kernel
def _play_on(board: Board, memory: Memory, fruit_seed: int, log: Ints) -> int:
    return engine.play_on(_choose, memory, board, fruit_seed, log)


def _is_odd(board: Board) -> bool:
    """Such a board cannot be cut into blocks, so there it plays as `shortcut`."""
    return bool((board.item(WIDTH) | board.item(HEIGHT)) & 1)
