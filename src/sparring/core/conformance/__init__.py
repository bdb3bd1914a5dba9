"""The contract test, for our games and anybody's: the rules, and then each optional part."""

import math
import traceback
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from sparring.core.conformance import parts
from sparring.core.conformance.playthrough import ConformanceError, Playthrough
from sparring.core.conformance.reviewer import check_reviewer
from sparring.core.conformance.rules import check_rules
from sparring.core.contract import Game, State
from sparring.core.text import counted

_SEARCHES = "the bots minimax and mcts"
_PARTS: dict[str, tuple[Callable[[Playthrough], None], str]] = {
    "legal_moves": (parts.check_legal_moves, f"{_SEARCHES}, with sample_state"),
    "sample_state": (parts.check_sample_state, f"{_SEARCHES}, with legal_moves"),
    "copy": (parts.check_copy, ""),
    "evaluate": (parts.check_evaluate, "a stronger minimax"),
    "grid": (parts.check_grid, "a board in the browser and the terminal"),
    "encoder": (parts.check_encoder, "training, and environments for Gymnasium and PettingZoo"),
    "reviewer": (check_reviewer, ""),
}
"""With the test of each, and what it unlocks."""
_CORE = str(Path(__file__).parents[1])


@dataclass(frozen=True, slots=True)
class Finding:
    status: Literal["ok", "FAILED", "absent"]
    part: str
    text: str = ""
    error: Exception | None = None

    def __str__(self) -> str:
        return f"{self.part}: {self.text}" if self.text else self.part

    @property
    def detail(self) -> str:
        """Where the game's own code raised, its lines of the traceback."""
        if self.error is None or isinstance(self.error, ConformanceError):
            return ""
        frames = traceback.extract_tb(self.error.__traceback__)
        return "".join(traceback.format_list(f for f in frames if not f.filename.startswith(_CORE)))


def check_game(game: Game[Any, Any], players: int, seed: int = 0) -> None:
    """Hold random games to the contract, optional parts included. Raises an `AssertionError`."""
    for finding in examine(game, [(players, seed)]):
        if finding.error:
            raise ConformanceError(str(finding), finding.part) from finding.error


def examine(
    game: Game[Any, Any], starts: Iterable[tuple[int, int]], enough: float = math.inf
) -> Iterator[Finding]:
    """A finding a part, from a game for each count of players and seed. Broken rules end it.

    No further game is begun once `enough` moves have been made.
    """
    games = []
    try:
        for players, seed in starts:
            games.append(Playthrough(game, players, seed))
            check_rules(game, players, seed)
            if sum(len(moves) for played in games for moves in played.steps) >= enough:
                break
    except Exception as error:
        yield _failure("rules", error)
        return
    steps = sum(len(played.steps) for played in games)
    yield Finding("ok", "rules", f"{counted(len(games), 'random game')}, {counted(steps, 'step')}")

    for part, (check, unlocks) in _PARTS.items():
        if part == "copy":
            if not game.has("sample_state") and type(games[0].start()).copy is State.copy:
                continue
        elif not game.has(part):
            has_own_board = part == "grid" and game.web
            if unlocks and not has_own_board:
                yield Finding("absent", part, f"would give {unlocks}")
            continue
        try:
            for played in games:
                check(played)
        except Exception as error:
            yield (failure := _failure(part, error))
            if failure.part == "legal_moves":  # The other tests lean on it.
                return
        else:
            yield Finding("ok", part, _remark(part, games))


def _remark(part: str, games: list[Playthrough]) -> str:
    if part == "sample_state" and any(len(moves) > 1 for g in games for moves in g.steps):
        return f"but moves are simultaneous, which {_SEARCHES} cannot play"
    return ""


def _failure(part: str, error: Exception) -> Finding:
    if isinstance(error, ConformanceError):
        return Finding("FAILED", error.part or part, str(error), error)
    if part == "rules":  # Random play calls it.
        called = {frame.name for frame in traceback.extract_tb(error.__traceback__)}
        part = "legal_moves" if "legal_moves" in called else part
    return Finding("FAILED", part, f"raised {type(error).__name__}: {error}", error)
