"""Showing the planner's senses a game that is written as text."""

import numpy as np

from sparring.core.kernels import kernel
from sparring.games.generals.bots.planner.beliefs import believe
from sparring.games.generals.bots.planner.insight import new_insight
from sparring.games.generals.bots.planner.ledger import count
from sparring.games.generals.bots.planner.memory import remember
from sparring.games.generals.bots.planner.mind import blank
from sparring.games.generals.bots.planner.options import PlannerOptions
from sparring.games.generals.moves import Move
from sparring.games.generals.text import parse


@kernel
def _sense(minds, insights, view):
    remember(minds[0], view)
    count(minds[0], view)
    believe(minds[0], insights[0])


class Watcher:
    """Player 0's mind. `theirs` is its account of player 1."""

    def __init__(self, board, **rules):
        self.board = parse(board, **rules) if isinstance(board, str) else board
        self.minds, self.insights = blank(PlannerOptions(), 0), new_insight()
        self.mind = self.minds[0]
        self.theirs, self.ghost = self.mind["account"][1], self.mind["ghost"]
        self.look()

    def look(self):
        _sense(self.minds, self.insights, self.board.view(0)._buffer)

    def play(self, ours=None, theirs=None, *, times=1):
        """A move is a source and a target, as flat indexes."""
        for _ in range(times):
            self.board.step([move and Move(*move) for move in (ours, theirs)])
            self.look()

    def plane(self, name):
        return np.array(self.mind[name][: self.mind["tiles"]])
