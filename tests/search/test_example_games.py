"""The games in examples/, and the searches at them."""

import json
from pathlib import Path
from random import Random

import pytest

import sparring
from sparring.core.registry import bot_class

EXAMPLES = Path(__file__).parents[2] / "examples"
OTHELLO, WHIST, NIM = (EXAMPLES / f"{name}.py" for name in ("othello", "whist", "nim/sparring_nim"))


def seated(game, name, seat):
    search = bot_class(game, name)
    bot = search(search.Options(), game)
    bot.start(sparring.Seat(seat, 2, seed=1))
    return bot


@pytest.mark.parametrize("file", [OTHELLO, WHIST, NIM])
def test_it_meets_the_contract(file):
    sparring.check_game(sparring.load_game(file), players=2)


def test_othello_has_the_known_numbers_of_openings():
    game = sparring.load_game(OTHELLO)
    states, counts = [game.start(game.setup(0, 2))], []
    for _ in range(6):
        pairs = [(s.copy(), move) for s in states for move in game.legal_moves(s.view(s.turn))]
        for state, move in pairs:
            state.play([move])
        states = [state for state, _ in pairs]
        counts.append(len(states))
    assert counts == [4, 12, 56, 244, 1396, 8200]


def test_othello_has_passes_draws_and_edges():
    game = sparring.load_game(OTHELLO)
    state = game.start({"size": 8, "black": [1, 8, 61, 62, 63], "white": [0, 7]})
    assert list(game.legal_moves(state.view(0))) == ["pass"]
    state.play(["pass"])
    assert list(game.legal_moves(state.view(1))) == [2, 16]
    with pytest.raises(sparring.IllegalMoveError):
        state.play(["pass"])
    assert game.start({"size": 8, "black": [0], "white": [63]}).outcome.scores == (0.5, 0.5)


@pytest.mark.parametrize(
    ("file", "bot", "games", "least"),
    [
        (OTHELLO, "mcts:simulations=30", 4, 0.75),
        (OTHELLO, "minimax:depth=2", 10, 0.8),
        (WHIST, "mcts:simulations=40", 100, 0.6),
    ],
)
def test_a_search_beats_random_play(cli, file, bot, games, least):
    words = "--games", games, "--seed", 1, "--workers", 0, "--json"
    searcher, _ = json.loads(cli("match", file, bot, "random", *words).stdout)["bots"]
    assert searcher["score"] >= least
    assert not searcher["faults"]


@pytest.mark.parametrize("name", ["mcts", "minimax"])
def test_a_search_thinks_the_same_whatever_the_other_hand_holds(name):
    """One of these hands cannot lose, and one cannot win."""
    game, hand, thoughts = sparring.load_game(WHIST), ["QC", "QD", "QH"], []
    for hidden in (["AS", "KS", "QS"], ["9C", "9D", "9H"], ["AC", "9D", "9S"]):
        bot = seated(game, name, 0)
        thoughts.append((bot.act(game.start([hand, hidden]).view(0)), bot.overlay()))
    assert thoughts[0] == thoughts[1] == thoughts[2]
    assert 0 < thoughts[0][1].winning < 1


def test_whist_deals_no_card_that_the_other_cannot_hold():
    game, rng, hands = sparring.load_game(WHIST), Random(1), set()
    state = game.start([["9C", "9D", "9H"], ["AD", "AH", "KH"]])
    state.play(["9C"])
    state.play(["AD"])
    for _ in range(200):
        hands |= {*game.sample_state(state.view(0), rng).view(1)["hand"]}
    possible = {rank + suit for rank in "9TJQKA" for suit in "DHS"} - {"9D", "9H", "AD"}
    assert hands == possible


@pytest.mark.parametrize("name", ["mcts", "minimax"])
@pytest.mark.parametrize("seat", [0, 1])
def test_nim_is_won_from_either_seat_though_a_view_does_not_tell_it(name, seat):
    assert seated(sparring.load_game(NIM), name, seat).act((1, 2, 5)) == (2, 2)
