"""The one test that every registered game must pass."""

import os
from pathlib import Path

import pytest
import toy_games

import sparring
from sparring.core.conformance import check_game
from sparring.core.conformance.playthrough import ConformanceError
from sparring.core.conformance.rules import transcript
from sparring.core.registry import game_class, game_names

TRANSCRIPTS = Path(__file__).parent / "transcripts"
SHORT = {"generals": {"max_turns": 60}, "duel": {"rounds": 1, "round_seconds": 4, "emotes": False}}


@pytest.mark.parametrize("name", game_names())
def test_a_game_meets_the_contract(name):
    game = sparring.load_game(name, SHORT.get(name))
    for players in {game.players[0], game.players[len(game.players) // 2], game.players[-1]}:
        check_game(game, players, seed=players)


@pytest.mark.parametrize(
    "name", [name for name in game_names() if game_class(name).__module__.startswith("sparring.")]
)
def test_a_game_plays_as_its_transcript_says(name):
    """After a deliberate change, run this with UPDATE_TRANSCRIPTS=1 and read the diff."""
    game = sparring.load_game(name, SHORT.get(name))
    text, path = transcript(game, game.players[0]), TRANSCRIPTS / f"{name}.txt"
    if os.environ.get("UPDATE_TRANSCRIPTS"):
        path.write_text(text, encoding="utf-8")
    assert text == path.read_text(encoding="utf-8")


def shared_view(state, seat):
    return state.totals


def unseeded_setup(game, seed, players):
    return {
        "luck": list(os.urandom(8))[:players],
        "steps": 2,
        "sides": [0, 1],
        "id": os.urandom(8).hex(),
    }


@pytest.mark.parametrize(
    ("target", "name", "flaw", "rule"),
    [
        (toy_games.BidsState, "view", shared_view, "must not change"),
        (toy_games.BidsState, "forfeit", lambda state, seat: None, "only seats in play"),
        (toy_games.Bids, "setup", unseeded_setup, "a seed must fix"),
        (toy_games.Bids, "move_to_json", lambda game, move: move // 2, "move must survive"),
        (toy_games.Bids, "view_from_json", lambda game, data: {}, "view must survive"),
        (toy_games.Bids, "check_move", lambda game, answer: answer, "MalformedMoveError"),
    ],
)
def test_the_check_names_a_flaw(monkeypatch, target, name, flaw, rule):
    monkeypatch.setattr(target, name, flaw)
    with pytest.raises(ConformanceError, match=rule):
        check_game(toy_games.Bids(), 2)
