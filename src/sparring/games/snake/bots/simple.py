"""Players that look one move ahead."""

from sparring.core.chance import draw
from sparring.core.kernels import kernel
from sparring.games.snake import engine
from sparring.games.snake.bots.compiled import CompiledBot
from sparring.games.snake.engine import FRUIT, HEAD, HEADING, Board, Ints


@kernel
def toward_fruit(board: Board, _: object) -> int:
    """The safe move that ends nearest the fruit, with straight on first among equals."""
    best, least = board[HEADING], 1 << 30
    for turn in (0, 1, 3):
        direction = (board[HEADING] + turn) & 3
        if engine.is_safe(board, direction):
            target = engine.neighbour(board, board[HEAD], direction)
            if engine.distance(board, target, board[FRUIT]) < least:
                best, least = direction, engine.distance(board, target, board[FRUIT])
    return int(best)


@kernel
def _at_random(board: Board, seed: int) -> int:
    best, count = board[HEADING], 0
    for direction in range(4):
        if engine.is_safe(board, direction):
            count += 1
            if draw(seed, 4 * board[engine.MOVES] + direction, count) == 0:
                best = direction
    return int(best)


class Random(CompiledBot):
    """Makes a random move that does not end the game, while there is one."""

    def new_memory(self, board: Board) -> int:
        return self.seed % 2**63

    @staticmethod
    @kernel
    def play_on(board: Board, memory: int, fruit_seed: int, log: Ints) -> int:
        return engine.play_on(_at_random, memory, board, fruit_seed, log)


class Greedy(CompiledBot):
    """Heads for the fruit, and avoids only what is right in front of it."""

    def new_memory(self, board: Board) -> int:
        return 0

    @staticmethod
    @kernel
    def play_on(board: Board, memory: int, fruit_seed: int, log: Ints) -> int:
        return engine.play_on(toward_fruit, memory, board, fruit_seed, log)
