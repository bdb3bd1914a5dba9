"""Showing the planner's belief stage a game that is written as text."""

import numpy as np

from sparring.core.kernels import kernel
from sparring.games.generals.bots.planner.belief.army_tracker import track_armies
from sparring.games.generals.bots.planner.belief.memory import remember
from sparring.games.generals.bots.planner.belief.model import new_belief
from sparring.games.generals.bots.planner.belief.update import update_beliefs
from sparring.games.generals.bots.planner.options import PlannerOptions
from sparring.games.generals.bots.planner.state import new_state
from sparring.games.generals.moves import Move
from sparring.games.generals.text import parse


@kernel
def _observe(states, beliefs, view):
    remember(states[0], view)
    track_armies(states[0], view)
    update_beliefs(states[0], beliefs[0])


class Watcher:
    """Player 0's state. `theirs` is what it has counted of player 1."""

    def __init__(self, board, **rules):
        self.board = parse(board, **rules) if isinstance(board, str) else board
        self.states, self.beliefs = new_state(PlannerOptions(), 0), new_belief()
        self.state = self.states[0]
        self.theirs, self.fog_stack = self.state["stats"][1], self.state["fog_stack"]
        self.look()

    def look(self):
        _observe(self.states, self.beliefs, self.board.view(0)._buffer)

    def play(self, ours=None, theirs=None, *, times=1):
        """A move is a source and a target, as flat indexes."""
        for _ in range(times):
            self.board.step([move and Move(*move) for move in (ours, theirs)])
            self.look()

    def plane(self, name):
        return np.array(self.state[name][: self.state["tiles"]])
