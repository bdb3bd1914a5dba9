"""The figures of a league's season."""

from datetime import datetime
from typing import Any

import msgspec

from sparring.arena.league.state import Problem
from sparring.arena.ratings.estimates import Estimate


class Past(msgspec.Struct, frozen=True):
    """A version of an entrant."""

    version: int
    submitted: datetime
    games: int
    rating: Estimate | None
    problem: str | None
    """Its kind."""


class Standing(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    version: int | None = None
    """None if it was refused."""
    member: int | None = None
    """Its number among the bots of the season's run."""
    is_anchor: bool = False
    rank: int | None = None
    rating: Estimate | None = None
    """Elo, or in a one-player game the mean. None if it does not play, or has no games."""
    games: int = 0
    score: float | None = None
    """From 0 to 1: the share of its opponents that it placed above, a tie counting half."""
    faults: int = 0
    problem: Problem | None = None
    history: list[Past] = []
    """Its versions in this season, the oldest first."""

    @property
    def error(self) -> str | None:
        return f"{self.problem.kind.capitalize()}: {self.problem.reason}" if self.problem else None


class SeasonResults(msgspec.Struct, frozen=True, kw_only=True):
    league: int
    title: str
    """The name of its folder."""
    game: str
    season: int
    """From 1."""
    run: int
    options: dict[str, Any]
    players: int
    move_time: float | None
    measure: str | None
    """What entrants are compared by in a one-player game. None in any other."""
    anchor: str | None
    games: int
    """In the season, those of former versions included."""
    played: int = 0
    """By this call."""
    rows: list[Standing]
    """The best first, and last those that have no rank."""
    points: list[list[float]]
    """Of each ranked row against each other."""
    meetings: list[list[int]]

    @property
    def ranked(self) -> list[Standing]:
        return [row for row in self.rows if row.rank]
