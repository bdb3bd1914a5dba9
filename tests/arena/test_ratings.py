import functools
import itertools
import json
import math

import numpy as np
import pytest
from scipy import optimize, stats

from sparring import Sprt
from sparring.arena.ratings.bradley_terry import BradleyTerry
from sparring.arena.ratings.elo import difference, elo, expected_score
from sparring.arena.ratings.estimates import ELO_PER_LOGIT, Sample, student
from tests.shared import outside


@pytest.fixture
def published():
    return json.loads(outside("arena/statistics.json").read_text())


def pair_chances(lead, draws, map_bias):
    """Of 0 to 2 points, and the true Elo, where each map favours one seat or the other."""

    def game(advantage):
        score = expected_score(advantage)
        drawn = draws * 2 * min(score, 1 - score)
        return [1 - score - drawn / 2, drawn, score - drawn / 2]

    chances = np.convolve(game(lead + map_bias), game(lead - map_bias))
    return chances, elo(chances @ np.linspace(0, 1, 5))


def test_llr_agrees_with_fastchess(published):
    for case in published["llr"]:
        llr = Sprt(case["elo0"], case["elo1"], case["model"]).llr(case["counts"])
        assert llr == pytest.approx(case["expected"], rel=0.01), case


def test_elo_agrees_with_fastchess(published):
    for case in published["elo"]:
        lead = difference(case["counts"])
        ours = [
            lead.elo.value,
            (lead.elo.high - lead.elo.low) / 2,
            lead.normalized_elo.value,
            (lead.normalized_elo.high - lead.normalized_elo.low) / 2,
            100 * lead.superiority,
        ]
        for value, expected in zip(ours, case["expected"], strict=True):
            assert expected is None or value == pytest.approx(expected, rel=0.01, abs=0.01), case


def test_one_won_pair_is_little_evidence():
    assert Sprt(0, 20).llr([0, 0, 0, 0, 1]) == pytest.approx(0.056, abs=0.001)


@pytest.mark.parametrize("counts", [[3, 1, 9, 4, 8], [1, 1, 1, 1, 40], [30, 2, 1]])
def test_llr_agrees_with_a_general_optimiser(counts):
    def best(lead):
        scores = np.linspace(0, 1, len(counts))
        fit = optimize.minimize(
            lambda p: -np.dot(counts, np.log(p)),
            np.full(len(counts), 1 / len(counts)),
            bounds=[(1e-9, 1)] * len(counts),
            constraints={
                "type": "eq",
                "fun": lambda p: [p.sum() - 1, p @ scores - expected_score(lead)],
            },
            tol=1e-11,
        )
        return -fit.fun

    assert Sprt(-10, 60).llr(counts) == pytest.approx(best(60) - best(-10), abs=1e-4)


@pytest.mark.parametrize("test", [Sprt(0, 1), Sprt(-1000, 1000), Sprt(-200, 200, "normalized")])
def test_any_counts_give_finite_figures(test):
    for counts in itertools.product([0, 1, 10**6], repeat=5):
        if any(counts):
            lead = difference(counts).elo
            assert -5000 < lead.low <= lead.value <= lead.high < 5000
            assert math.isfinite(test.llr(counts))


def test_the_interval_and_the_likelihood_of_superiority_agree():
    lopsided = [(lost, 0, 3, 1, won) for lost in (0, 20) for won in range(60)]
    for counts in filter(any, [*itertools.product([0, 1, 2, 7], repeat=5), *lopsided]):
        lead = difference(counts)
        for estimate in lead.elo, lead.normalized_elo:
            assert (estimate.low > 0) == (lead.superiority > 0.975), counts
            assert (estimate.high < 0) == (lead.superiority < 0.025), counts


@pytest.mark.parametrize(("won", "lost"), [(3, 0), (4, 0), (8, 0), (7, 3), (40, 60)])
def test_pairs_that_are_won_or_lost_have_wilsons_interval(won, lost):
    wilson = stats.binomtest(won, won + lost).proportion_ci(method="wilson")
    lead, mirrored = difference([lost, 0, 0, 0, won]), difference([won, 0, 0, 0, lost])
    assert expected_score(lead.elo.low) == pytest.approx(wilson.low, abs=1e-5)
    assert mirrored.elo.high == pytest.approx(-lead.elo.low)


def test_sixteen_wins_in_a_row_exclude_zero():
    lead = difference([0, 0, 0, 0, 8])
    assert (round(lead.elo.low), round(lead.superiority, 3)) == (127, 0.998)


def test_a_clean_sweep_outranks_any_other_score():
    sweep, almost = difference([0, 0, 0, 0, 50]).elo, difference([0, 0, 0, 1, 49]).elo
    assert sweep.value > almost.value > sweep.low > 200


@pytest.mark.parametrize(
    ("pairs", "lead", "draws", "map_bias"),
    [
        (50, 0, 0, 0),
        (50, 100, 0.5, 200),
        (200, 300, 0.1, 100),
        (200, 20, 0.9, 0),
        (25, 50, 0, 0),
        (8, 0, 0.1, 100),
        (10, 400, 0, 0),
    ],
)
def test_elo_intervals_cover_the_truth(pairs, lead, draws, map_bias):
    chances, truth = pair_chances(lead, draws, map_bias)
    matches = np.random.default_rng(1).multinomial(pairs, chances, size=2000).tolist()
    interval = functools.cache(lambda *counts: difference(counts).elo)
    covered = np.mean([e.low <= truth <= e.high for e in itertools.starmap(interval, matches)])
    print(f"coverage {covered:.3f}")
    assert 0.935 <= covered <= 0.985


@pytest.mark.parametrize(("lead", "wrong"), [(0, "H1"), (80, "H0")])
def test_the_sprt_keeps_its_error_rates(lead, wrong):
    test = Sprt(0, pair_chances(80, 0.3, 100)[1])
    chances, rng, verdicts = pair_chances(lead, 0.3, 100)[0], np.random.default_rng(2), []
    for _ in range(600):
        counts = [0] * 5
        for points in rng.choice(5, size=2000, p=chances).tolist():
            counts[points] += 1
            if verdict := test.verdict(test.llr(counts)):
                verdicts.append(verdict)
                break
    print(f"error rate {verdicts.count(wrong) / 600:.3f}")
    assert len(verdicts) == 600
    assert 0.02 <= verdicts.count(wrong) / 600 <= 0.065  # 5%, give or take the simulation's noise.


def simulated_tournament(rng, truth, sides, rounds, map_bias):
    """Gumbel noise makes every two placings follow Bradley-Terry. A biased map goes to a seat."""
    fit = BradleyTerry(len(truth))
    for group in itertools.combinations(range(len(truth)), sides):
        form = truth[list(group)] / ELO_PER_LOGIT + rng.gumbel(size=(rounds, sides, sides))
        form = np.where(rng.random((rounds, 1, 1)) < map_bias, form[:, :1], form)
        for placings in (1 + (-form).argsort().argsort()).tolist():
            fit.add(group, placings)
    return fit


@pytest.mark.parametrize(
    ("truth", "sides", "rounds", "repeats"),
    [
        ([0, 50, 150, 400], 2, 25, 0),
        ([0, 50, 150, 400], 2, 25, 0.8),
        ([0, 30, 100, 250], 4, 40, 0),
        ([0, 500, 900], 2, 25, 0),
    ],
)
def test_tournament_intervals_cover_the_truth(truth, sides, rounds, repeats):
    rng, truth, hits = np.random.default_rng(3), np.array(truth), []
    for _ in range(200):
        ratings = simulated_tournament(rng, truth, sides, rounds, repeats).ratings(anchor=0)
        hits += [r.low <= t <= r.high for r, t in zip(ratings[1:], truth[1:], strict=True)]
    print(f"coverage {np.mean(hits):.3f}")
    assert 0.925 <= np.mean(hits) <= 0.98


def test_an_unbeaten_bot_gets_a_finite_rating_that_is_clearly_ahead():
    fit = BradleyTerry(3)
    for _ in range(5):
        fit.add((0, 1), [[1, 2], [1, 2]])
        fit.add((1, 2), [[1, 2], [2, 1]])
    best, anchor, even = fit.ratings(anchor=1)
    assert 100 < best.low < best.value < best.high < 3000
    assert (anchor.low, anchor.value, anchor.high) == (0, 0, 0)
    assert even.low < 0 < even.high
    assert sum(rating.value for rating in fit.ratings()) == pytest.approx(0, abs=1e-6)


def test_means_have_students_interval():
    for freedom in (1, 2, 3, 10, 1000):
        assert student(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=0.01)
    values, mean = np.random.default_rng(4).normal(1e6, 2, 30), Sample()
    for value in values:
        mean.add(value)
    low, high = stats.t.interval(0.95, 29, values.mean(), stats.sem(values))
    assert (mean.estimate().low, mean.estimate().high) == pytest.approx((low, high), abs=1e-4)
