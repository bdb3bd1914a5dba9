"""The running checksum of the updates that the server would send each player.

There are millions of them, so the text is made by a kernel.
"""

import zlib

import numba
import numpy as np

from sparring.games.generals.engine import layout
from sparring.games.generals.engine.fog import look
from sparring.games.generals.replays import Playback
from sparring.games.generals.replays.playback import _play, spell_number

BAR, NEWLINE = b"|\n"
STRIDE = 50
kernel = numba.njit(_nrt=False)  # Not cached: a cache would miss a change to the engine.


def view_checksums(replay, turns):
    """For each of `turns`, which lie at most `STRIDE` apart: one checksum a player."""
    playback = Playback(replay)
    board = playback.board
    room = 2 + 2 * board.width * board.height
    lists = np.zeros((board.players, 2, room), np.int64)
    lengths = np.full((board.players, 2), -1)
    text = np.empty((board.players, STRIDE * 24 * room), np.uint8)
    view = np.zeros_like(board.view(0)._buffer)
    game = board._buffer, replay.moves, replay.afks, playback._cursor
    sums, found = [0] * board.players, {}
    for turn in turns:
        assert int(turn) - board.turn <= STRIDE
        ends = np.zeros(board.players, np.int64)
        _updates(*game, int(turn), view, lists, lengths, np.empty(room, np.int64), text, ends)
        sums = [zlib.crc32(row[:end], crc) for row, end, crc in zip(text, ends, sums, strict=True)]
        found[turn] = sums
    return found


@kernel
def _updates(buffer, moves, afks, cursor, until, view_buffer, lists, lengths, new, text, ends):
    board, view = layout.open_board(buffer), layout.open_view(view_buffer)
    head, tiles = board.head, len(board.owner)
    while head.turn < until and not head.over:
        _play(buffer, moves, afks, cursor, 1)
        for player in range(head.players):
            look(buffer, player, view_buffer)
            out = text[player]
            new[0], new[1] = head.width, head.height
            for tile in range(tiles):
                new[2 + tile], new[2 + tiles + tile] = view.army[tile], view.owner[tile]
            end = _diff(out, ends[player], lists[player, 0], lengths[player, 0], new)
            lengths[player, 0], count = len(new), 0
            for city in board.cities[: head.cities]:
                if view.labels[city] & layout.CITY:
                    new[count] = city
                    count += 1
            end = _diff(out, end, lists[player, 1], lengths[player, 1], new[:count])
            lengths[player, 1] = count
            for other in range(head.players):
                end = spell_number(out, end, view.head.general[other])
            out[end - 1], ends[player] = NEWLINE, end


@kernel
def _diff(out, end, old, length, new):
    """Spell the change from `old[:length]` to `new`, and bring `old` up to date."""
    at, resized = 0, length != len(new)
    while True:
        start = at
        while at < len(new) and not resized and old[at] == new[at]:
            at += 1
        end = spell_number(out, end, at - start)
        start = at
        while at < len(new) and (resized or old[at] != new[at]):
            old[at] = new[at]
            at += 1
        if at > start or resized:
            end = spell_number(out, end, at - start)
            for value in new[start:at]:
                end = spell_number(out, end, value)
        if at == len(new):
            out[end - 1] = BAR
            return end
