"""Our games' own reviews, on bots with one planted weakness each."""

import functools
from collections import Counter
from random import Random

import pytest

import sparring
from benchmarks.planted import (
    LooksAway,
    blind,
    circles,
    losses,
    never_blocks,
    never_wins,
    plays_under_threats,
    solver,
)
from sparring.games.connect4 import review
from sparring.games.duel.bots.starter import MyBot
from sparring.games.snake import View
from sparring.games.snake.kit.escapes import EscapeSearch


def commonest(found):
    return Counter(loss.cause for loss in found).most_common(1)[0][0]


@pytest.mark.parametrize(
    ("bot", "cause"),
    [
        (never_blocks, "missed block"),
        (plays_under_threats, "played under a threat"),
        (never_wins, "missed win"),
    ],
)
def test_connect4(bot, cause):
    found = losses("connect4", bot, "minimax:depth=2", games=6, opening=14)
    assert commonest(found) == cause
    for loss in (loss for loss in found if loss.cause != "lost opening"):
        scores = solver().column_scores(loss.view(), weak=True)
        assert scores[loss.move] == -1 < max(scores.values())
        assert loss.better == [c for c, score in scores.items() if score == max(scores.values())]
        for step in range(loss.step + 2, len(loss._played.record.steps), 2):
            assert solver().score(loss.view(step), weak=True) == -1


def test_connect4_on_a_board_that_is_too_large_to_solve(monkeypatch):
    monkeypatch.setattr(review, "_NODES", 100_000)
    found = losses("connect4", "random", "minimax:depth=2", games=6, width=9, height=6, opening=0)
    assert commonest(found) == "missed block"
    assert any("lost within two moves" in loss.detail for loss in found)
    again = sparring.review(1, "random", limit=1, workers=0)
    assert again.losses[0].to_json() == found[0].to_json()
    for loss in (loss for loss in found if loss.cause == "missed block"):
        assert loss.view().play(loss.move).winning_moves()
        assert not any(loss.view().play(column).winning_moves() for column in loss.better)


def lives(view, move):
    """By trying everything: whether it can go on for twice as many moves as there are cells."""

    @functools.cache
    def goes_on(body, fruit, left):
        if not left or len(body) == view.width * view.height:
            return True
        cells = (view.neighbour(body[0], each) for each in range(4))
        return any(enters(body, fruit, left, cell) for cell in cells)

    def enters(body, fruit, left, cell):
        if cell is None or cell in body[: max(2, len(body) - 1)]:
            return False
        grows = cell == fruit
        return goes_on((cell, *body[: len(body) - (not grows)]), None if grows else fruit, left - 1)

    cells = view.width * view.height
    return enters(tuple(view.body), view.fruit, 2 * cells, view.neighbour(view.head, move))


def test_the_search_for_a_way_out_is_exact():
    rng, verdicts = Random(0), Counter()
    for _ in range(300):
        width, height = rng.choice([(4, 4), (5, 4), (3, 5), (2, 3)])
        blank, body = View.of(width, height, [0], "R", 1), [rng.randrange(width * height)]
        for _ in range(rng.randrange(2, width * height - 1)):
            free = [
                (m, c) for m in range(4) if (c := blank.neighbour(body[0], m)) not in (None, *body)
            ]
            if free:
                heading, cell = rng.choice(free)
                body.insert(0, cell)
        fruit = rng.choice([cell for cell in range(width * height) if cell not in body])
        view = View.of(width, height, body, heading, fruit)
        for move in view.safe_moves():
            verdicts[verdict := EscapeSearch(width, height).escapes(view, move, 10**6)] += 1
            assert verdict == lives(view, move), (view.body, fruit, move)
    assert min(verdicts[True], verdicts[False]) > 20


def test_snake():
    board = {"width": 6, "height": 6}
    for loss in losses("snake", blind, games=3, **board):
        assert loss.cause == "hit the wall needlessly"
        assert (loss.step + 1, loss.better) == (
            loss.outcome.stats[0]["moves"],
            loss.view().safe_moves(),
        )
    trapped = losses("snake", "greedy", games=8, **board)
    assert commonest(trapped).startswith("trapped")
    for loss in trapped:
        assert loss.step + 1 < loss.outcome.stats[0]["moves"]
        assert loss.better
        assert all(lives(loss.view(), move) for move in loss.better[:1])
        later = loss.view(loss.step + 1)
        assert not any(lives(later, move) for move in later.safe_moves())
    stalls = losses("snake", circles, games=3, **board)
    assert commonest(stalls) == "stalled"
    for loss in stalls:
        assert loss.view().score == loss.outcome.stats[0]["score"]
        assert loss.step == 0 or loss.view(loss.step - 1).score < loss.view().score


@pytest.mark.parametrize(
    ("bot", "cause"),
    [(LooksAway, "unseen shots"), (MyBot, "seen shots"), (lambda view: [], "held its fire")],
)
def test_the_duel(bot, cause):
    [loss] = losses("duel", bot, "expert", games=1, rounds=1, emotes=False)
    assert loss.cause == cause
    damage = loss.tables["Damage taken"]
    assert (
        sum(sum(row.values()) for row in damage.values()) == loss.outcome.stats[0]["damage_taken"]
    )
    fired = [event for event in loss.view().events if type(event).__name__ == "Fired"]
    assert any(shot.who == "foe" and f"{shot.weapon} took" in loss.detail for shot in fired)
    assert loss.curves["Health"]["bot"][0] == 100
