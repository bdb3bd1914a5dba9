import copy
import itertools
import json
import os
import pty
import select
import termios

import numpy as np
import pytest

import sparring
from sparring.core.registry import bot_class
from sparring.games.snake import engine
from sparring.games.snake.view import View

WINNERS = ["hamiltonian", "zigzag", "shortcut", "celltree"]


def new(name, seed=0):
    bot = bot_class(sparring.load_game("snake"), name)()
    bot.start(sparring.Seat(0, 1, seed))
    return bot


def play(name, width, height, seed):
    game, bot = sparring.load_game("snake", {"width": width, "height": height}), new(name, seed)
    state, moves = game.start(game.setup(seed, 1)), ""
    while stretch := state.fast_forward(bot):
        moves += stretch
    return state.outcome, moves


@pytest.mark.parametrize("name", WINNERS)
def test_it_wins_on_every_size(name):
    for size in [*itertools.product(range(2, 10), repeat=2), (2, 64), (63, 3), (16, 16), (15, 17)]:
        for seed in range(6):
            assert play(name, *size, seed)[0].reason == "won", (size, seed)


@pytest.mark.parametrize("name", WINNERS)
@pytest.mark.parametrize("size", [(2, 2), (2, 3), (3, 2), (2, 4), (3, 3), (4, 3), (4, 4)])
def test_it_wins_wherever_the_fruit_falls(name, size):
    """Every start and every fruit, with the most moves that any of those games takes."""
    cells, log, known = size[0] * size[1], np.zeros(1, np.uint8), {}

    def most_moves(bot, board):
        length, moves = board[engine.LENGTH], 0
        while board[engine.LENGTH] == length:
            moves += bot.run(board, 0, log)
            assert board[engine.STATUS] in (engine.PLAYING, engine.WON)
        body = View(board).body
        if (key := (tuple(body), bot.tour.tobytes())) not in known:
            known[key] = 0
            for fruit in set(range(cells)) - set(body):
                twin, onward = copy.copy(bot), board.copy()
                twin.tour, onward[engine.FRUIT] = bot.tour.copy(), fruit
                twin.memory = twin.memory_for(onward, twin.tour)
                known[key] = max(known[key], most_moves(twin, onward))
        return moves + known[key]

    for head, fruit in itertools.permutations(range(cells), 2):
        for heading in range(4):
            view = View.of(*size, [head], heading, fruit)
            if view.neighbour(head, heading) is not None:
                assert cells - 1 <= most_moves(new(name), view._board) < cells**2


@pytest.mark.parametrize("name", ["random", "greedy", "safe", *WINNERS, "neat"])
def test_a_game_inside_a_kernel_is_the_game_move_by_move(name):
    game, bot = sparring.load_game("snake", {"width": 6, "height": 6}), new(name, 3)
    state, moves = game.start(game.setup(3, 1)), ""
    while state.to_move:
        state.play([move := bot.act(state.view(0))])
        moves += game.move_to_json(move)
        assert name in ("random", "greedy") or bot.overlay().text
    assert moves == play(name, 6, 6, 3)[1]


def test_safe_never_dies():
    sizes = itertools.product((2, 3, 5, 8), repeat=2)
    ends = {play("safe", *size, seed)[0].reason for size in sizes for seed in range(15)}
    assert ends == {"won", "stalled"}


@pytest.mark.parametrize("name", WINNERS)
def test_it_copes_with_a_position_that_somebody_else_played_into(name):
    scene = {"width": 6, "height": 6, "body": [14, 15, 9, 8, 7], "heading": "L", "fruit": 35}
    state, bot = sparring.load_game("snake").start({**scene, "moves": 0, "luck": 1}), new(name)
    while state.fast_forward(bot):
        pass
    assert state.outcome.reason == "won"


def test_a_match_prints_the_table_and_the_quick_bots_are_quick(cli):
    bots = "safe", "zigzag", "shortcut", "celltree", "neat"
    result = cli(
        "match", "snake", *bots, "--games", "100", "--seed", "1", "--workers", "0", "--json"
    )
    safe, zigzag, shortcut, celltree, neat = (b["stats"] for b in json.loads(result.stdout)["bots"])
    assert safe["mean_score"] > 90.8
    assert zigzag["worst"] == shortcut["worst"] == celltree["worst"] == 99
    assert celltree["mean_moves"] < 990 < shortcut["mean_moves"] < 1661 < zigzag["mean_moves"]
    assert neat["mean_score"] > 98.5
    assert neat["mean_moves"] < 1250  # Eight seeds gave 1,178 to 1,207.


def test_a_post_mortem_sorts_the_lost_games(cli, write):
    write("blind.py", "def act(view):\n    return view.heading")
    cli("match", "snake", "greedy", "blind.py", "zigzag", "--games", "10", "--workers", "0")
    found = json.loads(cli("snake", "postmortem", "1", "--json").stdout)
    assert [(each["cause"], each["games"]) for each in found["blind.py"]] == [
        ("hit the wall needlessly", 10)
    ]
    [trapped] = found["greedy"]
    assert trapped["cause"].startswith("trapped")
    assert 4 < trapped["shortest"] <= trapped["median"] <= trapped["longest"]
    assert found["zigzag"] == []
    assert "hit the wall needlessly" in cli("snake", "postmortem", "1").stdout


def test_a_person_plays_in_a_terminal(launch, cli, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(ours, (30, 80))
    flags = "--terminal", "--seed", "1", "--speed", "32"
    process = launch("play", "snake", *flags, stdin=theirs, stdout=theirs)
    shown = b""

    def read_until(text):
        nonlocal shown
        while text not in shown:
            assert select.select([ours], [], [], 240)[0], shown
            shown += os.read(ours, 4096)

    read_until(b"Score 0")
    os.write(ours, b"\x1b[A")
    read_until(b"stored as run 1")
    assert b"You hit the wall" in shown
    assert process.wait(60) == 0
    os.close(ours)
    os.close(theirs)
