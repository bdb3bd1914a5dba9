"""The players that keep to one tour, and what they share with `celltree`."""

from abc import abstractmethod
from typing import Any, NamedTuple

import numpy as np

from sparring.core.kernels import kernel
from sparring.core.overlay import Overlay
from sparring.games.snake import engine
from sparring.games.snake.bots.compiled import PlanningBot
from sparring.games.snake.bots.safe import Safe
from sparring.games.snake.engine import CELLS, FRUIT, HEAD, HEIGHT, LENGTH, WIDTH, Board, Ints
from sparring.games.snake.kit.tour_search import find_tour, new_tour_workspace
from sparring.games.snake.kit.tours import CORNER, along, follow, in_loop, zigzag


class _OffTourError(Exception):
    """No tour was found that the body lies along."""


class TourBot(PlanningBot):
    """In a position that others have played into, it plays as `safe` until it finds a tour."""

    tour: Ints

    @abstractmethod
    def memory_for(self, board: Board, tour: Ints) -> Any:
        """The memory for a snake that lies along `tour`."""

    def first_tour(self, board: Board) -> Ints | None:
        tour = along(board, zigzag(board.item(WIDTH), board.item(HEIGHT)))
        return self.searched_tour(board) if tour is None else tour

    def searched_tour(self, board: Board) -> Ints | None:
        tour = np.empty(board[CELLS], np.int32)
        return (
            tour if find_tour(board, new_tour_workspace(board), self.seed % 2**63, tour) else None
        )

    def new_memory(self, board: Board) -> Any:
        if (tour := self.first_tour(board)) is None:
            raise _OffTourError
        self.tour = tour
        return self.memory_for(board, tour)

    def run(self, board: Board, fruit_seed: int, log: Ints) -> int:
        try:
            return super().run(board, fruit_seed, log)
        except _OffTourError:
            self.memory = None
            return Safe().run(board, fruit_seed, log[:1])

    def overlay(self) -> Overlay:
        if self.memory is None:
            return Overlay(text="It finds no tour that this body lies along, and plays safe.")
        return self.describe()

    def describe(self) -> Overlay:
        return Overlay(text="It follows its tour.", data={"tour": self.tour})


class Zigzag(TourBot):
    """Follows the fixed zigzag tour. It always wins, slowly."""

    def memory_for(self, board: Board, tour: Ints) -> Ints:
        return tour

    @staticmethod
    @kernel
    def play_on(board: Board, memory: Ints, fruit_seed: int, log: Ints) -> int:
        return engine.play_on(follow, memory, board, fruit_seed, log)


class Hamiltonian(Zigzag):
    """Finds a tour of the board, a new one each game, and follows it. It always wins, slowly."""

    def first_tour(self, board: Board) -> Ints | None:
        tour = self.searched_tour(board)
        return super().first_tour(board) if tour is None else tour


class _IndexedTour(NamedTuple):
    tour: Ints
    places: Ints
    """By cell: how far along the tour it lies."""


@kernel
def _cut(board: Board, indexed: _IndexedTour) -> int:
    """The move that gets furthest along the tour, and passes neither the fruit nor the tail.

    So the body stays in the tour's order, and the next cell on the tour is free or is the tail.
    """
    best, most = follow(board, indexed.tour), 1
    # The gaps that a cut leaves cost more than it gains once the board is half full.
    if 2 * board[LENGTH] >= board[CELLS]:
        return best
    if board[CELLS] & 1 and in_loop(board, board[FRUIT]) == in_loop(board, CORNER):
        return best  # With gaps in the body, the tail might block that place on every lap.
    places, lap = indexed.places, board[CELLS] & ~1
    here, tail = places[board[HEAD]], places[engine.segment(board, board[LENGTH] - 1)]
    # One cell short of a lap is a step backwards, after which the tour would need a reversal.
    limit = min((places[board[FRUIT]] - here) % lap, (tail - here - 1) % lap, lap - 2)
    for direction in range(4):
        if engine.is_safe(board, direction):
            gain = (places[engine.neighbour(board, board[HEAD], direction)] - here) % lap
            if most < gain <= limit:
                best, most = direction, gain
    return best


class Shortcut(TourBot):
    """Cuts across its tour, but never past its tail. It always wins."""

    def memory_for(self, board: Board, tour: Ints) -> _IndexedTour:
        places, cell = np.zeros_like(tour), in_loop(board, CORNER)
        for place in range(len(tour) & ~1):
            places[cell], cell = place, tour.item(cell)
        return _IndexedTour(tour, places)

    @staticmethod
    @kernel
    def play_on(board: Board, memory: _IndexedTour, fruit_seed: int, log: Ints) -> int:
        return engine.play_on(_cut, memory, board, fruit_seed, log)

    def describe(self) -> Overlay:
        cuts = self.tour[self.board[HEAD]] != in_loop(self.board, self.after.item(HEAD))
        text = "It cuts across its tour." if cuts else "It follows its tour."
        return Overlay(text=text, data={"tour": self.tour})
