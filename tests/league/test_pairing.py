import itertools
from collections import Counter

import numpy as np
import pytest

from sparring.arena.league.pairing import OPPONENTS, Pairer
from sparring.arena.ratings.bradley_terry import BradleyTerry


def play_out(pairer, field, new, places=lambda group: range(len(group))):
    played = []
    while groups := pairer.choose(field, new):
        for group in groups:
            pairer.observe(group, list(places(group)))
        played += groups
    return played


def meetings(groups):
    return Counter(pair for group in groups for pair in itertools.combinations(sorted(group), 2))


@pytest.mark.parametrize("games", [1, 4, 5])
def test_a_small_field_plays_a_round_robin_with_fair_seats(games):
    played = play_out(Pairer(7, 2, games), range(7), range(7))
    assert meetings(played) == dict.fromkeys(itertools.combinations(range(7), 2), games)
    orders, first = Counter(played), Counter(group[0] for group in played)
    assert all(abs(orders[a, b] - orders[b, a]) == games % 2 for a, b in orders)
    assert all(abs(first[bot] - 3 * games) <= 1 for bot in range(7))


def test_in_a_free_for_all_every_two_meet_without_every_group_playing():
    played = play_out(Pairer(12, 4, 8), range(12), range(12))
    assert len(meetings(played)) == 66
    assert min(meetings(played).values()) >= 8
    assert len(played) < 1.4 * 66 * 8 / 6
    seats = Counter((bot, seat) for group in played for seat, bot in enumerate(group))
    assert all(len({seats[bot, seat] for seat in range(4)}) == 1 for bot in range(12))


@pytest.mark.parametrize(("size", "sides"), [(5, 1), (5, 2), (6, 3), (30, 2), (30, 4)])
def test_only_a_newcomer_has_games_to_play(size, sides):
    pairer, field = Pairer(size + 1, sides, 2), range(size)
    assert play_out(pairer, field, field)
    assert play_out(pairer, field, ()) == []
    played = play_out(pairer, range(1, size + 1), {size})
    assert all(size in group for group in played)
    wanted = 2 * (min(size - 1, OPPONENTS) / (sides - 1) if sides > 1 else 1)
    assert wanted <= len(played) <= wanted + 2 * (sides > 2) * sides


def test_a_large_field_is_ranked_far_better_than_by_as_many_random_games():
    rng, everybody = np.random.default_rng(0), range(100)
    pairs = list(itertools.combinations(everybody, 2))
    logits = np.sort(rng.normal(0, 4, 100))

    def places(group):
        won = rng.logistic() < logits[group[0]] - logits[group[1]]
        fit.add(tuple(sorted(group)), [[1, 2] if won == (group[0] < group[1]) else [2, 1]])
        return (1, 2) if won else (2, 1)

    def error():
        return np.mean((fit.posterior()[0].argsort().argsort() - np.arange(100)) ** 2)

    fit = BradleyTerry(100)
    played = play_out(Pairer(100, 2, 2), everybody, everybody, places)
    assert len(played) <= 2 * len(pairs) / 4
    chosen, fit = error(), BradleyTerry(100)
    for index in rng.integers(len(pairs), size=len(played)):
        places(pairs[index])
    assert chosen < 0.6 * error()
