"""Finding puzzles in replays. No bot has a say in which are chosen."""

import itertools
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from sparring.core.errors import SparringError
from sparring.core.seeds import derive
from sparring.games.generals.board import Board
from sparring.games.generals.engine.layout import MOUNTAIN, NEUTRAL, NOWHERE
from sparring.games.generals.moves import Move
from sparring.games.generals.puzzles import kills
from sparring.games.generals.puzzles.kills import Knowledge
from sparring.games.generals.puzzles.marches import Ground
from sparring.games.generals.puzzles.opponents import Attacker
from sparring.games.generals.puzzles.puzzle import (
    Puzzle,
    reserved_id,
    solution_works,
    under_current_rules,
)
from sparring.games.generals.puzzles.sieges import Siege
from sparring.games.generals.replays import Replay, boards
from sparring.games.generals.replays.formats import SCENARIO_LISTS
from sparring.games.generals.scenario import Scenario
from sparring.games.generals.view import Mask, View

SPARE_TURNS = 4
"""A bot may take this many half-turns longer than the solution to kill."""
CHECK_RANGE, SIEGE_TURNS = 7, 12
_CHECKS_TRIED = 3
_PLAIN = {"mountains", "cities", "city_armies"}


def reserved(game: Replay) -> bool:
    """Whether puzzles may come from this game."""
    return reserved_id(game.id) and plain(game.scenario)


def plain(scenario: Scenario) -> bool:
    """A classic duel with only mountains and cities on the map, which the searches suppose."""
    return (
        scenario.players == 2
        and scenario.rules == "classic"
        and None not in scenario.generals
        and min(scenario.city_armies, default=0) >= 0
        and not any(getattr(scenario, name) for name in SCENARIO_LISTS if name not in _PLAIN)
    )


def mine(game: Replay) -> list[Puzzle]:
    """The game's deepest kill, and one of its checks that can be answered, drawn at random."""
    found, checks = [], []
    seen = np.zeros((2, game.scenario.width * game.scenario.height), np.bool_)
    for board in boards(game):
        if board.over or board.generals.tolist() != list(game.scenario.generals):
            break
        seen |= board._planes.sight[: seen.size].reshape(seen.shape) > 0
        truth = Ground.of(board)
        for attacker, goal in enumerate(reversed(board.generals.tolist())):
            stacks = truth.stacks(attacker, goal, kills.LONGEST)[: kills.LONGEST]
            if truth.army[stacks].sum() - len(stacks) <= truth.army[goal]:
                continue  # Most positions end here.
            found.append(find_kill(game, board, attacker, seen[attacker]))
            view = board.view(1 - attacker)
            if (stack := checking_stack(view)) is not None:
                checks.append((view, stack))
    kill = max(filter(None, found), key=lambda puzzle: len(puzzle.solution), default=None)
    checks.sort(key=lambda check: derive(0, game.id, check[0].turn, check[0].player))
    defences = (find_defence(game, *check) for check in checks[:_CHECKS_TRIED])
    puzzles = list(filter(None, (kill, next(filter(None, defences), None))))
    for puzzle in puzzles:
        if not solution_works(puzzle):
            raise SparringError(f"The engine refutes the solution of {puzzle.id}.")
    return puzzles


def choose(puzzles: Iterable[Puzzle], count: int) -> list[Puzzle]:
    """Up to `count` of each kind in each half. Each depth gets a share in proportion to it."""
    met: Counter[tuple[str, str, int]] = Counter()
    ranked = []
    for puzzle in sorted(puzzles, key=lambda puzzle: derive(0, puzzle.id)):
        group = puzzle.kind, puzzle.half, len(puzzle.solution)
        met[group] += 1
        ranked.append((group[:2], met[group] / len(puzzle.solution), puzzle))
    ranked.sort(key=lambda entry: entry[:2])
    groups = itertools.groupby(ranked, key=lambda entry: entry[0])
    chosen = [entry[2] for _, group in groups for entry in itertools.islice(group, count)]
    return sorted(chosen, key=lambda puzzle: puzzle.id)


def find_kill(game: Replay, board: Board, player: int, seen: Mask) -> Puzzle | None:
    goal = int(board.generals[1 - player])
    if not seen[goal]:
        return None
    truth = Ground.of(board)
    known = Knowledge.of(board.view(player), goal, seen & (truth.owner == MOUNTAIN))
    if not (line := kills.forced_kill(known)):
        return None
    # The proof takes each unseen enemy tile to hold an army, and a tie can leave one with none.
    if not kills.proves(replace(known, ground=truth, hidden=0), line):
        return None
    limit = len(line) + SPARE_TURNS
    in_check = any(
        truth.march(truth.owner >= NEUTRAL, stack, known.home, limit).margin > 0
        for stack in truth.stacks(1 - player, known.home, limit)[:3]
    )
    themes = {"merge": _merges(line), "race": in_check, "memory": known.fog[goal]}
    return Puzzle("kill", game, player, board.turn, limit, NOWHERE, line, _held(themes))


def checking_stack(view: View) -> int | None:
    """The one stack in sight that takes the general if the player waits."""
    player = view.player
    ground, home, field = Ground.of(view), int(view.generals[player]), view.visible.ravel()
    near = ground.stacks(1 - player, home, CHECK_RANGE)
    if not near or ground.march(field, near[0], home, CHECK_RANGE).margin <= 0:
        return None
    without = ground._replace(army=ground.army.copy())
    without.army[near[0]] = 1
    others = without.stacks(1 - player, home, SIEGE_TURNS)
    double = any(without.march(field, other, home, SIEGE_TURNS).margin > 0 for other in others)
    return None if double else near[0]


def find_defence(game: Replay, view: View, stack: int) -> Puzzle | None:
    """The search runs on a board made from the view, so it cannot lean on anything unseen."""
    player, home, field = view.player, view.generals[view.player], view.visible.ravel()
    picture = under_current_rules(Board.from_view(view))
    attacker = Attacker(Siege(picture, player, stack, field, (), SIEGE_TURNS))
    line, struck, reinforced = list[Move](), False, False
    while not (siege := attacker.siege).safe:
        if not (rescue := siege.rescue()):
            assert not line, "a defence that was proven has failed"
            return None
        line.append(move := rescue[0])
        step = attacker.reply(siege.board, move)
        struck |= move.target == siege.stack or (
            step is not None and move.target == step.target != home
        )
        reinforced |= move.target == home
    themes = {"intercept": struck, "reinforce": reinforced, "merge": _merges(line)}
    return Puzzle("defence", game, player, view.turn, SIEGE_TURNS, stack, line, _held(themes))


def _merges(line: list[Move]) -> bool:
    """Whether it moves more than one stack."""
    return any(first.target != second.source for first, second in itertools.pairwise(line))


def _held(themes: dict[str, bool]) -> list[str]:
    return [theme for theme, holds in themes.items() if holds]
