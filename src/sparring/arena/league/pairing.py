"""Choosing a league's next games.

In a small field every two entrants meet equally often. A large one gets a fraction of those games,
placed where they are expected to shrink the error of the ranking most: a greedy optimal design,
under the normal approximation to the Bradley-Terry posterior.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from random import Random
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from sparring.arena.ratings.bradley_terry import BradleyTerry, Floats

Group: TypeAlias = tuple[int, ...]
"""One game: the bot on each side."""

OPPONENTS = 24
"""However large the field, an entrant averages as many games as it would against this many."""
_MOST_MEETINGS = 4
"""Of two entrants, as a multiple of a round robin's. Beyond, their quirks would set the ratings."""
_PLAYING = 0.7
"""The share of a large field that is paired before the ratings are fitted again."""
_ROUNDS_A_FIT = 8
"""A pairing plays a round for every so many games of a round robin's."""


def is_round_robin(field: int) -> bool:
    return field - 1 <= OPPONENTS


class Pairer:
    """Games are booked as they are handed out, so it can choose while others are under way."""

    def __init__(self, bots: int, sides: int, games: int) -> None:
        """`games` is how often two bots meet in a round robin. With one side, each plays alone."""
        self._sides, self._games = sides, games
        self._meetings = np.zeros((bots, bots))
        """The diagonal has each bot's games."""
        self._repeats = np.zeros((bots, bots))
        self._played = Counter[Group]()
        self._fit = BradleyTerry(bots)

    def book(self, group: Group, games: int = 1) -> None:
        """With `games` -1, it takes back one that was never played."""
        self._meetings[np.ix_(group, group)] += games
        self._played[group] += games

    def observe(self, group: Group, places: Sequence[int], distinct: bool = True) -> None:
        """The result of a game that was booked."""
        if self._sides > 1:
            bots, ranks = zip(*sorted(zip(group, places, strict=True)), strict=True)
            self._fit.add(bots, [ranks], distinct)
        if not distinct:
            self._repeats[np.ix_(group, group)] += 1

    def lacking(self, field: Sequence[int], new: Collection[int]) -> int:
        """About how many games are still to be booked. A large field has them only for `new`."""
        if len(field) < self._sides:
            return 0
        meetings = self._meetings[np.ix_(field, field)]
        if self._sides == 1:
            return int(np.maximum(self._games - meetings.diagonal(), 0).sum())
        if is_round_robin(len(field)):
            pairs = np.triu(np.maximum(self._games - meetings, 0), 1).sum()
        else:
            wanted = np.triu(_involving(field, new))
            share = self._games * OPPONENTS / (len(field) - 1)
            pairs = max(0, round(share * wanted.sum()) - meetings[wanted].sum())
        return int(np.ceil(pairs / (self._sides * (self._sides - 1) / 2)))

    def choose(self, field: Sequence[int], new: Collection[int]) -> list[Group]:
        """The next games, booked. There are some as long as any are `lacking`."""
        if not (lacking := self.lacking(field, new)):
            return []
        meetings = self._meetings[np.ix_(field, field)]
        if self._sides == 1:
            return self._round([field[int(meetings.diagonal().argmin())]], 1)
        if is_round_robin(len(field)):
            short = self._games - meetings
            group = _best_group(short, ~np.eye(len(field), dtype=bool), self._sides)
            most = int(short[group[0], group[1]]) if self._sides == 2 else self._sides
            if sum(group) % 2:  # So each begins half of the odd games.
                group.reverse()
            return self._round([field[index] for index in group], most)
        gains, allowed = self._gains(field), _involving(field, new)
        if (fresh := allowed & (meetings < _MOST_MEETINGS * self._games)).any():
            allowed = fresh
        chosen: list[Group] = []
        for _ in range(max(1, int(_PLAYING * len(field) / self._sides))):
            if allowed.any() and len(chosen) < lacking:
                group = _best_group(gains, allowed, self._sides)
                allowed[group, :] = allowed[:, group] = False
                gains[group, :] = gains[:, group] = 0
                for _ in range(max(1, self._games // _ROUNDS_A_FIT)):
                    most = lacking - len(chosen)
                    chosen += self._round([field[index] for index in group], most)
        return chosen

    def _round(self, bots: list[int], most: int) -> list[Group]:
        """Each takes each side once. If that is over `most` games, the orders least played."""
        if len(bots) > 2:
            Random(self._played.total()).shuffle(bots)
        turns = [tuple(bots[turn:] + bots[:turn]) for turn in range(len(bots))]
        turns.sort(key=self._played.__getitem__)
        for group in turns[:most]:
            self.book(group)
        return turns[:most]

    def _gains(self, field: Sequence[int]) -> Floats:
        """For each two bots, by how much one more game would shrink the squared errors of rank."""
        among = np.ix_(field, field)
        logits, covariance = self._fit.posterior()
        leads, covariance = np.subtract.outer(logits, logits)[among], covariance[among]
        variance = _of_differences(covariance) + 1e-9
        # How likely two bots are to be in the wrong order. A bot's error of rank is the sum, over
        # the others, of this times the error of their difference.
        width = variance + (leads.std() / 8) ** 2
        close = np.exp(-(leads**2) / (2 * width)) / np.sqrt(width)
        np.fill_diagonal(close, 0)
        close += close.mean() / 4  # The sparse ends of the table are those that people read.
        moved = (np.diag(close.sum(1)) - close) @ covariance
        win = 0.5 + 0.5 * np.tanh(leads / np.sqrt(1 + np.pi * variance / 8) / 2)
        distinct_share = 1 - self._repeats[among] / (self._meetings[among] + 1)
        information = win * (1 - win)
        gains = _of_differences(moved.T @ moved) * information / (1 + information * variance)
        return np.asarray(gains * distinct_share**2)


def _of_differences(covariance: Floats) -> Floats:
    """The variance of the difference of each two."""
    return np.asarray(np.add.outer(covariance.diagonal(), covariance.diagonal()) - 2 * covariance)


def _involving(field: Sequence[int], new: Collection[int]) -> NDArray[np.bool_]:
    is_new = np.array([bot in new for bot in field])
    return np.asarray(np.logical_or.outer(is_new, is_new) & ~np.eye(len(field), dtype=bool))


def _best_group(gains: Floats, allowed: NDArray[np.bool_], size: int) -> list[int]:
    """The best pair that is `allowed`, and then whoever adds most to it."""
    group = list(divmod(int(np.where(allowed, gains, -np.inf).argmax()), len(gains)))
    while len(group) < size:
        added = gains[group].sum(0)
        added[group] = -np.inf
        group.append(int(added.argmax()))
    return group
