"""A bot's attempts at puzzles, as figures and as text."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypeAlias

from sparring.core.console import Table
from sparring.core.outcome import Json
from sparring.core.text import counted, one_line
from sparring.games.generals.moves import Move
from sparring.games.generals.puzzles.puzzle import Puzzle
from sparring.games.generals.puzzles.runner import Attempt
from sparring.games.generals.text import render

Results: TypeAlias = Sequence[tuple[Puzzle, Attempt]]


def scores(results: Results) -> dict[str, Json]:
    """By kind: the totals, the same by the solution's length and by theme, and the failures."""
    summary: dict[str, Json] = {}
    for kind in dict.fromkeys(puzzle.kind for puzzle, _ in results):
        own = [result for result in results if result[0].kind == kind]
        depths, themes = defaultdict(list), defaultdict(list)
        for puzzle, attempt in own:
            depths[len(puzzle.solution)].append(attempt.solved)
            for theme in puzzle.themes:
                themes[theme].append(attempt.solved)
        summary[kind] = {
            **_count([attempt.solved for _, attempt in own]),
            "faults": sum(attempt.fault is not None for _, attempt in own),
            "depths": {str(depth): _count(depths[depth]) for depth in sorted(depths)},
            "themes": {theme: _count(themes[theme]) for theme in sorted(themes)},
            "failed": [puzzle.id for puzzle, attempt in own if not attempt.solved],
        }
        if kind == "kill":
            quick = [a.solved and len(a.played) <= len(puzzle.solution) for puzzle, a in own]
            summary[kind]["quickest"] = _count(quick)
    return summary


def _count(attempts: Sequence[bool]) -> dict[str, float]:
    solved = sum(attempts)
    return {"puzzles": len(attempts), "solved": solved, "score": solved / len(attempts)}


def table(results: Results) -> Table:
    rows = []
    for kind, score in scores(results).items():
        rows.append((kind, score))
        rows += [(f"{kind}, quickest", score["quickest"])] if kind == "kill" else []
        rows += [
            (f"{kind}, {counted(int(n), 'move')}", part) for n, part in score["depths"].items()
        ]
        rows += [(f"{kind}, {theme}", part) for theme, part in score["themes"].items()]
    cells = [(name, str(n["puzzles"]), str(n["solved"]), f"{n['score']:.1%}") for name, n in rows]
    return Table("Puzzles", ("", "puzzles", "solved", "score"), cells)


def verdict(puzzle: Puzzle, attempt: Attempt) -> str:
    if attempt.fault:
        what = f"{attempt.fault.kind}: {attempt.fault.message}"
    elif attempt.solved:
        what = "solved"
    elif puzzle.kind == "kill" and len(attempt.played) == puzzle.limit:
        what = f"no kill in {counted(puzzle.limit, 'half-turn')}"
    else:
        what = f"lost its general after {counted(len(attempt.played), 'half-turn')}"
    about = ", ".join([counted(len(puzzle.solution), "move"), *puzzle.themes])
    return one_line(f"{puzzle.id} ({about}): {what}")


def transcript(puzzle: Puzzle, attempt: Attempt) -> str:
    """The bot's view at the start, the solution, and what was played."""
    board = puzzle.board()
    width, goal = board.width, board.generals[1 - puzzle.player]

    def place(tile: int) -> str:
        return f"{tile // width},{tile % width}"

    def notation(move: Move | None) -> str:
        return f"{place(move[0])}>{place(move[1])}{'/2' * bool(move[2])}" if move else "wait"

    if puzzle.kind == "kill":
        task = f"take the general on {place(goal)} within {puzzle.limit} half-turns"
    else:
        task = f"survive the stack on {place(puzzle.stack)} for {puzzle.limit} half-turns"
    rows = render(board.view(puzzle.player)).splitlines()
    lines = [
        verdict(puzzle, attempt),
        f"Player {'ab'[puzzle.player]} must {task}. Tiles are row,column, from 0.",
        *(f"{number:>2} | {row}" for number, row in enumerate(rows)),
        f"solution: {' '.join(map(notation, puzzle.solution))}",
        f"bot:      {' '.join(notation(move) for move, _ in attempt.played)}",
        f"opponent: {' '.join(notation(reply) for _, reply in attempt.played)}",
    ]
    return "\n".join([*lines, *([attempt.fault.detail] if attempt.fault else [])])
