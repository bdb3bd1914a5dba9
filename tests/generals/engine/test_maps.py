from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from sparring import UsageError
from sparring.games.generals import Modifier, generate


def apart(scenario, one, other):
    return int(np.abs(np.subtract(*(divmod(tile, scenario.width) for tile in (one, other)))).sum())


def walks(scenario):
    """Steps from the first general to each tile that can be reached without a fight."""
    width, blocked = scenario.width, {*scenario.mountains, *scenario.cities}
    steps, queue = {scenario.generals[0]: 0}, [scenario.generals[0]]
    for tile in queue:
        sideways = [near for near in (tile - 1, tile + 1) if near // width == tile // width]
        for near in (tile - width, tile + width, *sideways):
            if 0 <= near < width * scenario.height and near not in blocked and near not in steps:
                steps[near] = steps[tile] + 1
                queue.append(near)
    return steps


def to_city(scenario, general):
    return min(apart(scenario, general, city) for city in scenario.cities)


def shares(values):
    counts = Counter(values)
    return {value: count / counts.total() for value, count in counts.items()}


def spread(values):
    return np.percentile(list(values), [5, 50, 95]).tolist()


def test_duel_maps_have_the_statistics_of_the_ladder():
    """The expected figures were measured on 19,465 ladder games."""
    maps = [generate(seed) for seed in range(2000)]
    sides = {18: 0.319, 19: 0.231, 20: 0.162, 21: 0.130, 22: 0.108, 23: 0.050}
    assert shares(s for m in maps for s in (m.width, m.height)) == pytest.approx(sides, abs=0.02)
    assert shares(len(m.cities) for m in maps) == pytest.approx({10: 0.494, 11: 0.506}, abs=0.03)
    garrisons = {40: 0.05, 50: 0.05} | dict.fromkeys(range(41, 50), 0.1)
    assert shares(a for m in maps for a in m.city_armies) == pytest.approx(garrisons, abs=0.01)
    mountains = spread(len(m.mountains) / (m.width * m.height) for m in maps)
    assert mountains == pytest.approx([0.182, 0.211, 0.244], abs=0.004)
    distances = [apart(m, *m.generals) for m in maps]
    assert min(distances) == 15
    assert spread(distances) == pytest.approx([15, 19, 27], abs=1)
    assert spread(walks(m)[m.generals[1]] for m in maps) == pytest.approx([15, 21, 30], abs=1)
    nearest = [to_city(m, general) for m in maps for general in m.generals]
    assert (spread(nearest), max(nearest)) == ([1, 3, 6], 6)


def test_competition_maps_are_drawn_as_the_competition_does():
    maps = [generate(seed, rules="competition") for seed in range(300)]
    sides = shares(side for m in maps for side in (m.width, m.height))
    assert sides == pytest.approx(dict.fromkeys(range(18, 22), 0.25), abs=0.05)
    for scenario in maps:
        area = scenario.width * scenario.height
        assert int(0.24 * area) - 11 <= len(scenario.mountains) <= area // 4 - 9
        assert not scenario.cities
        one, other = walks(scenario), walks(scenario.replace(generals=scenario.generals[::-1]))
        assert one[scenario.generals[1]] >= 17
        rooms = [sum(steps <= 7 for steps in each.values()) for each in (one, other)]
        assert abs(rooms[0] - rooms[1]) <= 5
    assert 0.4 < np.mean([m.generals[0] < m.generals[1] for m in maps]) < 0.6


@pytest.mark.parametrize("size", [(5, 5), (5, 40), (12, 9)])
def test_a_competition_map_of_any_size_has_connected_generals(size):
    for seed in range(20):
        scenario = generate(seed, width=size[0], height=size[1], rules="competition")
        assert (scenario.width, scenario.height) == size
        assert scenario.generals[1] in walks(scenario)


def test_maps_for_eight():
    for scenario in (generate(seed, 8) for seed in range(40)):
        assert 25 <= min(scenario.width, scenario.height) <= 33
        assert 21 <= len(scenario.cities) <= 29
        assert min(apart(scenario, *pair) for pair in combinations(scenario.generals, 2)) >= 10
        assert max(to_city(scenario, general) for general in scenario.generals) <= 6


@pytest.mark.parametrize("players", range(2, 17))
def test_generals_are_connected_and_nothing_overlaps(players):
    scenario = generate(players, players, swamps=0.1, deserts=0.05)
    assert set(scenario.generals) <= walks(scenario).keys()
    assert len(scenario.swamps) == round(0.1 * scenario.width * scenario.height)
    kinds = ("generals", "mountains", "cities", "swamps", "deserts")
    tiles = [tile for kind in kinds for tile in getattr(scenario, kind)]
    assert len(tiles) == len(set(tiles))


def test_a_crowd_always_finds_room():
    for scenario in (generate(seed, 16) for seed in range(20)):
        assert min(apart(scenario, *pair) for pair in combinations(scenario.generals, 2)) >= 10


def test_allies_start_near_each_other():
    for scenario in (generate(seed, 4, teams=[7, 9, 7, 9]) for seed in range(40)):
        for one, other in combinations(range(4), 2):
            distance = apart(scenario, scenario.generals[one], scenario.generals[other])
            assert 4 <= distance <= 11 if other - one == 2 else distance >= 15


def test_city_state_puts_a_free_city_next_to_each_general():
    scenario = generate(0, 3, modifiers=[Modifier.CITY_STATE])
    gifts = [
        city for city, army in zip(scenario.cities, scenario.city_armies, strict=True) if army < 0
    ]
    assert [apart(scenario, *pair) for pair in zip(scenario.generals, gifts, strict=True)] == [
        1
    ] * 3


@pytest.mark.parametrize(("width", "height"), [(5, 5), (5, 60), (128, 128)])
@pytest.mark.parametrize("modifiers", [[], [Modifier.TORUS]])
def test_any_size(width, height, modifiers):
    for seed in range(5):
        scenario = generate(seed, width=width, height=height, modifiers=modifiers)
        assert (scenario.width, scenario.height) == (width, height)


def test_rates_multiply_the_cities_and_the_mountains():
    bare, usual = generate(3, city_rate=0, mountain_rate=0), generate(3)
    rich = generate(3, city_rate=2, mountain_rate=1.5)
    assert (len(bare.cities), len(bare.mountains)) == (0, 0)
    assert len(rich.cities) >= 2 * len(usual.cities) - 1
    assert len(rich.mountains) > 1.2 * len(usual.mountains)


def test_the_seed_decides():
    assert generate(5) == generate(5) != generate(6)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"players": 17}, "2 to 16"),
        ({"teams": [1, 2, 3]}, "3 team numbers for 2"),
        ({"width": 129}, "5 to 128"),
        ({"swamps": 0.9}, "0 to 0.4"),
        ({"city_rate": 3}, "0 to 2"),
        ({"players": 16, "width": 5, "height": 5}, "no room"),
    ],
)
def test_bad_requests_are_named(arguments, cause):
    with pytest.raises(UsageError, match=cause):
        generate(0, **arguments)
