"""The kernels of a `Batch`. Each works on the games from `first` up to `end`, a thread's share."""

import numpy as np

from sparring.core.kernels import array, called_with, inlined, kernel
from sparring.games.generals.engine import layout
from sparring.games.generals.engine.castles import BASE_PRICE, can_build
from sparring.games.generals.engine.fog import look
from sparring.games.generals.engine.layout import NEUTRAL, NOWHERE, Buffer, Ints, Record
from sparring.games.generals.engine.order import acceptable, offer
from sparring.games.generals.engine.players import decided
from sparring.games.generals.engine.tiles import neighbour
from sparring.games.generals.engine.turn import advance
from sparring.games.generals.scenario import MAX_PLAYERS

STATUS = np.dtype(
    [
        ("map", "i4"),
        ("done", "?"),
        ("truncated", "?"),
        ("discarded", "u1", MAX_PLAYERS),
        ("reward", "f4", MAX_PLAYERS),
    ],
    align=True,
)


@called_with(
    int, int, array(np.uint8, 2), array(np.uint8, 3), array(STATUS), array(np.int64, 2), int
)
@kernel
def step_games(
    first: int, end: int, boards: Buffer, views: Buffer, status: Ints, actions: Ints, max_turns: int
) -> None:
    for game in range(first, end):
        board, state = layout.open_board(boards[game]), status[game]
        head, tiles = board.head, len(board.owner)
        for player in range(head.players):
            action = actions[game, player]
            state.reward[player] = 0
            state.discarded[player] = not (
                state.done or action == -1 or _offer(board, player, action)
            )
        if state.done:
            continue
        if not advance(boards[game]):
            state.done = True
            _reward(head, state)
        elif head.turn >= max_turns:
            state.done = state.truncated = True
        for player in range(head.players):
            look(boards[game], player, views[game, player, : layout.VIEW_START + 6 * tiles])


@inlined
def _offer(board: Record, player: int, action: int) -> bool:
    tiles = len(board.owner)
    if action >= 8 * tiles:
        return offer(board, player, action - 8 * tiles, action - 8 * tiles, False)
    half = action >> 2 >= tiles
    source = (action >> 2) - half * tiles
    return offer(board, player, source, neighbour(board.head, source, action & 3), half)


@inlined
def _reward(head: Record, state: Record) -> None:
    for winner in range(head.players if decided(head) else 0):
        if head.alive[winner]:
            for player in range(head.players):
                state.reward[player] = 1 if head.team[player] == head.team[winner] else -1


@called_with(array(np.uint8), array(np.uint8, 2))
@kernel
def find_exits(buffer: Buffer, exits: Buffer) -> None:
    """Obstacles never change, so each map's open directions are worked out once."""
    board = layout.open_board(buffer)
    for tile in range(len(board.owner)):
        for direction in range(4):
            near = neighbour(board.head, tile, direction)
            exits[tile, direction] = near not in (NOWHERE, tile) and board.owner[near] >= NEUTRAL


@called_with(int, int, array(np.uint8, 3), array(STATUS), array(np.uint32, 2), array(np.uint32, 3))
@kernel
def mark_legal(first: int, end: int, views: Buffer, status: Ints, exits: Ints, masks: Ints) -> None:
    """Each entry of `exits` and `masks` is a tile's four directions, a byte each."""
    for game in range(first, end):
        ways = exits[status[game].map]
        for player in range(masks.shape[1]):
            mask = masks[game, player]
            view = layout.open_view(views[game, player, : layout.VIEW_START + 6 * len(mask)])
            playing = view.head.alive[player] and not status[game].done
            mover = np.int8(player if playing else MAX_PLAYERS)
            for tile in range(len(mask)):
                way, movable = ways[tile], (view.owner[tile] == mover) & (view.army[tile] >= 2)
                mask[tile] = way if movable else np.uint32(0)
            # One army may move to a teammate's tile, and mist hides which obstacles are cities.
            if playing and (view.head.players > 2 or view.head.rules & layout.MISTY_VEIL):
                _mark_one_by_one(view, mask.view(np.uint8))


@called_with(int, int, array(np.uint8, 3), array(STATUS), array(np.bool_, 3))
@kernel
def mark_builds(first: int, end: int, views: Buffer, status: Ints, masks: Ints) -> None:
    for game in range(first, end):
        for player in range(masks.shape[1]):
            mask = masks[game, player]
            view = layout.open_view(views[game, player, : layout.VIEW_START + 6 * len(mask)])
            for tile in range(len(mask)):
                rich = view.army[tile] >= BASE_PRICE and not status[game].done
                mask[tile] = rich and can_build(view, player, tile)


@inlined
def _mark_one_by_one(view: Record, mask: Buffer) -> None:
    head = view.head
    for tile in range(len(view.owner)):
        if view.owner[tile] == head.player:
            for direction in range(4):
                near = neighbour(head, tile, direction)
                mask[4 * tile + direction] = acceptable(view, head.player, tile, near)
