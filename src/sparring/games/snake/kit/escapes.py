"""Whether a snake can stay alive for good.

It can if its head is able to come back to a cell that it has been on, once the tail has left that
cell: it then has a loop to follow. Fruit that has yet to appear is not reckoned with.
"""

from collections.abc import Iterator

from sparring.games.snake.moves import Move
from sparring.games.snake.view import View

_SHORTEST_LOOP = 4


class EscapeSearch:
    """Depth first through the free cells, along the walls first, which wastes the fewest."""

    def __init__(self, width: int, height: int) -> None:
        self._neighbours = [
            [
                y * width + x
                for x, y in (
                    (column, row - 1),
                    (column + 1, row),
                    (column, row + 1),
                    (column - 1, row),
                )
                if 0 <= x < width and 0 <= y < height
            ]
            for row in range(height)
            for column in range(width)
        ]
        self.work = 0
        """The cells that it has looked at in all."""

    def escapes(self, view: View, move: Move, most_work: int) -> bool | None:
        """After this move, which must be safe. None if that much work does not settle it."""
        # For each cell, the move by which the head entered it, counted from the tail; 0 for none.
        self._entered: list[int] = view.grid.ravel().tolist()
        self._fruit, self._length, limit = view.fruit, view.length, self.work + most_work
        first = view.neighbour(view.head, move)
        if first is None or self._entered[first]:
            return first is not None  # It follows its tail.
        path, choices = list[int](), [iter([first])]
        while choices:
            if self.work > limit:
                return None
            if (cell := next(choices[-1], None)) is None:
                choices.pop()
                if path:
                    self._entered[path.pop()] = 0
                continue
            path.append(cell)
            self._entered[cell] = view.length + len(path)
            if (verdict := self._flood(cell)) is True:
                return True
            choices.append(iter(()) if verdict is False else self._onward(cell))
        return False

    def _flood(self, head: int) -> bool | None:
        """True if a shortest path closes a loop, False if there is no room for one, else None."""
        entered, now = self._entered, self._entered[head]
        has_eaten = self._fruit is not None and entered[self._fruit] > 0
        if (length := self._length + has_eaten) == len(entered):
            return True
        queue, seen, oldest = [(head, now, length)], {head}, now
        for cell, time, grown in queue:
            self.work += 1
            for other in self._neighbours[cell]:
                if when := entered[other]:
                    if time + 1 - when >= max(grown, _SHORTEST_LOOP):
                        return True
                    oldest = min(oldest, when)
                elif other not in seen:
                    seen.add(other)
                    queue.append((other, time + 1, grown + (other == self._fruit)))
        fills_the_board = length + 1 == len(entered) and self._fruit in seen
        return None if fills_the_board or now + len(queue) - oldest >= length else False

    def _onward(self, cell: int) -> Iterator[int]:
        def free(cell: int) -> list[int]:
            return [other for other in self._neighbours[cell] if not self._entered[other]]

        return iter(sorted(free(cell), key=lambda other: len(free(other))))
