"""Othello, a whole game in one file. Try: sparring match examples/othello.py mcts minimax

A move is a square, from 0 at the top left to 63, or "pass" when there is no other. Black is seat 0.
Sets of squares are bitboards, integers with a bit a square, which keeps the searches quick.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

import sparring

PASS = "pass"
BOARD, INNER, CORNERS = 2**64 - 1, 0x7E7E7E7E7E7E7E7E, 0x8100000000000081
LINES = (1, INNER), (7, INNER), (8, BOARD), (9, INNER)
"""The step along each line, and where discs can be flanked on it without wrapping round."""


@lru_cache(maxsize=16)
def placements(own, other):
    """The empty squares from which `own` flanks a row of `other`."""
    ends = 0
    for step, inside in LINES:
        flankable = other & inside
        up, down = own << step & flankable, own >> step & flankable
        while up or down:
            up, down = up << step, down >> step
            ends |= up | down
            up, down = up & flankable, down & flankable
    ends &= BOARD & ~(own | other)
    squares = []
    while ends:
        squares.append(ends.bit_length() - 1)
        ends ^= 1 << squares[-1]
    return tuple(reversed(squares))


def flips(own, other, disc):
    """The discs of `other` that a new `disc` turns over."""
    flipped = 0
    for step, inside in LINES:
        flankable = other & inside
        row, end = 0, disc << step
        while end & flankable:
            row, end = row | end, end << step
        if end & own:
            flipped |= row
        row, end = 0, disc >> step
        while end & flankable:
            row, end = row | end, end >> step
        if end & own:
            flipped |= row
    return flipped


class View(NamedTuple):
    seat: int
    turn: int
    own: int
    other: int


class OthelloState(sparring.State):
    def __init__(self, discs, turn):
        self.discs, self.turn, self.quitters = list(discs), turn, set()

    @property
    def to_move(self):
        own, other = self.discs[self.turn], self.discs[1 - self.turn]
        goes_on = not self.quitters and (placements(own, other) or placements(other, own))
        return [self.turn] if goes_on else []

    @property
    def outcome(self):
        if self.quitters:
            return sparring.Outcome.ranking("forfeit", [s not in self.quitters for s in (0, 1)])
        if self.to_move:
            return None
        return sparring.Outcome.ranking("discs", [discs.bit_count() for discs in self.discs])

    def view(self, seat):
        return View(seat, self.turn, self.discs[seat], self.discs[1 - seat])

    def play(self, moves):
        [move] = moves
        own, other = self.discs[self.turn], self.discs[1 - self.turn]
        if move not in (placements(own, other) or [PASS]):
            rule = "a pass needs there to be no move" if move == PASS else f"{move} flanks nothing"
            raise sparring.IllegalMoveError(self.turn, rule)
        if move != PASS:
            flipped = flips(own, other, 1 << move)
            self.discs[self.turn] |= flipped | 1 << move
            self.discs[1 - self.turn] ^= flipped
        self.turn = 1 - self.turn

    def forfeit(self, seat):
        self.quitters.add(seat)

    def copy(self):
        twin = OthelloState(self.discs, self.turn)
        twin.quitters |= self.quitters
        return twin


class OthelloEncoder(sparring.Encoder):
    """A plane of the seat's discs and one of the other's. The last action passes."""

    shape, actions = (2, 8, 8), 65

    def observe(self, view):
        bits = [[discs >> square & 1 for square in range(64)] for discs in (view.own, view.other)]
        return np.array(bits, np.float32).reshape(self.shape)

    def action(self, view, move):
        return 64 if move == PASS else move

    def move(self, view, action):
        return PASS if action == 64 else int(action)


class Othello(sparring.Game):
    """Flank rows of the other's discs to turn them over, and end with the most."""

    name = "othello"
    rules_version = 1
    players = range(2, 3)
    encoder = OthelloEncoder

    def setup(self, seed, players):
        return {"black": [28, 35], "white": [27, 36]}

    def start(self, position):
        discs = [sum(1 << square for square in position[side]) for side in ("black", "white")]
        return OthelloState(discs, turn=0)

    def legal_moves(self, view):
        return placements(view.own, view.other) or (PASS,)

    def sample_state(self, view, rng):
        """Nothing is hidden, so there is nothing to draw."""
        discs = (view.own, view.other) if view.seat == 0 else (view.other, view.own)
        return OthelloState(discs, view.turn)

    def evaluate(self, view):
        """Corners, which are never turned over, and the number of moves to choose from."""
        corners = (view.own & CORNERS).bit_count() - (view.other & CORNERS).bit_count()
        own, other = len(placements(view.own, view.other)), len(placements(view.other, view.own))
        return 0.75 * corners / 4 + 0.25 * (own - other) / (own + other + 1)

    def grid(self, view):
        legal = self.legal_moves(view) if view.seat == view.turn else ()
        colors = {"b": "black", "w": "white"}
        cells = [
            sparring.Cell("●", colors[disc], "green")
            if disc in colors
            else sparring.Cell(background="green", move=square if square in legal else None)
            for square, disc in enumerate(self.view_to_json(view)["board"])
        ]
        return [cells[first : first + 8] for first in range(0, 64, 8)]

    def view_to_json(self, view):
        """For bots in any language, the board is 64 letters: b, w or a full stop."""
        letters = ".bw" if view.seat == 0 else ".wb"
        board = [letters[(view.own >> s & 1) + 2 * (view.other >> s & 1)] for s in range(64)]
        return {"seat": view.seat, "turn": view.turn, "board": "".join(board)}

    def view_from_json(self, data):
        seat, squares = data["seat"], list(enumerate(data["board"]))
        discs = [sum(1 << square for square, disc in squares if disc == side) for side in "bw"]
        return View(seat, data["turn"], discs[seat], discs[1 - seat])

    def move_from_json(self, data):
        if data == PASS or (type(data) is int and 0 <= data < 64):
            return data
        raise sparring.MalformedMoveError(f'A move is 0 to 63, or "pass", not {data!r}.')
