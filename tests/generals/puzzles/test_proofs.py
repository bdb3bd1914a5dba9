"""The proofs behind the puzzles, held to brute force on the engine over small random boards."""

import numpy as np
import pytest

from sparring.games.generals import Move, View
from sparring.games.generals.board import board_from_planes
from sparring.games.generals.puzzles.kills import Knowledge, forced_kill, proves
from sparring.games.generals.puzzles.marches import Ground
from sparring.games.generals.puzzles.opponents import Defender
from sparring.games.generals.puzzles.sieges import Siege
from sparring.games.generals.text import parse


def random_board(seed, height, width, strength=None):
    """Player 0 has a large stack. Many boards are close to the cycle's growth."""
    rng = np.random.default_rng(seed)
    owner = rng.choice([0, 1, -1, -2], (height, width), p=[0.25, 0.45, 0.15, 0.15])
    army = rng.choice([1, 1, 1, 1, 1, 2, 3, 6], owner.shape) * (owner >= 0)
    home, goal, stack, city = rng.choice(owner.size, 4, replace=False).tolist()
    owner.flat[[home, goal, stack, city]] = 0, 1, 0, rng.integers(-1, 2)
    army.flat[[home, goal, stack, city]] = rng.integers([4, 1, 4, 1], [20, 9, 16, 6])
    army.flat[stack] = strength or army.flat[stack]
    turn = int(rng.integers(44, 52))
    return board_from_planes(owner, army, generals=[home, goal], cities=[city], turn=turn), stack


def after(board, *moves):
    board = board.copy()
    board.step(moves)
    return board


def steps(board, tile, visited):
    moves = board.view(0).legal_moves()
    return [move for move in moves if move.source == tile and move.target not in visited]


def knowledge(board):
    return Knowledge.of(board.view(0), int(board.generals[1]), np.zeros(board.army.size, bool))


def wins_against_everything(board, line):
    if board.over or not line:
        return board.winners == [0]
    replies = [None, *board.view(1).legal_moves(halves=True)]
    return all(wins_against_everything(after(board, line[0], r), line[1:]) for r in replies)


def test_the_best_march_kills_exactly_when_some_march_does():
    def kills(board, tile, visited, left):
        for move in steps(board, tile, visited) if left else ():
            then = after(board, move, None)
            if then.over or (
                move.target != board.generals[1]
                and kills(then, move.target, {*visited, tile}, left - 1)
            ):
                return True
        return False

    verdicts = []
    for seed in range(150):
        board, stack = random_board(seed, 4, 4)
        march = Ground.of(board).march(np.ones(16, bool), stack, int(board.generals[1]), 5)
        verdicts.append(kills(board, stack, set(), 5))
        assert (march.margin > 0) == verdicts[-1], seed
    assert 20 < sum(verdicts) < 130


def test_a_proven_kill_wins_against_every_defence():
    lengths = []
    for seed in range(40):
        for strength in range(2, 40):  # Until the proof only just holds.
            board, _ = random_board(seed, 3, 4, strength)
            if line := forced_kill(knowledge(board)):
                break
        if line and len(line) <= 3:
            assert wins_against_everything(board, line), seed
            lengths.append(len(line))
    assert set(lengths) == {1, 2, 3}


def test_a_proven_defence_holds_against_every_march():
    def survives(siege):
        if siege.board.over or not siege.left or siege.stack < 0:
            return not siege.lost
        defence = None if siege.safe else siege.rescue()[0]
        marches = steps(siege.board, siege.stack, siege.visited)
        return all(survives(siege.after(defence, step)) for step in marches)

    depths = []
    for seed in range(250):
        board, stack = random_board(seed, 4, 5)
        siege = Siege(board, 1, stack, np.ones(20, bool), (), 6)
        if not siege.safe and (rescue := siege.rescue()):
            assert survives(siege), seed
            depths.append(rescue[1])
    assert len(depths) >= 10
    assert max(depths) >= 2


def test_a_kill_by_merging_two_stacks():
    board = parse("""
        A9 #   a12 #  #  #
        #  a12 a1  a1 a1 B15
    """)
    line = forced_kill(knowledge(board))
    assert (len(line), line[-1]) == (5, Move(10, 11))
    assert wins_against_everything(board, line)


@pytest.mark.parametrize(("hidden", "forced"), [(5, True), (6, False)])
def test_the_hidden_army_is_feared_wherever_it_really_is(hidden, forced):
    board = parse(f"A20 a9 B3 b1 b1 b1 b{hidden}")
    assert board.view(0).owner[0, 3] == View.FOG
    assert proves(knowledge(board), [Move(1, 2)]) == forced


@pytest.mark.parametrize(("raider", "forced"), [(3, True), (9, False)])
def test_a_kill_must_win_the_race(raider, forced):
    board = parse(f"b{raider} A2 # a20 a1 B3")
    assert proves(knowledge(board), [Move(3, 4), Move(4, 5)]) == forced


def test_the_defender_reinforces_or_wins_the_race():
    assert Defender(1, 9).reply(parse("A1 a9 B3 b9"), Move(1, 2)) == Move(3, 2)
    assert Defender(1, 9).reply(parse("b9 A2 # a20 a1 B3"), Move(3, 4)) == Move(0, 1)
