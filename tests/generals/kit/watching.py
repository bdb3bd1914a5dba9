"""Showing the kit a game that is written as text."""

import numpy as np

from sparring.games.generals.kit import Kit
from sparring.games.generals.moves import Move
from sparring.games.generals.scenario import Modifier
from sparring.games.generals.text import parse


class Watcher:
    """Player 0's kit. `theirs` is what it has counted of player 1."""

    def __init__(self, board, **rules):
        self.board = parse(board, **rules) if isinstance(board, str) else board
        self.kit = Kit()
        self.look()
        self.state = self.kit.states[0]
        self.theirs, self.fog_stack = self.state["stats"][1], self.state["fog_stack"]

    def look(self):
        self.kit.update(self.board.view(0))

    def play(self, ours=None, theirs=None, *, times=1):
        """A move is a source and a target, as flat indexes."""
        for _ in range(times):
            self.board.step([move and Move(*move[:2]) for move in (ours, theirs)])
            self.look()

    def plane(self, name):
        return np.array(self.state[name][: self.state["tiles"]])


def clear(text, turn=110, modifiers=(), **rules):
    """With no fog."""
    return Watcher(text, turn=turn, modifiers=[Modifier.CRYSTAL_CLEAR, *modifiers], **rules)
