"""Games with a grid, written as a user would. Tests copy this file, and name it as a GAME."""

from dataclasses import dataclass
from random import Random

import sparring
from sparring import Cell

MARKUP = "<b>\x1b[2J[red]"


@dataclass(frozen=True)
class HexView:
    stones: tuple[int | None, ...]
    turn: int
    may_swap: bool


class HexState(sparring.State):
    """It trusts its moves, as many a first game does."""

    def __init__(self, view):
        self.stones, self.turn, self.may_swap = list(view.stones), view.turn, view.may_swap
        self.size, self.winner = round(len(self.stones) ** 0.5), None

    @property
    def to_move(self):
        return [self.turn] if self.winner is None else []

    @property
    def outcome(self):
        points = [seat == self.winner for seat in (0, 1)]
        return None if self.to_move else sparring.Outcome.ranking("connection", points)

    def view(self, seat):
        return HexView(tuple(self.stones), self.turn, self.may_swap)

    def play(self, moves):
        if moves[0] == "swap":
            self.stones[self.stones.index(0)] = 1
        else:
            self.stones[moves[0]] = self.turn
        self.may_swap = self.turn == 0 and self.stones.count(None) == len(self.stones) - 1
        self.winner = self.turn if self.connects(self.turn) else None
        self.turn = 1 - self.turn

    def connects(self, seat):
        own = {divmod(cell, self.size) for cell, stone in enumerate(self.stones) if stone == seat}
        reached = [place for place in own if place[seat] == 0]
        for y, x in reached:
            near = (y - 1, x), (y - 1, x + 1), (y, x - 1), (y, x + 1), (y + 1, x - 1), (y + 1, x)
            reached += [place for place in near if place in own and place not in reached]
        return any(place[seat] == self.size - 1 for place in reached)

    def forfeit(self, seat):
        self.winner = 1 - seat


class Last:
    """Takes the last free cell."""

    def act(self, view):
        self.free = [stone is None for stone in view.stones]
        self.move = max(cell for cell, free in enumerate(self.free) if free)
        return self.move

    def overlay(self):
        heat = {"far": [free * cell for cell, free in enumerate(self.free)]}
        return sparring.Overlay(heat=heat, moves=[(self.move, 0.75)], paths={"way": [0, self.move]})


class Hex(sparring.Game):
    """Join the top to the bottom, or the left to the right."""

    class Options(sparring.Options):
        size: int = 3

    name, rules_version, players = "hex", 1, range(2, 3)
    bots = {"last": Last}  # noqa: RUF012

    def setup(self, seed, players):
        return self.options.size

    def start(self, position):
        return HexState(HexView((None,) * position**2, 0, False))

    def sample_state(self, view, rng):
        return HexState(view)

    def legal_moves(self, view):
        free = [cell for cell, stone in enumerate(view.stones) if stone is None]
        return free + ["swap"] * view.may_swap

    def move_from_json(self, data):
        return data

    def grid(self, view):
        size, looks = self.options.size, {None: ("",), 0: ("●", "red"), 1: ("●", "blue")}
        cells = [Cell(*looks[stone], move=cell) for cell, stone in enumerate(view.stones)]
        return [*(cells[at : at + size] for at in range(0, size**2, size)), [Cell(MARKUP)]]


class Broken(Hex):
    def grid(self, view):
        if view.stones[0] is not None:
            raise OSError(f"cannot read {__file__}")
        return super().grid(view)


class AuctionState(sparring.State):
    def __init__(self, secrets):
        self.secrets, self.bids, self.out = secrets, None, set()

    @property
    def to_move(self):
        return [] if self.bids or self.out else list(range(len(self.secrets)))

    @property
    def outcome(self):
        points = self.bids or [seat not in self.out for seat in range(len(self.secrets))]
        return None if self.to_move else sparring.Outcome.ranking("bids", points)

    def view(self, seat):
        return self.secrets[seat]

    def play(self, moves):
        self.bids = [sum(move or ()) for move in moves]

    def forfeit(self, seat):
        self.out.add(seat)


class Auction(sparring.Game):
    """Three or four seats bid at once, and each has a secret. None is a pass."""

    name, rules_version, players = "auction", 1, range(3, 5)

    def setup(self, seed, players):
        return [f"secret{seat}-{Random(seed).randrange(99)}" for seat in range(players)]

    def start(self, position):
        return AuctionState(position)

    def legal_moves(self, view):
        return [(0, 1), (0, 2), None]

    def move_from_json(self, data):
        return data and tuple(data)

    def grid(self, view):
        return [[Cell(view)], [Cell(f"${n}", background="gold", move=(0, n)) for n in (1, 2, 3)]]


class Alone(Auction):
    name, players = "alone", range(1, 2)
