import subprocess
import sys
from collections import Counter
from dataclasses import replace

import pytest

import sparring
from sparring.arena.runs import tables
from sparring.arena.runs.store import Store


def test_a_match_is_pairs_on_one_map_with_seats_swapped(stored):
    summary = sparring.match("bids", "dice:skill=1", "dice", games=200, seed=5, workers=0)
    games = stored(summary.run)
    assert [bots for _, bots, _ in games] == [(0, 1), (1, 0)] * 100
    maps = [record.position for *_, record in games]
    assert maps[::2] == maps[1::2]
    assert len({str(position) for position in maps}) > 20

    scores = [record.outcome.scores[bots.index(0)] for _, bots, record in games]
    first, second = summary.bots
    assert (first.wins, first.draws, first.losses) == tuple(map(scores.count, (1, 0.5, 0)))
    assert (first.wins, first.score) == (second.losses, sum(scores) / 200)
    pairs = Counter(a + b for a, b in zip(scores[::2], scores[1::2], strict=True))
    assert summary.head_to_head.pairs == tuple(pairs[points / 2] for points in range(5))
    assert summary.head_to_head.elo.low > 0
    assert summary.mean_length == 4


def test_a_negative_figure_keeps_its_digits_and_a_level_rating_has_no_minus():
    summary = sparring.match("bids", "dice:skill=9", "dice:skill=9", games=2, workers=0)
    assert [row[1] for row in tables.ratings(summary).rows] == ["+0", "+0"]
    bot = replace(summary.bots[0], stats={"margin": -123.4})
    assert tables.stats(replace(summary, bots=(bot,))).rows == [["dice:skill=9", "-123.4"]]


def test_an_odd_game_counts_but_is_no_pair():
    summary = sparring.match("bids", "dice", "dice", games=5, workers=0)
    assert (summary.games, sum(summary.head_to_head.pairs)) == (5, 2)
    assert [bot.name for bot in summary.bots] == ["dice", "dice#2"]
    assert "Ratings" in str(sparring.match("bids", "dice", "dice", games=1))


def test_the_same_seed_gives_the_same_games_on_any_number_of_workers(write, stored, timeless):
    careless = write(
        "careless.py",
        """
        import random
        import numpy as np

        def act(view):
            return (random.randrange(10) + int(np.random.randint(10) + 3 * np.random.randn())) % 10
        """,
    )
    runs = [
        sparring.match("turns", careless, "dice", games=120, seed=seed, workers=workers)
        for seed, workers in [(3, 0), (3, 1), (3, 2), (4, 0)]
    ]
    assert stored(1) == stored(2) == stored(3) != stored(4)
    assert timeless(runs[0].to_json()) == timeless(runs[2].to_json())


def test_a_bot_learns_nothing_of_the_map_from_its_seed(monkeypatch):
    import toy_games

    map_seeds, bot_seeds, setup = set(), [], toy_games.Bids.setup
    monkeypatch.setattr(toy_games.Bids, "setup", lambda g, s, n: map_seeds.add(s) or setup(g, s, n))
    monkeypatch.setattr(toy_games.Dice, "start", lambda bot, seat: bot_seeds.append(seat.seed))
    monkeypatch.setattr(toy_games.Dice, "act", lambda bot, view: 1)
    sparring.match("bids", "dice", "dice", games=10, seed=1, workers=0)
    assert (len(map_seeds), len(set(bot_seeds))) == (5, 20)
    assert not {1, *map_seeds} & set(bot_seeds)


def test_a_free_for_all_rotates_seats_and_is_rated_by_placings(stored):
    summary = sparring.match(
        "bids", "dice", "dice:skill=4", "dice:skill=2", games=90, seed=1, workers=0
    )
    assert [bots for _, bots, _ in stored(1)[:3]] == [(0, 1, 2), (1, 2, 0), (2, 0, 1)]
    worst, best, middle = (rating.elo for rating in summary.ratings)
    assert worst.high < middle.low < middle.high < best.low


def test_teams_stay_together_and_are_rated_as_one(stored):
    bots = "dice:skill=3", "dice:skill=2", "dice:skill=1", "dice"
    summary = sparring.match("bids", *bots, games=40, seed=1, options={"teams": True}, workers=0)
    assert {seating for _, seating, _ in stored(1)} == {(0, 1, 2, 3), (2, 3, 0, 1)}
    assert summary.ratings[0].name == "dice:skill=3 + dice:skill=2"
    assert summary.head_to_head.elo.low > 0


def test_in_a_one_player_game_all_play_the_same_seeds(stored):
    summary = sparring.match("solo", lambda view: 2, lambda view: 3, games=30, seed=1, workers=0)
    maps = [record.position for *_, record in stored(1)]
    assert len(maps) == 60
    assert maps[::2] == maps[1::2]
    first, second = summary.means
    assert first.mean.low < first.mean.value == summary.bots[0].stats["mean_total"]
    assert (second.lead.low, second.lead.high) == (4, 4)  # The luck of the map cancels.
    assert summary.bots[1].stats["best"] == 18


def test_a_round_robin_and_a_gauntlet():
    bots = "dice:skill=1", "dice", "dice:skill=3"
    robin = sparring.tournament("bids", *bots, games=60, anchor="dice", seed=1, workers=0)
    assert [rating.games for rating in robin.ratings] == [(0, 60, 60), (60, 0, 60), (60, 60, 0)]
    assert robin.ratings[2].elo.value > robin.ratings[0].elo.value > robin.ratings[1].elo.value == 0
    assert [sum(r.points) / 120 for r in robin.ratings] == [bot.score for bot in robin.bots]
    gauntlet = sparring.tournament("bids", *bots, games=10, gauntlet=True, workers=0)
    assert [rating.games for rating in gauntlet.ratings] == [(0, 10, 10), (10, 0, 0), (10, 0, 0)]


def test_in_a_team_tournament_a_bot_fills_a_side(stored):
    bots = "dice", "dice:skill=1", "dice:skill=2"
    summary = sparring.tournament(
        "bids", *bots, games=2, players=4, options={"teams": 1}, workers=0
    )
    assert {(0, 0, 2, 2), (2, 2, 0, 0)} < {seating for _, seating, _ in stored(1)}
    assert [bot.wins + bot.draws + bot.losses for bot in summary.bots] == [4, 4, 4]


def test_an_sprt_stops_at_the_same_game_on_any_number_of_workers(stored):
    one, two = (
        sparring.match("bids", "dice:skill=1", "dice", sprt=(0, 10), seed=2, workers=workers)
        for workers in (0, 2)
    )
    assert (one.sprt.verdict, one.games) == ("H1", len(stored(1)))
    assert one.games > 100  # The default number of games is no cap.
    assert one.sprt == two.sprt == sparring.resume(2).sprt
    assert stored(1) == stored(2)


def test_an_sprt_can_fail_or_run_out():
    bots = "dice", "dice:skill=2"
    assert sparring.match("bids", *bots, sprt=(0, 50), seed=1, workers=0).sprt.verdict == "H0"
    capped = sparring.match("bids", *bots, sprt=(0, 1), games=6, workers=0)
    assert (capped.games, capped.sprt.verdict) == (6, None)


def test_a_run_records_what_made_it(write, db):
    sparring.match(
        "bids",
        write("a.py", "def act(view): return 1"),
        "dice",
        games=2,
        options={"steps": 2},
        workers=0,
    )
    with Store(db) as store:
        plan = store.run(1).plan
    assert (plan.rules_version, plan.options["steps"]) == (1, 2)
    assert len(plan.bots[0].identity["a.py"]) == 64
    again = sparring.match(
        "bids", "a.py", "dice", games=2, options=plan.options, seed=plan.seed, workers=0
    )
    assert again.bots[1].stats == sparring.resume(1).bots[1].stats


def test_a_script_needs_no_main_guard(write):
    script = write(
        "script.py",
        """
        import sparring

        BID = 9
        print("once")

        def plain(view):
            return BID

        class Classy:
            def __init__(self, bid=0):
                self.bid = bid

            def act(self, view):
                return self.bid

        summary = sparring.match("bids", plain, Classy, Classy(5), games=6, workers=2)
        print([(bot.name, bot.wins, bot.faults) for bot in summary.bots])
        """,
    )
    output = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert output.stdout == "once\n[('plain', 6, 0), ('Classy', 0, 0), ('Classy#2', 0, 0)]\n"


def test_an_object_that_is_no_bot_or_cannot_travel_is_refused():
    import threading

    with pytest.raises(sparring.UsageError, match="not a int"):
        sparring.match("bids", 3, "dice")
    lock = threading.Lock()
    with pytest.raises(sparring.SparringError, match="cannot be sent to a worker"):
        sparring.match("bids", lambda view: lock.locked(), "dice")
