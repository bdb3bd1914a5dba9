"""What a run's tests come to: an Elo lead or a mean, with its 95% interval."""

import itertools
from collections import Counter
from collections.abc import Hashable, Sequence

from sparring.arena.ratings import elo
from sparring.arena.ratings.estimates import Estimate, Sample


def elo_lead(scores: Sequence[float], games: Sequence[Hashable] = ()) -> Estimate:
    """Of games that come two to a map, as `sparring match` has it. `games` tell repeats."""
    pairs = Counter(round(2 * sum(pair)) for pair in zip(scores[::2], scores[1::2], strict=True))
    distinct = len(set(zip(games[::2], games[1::2], strict=True)))
    return elo.difference([pairs[points] for points in range(5)], distinct or None).elo


def mean(values: Sequence[float], games: Sequence[Hashable]) -> Estimate:
    sample, seen = Sample(), set[Hashable]()
    for value, game in itertools.zip_longest(values, games):
        sample.add(value, distinct=game not in seen)
        seen.add(game)
    return sample.estimate() or Estimate.around(values[0], 0)


def described(estimate: Estimate, style: str) -> str:
    return f"{estimate.value:{style}} ({estimate.low:{style}} to {estimate.high:{style}})"
