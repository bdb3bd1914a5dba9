"""Stepping through a replay, and the cases that have broken other engines."""

import zlib

import pytest

from sparring.games.generals import Move
from sparring.games.generals.replays import Playback, boards, checksum
from sparring.games.generals.replays.formats import decode
from sparring.games.generals.text import render
from tests.generals.replays.samples import as_gior


def played(until=None, **changes):
    return Playback(decode(as_gior(**changes))).run(until)


def words(playback):
    return " ".join(render(playback.board).split())


def test_a_capture():
    playback = played()
    assert (playback.end, playback.board.winners, playback.board.turn) == ("capture", [0], 12)
    assert words(playback) == "A2 a1 a4c # 40c a3"
    assert checksum(playback.board) == zlib.crc32(b"0,0,0,-2,-1,0|2,1,4,0,40,3")


def test_boards_run_from_the_first_half_turn_to_the_last():
    assert [board.turn for board in boards(decode(as_gior()))] == list(range(13))


def test_stepping_tells_the_moves():
    playback = played(10)
    assert (playback.end, playback.last_moves, playback.moves_unread) == (None, [None, None], 3)
    assert playback.step()
    assert playback.last_moves == [Move(0, 1), Move(2, 5)]
    assert not playback.step()
    assert playback.last_moves == [Move(1, 2), None]
    assert playback.run(5).run(10**30).board.turn == 12


def test_moves_of_one_half_turn_wait_in_the_queue():
    playback = played(moves=[[0, 0, 1, 0, 10], [0, 1, 2, 0, 10], [1, 2, 5, 0, 10]])
    assert words(playback) == words(played())


def test_everybody_dies():
    playback = played(moves=[], afks=[[0, 7], [1, 7]])
    assert (playback.end, playback.board.winners, playback.board.turn) == ("all_dead", [], 8)


def test_a_game_with_no_moves_ends_by_the_stall_check():
    playback = played(moves=[])
    assert (playback.end, playback.board.winners, playback.board.turn) == ("idle", [1], 2001)


@pytest.mark.parametrize(("garrison", "left"), [(-1, "a6c"), (3, "a2c"), (900, "895c")])
def test_a_garrison_may_be_anything(garrison, left):
    playback = played(11, cities=[1], cityArmies=[garrison])
    assert words(playback).split()[1] == left


def test_a_surrender_by_a_captured_player_changes_nothing():
    three = {"mapHeight": 3, "generals": [0, 2, 8], "usernames": list("abc"), "stars": None}
    playback = played(30, afks=[[1, 20]], **three)
    assert words(playback) == words(played(30, **three))
    assert (playback.board.deaths, playback.board.generals.tolist()) == ([1], [0, -1, 8])


def test_both_generals_taken_in_one_half_turn_is_a_trade():
    moves = [[0, 0, 1, 0, 10], [1, 3, 2, 0, 10], [0, 1, 3, 0, 11], [1, 2, 0, 0, 11]]
    square = {"mapWidth": 2, "generals": [0, 3], "mountains": [], "cities": [], "cityArmies": []}
    playback = played(12, version=16, moves=moves, **square)
    assert (playback.trades, playback.end, words(playback)) == (1, None, "B4 b1 a1 A4")


def test_a_source_attacked_earlier_in_the_half_turn_sends_what_is_left():
    moves = [[0, 0, 1, 0, 10], [1, 2, 1, 1, 11], [0, 1, 0, 0, 11]]
    assert words(played(12, moves=moves)) == "A3 a1 B4 # 40c ."


def test_a_source_taken_earlier_in_the_half_turn_sends_nothing():
    moves = [[0, 0, 1, 1, 10], [1, 2, 1, 0, 11], [0, 1, 0, 0, 11]]
    playback = played(12, moves=moves)
    assert (words(playback), playback.moves_rejected) == ("A4 b2 B2 # 40c .", 1)


@pytest.mark.parametrize("target", [2, 3, 6, -1, 10**12, None])
def test_a_move_off_the_board_or_onto_its_own_tile_is_discarded(target):
    playback = played(11, moves=[[1, 2, target, 0, 10], [1, 2, 5, 0, 10]], mountains=[])
    assert (words(playback), playback.moves_rejected) == ("A6 . B1 . 40c b5", 1)
