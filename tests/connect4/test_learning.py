import json
from pathlib import Path

import pytest

import sparring
from sparring.arena.bots.players import build_player
from sparring.arena.bots.specs import parse_bot
from sparring.games.connect4 import Position
from sparring.games.connect4.bots.alphazero import MODEL
from sparring.games.connect4.learn.agent import _solved_positions
from sparring.games.connect4.learn.net import lines
from sparring.learn.harness import curves
from sparring.web.menu import menus_for
from sparring.web.settings import Settings

GAME = sparring.load_game("connect4")


@pytest.mark.parametrize(("height", "width", "count"), [(6, 7, 69), (4, 4, 10), (3, 3, 0)])
def test_the_net_is_shown_every_line(height, width, count):
    assert lines(height, width).sum(0).tolist() == [4] * count


def test_alphazero_beats_mcts_and_shows_its_search():
    played = sparring.match("connect4", "alphazero", "mcts", games=20, seed=1, workers=0)
    assert played.bots[0].score > 0.6
    bot = build_player(GAME, parse_bot(GAME, "alphazero"))
    assert bot.act(Position("121212")) == 1
    assert (bot.overlay().moves[0][0], bot.overlay().winning) == (1, 1)
    with pytest.raises(sparring.UsageError, match="only the 7×6 board"):
        sparring.match("connect4", "alphazero", "random", options={"width": 5}, workers=0)


def test_training_keeps_ever_more_of_the_solvers_values(cli, one_thread, monkeypatch):
    monkeypatch.setattr(curves, "draw", lambda *_: None)
    words = "--steps 12 --games 64 --simulations 32 --batch 128"
    words += " --config hidden=32 --test-games 2 --workers 0 --json"
    result = cli("connect4", "train", "alphazero", "out", *words.split())
    kept = curves.read(Path("out/curves.json")).curves
    (_, first), *_, (_, last) = kept["value_kept"]
    assert first + 0.1 < last < kept["value_kept_by_search"][-1][1]
    model = json.loads(result.stdout)["model"]
    with pytest.raises(sparring.UsageError, match=r"gives a batch of \(2, 6, 5\)"):
        sparring.match("connect4", model, "random", options={"width": 5}, workers=0)


def test_no_position_counts_twice_in_that_measure():
    positions = [position for position, _ in _solved_positions(5, 4)]
    assert len(set(positions)) == len(positions) > 200


def test_the_browser_offers_a_model_only_in_its_own_game():
    menus = menus_for(Settings(bots=[str(MODEL)]))
    offered = [name for name, menu in menus.items() if any(b.own for b in menu.bots.values())]
    assert offered == ["connect4"]
