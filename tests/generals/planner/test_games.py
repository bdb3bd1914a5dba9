"""Whole games, and views from games that others played."""

import numpy as np
import pytest

import sparring
from sparring.arena.pool import open_pool
from sparring.games.generals import Board, Modifier, maps, text
from sparring.games.generals.bots.planner.select import ranker
from sparring.games.generals.bots.planner.select.plan_features import KILL_ODDS
from sparring.games.generals.bots.planner.select.situation import SITUATION_FEATURES
from sparring.games.generals.kit.belief.weights import write_weights
from sparring.games.generals.puzzles import suite
from sparring.games.generals.puzzles.runner import run_puzzles
from sparring.games.generals.replays import Playback, read
from tests.generals.planner.playing import planner, play_out


@pytest.mark.parametrize(
    ("opponent", "least"),
    [("random", 1), ("metrics", 0.9), ("rusher", 0.7), ("planner:level=3", 0.9)],
)
def test_it_wins_as_often_as_it_should(opponent, least):
    """Another CPU may play other games. The worst of six seeds scored 1, 1, 0.75 and 0.95."""
    summary = sparring.match("generals", "planner", opponent, games=20, seed=1, workers=0).to_json()
    ours = summary["bots"][0]
    assert ours["score"] >= least
    assert ours["faults"] == ours["stats"]["discarded"] == 0


def test_the_ranker_may_not_gamble_with_the_general(tmp_path):
    """Not even one that is made to like nothing but peril."""
    nets = np.zeros(1, ranker.RANKER_NET)[0]
    net = nets["plans"]
    net["weights1"][0, SITUATION_FEATURES + KILL_ODDS - 2] = net["weights2"][0, 0] = 1
    net["weights3"][0, 0] = 1000
    write_weights(nets, gambler := tmp_path / "gambler.npz", ranker.VERSION)
    gambles = {"Ao-6XBBbS", "Di406urx6", "SWVu4zllp", "hTRyxlX5C", "p1y4y5y0C"}
    checks = [p for p in suite.load() if p.kind == "defence" and p.game.id in gambles]
    with open_pool(0) as pool:
        careful, reckless = (
            sum(attempt.solved for attempt in run_puzzles(bot, checks, pool))
            for bot in (f"planner:file={gambler},daring={daring}" for daring in (0, 1))
        )
    assert reckless < careful == len(gambles)


def test_it_buys_cities_in_long_games():
    """Strong players hold 1.8 each at half-turn 400."""
    boards = [
        play_out(Board(maps.generate(seed)), [planner(seat) for seat in range(2)], 400)
        for seed in range(8)
    ]
    cities = [(board.cities & (board.owner >= 0)).sum() / 2 for board in boards if not board.over]
    assert np.mean(cities) >= 1


def test_each_level_takes_more_land_than_the_one_below():
    land = [
        sum(
            play_out(Board(maps.generate(seed)), [planner(level=level), None], 100).total_land[0]
            for seed in range(10)
        )
        for level in (1, 3, 5)
    ]
    assert land[0] < land[1] < land[2]


@pytest.mark.parametrize(
    ("players", "settings"),
    [
        (8, {}),
        (4, {"teams": [1, 1, 2, 2]}),
        (2, {"width": 50, "height": 50, "swamps": 0.1, "deserts": 0.05}),
        (2, {"width": 128, "height": 128}),
        *((3, {"modifiers": [m]}) for m in Modifier),
    ],
)
def test_it_expands_with_legal_moves_in_any_game(players, settings):
    board = Board(maps.generate(3, players, **settings))
    play_out(board, [planner(seat, players) for seat in range(players)], 200)
    assert board.total_land.sum() > 25 * players


def test_allies_leave_each_other_alone_and_win_together():
    board = Board(maps.generate(5, 4, teams=[1, 1, 2, 2]))
    play_out(board, [planner(0, 4), planner(1, 4), None, None], 2000)
    assert board.winners == [0, 1]


def test_what_lies_under_the_fog_changes_nothing():
    """Both boards have the same scores, so only cheating could tell them apart."""
    ours = "a3 a3 A9 a3 a2 . . . . . . . . . . . . . ."
    rows = [[f"{ours} {rest}", ". " * 22] for rest in ("B30 b1 b2", "b2 b30 B1")]
    boards = [text.parse("\n".join(lines), turn=100) for lines in rows]
    bots = [planner(seed=4), planner(seed=4)]
    for _ in range(14):
        assert boards[0].view(0) == boards[1].view(0)
        first, second = (bot.act(board.view(0)) for bot, board in zip(bots, boards, strict=True))
        assert first == second
        assert np.array_equal(*(bot.explain().belief for bot in bots))
        for board in boards:
            board.step([first])


@pytest.mark.parametrize("folder", ["mixed", "made"])
def test_every_view_of_the_recorded_games_gets_a_legal_answer(replay_sets, folder):
    """Each game from one seat, in turn; the first 400 half-turns, and the view after the end."""
    for number, replay in enumerate(read(replay_sets / folder)):
        playback, players = Playback(replay), replay.scenario.players
        seat = number % players
        bot = planner(seat, players, nodes=100)
        while playback.board.turn < 400 and not playback.board.over:
            move = bot.act(playback.board.view(seat))
            assert move is None or playback.board.copy().offer(seat, move), replay.id
            playback.step()
        bot.act(playback.run().board.view(seat))
