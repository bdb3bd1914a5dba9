import dataclasses
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from scipy.special import expit, logit

import sparring
from sparring import Seat
from sparring.games.generals import Board, Modifier, generate
from sparring.games.generals.bots.metrics import Metrics
from sparring.games.generals.learn.shipped import SHIPPED
from sparring.games.generals.learn.value import games, train
from sparring.games.generals.learn.value.bot import Value, read_weights
from sparring.games.generals.learn.value.changes import GARRISON, HELD, LEFT
from sparring.games.generals.learn.value.lookahead import Lookahead
from sparring.games.generals.learn.value.net import ValueNet
from sparring.learn.harness import curves
from sparring.learn.harness.config import RunConfig
from sparring.learn.play.runtime import Model

pytestmark = pytest.mark.usefixtures("one_thread")
MAPS = {
    "duel": generate(1),
    "torus": generate(2, width=9, height=7, modifiers=[Modifier.TORUS, Modifier.SILENT_WAR]),
    "teams": generate(3, 4, teams=[1, 2, 1, 2], swamps=0.1, modifiers=[Modifier.MISTY_VEIL]),
    "widest": generate(4, width=128, height=5),
}


def views(scenario, turns=260):
    """The board and the view of player 0, as `metrics` plays every seat."""
    board, bots = Board(scenario), [Metrics() for _ in range(scenario.players)]
    for seat, bot in enumerate(bots):
        bot.start(Seat(seat, len(bots), seat))
    while board.turn < turns and not board.over:
        yield board, board.view(0)
        board.step([bot.act(board.view(seat)) for seat, bot in enumerate(bots)])


def whole_boards(lookahead, count):
    standing = np.tile(lookahead.standing, (count, 1))
    planes = np.stack([lookahead.planes(index) for index in range(count)])
    return {"planes": planes, "standing": standing, "changes": lookahead.changes[:count].copy()}


@pytest.mark.parametrize("name", MAPS)
def test_the_quick_look_ahead_equals_the_net_on_each_whole_next_board(name):
    torch.manual_seed(0)
    net = ValueNet()
    for weight in net.parameters():
        weight.data *= 3  # So that what the convolutions see of a move is far above rounding.
    lookahead, spread = Lookahead(net.packed().detach().numpy()), 0
    for _, view in views(MAPS[name]):
        logits = lookahead.look(view)
        if view.turn % 25 == 0:
            planes, *figures = map(torch.from_numpy, whole_boards(lookahead, len(logits)).values())
            with torch.no_grad():
                boards = net.convolve(planes)
                assert np.allclose(lookahead.boards[: len(logits)], boards, atol=2e-5)
                assert np.allclose(logits, net.logit(boards, *figures), atol=1e-3)
            spread = max(spread, boards.std(0).max() if len(logits) > 1 else 0)
    assert spread > 1e-3


def test_the_next_boards_are_those_of_the_engine():
    lookahead, checked = Lookahead(read_weights(SHIPPED / "value.onnx")), 0
    for board, view in views(MAPS["duel"]):
        count = len(lookahead.look(view))
        if view.turn % 20 == 0:  # Nothing grows in the next half-turn.
            moves = [lookahead.move(index) for index in range(1, count)]
            legal = view.legal_moves(halves=True)
            assert set(moves) == {m for m in legal if not m.half or view.army.flat[m.source] > 2}
            for move, row in zip(moves, lookahead.moves[1:], strict=False):
                after = board.copy()
                after.step([move])
                source, target = after.army.flat[[move.source, move.target]]
                held = after.owner.flat[move.target] == 0
                assert (row[LEFT], row[GARRISON], row[HELD]) == (source, target, held)
                checked += 1
    assert checked > 200


def test_the_bot_plays_the_move_whose_next_board_the_onnx_model_values_most():
    bot, model = Value(), Model(SHIPPED / "value.onnx")
    for _, view in views(MAPS["duel"]):
        move = bot.act(view)
        if view.turn % 30 == 0:
            count = len(bot._logits)
            chances = model.run(**whole_boards(bot._lookahead, count))[0]
            moves = [bot._lookahead.move(index) for index in range(count)]
            assert chances[moves.index(move)] == pytest.approx(chances.max(), abs=1e-6)
            thought = bot.overlay()
            assert thought.winning == pytest.approx(chances.max(), abs=1e-4)
            assert thought.moves[0][0] == move


def test_bellman_labels_follow_the_recursion_for_both_sides():
    chances = np.array([0.5, 0.6, 0.3, 0.8])
    logits = np.full((4, 2, games.SIBLINGS), -np.inf)
    logits[:, 0, 0], logits[:, 1, 0] = logit(chances) + 1, 1 - logit(chances)  # Both optimists.
    game = games.Game(*[None] * 3, logits, *[None] * 3, result=1.0)
    wanted = [1.0]
    for following in chances[:0:-1]:
        wanted.insert(0, 0.3 * following + 0.7 * wanted[0])
    labels, advantage = train.bellman_labels(game, 0.7)
    assert np.allclose(labels, np.transpose([wanted, 1 - np.array(wanted)]))
    assert np.allclose(advantage[:, 1], chances - wanted)
    assert np.allclose(
        train.bellman_labels(dataclasses.replace(game, result=None), 1)[0][:, 0], 0.8
    )


def test_self_play_raises_the_boards_that_did_well_and_fits_their_labels():
    torch.manual_seed(0)
    net = ValueNet()
    game = games.self_play(net.packed().detach().numpy(), 0, None)
    landed = game.changes[:, :, 0, 1] > 0  # Pretend that only taking land ever did well.
    labels = expit(game.standing[..., 6] + 2), np.where(landed, 1.0, -0.2)
    episode = train.gather([game], lambda _: labels, torch.device("cpu"))
    optimizer, good = torch.optim.Adam(net.parameters(), 0.01), torch.from_numpy(landed.ravel())

    def measure():
        chosen = train.preferences(net, episode.views)[:, 0].exp()
        return chosen[good].mean().item(), train.level_loss(net, episode, slice(None))

    odds, level = measure()
    for _ in range(20):
        optimizer.zero_grad()
        order = train.improve_order(net, episode.views, 0.2)["order_loss"]
        (order + measure()[1]).backward()
        optimizer.step()
    assert measure()[0] > 1.05 * odds
    assert measure()[1] < level / 2


def test_self_play_teaches_whatever_wins(monkeypatch, tmp_path):
    """One untrained net plays races that the most land wins, and races that the least land wins.

    Six seeds ended with 9.8 to 11.8 tiles after the first, and 1 to 2.6 after the second.
    """

    def small(seed):
        return generate(seed, width=9, height=9)

    def land(weights, seed):
        board, lookahead = Board(small(seed)), Lookahead(weights)
        while board.turn < 30:
            board.step([lookahead.play(int(lookahead.look(board.view(0)).argmax())), None])
        return board.total_land[0]

    def land_after_races(pick):
        class Race(Board):
            @property
            def over(self):
                return self.turn >= 30

            @property
            def winners(self):
                return [int(pick(self.total_land))] * int(np.ptp(self.total_land) > 0)

        monkeypatch.setattr(games, "Board", Race)
        run_config = RunConfig(tmp_path / pick.__name__, steps=12, device="cpu")
        settings = train.Settings(games=16, updates=6, batch=256, boards=16, rate=0.01)
        weights = read_weights(train.train(run_config, settings, test_games=0).model)
        return np.mean([land(weights, seed) for seed in range(10)])

    monkeypatch.setattr(games, "maps", SimpleNamespace(generate=small))
    monkeypatch.setattr(train, "_fit", lambda *_: 0)
    monkeypatch.setattr(curves, "draw", lambda *_: None)
    assert land_after_races(np.argmax) > 8
    assert land_after_races(np.argmin) < 4


def test_the_command_trains_a_net_that_learns_plays_and_resumes(cli):
    command = "generals", "train", "value", "run", "--fit", 2, "--games", 2, "--workers", 0
    result = cli(*command, "--steps", 1, "--test-games", 2)
    assert (result.exit_code, result.stdout) == (0, "run/model.onnx\n")
    tested = curves.read(Path("run/curves.json")).curves
    assert [step for step, _ in tested["elo_against_metrics_high"]] == [0, 1]
    fit = curves.read(Path("run/fit/curves.json")).curves
    assert fit["order_loss"][-1][1] < fit["order_loss"][0][1] / 2
    assert fit["agreement"][-1][1] > 0.8
    assert "Going on from step 1" in cli(*command, "--steps", 2, "--test-games", 0).stderr
    card = " ".join(Path("run/card.md").read_text().split())
    assert all(part in card for part in ("after 0 episodes", "4 of self-play", "CPU time"))
    played = sparring.match(
        "generals", "value:file=run/model.onnx", "random", games=4, workers=0, seed=1
    )
    assert played.bots[0].wins == 4
    assert "learned one batch" in cli(*command, "--overfit").stdout


def test_the_shipped_net_beats_metrics():
    played = sparring.match("generals", "value", "metrics", games=40, workers=0, seed=1)
    assert played.bots[0].score > 0.5
