"""The generic review, against what is known of small games."""

import functools
import itertools
from functools import reduce
from operator import xor
from pathlib import Path
from random import Random

import pytest

import sparring
from benchmarks.planted import losses
from sparring.core.records import Record
from sparring.search import reviewer
from sparring.search.proofs import Prover, after
from tests.review.race import Race, RaceState

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_proofs_agree_with_the_theory_of_nim():
    game = sparring.load_game(EXAMPLES / "nim/sparring_nim.py")
    provers = [Prover(game, [0, 1], seat) for seat in (0, 1)]
    for heaps in itertools.product(range(1, 5), repeat=3):
        result = 1 if reduce(xor, heaps) else -1
        assert [each.result(game.start(heaps), 10_000) for each in provers] == [result, -result]
    assert Prover(game, [0, 1], 0).result(game.start([9, 8, 7, 6]), 100) is None


def test_proofs_agree_with_plain_minimax_where_games_are_drawn():
    game = sparring.load_game("connect4", {"width": 4, "height": 4, "opening": 7})

    @functools.cache
    def value(position):
        if position.is_over:
            return -(position.winner is not None)
        return max(-value(position.play(column)) for column in position.legal_moves())

    prover, results = Prover(game, [0, 1], 1), []
    for seed in range(8):
        state = game.start(game.setup(seed, 2))
        for child in (after(state, column) for column in state.position.legal_moves()):
            results.append(prover.result(child, 20_000))
            assert results[-1] == value(child.position) * (1 if child.position.to_move else -1)
    assert set(results) == {-1, 0, 1}


class DiceState(RaceState):
    """A 3 at the total of 10 nearly always loses. Otherwise a coin decides, after 150 steps."""

    def __init__(self, total, turn, luck):
        super().__init__(total, turn)
        self.rng = Random(luck)

    def play(self, moves):
        if moves[0] == 3 and self.total == 10 and self.rng.random() < 0.99:
            self.losers.add(self.turn)
        self.total, self.turn = self.total + 1, 1 - self.turn
        if self.total == 150:
            self.losers.add(self.rng.randrange(2))


class Dice(Race):
    def setup(self, seed, players):
        return seed

    def start(self, position):
        return DiceState(0, 0, position)

    def sample_state(self, view, rng):
        return DiceState(view["total"], view["turn"], rng.getrandbits(30))


@pytest.fixture
def _quick(monkeypatch):
    monkeypatch.setattr(reviewer, "_CURVE_POINTS", 8)
    monkeypatch.setattr(reviewer, "_SUSPECTS", 1)


def explain(game, moves, seed=0):
    state = game.start(seed)
    for move in moves:
        state.play([move])
    record = Record(
        game=game.name,
        rules_version=1,
        position=seed,
        steps=[[move] for move in moves],
        forfeits=[],
        outcome=state.outcome,
    )
    seat = state.outcome.scores.index(0)
    return reviewer.SearchReviewer(game).explain(record, seat)


@pytest.mark.usefixtures("_quick")
def test_a_mistake_is_told_from_bad_luck():
    blunder = explain(Dice(), [1] * 10 + [3])
    assert (blunder.cause, blunder.step) == ("blunder", 10)
    assert blunder.better in ([1], [2])
    assert blunder == explain(Dice(), [1] * 10 + [3])
    unlucky = explain(Dice(), [1] * 150)
    assert (unlucky.cause, unlucky.better) == ("no mistake found", ())
    assert unlucky.step >= 148


def test_a_planted_slip_in_the_game_that_new_game_writes(cli, write):
    cli("new-game", "three.py")
    write(
        "bot.py",
        """
        from sparring.search.minimax import Minimax

        class Careless:
            def __init__(self, game):
                self.game, self.search = game, Minimax(Minimax.Options(depth=5), game)

            def start(self, seat):
                self.search.start(seat)

            def act(self, view):
                moves = self.game.legal_moves(view)
                if len(moves) in (5, 6):
                    return min(moves, key=lambda move: self.search.appraise(view, [move]).value)
                return self.search.act(view)
        """,
    )
    found = losses("three.py", "bot.py:Careless", "minimax:depth=5", games=2)
    assert found
    assert all((loss.cause, loss.step) == ("blunder", 4 - loss.seat) for loss in found)
    assert all("turned a draw into a loss" in loss.detail for loss in found)
