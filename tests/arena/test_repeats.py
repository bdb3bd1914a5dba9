"""Games that only repeat earlier ones count in the score, but not as evidence."""

import copy
import itertools
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import sparring
from sparring.arena.ratings.elo import elo
from sparring.arena.ratings.estimates import Sample
from sparring.arena.runner import Result
from sparring.arena.runs import repeats
from sparring.arena.runs.plan import Entrant, Plan
from sparring.arena.runs.recorder import Recorder
from sparring.arena.runs.store import Store
from sparring.arena.runs.tally import Tally
from sparring.arena.schedule import match_schedule

ONE_MAP = {"options": {"luck": 0}, "seed": 1, "workers": 0}


def always(digit):
    return lambda view: digit


def new_tally(sprt=None, **settings):
    game = sparring.load_game("bids")
    plan = Plan(
        kind="match",
        game="bids",
        rules_version=1,
        options={},
        bots=(Entrant("a", "", {}), Entrant("b", "", {})),
        schedule=match_schedule(game, 2),
        seed=0,
        games=None,
        sprt=sprt,
        folder="",
    )
    return Tally(game, plan, **settings)


def result(number, digest, won=True):
    """A game of a match, which the first bot `won` or lost."""
    bots = (0, 1) if number % 2 == 0 else (1, 0)
    scores = tuple(float((bot == 0) == won) for bot in bots)
    outcome = sparring.Outcome("count", scores, tuple(2 - int(s) for s in scores), ({}, {}))
    return Result(number, bots, 1, outcome, [], [0, 0], [1, 1], [0, 0], digest=str(digest))


def play(tally, games):
    """`games` are (digest, won)."""
    for number, game in enumerate(games):
        tally.add(result(number, *game))
        if tally.decided:
            break
    return tally.summary(1)


def on_openings(rng, wins):
    """Bots with no randomness of their own: the opening settles both games of a pair."""
    while True:
        opening = rng.integers(len(wins))
        yield from ((opening, won) for won in wins[opening])


def test_a_hundred_copies_of_a_pair_tell_no_more_than_one(cli):
    once, often = (
        sparring.match("bids", always(9), always(1), games=games, **ONE_MAP) for games in (2, 200)
    )
    assert often.bots[0].score == 1
    assert often.head_to_head.elo == once.head_to_head.elo
    assert often.head_to_head.elo.low < 0
    assert [r.elo for r in often.ratings] == [r.elo for r in once.ratings]
    assert "distinct" not in str(once)

    said = "1 distinct round of 100 (2 distinct games)"
    assert said in str(often)
    assert cli("report", 2, "-o", "page.html").exit_code == 0
    assert said in Path("page.html").read_text(encoding="utf-8")
    shown = json.loads(cli("resume", 2, "--json").stdout)
    assert (shown["rounds"], shown["distinct_rounds"], shown["distinct_games"]) == (100, 1, 2)


def test_a_test_that_can_learn_no_more_stops_undecided():
    summary = sparring.match("bids", always(9), always(1), sprt=(0, 200), **ONE_MAP)
    assert (summary.sprt.verdict, summary.sprt.exhausted, summary.games) == (None, True, 104)
    assert summary.sprt.llr == sparring.Sprt(0, 200).llr([0, 0, 0, 0, 1])
    assert "undecided, and stopped as the games only repeat" in str(summary)
    assert sparring.resume(summary.run).sprt == summary.sprt


def test_a_finished_run_keeps_the_games_after_its_test_would_stop():
    summary = play(new_tally(sparring.Sprt(0, 10), finished=True), [("same", True)] * 300)
    assert (summary.games, summary.sprt.verdict) == (300, None)


def test_a_round_of_two_known_games_is_a_repeat():
    summary = play(new_tally(), [(game, True) for game in "ax by ay bx bz".replace(" ", "")])
    assert (summary.rounds, summary.distinct_rounds, summary.distinct_games) == (5, 3, 5)


def test_one_frequent_win_outweighs_many_rare_losses():
    """Leaving the repeats out would turn a bot that scores 90% into one that scores 2%."""
    games = [(n, False) if n % 20 >= 18 else ("trap", True) for n in range(1000)]
    summary = play(new_tally(), games)
    assert summary.distinct_rounds == 51
    assert summary.head_to_head.elo.value == pytest.approx(elo(0.9))
    assert 200 < summary.head_to_head.elo.low < 300
    assert play(new_tally(sparring.Sprt(0, 50)), games).sprt.verdict == "H1"


@pytest.mark.parametrize(("openings", "most"), [(3, 1), (21, 1), (600, 0.985)])
def test_intervals_cover_the_truth_on_few_openings_or_many(openings, most):
    rng, covered = np.random.default_rng(1), []
    for _ in range(400):
        wins = rng.permutation([True, True, False] * (2 * openings // 3)).reshape(-1, 2).tolist()
        lead = play(new_tally(), itertools.islice(on_openings(rng, wins), 60)).head_to_head.elo
        covered.append(lead.low <= elo(2 / 3) <= lead.high)
    print(f"coverage {np.mean(covered):.3f}")
    assert 0.935 <= np.mean(covered) <= most


@pytest.mark.parametrize(("score", "wrong"), [(0.5, "H1"), (0.65, "H0")])
def test_chance_repeats_leave_the_sprt_its_error_rates(score, wrong):
    rng, test = np.random.default_rng(2), sparring.Sprt(0, elo(0.65))
    wins = rng.permutation(np.arange(1000) < 1000 * score).reshape(500, 2).tolist()
    verdicts = [play(new_tally(test), on_openings(rng, wins)).sprt.verdict for _ in range(400)]
    print(f"error rate {verdicts.count(wrong) / 400:.3f}")
    assert None not in verdicts
    assert 0.015 <= verdicts.count(wrong) / 400 <= 0.065


def test_a_bot_that_seldom_varies_still_gets_its_verdict():
    rng = np.random.default_rng(3)
    games = ((n if rng.random() < 0.1 else "usual", True) for n in itertools.count())
    assert play(new_tally(sparring.Sprt(0, 10)), games).sprt.verdict == "H1"


def test_in_a_tournament_each_pairing_has_its_own_repeats():
    fixed = always(5), always(4), always(3)
    once, often = (sparring.tournament("bids", *fixed, games=n, **ONE_MAP) for n in (2, 61))
    assert often.distinct_rounds == 3
    for few, many in zip(once.ratings, often.ratings, strict=True):
        assert (many.elo.low, many.elo.high) == pytest.approx((few.elo.low, few.elo.high))
    mixed = sparring.tournament("bids", *fixed[:2], "dice", games=40, anchor="dice", **ONE_MAP)
    assert (mixed.rounds, mixed.distinct_rounds) == (60, 41)
    assert mixed.ratings[0].elo.high - mixed.ratings[0].elo.low < 300


def test_repeats_do_not_narrow_a_mean():
    settings = {"options": {"luck": 1}, "seed": 1, "workers": 0}
    summary = sparring.match("solo", always(2), "dice", games=100, **settings)
    fixed, dice = summary.means
    assert fixed.mean.value == summary.bots[0].stats["mean_total"]
    assert fixed.mean.high - fixed.mean.value == pytest.approx(12.706 * 0.5, rel=1e-4)
    assert dice.lead.high - dice.lead.value < 1.5
    assert sparring.match("solo", always(2), games=9, **ONE_MAP).means[0].mean is None

    sample = Sample()
    for value, distinct in [(0, True), (1, True), *[(0, False)] * 98]:
        sample.add(value, distinct)
    assert sample.estimate().value == 0.01
    assert sample.estimate().high == pytest.approx(0.01 + 12.706 * 0.5, rel=1e-4)


def test_the_ratings_of_two_bots_are_their_elo_difference():
    for anchor, shares in (None, (0.5, -0.5)), ("dice", (1, 0)), ("dice:skill=1", (0, -1)):
        summary = sparring.tournament(
            "bids", "dice:skill=1", "dice", games=16, anchor=anchor, workers=0
        )
        lead = summary.head_to_head.elo
        for rating, share in zip(summary.ratings, shares, strict=True):
            assert [rating.elo.low, rating.elo.high] == sorted(
                [share * lead.low, share * lead.high]
            )


def test_results_that_were_stored_without_digests_get_the_same_ones(db):
    sparring.match("bids", always(9), always(1), games=20, **ONE_MAP)
    with Store(db) as store:
        digests = [each.digest for each in store.results(1)]
    with closing(sqlite3.connect(db)) as raw, raw:
        raw.execute("UPDATE games SET result = json_remove(result, '$.digest')")
        raw.execute("UPDATE games SET record = x'00' WHERE number = 19")
    with Store(db) as store:
        assert [each.digest for each in store.results(1)] == [*digests[:19], ""]
    assert sparring.resume(1).distinct_games == 3


def test_live_games_repeat_too_unless_their_moves_are_unknown(stored):
    sparring.match("bids", "dice", "dice", games=1, workers=0)
    [(_, _, record)], journal = stored(1), Recorder(sparring.load_game("bids"), "play")
    for game in record, record, record, (4, record.outcome), (4, record.outcome):
        journal.add(["you", "dice"], game)
    summary = sparring.resume(journal.run)
    assert (summary.rounds, summary.distinct_rounds) == (5, 3)


def test_only_so_many_games_are_remembered(monkeypatch):
    monkeypatch.setattr(repeats, "_REMEMBERED", 400)
    seen = repeats.SeenGames(2)
    twin = copy.deepcopy(seen)
    assert all(seen.add(result(0, n)) for n in range(300))
    assert [seen.add(result(0, n)) for n in range(300)] == [False] * 200 + [True] * 100
    assert twin.add(result(0, 0))


def test_a_stored_test_that_ran_on_past_its_repeats_opens_whole(db):
    sparring.match("bids", always(9), always(1), games=208, **ONE_MAP)
    with closing(sqlite3.connect(db)) as raw, raw:
        test = json.dumps({"elo0": 0, "elo1": 10})
        raw.execute("UPDATE runs SET plan = json_set(plan, '$.sprt', json(?))", (test,))
    summary = sparring.resume(1)
    assert (summary.games, summary.sprt.verdict) == (208, None)
