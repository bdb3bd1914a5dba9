"""AlphaZero's search, given a net that knows nothing."""

from pathlib import Path

import numpy as np
import pytest

import sparring
from sparring.core.encoder import encoder_class
from sparring.games.connect4 import Position, Solver
from sparring.games.connect4.learn.search import Connect4Puct
from sparring.games.snake import View
from sparring.search.puct import Puct, PuctSettings, Root

WHIST = Path(__file__).parents[2] / "examples/whist.py"


def search(game, views, seats, settings, kind=Puct, evaluate=None, players=2):
    make, batches = encoder_class(game), []
    encoders = [make(game, seat) for seat in seats]
    roots = [Root(e, v, e.observe(v), e.mask(v)) for e, v in zip(encoders, views, strict=True)]

    def ignorant(observations):
        batches.append(observations.copy())
        logits = np.zeros((len(observations), encoders[0].actions), np.float32)
        return evaluate(observations) if evaluate else (logits, logits[:, 0].copy())

    for root in roots:
        root.encoder.reward(root.view, None)
    searcher = kind(game, players, lambda seat: make(game, seat), ignorant, settings)
    return *searcher.search(roots, np.random.default_rng(0)), batches


@pytest.mark.parametrize("kind", [Puct, Connect4Puct])
@pytest.mark.parametrize("leaves", [1, 8])
def test_it_wins_blocks_and_forks_in_batches(kind, leaves):
    views = [Position(moves) for moves in ("121212", "12121", "4455", "111111")]
    game, settings = sparring.load_game("connect4"), PuctSettings(600, leaves=leaves)
    visits, values, batches = search(game, views, [v.to_move for v in views], settings, kind)
    assert visits.sum(1).tolist() == [600] * 4
    assert (visits.argmax(1) + 1).tolist()[:2] == [1, 1]
    assert visits[2].argmax() + 1 in Solver().best_moves(views[2])
    assert (values[0], visits[3, 0]) == (1, 0)
    assert 3 * leaves < max(map(len, batches)) <= 4 * leaves  # Ended games need no net.


def test_the_compiled_search_visits_as_the_plain_one_does():
    weights = np.random.default_rng(0).normal(size=(40, 6)).astype(np.float32) / 4

    def evaluate(observations):
        out = observations.reshape(len(observations), -1) @ weights
        return out[:, 1:].copy(), np.tanh(out[:, 0])

    game = sparring.load_game("connect4", {"width": 5, "height": 4})
    views = [Position(moves, 5, 4) for moves in ("", "3", "3333", "12345123")]
    given = game, views, [view.to_move for view in views], PuctSettings(100, leaves=1)
    plain, compiled = (search(*given, kind, evaluate) for kind in (Puct, Connect4Puct))
    assert np.array_equal(plain[0], compiled[0])
    assert plain[1] == pytest.approx(compiled[1], abs=1e-4)


def test_alone_it_goes_for_the_encoders_reward():
    view = View.of(6, 6, [14, 13, 12], "R", 26)
    settings = PuctSettings(150, discount=0.8)
    visits, values, _ = search(sparring.load_game("snake"), [view], [0], settings, players=1)
    assert visits[0].argmax() == 2
    assert 0.4 < values[0] < 1.8


def test_it_samples_the_hidden_hand():
    game = sparring.load_game(WHIST)
    state = game.start(game.setup(0, 2))
    [seat] = state.to_move
    _, _, batches = search(game, [state.view(seat)], [seat], PuctSettings(40))
    leaves = {each.tobytes() for batch in batches[1:] for each in batch}
    assert len(leaves) > 30
