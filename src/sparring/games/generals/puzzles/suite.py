"""The file of puzzles: MessagePack, compressed with xz. It holds no names."""

import functools
import lzma
from collections.abc import Iterable
from importlib import resources
from pathlib import Path

import msgspec
import numpy as np

from sparring.core.errors import SparringError
from sparring.core.files import replacing
from sparring.core.formats import check_version
from sparring.games.generals.moves import Move
from sparring.games.generals.puzzles.puzzle import Kind, Puzzle, half_of
from sparring.games.generals.replays import Playback, Replay
from sparring.games.generals.scenario import Scenario

FORMAT = 1
_CREDIT = "The shipped puzzles come from Matej Straka's collection (strakam/generals-agent)."
_HALF, _JUMP = 4, 8
_SHIPPED = resources.files(__package__) / "suite.xz"


class _Position(msgspec.Struct, array_like=True):
    kind: Kind
    player: int
    turn: int
    limit: int
    stack: int
    solution: list[Move]
    themes: list[str]


class _Game(msgspec.Struct, array_like=True):
    id: str
    scenario: Scenario
    turns: int
    positions: list[_Position]


class _Header(msgspec.Struct):
    format: int


class _Suite(_Header):
    credit: str
    games: list[_Game]
    codes: bytes
    """By game, player and half-turn: 0 to wait, or 1 + direction + `_HALF` + `_JUMP`."""
    jumps: list[int]
    """With `_JUMP`, a move starts this far from where the player's last one ended."""


def load(path: Path | None = None) -> list[Puzzle]:
    """The puzzles in `path`, or else those that ship with Sparring."""
    source = path or _SHIPPED
    try:
        data = lzma.decompress(source.read_bytes())
        check_version("it", msgspec.msgpack.decode(data, type=_Header).format, FORMAT)
        return _unpack(msgspec.msgpack.decode(data, type=_Suite))
    except OSError as error:
        raise SparringError(f"Cannot read {source}: {error.strerror}.") from None
    except (lzma.LZMAError, msgspec.DecodeError, StopIteration, SparringError) as error:
        cause = str(error).removesuffix(".") or "it is incomplete"
        raise SparringError(f"{source} is not a puzzle suite that can be read: {cause}.") from None


def is_held_out(game: str, scenario: Scenario) -> bool:
    """Whether a shipped held-out puzzle comes from this game. A copy under a new id has its map."""
    ids, maps = _held_out_games()
    return game in ids or _map(scenario) in maps


@functools.cache
def _held_out_games() -> tuple[set[str], set[object]]:
    games = msgspec.msgpack.decode(lzma.decompress(_SHIPPED.read_bytes()), type=_Suite).games
    held_out = [game for game in games if half_of(game.id) == "held-out"]
    return {game.id for game in held_out}, {_map(game.scenario) for game in held_out}


def _map(scenario: Scenario) -> object:
    return scenario.width, tuple(scenario.generals), tuple(sorted(scenario.mountains))


def save(puzzles: Iterable[Puzzle], path: Path) -> None:
    by_game: dict[str, list[Puzzle]] = {}
    for puzzle in puzzles:
        by_game.setdefault(puzzle.game.id, []).append(puzzle)
    games, codes, jumps = [], bytearray(), list[int]()
    for name, own in sorted(by_game.items()):
        replay, turns = own[0].game, max(puzzle.turn for puzzle in own)
        positions = [
            _Position(p.kind, p.player, p.turn, p.limit, p.stack, [*p.solution], [*p.themes])
            for p in own
        ]
        games.append(_Game(name, replay.scenario, turns, positions))
        _pack_moves(replay, turns, codes, jumps)
    data = msgspec.msgpack.encode(_Suite(FORMAT, _CREDIT, games, bytes(codes), jumps))
    with replacing(path) as file:
        file.write(lzma.compress(data, preset=9 | lzma.PRESET_EXTREME))


def _pack_moves(replay: Replay, turns: int, codes: bytearray, jumps: list[int]) -> None:
    playback, played = Playback(replay), []
    for _ in range(turns):
        playback.step()
        played.append(playback.last_moves)
    offsets = _offsets(replay.scenario)
    for moves in zip(*played, strict=True):
        at = 0
        for move in moves:
            if move is None:
                codes.append(0)
                continue
            jumped = move.source != at
            direction = offsets.index(move.target - move.source)
            codes.append(1 + direction + _HALF * move.half + _JUMP * jumped)
            jumps += [move.source - at] * jumped
            at = move.target


def _unpack(suite: _Suite) -> list[Puzzle]:
    puzzles, codes, jumps = [], iter(suite.codes), iter(suite.jumps)
    for game in suite.games:
        rows, offsets = [], _offsets(game.scenario)
        for player in range(2):
            at = 0
            for turn in range(game.turns):
                if (code := next(codes) - 1) >= 0:
                    source = at + next(jumps) if code & _JUMP else at
                    at = source + offsets[code & 3]
                    rows += [player, source, at, code & _HALF > 0, turn]
        moves = np.array(rows, np.int32).reshape(-1, 5)
        moves = moves[np.argsort(moves[:, -1], kind="stable")]
        replay = Replay(scenario=game.scenario, names=("", ""), moves=moves, id=game.id)
        for p in game.positions:
            _check(game, p)
            puzzles.append(
                Puzzle(p.kind, replay, p.player, p.turn, p.limit, p.stack, p.solution, p.themes)
            )
    return sorted(puzzles, key=lambda puzzle: puzzle.id)


def _check(game: _Game, position: _Position) -> None:
    if not (
        position.player in (0, 1)
        and 0 <= position.turn <= game.turns
        and 0 < position.limit <= 16
        and -1 <= position.stack < game.scenario.width * game.scenario.height
    ):
        raise SparringError(f"a puzzle of game {game.id} is out of range")


def _offsets(scenario: Scenario) -> list[int]:
    return [-scenario.width, scenario.width, -1, 1]
