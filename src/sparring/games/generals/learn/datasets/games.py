"""A game as a dataset keeps it, and playing it again to get the players' memories."""

from collections.abc import Iterator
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
from sparring.games.generals.learn.features.surveyor import Surveyor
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


def sampled(actions: Ints, selected: list[bool], wait: bool, late: bool = False) -> Mask:
    """Shaped like `actions`: which of them are samples.

    Unless `late`, waits count only in the opening. A person's later ones are lag, and a net that
    copies them stalls.
    """
    chosen: Mask = actions != WAIT
    if wait:
        turns = np.arange(len(actions))[:, None]
        next_move = np.minimum.accumulate(np.where(chosen, turns, 2**31)[::-1])[::-1]
        chosen |= (next_move - turns <= _LONGEST_WAIT) & (late | (turns < CYCLE))
    chosen &= np.array(selected)
    return chosen


def replayed(game: Game, actions: Ints) -> Iterator[Board]:
    """One board, before each of the half-turns of `actions`, and after the last."""
    board, afks, applied = Board(game.scenario), np.array(game.afks, np.int32).reshape(-1, 2), 0
    yield board
    for played in actions:
        applied = play_turn(board._buffer, afks, played, applied)
        yield board


def recall(game: Game, actions: Ints, turns: Ints, players: Ints, out: Ints) -> None:
    """Fill `out`, from `new_memories`, for these players at these half-turns, in order."""
    (height, width), seats = game.shape, len(game.names)
    needed_until = np.full(seats, -1)
    np.maximum.at(needed_until, players, turns)
    if out.shape[1] > memory_bytes(height * width):
        rows = dict(zip(zip(turns.tolist(), players.tolist(), strict=True), out, strict=True))
        _recall_kit(game, actions, needed_until.tolist(), rows)
        return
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


def _recall_kit(
    game: Game, actions: Ints, needed_until: list[int], rows: dict[tuple[int, int], Ints]
) -> None:
    surveyors = {player: Surveyor() for player, last in enumerate(needed_until) if last >= 0}
    for turn, board in enumerate(replayed(game, actions[: max(0, *needed_until)])):
        for player, surveyor in surveyors.items():
            if turn <= needed_until[player]:
                surveyor.see(board.view(player))
            if (turn, player) in rows:
                surveyor.pack(rows[turn, player])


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
