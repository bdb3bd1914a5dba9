import itertools
import math
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.barrage import damage_under_barrage, volley_at
from sparring import UsageError
from sparring.games.duel import Threat, plan_dodge
from sparring.games.duel.bots.brain.brain import Brain
from sparring.games.duel.bots.profile import load_profile
from sparring.games.duel.kit.dodge.grid import SPACING, Grid
from sparring.games.duel.kit.dodge.search import EXACT, new_workspace, search
from sparring.games.duel.kit.prediction import Predictor
from sparring.games.duel.messages import Gone, Hit, Placed
from tests.duel.rig import WEAPONS, Rig

HEAD = 0.0, 1.7, 0.0


def straight(x, y, arrives, radius=0.05, damage=10, **more):
    return Threat([arrives - 1, arrives + 1], [(x, y, -4), (x, y, 4)], radius, damage, **more)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(
    shape=st.sampled_from([(3, 1, 1), (4, 1, 1), (2, 2, 1), (1, 3, 2), (2, 2, 2)]),
    damages=st.lists(st.sampled_from([1.0, 6.0, 7.0, 30.0]), min_size=1, max_size=EXACT),
    density=st.sampled_from([0.2, 0.4, 0.6]),
    seed=st.integers(0, 10**6),
)
def test_the_search_equals_brute_force(shape, damages, density, seed):
    rng, slices = np.random.default_rng(seed), 5
    closed = np.full((shape[0] + 2, shape[1] + 1, shape[2] + 1), np.inf)
    closed[1:-1, :-1, :-1] = 0
    places = {int(np.ravel_multi_index(at, closed.shape)): at for at in np.argwhere(closed == 0)}
    touching = rng.random((slices, closed.size, len(damages))) < density
    marks = (touching << np.arange(len(damages))).sum(-1)
    near_misses = rng.random(marks.shape, np.float32)
    strides = tuple(stride // 8 for stride in closed.strides)
    unused = np.zeros((3, closed.size), np.float32)
    grid = Grid(strides, unused, closed.ravel(), marks, near_misses, unused[0])
    near = {a: [b for b in places if abs(places[a] - places[b]).max() <= 1] for a in places}
    paths = [[start := min(places)]]
    for _ in range(slices - 1):
        paths = [[*path, cell] for path in paths for cell in near[path[-1]]]
    harm = touching[np.arange(slices), np.array(paths)].any(1) @ damages

    hits = search(grid, work := new_workspace(grid), start, np.array(damages))
    assert harm[paths.index(work.path.tolist())] == harm.min()
    assert sum(each for bit, each in enumerate(damages) if hits >> bit & 1) == harm.min()


def test_with_nothing_coming_it_stays_and_else_it_steps_aside():
    assert set(plan_dodge([], HEAD).path) == {HEAD}
    dodge = plan_dodge([straight(0, 1.4, 1)], HEAD)
    assert (dodge.damage, dodge.hits, dodge.path[0]) == (0, [], HEAD)
    assert abs(dodge.path[round(1 / dodge.step)][0]) > 0.22
    assert abs(np.diff(dodge.path, axis=0)).max() <= 1.5 * SPACING


@pytest.mark.parametrize("side", [-1, 1])
def test_when_trapped_it_takes_the_6_and_that_only_once(side):
    def wall(x, damage):
        return Threat([0.8, 2], [(x, 1.3, 0), (x, 1.3, 0)], 0.6, damage, span=(0, 0, 1))

    dodge = plan_dodge([wall(0.5 * side, 30), wall(-0.5 * side, 6)], HEAD)
    assert (dodge.damage, dodge.hits) == (6, [1])
    assert dodge.path[-1][0] * side < 0


def test_with_many_shots_the_damage_is_still_that_of_its_hits():
    rng = Random(1)
    threats = [
        straight(rng.uniform(-1, 1), rng.uniform(0.5, 2), rng.uniform(0, 2)) for _ in range(200)
    ]
    dodge = plan_dodge(threats, HEAD)
    assert 0 < dodge.damage == 10 * len(set(dodge.hits)) < 200


@pytest.mark.parametrize(
    "threat",
    [straight(math.nan, 1, 1), straight(0, 1, 1, radius=-1), Threat([1, 0], [HEAD] * 2, 1, 1)],
)
def test_a_threat_that_makes_no_sense_is_refused(threat):
    with pytest.raises(UsageError, match="Threat 0"):
        plan_dodge([threat], HEAD)


def test_a_shot_that_is_left_out_as_blocked_never_arrives():
    rng, left_out, blocked = Random(2), 0, 0
    guns = [weapon for weapon in WEAPONS.values() if weapon.damage]
    for _ in range(40):
        rig = Rig(None)
        for slot in rng.sample(range(6), 3):
            rig.world.place(0, WEAPONS["barrier"], slot)
        rig.run(rng.uniform(0.1, 6.5))  # Some barriers go while the shots fly.
        for weapon in rng.sample(guns, 5):
            for shot in volley_at(rig.world, weapon, rng):
                rig.world.launch(1, shot, 0)
        shots, predictor = [seen for _, _, seen in rig.world.shots.values()], Predictor()
        predictor.paths(shots, rig.messages(Placed), rig.world.time + np.arange(2.0))
        stopped = {
            shot.id for shot, stop in zip(shots, predictor.stops, strict=True) if stop < math.inf
        }
        really = {gone.id for gone in rig.run(5).messages(Gone) if gone.cause == "blocked"}
        assert stopped <= really
        assert not stopped & {hit.id for hit in rig.messages(Hit)}
        left_out, blocked = left_out + len(stopped), blocked + len(really)
    assert 60 < 0.6 * blocked < left_out


def test_search_takes_far_less_of_a_barrage_than_the_baselines():
    profile = load_profile("master")
    none, greedy, searching = (
        sum(damage_under_barrage(Brain(profile, dodge=way), seed) for seed in range(25))
        for way in ("none", "greedy", "search")
    )
    assert searching <= min(none / 10, greedy / 2)
    assert greedy < none / 2


def test_it_does_not_jitter():
    rig, heads = Rig(), []
    for volley in range(4):
        rig.shoot((0.9, 1.5) if volley else (0.0, 1.4), speed=2)
    for _ in range(400):
        heads.append(rig.run(1 / 90).head)
    speeds = np.diff(heads, axis=0).T * 90
    for axis in speeds:
        signs = np.sign(axis[abs(axis) > 0.1])
        assert sum(a != b for a, b in itertools.pairwise(signs)) <= 2
    assert abs(speeds).max() > 0.5
    assert rig.me.damage_taken == 0
