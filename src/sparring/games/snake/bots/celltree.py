"""The fastest of the players that cannot lose.

It always holds a tour that its body lies along, and it does only two things:

- It steps along that tour. The next cell is free or is the tail, and the fruit comes a step nearer.
- It takes a whole route to the fruit, which it has played through on a copy of the board. The route
  is no longer than the way along the tour, and a new tour has been found for the body at its end.

So it never crashes, and it needs less than one lap for each fruit, so it never stalls. None of this
rests on how routes are found or chosen: `lanes` finds them, and they are chosen by their length and
by how far the next fruit is likely to be afterwards.
"""

from typing import Any, NamedTuple

import numpy as np

from sparring.core.kernels import kernel
from sparring.core.overlay import Overlay
from sparring.games.snake import engine
from sparring.games.snake.bots import lanes
from sparring.games.snake.bots.touring import Shortcut
from sparring.games.snake.bots.tours import follow
from sparring.games.snake.bots.weaving import Loom, new_loom, weave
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

_ROUTES, _CROWD = 256, 800
"""The width of the beam, and how many routes the cells of the board share between them."""
_SHORT = 15
"""A shorter snake fits a tour almost however it lies, and may leave the lanes."""
_DETOUR = 6
"""How much longer than the best so far a route may be, and still be looked at."""
_FORESIGHT = 2.0
"""The weight of the next walk. It is above 1 because a tidy body also shortens the ones after."""
_PATIENCE = 4
"""Steps along the tour after a search that found nothing."""
_WAITING = -2
_STEPS_LEFT, _REST = range(2)


class Mind(NamedTuple):
    tour: Ints
    """The one for the body as it will be at the end of `route`."""
    route: Ints
    """The cells that the head is to enter, the last one first."""
    counts: Ints
    beam: lanes.Beam
    loom: Loom
    trial: Board
    trial_route: Ints
    reached: Ints
    queue: Ints


@kernel
def _choose(board: Board, mind: Mind) -> int:
    counts = mind.counts
    if not counts[_STEPS_LEFT] and not counts[_REST]:
        counts[_STEPS_LEFT] = _plan(board, mind)
        counts[_REST] = 0 if counts[_STEPS_LEFT] else _PATIENCE
    if counts[_STEPS_LEFT]:
        counts[_STEPS_LEFT] -= 1
        return engine.direction_to(board, board[HEAD], mind.route[counts[_STEPS_LEFT]])
    counts[_REST] = 0 if mind.tour[board[HEAD]] == board[FRUIT] else counts[_REST] - 1
    return follow(board, mind.tour)


@kernel
def _plan(board: Board, mind: Mind) -> int:
    """Take the best route that is found, with its tour, and return its length; or 0."""
    beam, freely = mind.beam, board[LENGTH] < _SHORT
    limit, cell = 0, board[HEAD]
    while cell != board[FRUIT]:
        limit, cell = limit + 1, mind.tour[cell]
    crowding = max(1, _CROWD // board[CELLS])
    lanes.begin(board, beam, freely)
    routes, time, steps, least = 1, 0, 0, np.inf
    while routes and time < limit:
        time += 1
        routes = lanes.grow(board, beam, routes, time, limit, freely, crowding)
        for route in range(routes):
            if beam.ends[time, route] != board[FRUIT] or not _try_out(board, mind, time, route):
                continue
            won = mind.trial[STATUS] == WON
            cost = time + (0.0 if won else _FORESIGHT * _next_walk(mind.trial, mind, freely))
            if cost < least and (won or weave(mind.trial, mind.loom, 0, mind.tour)):
                steps, least, limit = time, cost, min(limit, time + _DETOUR)
                for index in range(time):
                    mind.route[index] = mind.trial_route[index]
    return steps


@kernel
def _try_out(board: Board, mind: Mind, length: int, route: int) -> bool:
    """Play a route of the beam on `mind.trial`. The rules say whether it is safe."""
    trial, cells = mind.trial, mind.trial_route
    for index in range(length):
        cells[index] = mind.beam.ends[length - index, route]
        route = mind.beam.parents[length - index, route]
    for index in range(len(board)):
        trial[index] = board[index]
    for index in range(length - 1, -1, -1):
        status = engine.step(trial, engine.direction_to(trial, trial[HEAD], cells[index]), 0)
        if trial[HEAD] != cells[index] or (status != PLAYING and status != WON):
            return False
    return True


@kernel
def _next_walk(board: Board, mind: Mind, freely: bool) -> float:
    """The mean number of moves to a free cell, waiting wherever the body is still in the way."""
    reached, queue, cells = mind.reached, mind.queue, board[CELLS]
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
                if not (freely or lanes.is_lane(board, cell, direction)):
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

    def mind_for(self, board: Board, tour: Ints) -> Any:
        if _is_odd(board):
            return super().mind_for(board, tour)
        route, counts, trial_route, reached, queue = np.zeros((5, board[CELLS]), np.int32)
        beam, loom = lanes.new_beam(board, _ROUTES), new_loom(board)
        return Mind(tour, route, counts, beam, loom, board.copy(), trial_route, reached, queue)

    @staticmethod
    def play_on(board: Board, mind: Any, luck: int, log: Ints) -> int:
        return (Shortcut.play_on if _is_odd(board) else _play_on)(board, mind, luck, log)

    def thought(self) -> Overlay:
        if not isinstance(self.mind, Mind):
            return super().thought()
        data, left = {"tour": self.tour}, self.mind.counts.item(_STEPS_LEFT)
        if not left:
            return Overlay(text="It holds this tour.", data=data)
        route = [self.board.item(HEAD), *self.mind.route[left::-1].tolist()]
        text = "After this route, its body fits this tour."
        return Overlay(text=text, paths={"route": route}, data=data)


@kernel
def _play_on(board: Board, mind: Mind, luck: int, log: Ints) -> int:
    return engine.play_on(_choose, mind, board, luck, log)


def _is_odd(board: Board) -> bool:
    """Such a board cannot be cut into blocks, so there it plays as `shortcut`."""
    return bool((board.item(WIDTH) | board.item(HEIGHT)) & 1)
