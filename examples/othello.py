"""Othello, a whole game in one file. Try: sparring match examples/othello.py mcts minimax

A move is a square, from 0 at the top left, or "pass" when there is no other. Black is seat 0.
Sets of squares are bitboards, integers with a bit a square, which keeps the searches quick.
"""

from functools import cache, lru_cache
from math import isqrt
from typing import NamedTuple

import numpy as np
from pydantic import Field

import sparring

PASS = "pass"


@cache
def lines(size):
    """The step along each line, and where discs can be flanked on it without wrapping round."""
    board = 2 ** (size * size) - 1
    inner = sum(1 << square for square in range(size * size) if 0 < square % size < size - 1)
    return (1, inner), (size - 1, inner), (size, board), (size + 1, inner)


@lru_cache(maxsize=16)
def placements(own, other, size):
    """The empty squares from which `own` flanks a row of `other`."""
    ends = 0
    for step, inside in lines(size):
        flankable = other & inside
        up, down = own << step & flankable, own >> step & flankable
        while up or down:
            up, down = up << step, down >> step
            ends |= up | down
            up, down = up & flankable, down & flankable
    ends &= (2 ** (size * size) - 1) & ~(own | other)
    squares = []
    while ends:
        squares.append(ends.bit_length() - 1)
        ends ^= 1 << squares[-1]
    return tuple(reversed(squares))


def flips(own, other, disc, size):
    """The discs of `other` that a new `disc` turns over."""
    flipped = 0
    for step, inside in lines(size):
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
    size: int


class OthelloState(sparring.State):
    def __init__(self, discs, turn, size):
        self.discs, self.turn, self.size, self.quitters = list(discs), turn, size, set()

    @property
    def to_move(self):
        own, other = self.discs[self.turn], self.discs[1 - self.turn]
        goes_on = placements(own, other, self.size) or placements(other, own, self.size)
        return [self.turn] if goes_on and not self.quitters else []

    @property
    def outcome(self):
        if self.quitters:
            return sparring.Outcome.ranking("forfeit", [s not in self.quitters for s in (0, 1)])
        if self.to_move:
            return None
        return sparring.Outcome.ranking("discs", [discs.bit_count() for discs in self.discs])

    def view(self, seat):
        return View(seat, self.turn, self.discs[seat], self.discs[1 - seat], self.size)

    def play(self, moves):
        [move] = moves
        own, other = self.discs[self.turn], self.discs[1 - self.turn]
        if move not in (placements(own, other, self.size) or [PASS]):
            rule = "a pass needs there to be no move" if move == PASS else f"{move} flanks nothing"
            raise sparring.IllegalMoveError(self.turn, rule)
        if move != PASS:
            flipped = flips(own, other, 1 << move, self.size)
            self.discs[self.turn] |= flipped | 1 << move
            self.discs[1 - self.turn] ^= flipped
        self.turn = 1 - self.turn

    def forfeit(self, seat):
        self.quitters.add(seat)

    def copy(self):
        twin = OthelloState(self.discs, self.turn, self.size)
        twin.quitters |= self.quitters
        return twin


class OthelloEncoder(sparring.Encoder):
    """A plane of the seat's discs and one of the other's. The last action passes."""

    def __init__(self, game, seat):
        super().__init__(game, seat)
        size = game.options.size
        self.shape, self.actions = (2, size, size), size * size + 1

    def observe(self, view):
        discs = np.array([view.own, view.other], np.uint64)[:, None]
        squares = np.arange(view.size**2, dtype=np.uint64)
        return (discs >> squares & 1).astype(np.float32).reshape(self.shape)

    def action(self, view, move):
        return self.actions - 1 if move == PASS else move

    def move(self, view, action):
        return PASS if action == self.actions - 1 else int(action)

    def symmetries(self, observation, policy):
        """Optional: the board turned and flipped gives a trainer eight examples for one."""
        board, squares = observation, policy[:-1].reshape(self.shape[1:])
        found = []
        for turn in range(8):
            found.append((board, np.append(squares, policy[-1])))
            board, squares = (
                a.swapaxes(-1, -2) if turn % 2 else a[..., ::-1] for a in (board, squares)
            )
        return found


class Othello(sparring.Game):
    """Flank rows of the other's discs to turn them over, and end with the most."""

    name = "othello"
    rules_version = 1
    players = range(2, 3)
    encoder = OthelloEncoder

    class Options(sparring.Options):
        size: int = Field(8, ge=4, le=8, multiple_of=2, description="The squares along a side.")

    def setup(self, seed, players):
        size = self.options.size
        corner = (size // 2 - 1) * (size + 1)  # Of the four squares in the middle.
        black, white = [corner + 1, corner + size], [corner, corner + size + 1]
        return {"size": size, "black": black, "white": white}

    def start(self, position):
        discs = [sum(1 << square for square in position[side]) for side in ("black", "white")]
        return OthelloState(discs, 0, position["size"])

    def legal_moves(self, view):
        return placements(view.own, view.other, view.size) or (PASS,)

    def sample_state(self, view, rng):
        """Nothing is hidden, so there is nothing to draw."""
        discs = (view.own, view.other) if view.seat == 0 else (view.other, view.own)
        return OthelloState(discs, view.turn, view.size)

    def evaluate(self, view):
        """Corners, which are never turned over, and the number of moves to choose from."""
        _, _, own, other, size = view
        corners = (1 | 1 << size - 1) * (1 | 1 << size * (size - 1))
        lead = (own & corners).bit_count() - (other & corners).bit_count()
        ours, theirs = len(placements(own, other, size)), len(placements(other, own, size))
        return 0.75 * lead / 4 + 0.25 * (ours - theirs) / (ours + theirs + 1)

    def grid(self, view):
        legal = self.legal_moves(view) if view.seat == view.turn else ()
        colors = {"b": "black", "w": "white"}
        cells = [
            sparring.Cell("●", colors[disc], "green")
            if disc in colors
            else sparring.Cell(background="green", move=square if square in legal else None)
            for square, disc in enumerate(self.view_to_json(view)["board"])
        ]
        return [cells[first : first + view.size] for first in range(0, len(cells), view.size)]

    def view_to_json(self, view):
        """For bots in any language, the board is a letter a square: b, w or a full stop."""
        letters, squares = ".bw" if view.seat == 0 else ".wb", range(view.size**2)
        board = [letters[(view.own >> s & 1) + 2 * (view.other >> s & 1)] for s in squares]
        return {"seat": view.seat, "turn": view.turn, "board": "".join(board)}

    def view_from_json(self, data):
        seat, squares = data["seat"], list(enumerate(data["board"]))
        discs = [sum(1 << square for square, disc in squares if disc == side) for side in "bw"]
        return View(seat, data["turn"], discs[seat], discs[1 - seat], isqrt(len(squares)))

    def move_from_json(self, data):
        if data == PASS or (type(data) is int and 0 <= data < 64):
            return data
        raise sparring.MalformedMoveError(f'A move is a square\'s number, or "pass", not {data!r}.')
