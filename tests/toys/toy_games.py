"""Tiny games that stand in for real ones. They are registered as any outside package's would be.

Each step a seat names a digit, which adds to the luck that the map gave it. The best side wins.
"""

import time
from pathlib import Path
from random import Random
from typing import ClassVar

from pydantic import Field

import sparring
from sparring.core.errors import IllegalMoveError, MalformedMoveError


class BidsOptions(sparring.Options):
    steps: int = Field(4, ge=1, description="How many digits each seat names.")
    luck: int = Field(6, ge=0, description="The most that the map gives a seat.")
    teams: bool = Field(False, description="Seats 0 and 1 are a side, and so on.")
    maps: Path | None = Field(None, description="A file whose length is added to the luck.")


class BidsState(sparring.State):
    def __init__(self, position, in_turns):
        self.sides, self.totals = position["sides"], list(position["luck"])
        self.left = [position["steps"]] * len(self.sides)
        self.out, self.step, self.in_turns = set(), 0, in_turns

    @property
    def to_move(self):
        seats = [seat for seat in range(len(self.sides)) if seat not in self.out]
        if len({self.sides[seat] for seat in seats}) < min(2, len(self.sides)):
            return []
        seats = [seat for seat in seats if self.left[seat]]
        return sorted(seats, key=lambda seat: -self.left[seat])[:1] if self.in_turns else seats

    @property
    def outcome(self):
        if self.to_move:
            return None
        totals = dict.fromkeys(self.sides, -1)
        for seat, side in enumerate(self.sides):
            totals[side] += 0 if seat in self.out else self.totals[seat] + 1
        places = tuple(1 + sum(t > totals[side] for t in totals.values()) for side in self.sides)
        prize = 1.0 if list(totals.values()).count(max(totals.values())) == 1 else 0.5
        return sparring.Outcome(
            "forfeit" if self.out else "count",
            tuple(
                prize * (p == 1 and totals[s] >= 0) for p, s in zip(places, self.sides, strict=True)
            ),
            places,
            tuple({"total": total} for total in self.totals),
        )

    def view(self, seat):
        return {"step": self.step, "seat": seat, "total": self.totals[seat]}

    def play(self, moves):
        bids = list(zip(self.to_move, moves, strict=True))
        for seat, move in bids:
            if not 0 <= move <= 9:
                raise IllegalMoveError(seat, f"{move} is not a digit")
        for seat, move in bids:
            self.totals[seat] += move
            self.left[seat] -= 1
        self.step += 1

    def forfeit(self, seat):
        self.out.add(seat)


class Dice(sparring.Bot):
    """Rolls a digit, and adds its skill."""

    class Options(sparring.Options):
        skill: int = Field(0, ge=0, le=9, description="Added to each roll.")
        nap: float = Field(0, description="Seconds of sleep before each move.")
        file: Path | None = Field(None, description="Holds the skill.")
        renamed: ClassVar = {"knack": "skill"}

    def __init__(self, options):
        self.skill = int(options.file.read_text()) if options.file else options.skill
        self.nap = options.nap

    def start(self, seat):
        self.random = Random(seat.seed)

    def act(self, view):
        if self.nap:
            time.sleep(self.nap)
        return min(9, self.random.randrange(10) + self.skill)


class Bids(sparring.Game):
    """Everybody moves at once."""

    name = "bids"
    rules_version = 1
    players = range(2, 7)
    Options = BidsOptions
    bots: ClassVar = {"dice": "toy_games:Dice"}
    bot_files: ClassVar = {".skill": "dice"}
    in_turns = False

    def sides(self, players):
        return [seat // 2 if self.options.teams else seat for seat in range(players)]

    def setup(self, seed, players):
        options, rng = self.options, Random(seed)
        extra = len(options.maps.read_text()) if options.maps else 0
        luck = [rng.randint(0, options.luck) + extra for _ in range(players)]
        return {"luck": luck, "steps": options.steps, "sides": self.sides(players)}

    def start(self, position):
        return BidsState(position, self.in_turns)

    def random_move(self, view, rng):
        return rng.randrange(10)

    def view_to_json(self, view):
        return view

    view_from_json = move_to_json = view_to_json

    def move_from_json(self, data):
        if type(data) is not int:
            raise MalformedMoveError(f"A move is a digit, not {data!r}.")
        return data


class Turns(Bids):
    """One seat moves at a time."""

    name = "turns"
    in_turns = True


class Solo(Bids):
    """For one player."""

    name = "solo"
    players = range(1, 2)
    measure = "total"

    def summarize(self, figures):
        return {"best": figures["total"].most, "mean_total": figures["total"].mean}
