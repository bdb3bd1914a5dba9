"""A net at the controls. Its strongest output is played, whatever that leads to."""

from typing import NamedTuple

from sparring.core.kernels import inlined, kernel
from sparring.games.snake import engine
from sparring.games.snake.engine import CELLS, LENGTH, MOVES, PLAYING, STATUS, Board, Ints
from sparring.games.snake.evolved.senses import Notes, direction_of, sense
from sparring.neat.net import Net, reset, step


class Mind(NamedTuple):
    net: Net
    notes: Notes


@inlined
def choose(board: Board, mind: Mind) -> int:
    net = mind.net
    sense(board, mind.notes, len(net.outputs), net.inputs)
    step(net)
    best = 0
    for move in range(1, len(net.outputs)):
        if net.outputs[move] > net.outputs[best]:
            best = move
    return direction_of(board, best, len(net.outputs))


@kernel
def play_on(board: Board, mind: Mind, luck: int, log: Ints) -> int:
    return engine.play_on(choose, mind, board, luck, log)


@kernel
def play_trial(board: Board, mind: Mind, luck: int, patience: int) -> None:
    """Play a new game, but leave it `PLAYING` after `patience` moves a cell without a fruit."""
    engine.reset(board, luck)
    reset(mind.net)
    length, deadline = 0, 1
    while board[STATUS] == PLAYING and board[MOVES] < deadline:
        engine.step(board, choose(board, mind), luck)
        if board[LENGTH] != length:
            length, deadline = board[LENGTH], board[MOVES] + patience * board[CELLS]
