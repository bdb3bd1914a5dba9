"""A puzzle, and the rules by which it is played."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from sparring.core.contract import State
from sparring.core.outcome import Outcome
from sparring.games.generals.board import Board
from sparring.games.generals.engine import layout
from sparring.games.generals.moves import Move
from sparring.games.generals.puzzles.opponents import Attacker, Defender
from sparring.games.generals.puzzles.sieges import Siege
from sparring.games.generals.replays import Playback, Replay
from sparring.games.generals.scenario import DEFAULT_VERSION
from sparring.games.generals.view import View

Kind: TypeAlias = Literal["kill", "defence"]
Half: TypeAlias = Literal["practice", "held-out"]


@dataclass(frozen=True)
class Puzzle:
    kind: Kind
    game: Replay
    """The real game, at least up to `turn`."""
    player: int
    turn: int
    limit: int
    """The half-turns in which to kill, or to survive."""
    stack: int
    """The tile that gives check. -1 in a kill."""
    solution: Sequence[Move]
    """A kill's holds against every defence. A defence's is its main line, after which it waits."""
    themes: Sequence[str] = ()

    @property
    def id(self) -> str:
        return f"{self.kind}/{self.game.id}/{self.turn}"

    @property
    def half(self) -> Half:
        return half_of(self.game.id)

    def board(self) -> Board:
        return under_current_rules(Playback(self.game).run(self.turn).board)

    def earlier_views(self) -> Iterator[View]:
        playback = Playback(self.game)
        for _ in range(self.turn):
            view = playback.board.view(self.player)
            layout.view_planes(view._buffer).head["version"] = DEFAULT_VERSION
            yield view
            playback.step()

    def opponent(self, board: Board) -> Attacker | Defender:
        if self.kind == "kill":
            return Defender(1 - self.player, self.turn + self.limit)
        field = board.view(self.player).visible.ravel()
        return Attacker(Siege(board.copy(), self.player, self.stack, field, (), self.limit))


def reserved_id(game: str) -> bool:
    """Puzzles come from one game in four, the same that `planner`'s beliefs never train on."""
    return _crc(game) % 4 == 0


def half_of(game: str) -> Half:
    return "held-out" if _crc(game) >> 2 & 1 else "practice"


def _crc(game: str) -> int:
    return zlib.crc32(game.encode(errors="replace"))


def under_current_rules(board: Board) -> Board:
    """A copy that has today's order of moves, whatever the replay's version."""
    copy = board.copy()
    layout.board_planes(copy._buffer).head["version"] = DEFAULT_VERSION
    return copy


class Trial(State[View, Move | None]):
    """A puzzle as a game of one seat: the earlier views, with answers ignored, and then play."""

    def __init__(self, puzzle: Puzzle, *, history: bool = True) -> None:
        self._puzzle, self.board = puzzle, puzzle.board()
        self.opponent = puzzle.opponent(self.board)
        self.played: list[tuple[Move | None, Move | None]] = []
        """The bot's move and the reply, for each half-turn of the puzzle."""
        self._history = puzzle.earlier_views() if history else iter(())
        self._earlier = next(self._history, None)
        self._forfeited = False

    @property
    def to_move(self) -> Sequence[int]:
        over = self._forfeited or self.board.over or len(self.played) == self._puzzle.limit
        return () if over else (self._puzzle.player,)

    @property
    def solved(self) -> bool:
        alive, player = self.board.alive, self._puzzle.player
        done = self._puzzle.kind == "defence" or not alive[1 - player]
        return bool(done and alive[player] and not self.to_move and not self._forfeited)

    @property
    def outcome(self) -> Outcome | None:
        if self.to_move:
            return None
        wins = [(seat == self._puzzle.player) == self.solved for seat in range(2)]
        return Outcome.ranking("puzzle", wins)

    def view(self, seat: int) -> View:
        return self._earlier or self.board.view(seat)

    def play(self, moves: Sequence[Move | None]) -> None:
        if self._earlier:
            self._earlier = next(self._history, None)
            return
        [move] = moves
        reply = self.opponent.reply(self.board, move)
        self.board.step((reply, move) if self._puzzle.player else (move, reply))
        self.played.append((move, reply))

    def forfeit(self, seat: int) -> None:
        self._forfeited = True


def solution_works(puzzle: Puzzle) -> bool:
    trial, line = Trial(puzzle, history=False), iter(puzzle.solution)
    while trial.to_move:
        trial.play([next(line, None)])
    return trial.solved
