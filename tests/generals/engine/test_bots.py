"""`random` and `metrics`."""

from collections import Counter

import pytest

from sparring import Seat
from sparring.games.generals import Board, Modifier, generate, text
from sparring.games.generals.bots.metrics import Metrics, Weights
from sparring.games.generals.bots.random import Random


def play(scenario, bots, seed=0, turns=2000):
    """The last board. No move may be discarded."""
    board = Board(scenario)
    for player, bot in enumerate(bots):
        bot.start(Seat(player, len(bots), seed + player))
    while not board.over and board.turn < turns:
        for player, bot in enumerate(bots):
            if move := bot.act(board.view(player)):
                assert board.offer(player, move)
        board.step()
    return board


def choice(picture, **weights):
    return Metrics(Weights(**weights)).act(text.parse(picture, turn=60).view(0))


def test_random_picks_evenly_among_the_legal_moves():
    view, bot = text.parse("A5 a2 #\na1 . B1").view(0), Random()
    counts = Counter(bot.act(view) for _ in range(4000))
    assert counts == pytest.approx(dict.fromkeys(view.legal_moves(halves=True), 500), rel=0.15)
    assert bot.act(text.parse("A1 . B1").view(0)) is None


def test_metrics_beats_random():
    bots = Metrics(), Random()
    assert sum(play(generate(seed), bots, seed).winners == [0] for seed in range(40)) >= 38


def test_metrics_takes_a_general_when_it_can():
    assert choice("A1 a50 . b1 a5 B3")[:2] == (4, 5)


def test_metrics_does_not_throw_an_army_at_a_city_that_it_cannot_take():
    assert choice("45c A20 # . B1") is None


def test_metrics_reinforces_a_threatened_general():
    assert choice(". a20 A2 b15 . B1")[:2] == (1, 2)


def test_weights_steer_metrics():
    picture = ". A60 45c # B1"
    assert choice(picture, cities=100)[:2] == (1, 2)
    assert choice(picture, cities=-100, advance=0)[:2] == (1, 0)


@pytest.mark.parametrize(
    "rules",
    [
        {"players": 5},
        {"players": 4, "teams": [1, 2, 1, 2], "swamps": 0.1},
        {"modifiers": [Modifier.TORUS, Modifier.MISTY_VEIL, Modifier.SILENT_WAR]},
        {"players": 3, "modifiers": [Modifier.LEAPFROG, Modifier.CITY_STATE]},
    ],
)
def test_metrics_wins_under_any_rules(rules):
    scenario = generate(0, **rules)
    bots = [Metrics(), *(Random() for _ in range(scenario.players - 1))]
    assert 0 in play(scenario, bots).winners


def test_a_game_does_not_depend_on_the_one_before():
    used = Metrics(), Metrics()
    play(generate(1, width=20, height=20), used, turns=200)
    scenario = generate(2, width=20, height=20)
    fresh = play(scenario, (Metrics(), Metrics()), turns=200)
    assert str(play(scenario, used, turns=200)) == str(fresh)
