"""Who sits where in each game of a run, and on which map. It all follows from a game's number."""

import itertools
import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import msgspec

from sparring.arena.faults import Fault
from sparring.core.contract import Game
from sparring.core.errors import UsageError
from sparring.core.seeds import derive
from sparring.core.text import counted

Seating: TypeAlias = tuple[int, ...]
"""The bot in each seat."""

MAX_GROUPS = 10_000
"""In a tournament. At the default number of games, these come to a million."""


class Fixture(msgspec.Struct, frozen=True):
    """One game to be played."""

    number: int
    bots: Seating
    map_seed: int
    bot_seed: int
    crashes: tuple[Fault, ...] = ()
    """Faults that took a worker down in earlier attempts at this game."""


class Schedule(msgspec.Struct, frozen=True):
    """Games come in rounds. In a round, each group plays all its seatings on one map."""

    groups: tuple[tuple[Seating, ...], ...]
    teams: tuple[tuple[int, ...], ...]
    """What is rated: each bot alone, or the bots that always share a side."""

    @property
    def turns(self) -> int:
        """The games that a group plays on one map."""
        return len(self.groups[0])

    @property
    def solo(self) -> bool:
        return len(self.groups[0][0]) == 1

    @property
    def head_to_head(self) -> bool:
        """Whether the games are pairs between the same two teams."""
        return len(self.teams) == self.turns == 2 and len(self.groups) == 1

    def place(self, number: int) -> tuple[int, int, int]:
        """The round, group and turn of a game. Every group plays a turn before any plays two."""
        each, group = divmod(number, len(self.groups))
        round_, turn = divmod(each, self.turns)
        return round_, group, turn

    def fixture(self, seed: int, number: int, *, same_maps: bool = False) -> Fixture:
        """Groups get maps of their own, so that ratings may treat them as independent."""
        round_, group, turn = self.place(number)
        stream = 0 if same_maps or self.solo else group
        return Fixture(
            number,
            self.groups[group][turn],
            map_seed=derive(seed, "map", round_, stream),
            bot_seed=derive(seed, "bots", round_, stream, turn),
        )


def match_schedule(game: Game[Any, Any], bots: int) -> Schedule:
    """All the bots in every game, with the sides rotating; or each alone, in a one-player game."""
    if max(game.players) == 1 or bots == 1:
        return _solo(game, bots)
    teams = seats_by_side(game, bots)
    even = len({len(team) for team in teams}) == 1
    seatings = []
    for turn in range(len(teams) if even else 1):
        seated = {
            seat: bot
            for side, seats in enumerate(teams)
            for seat, bot in zip(seats, teams[(side + turn) % len(teams)], strict=True)
        }
        seatings.append(tuple(seated[seat] for seat in range(bots)))
    return Schedule((tuple(seatings),), teams)


def tournament_schedule(
    game: Game[Any, Any], bots: int, players: int | None, gauntlet: bool
) -> Schedule:
    """Every choice of bots for the sides; in a gauntlet, only those that include the first bot."""
    if bots < 2:
        raise UsageError("A tournament needs at least two bots.")
    players = players or usual_players(game)
    if players == 1:
        return _solo(game, bots)
    sides = len(seats_by_side(game, players))
    if bots < sides:
        raise UsageError(f"Games with {sides} sides need at least {sides} bots, not {bots}.")
    fixed = (0,) if gauntlet else ()
    others, free = range(len(fixed), bots), sides - len(fixed)
    if (count := math.comb(len(others), free)) > MAX_GROUPS:
        raise UsageError(
            f"{bots} bots make {count:,} groups of {sides}{' with the first bot' * gauntlet}, and "
            f"a tournament takes at most {MAX_GROUPS:,}. Name fewer bots, or change --players."
        )
    groups = [fixed + rest for rest in itertools.combinations(others, free)]
    return group_schedule(game, groups, players)


def group_schedule(game: Game[Any, Any], groups: Sequence[Sequence[int]], players: int) -> Schedule:
    """Each bot of a group takes each side in turn, filling all of that side's seats."""
    sides = seats_by_side(game, players)
    if any(len(group) != len(sides) for group in groups):
        raise UsageError(f"Each group needs a bot for each of the {len(sides)} sides.")
    side_of = {seat: side for side, seats in enumerate(sides) for seat in seats}
    seatings = tuple(
        tuple(
            tuple(group[(side_of[seat] + turn) % len(sides)] for seat in range(players))
            for turn in range(len(sides))
        )
        for group in groups
    )
    return Schedule(seatings, tuple((bot,) for bot in range(1 + max(map(max, groups)))))


def _solo(game: Game[Any, Any], bots: int) -> Schedule:
    if not bots:
        raise UsageError("Name at least one bot.")
    return group_schedule(game, [(bot,) for bot in range(bots)], 1)


def usual_players(game: Game[Any, Any]) -> int:
    """Two, or else as few as the game takes."""
    return 2 if 2 in game.players else min(game.players)


def seats_by_side(game: Game[Any, Any], players: int) -> tuple[tuple[int, ...], ...]:
    if players not in game.players:
        least, most = min(game.players), max(game.players)
        allowed = counted(most, "player") if least == most else f"{least} to {most} players"
        hint = " To rate more bots, play a tournament." if players > most else ""
        raise UsageError(f"{game.name} is for {allowed}, not {players}.{hint}")
    sides = list(game.sides(players))
    return tuple(
        tuple(seat for seat in range(players) if sides[seat] == side)
        for side in dict.fromkeys(sides)
    )
