"""A game as a dataset keeps it, and playing it again to get the players' memories."""

from typing import Annotated, Literal, TypeAlias

import msgspec
import numpy as np

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.board import Board
from sparring.games.generals.engine.fog import look
from sparring.games.generals.engine.layout import Buffer, Ints, open_board, view_bytes
from sparring.games.generals.engine.order import offer
from sparring.games.generals.engine.players import retire
from sparring.games.generals.engine.tiles import neighbour
from sparring.games.generals.engine.turn import CYCLE, advance
from sparring.games.generals.kit.memory import copy_bytes, memory_bytes, observe
from sparring.games.generals.learn.actions import HALF, PER_TILE, WAIT
from sparring.games.generals.scenario import Scenario
from sparring.games.generals.view import Mask

Split: TypeAlias = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = ("train", "validation", "test")

_LONGEST_WAIT = 30
"""A player who makes no move for longer than this is away, not waiting."""
_Count = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]


class Game(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """All but the actions, which are shaped (turns, players). Lists have an entry a player."""

    id: str
    split: Split
    scenario: Scenario
    afks: list[tuple[_Count, _Count]]
    names: list[str]
    outcomes: list[float]
    selected: list[bool]
    """Whose moves are samples."""
    turns: _Count
    moves: _Count
    waits: _Count

    def __post_init__(self) -> None:
        players = self.scenario.players
        lengths = {len(self.names), len(self.outcomes), len(self.selected)}
        if lengths != {players} or any(player >= players for player, _ in self.afks):
            raise ValueError(f"game {self.id} does not agree on its number of players")

    @property
    def shape(self) -> tuple[int, int]:
        return self.scenario.height, self.scenario.width

    @property
    def builds(self) -> bool:
        """Whether its actions are numbered with the builds."""
        return self.scenario.rules == "competition"


def sampled(actions: Ints, selected: list[bool], wait: bool) -> Mask:
    """Shaped like `actions`: which of them are samples.

    Waits count only in the opening. Later ones are lag, and a net that copies them stalls.
    """
    chosen: Mask = actions != WAIT
    if wait:
        turns = np.arange(len(actions))[:, None]
        next_move = np.minimum.accumulate(np.where(chosen, turns, 2**31)[::-1])[::-1]
        chosen |= (next_move - turns <= _LONGEST_WAIT) & (turns < CYCLE)
    chosen &= np.array(selected)
    return chosen


def new_memories(count: int, shape: tuple[int, int]) -> Ints:
    return np.empty((count, memory_bytes(shape[0] * shape[1])), np.uint8)


def recall(game: Game, actions: Ints, turns: Ints, players: Ints, out: Ints) -> None:
    """Fill `out` with the memories of these players at these half-turns, which are in order."""
    (height, width), seats = game.shape, len(game.names)
    needed_until = np.full(seats, -1)
    np.maximum.at(needed_until, players, turns)
    _recall(
        Board(game.scenario)._buffer,
        np.array(game.afks, np.int32).reshape(-1, 2),
        actions,
        np.zeros(view_bytes(height * width), np.uint8),
        np.zeros((seats, out.shape[1]), np.uint8),
        needed_until,
        np.column_stack((turns, players)),
        out,
    )


@inlined
def play_turn(buffer: Buffer, afks: Ints, actions: Ints, applied: int) -> int:
    """One half-turn, as a replay plays it. `applied` counts the AFK entries so far."""
    board = open_board(buffer)
    while applied < len(afks) and afks[applied, 1] <= board.head.turn:
        retire(board, afks[applied, 0])
        applied += 1
    for player in range(len(actions)):
        action = actions[player]
        site = action - PER_TILE * len(board.owner)
        if site >= 0:
            offer(board, player, site, site, False)
        elif action != WAIT:
            source = action // PER_TILE
            target = neighbour(board.head, source, action % HALF)
            offer(board, player, source, target, action & HALF != 0)
    advance(buffer)
    return applied


@kernel
def _recall(
    board: Buffer,
    afks: Ints,
    actions: Ints,
    view: Buffer,
    memories: Ints,
    needed_until: Ints,
    wanted: Ints,
    out: Ints,
) -> None:
    row, turn, applied = 0, 0, 0
    while row < len(wanted):
        for player in range(len(memories)):
            if turn <= needed_until[player]:
                look(board, player, view)
                observe(memories[player], view)
        while row < len(wanted) and wanted[row, 0] <= turn:
            copy_bytes(memories[wanted[row, 1]], out[row])
            row += 1
        applied = play_turn(board, afks, actions[turn], applied)
        turn += 1
