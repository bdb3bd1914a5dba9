"""A run's games for other tools. Games are counted from 1, and seats from 0."""

import codecs
import csv
import io
from collections.abc import Iterator
from pathlib import Path

import msgspec

from sparring.arena.store import Run, Store
from sparring.arena.table import Result
from sparring.core.errors import SparringError
from sparring.core.records import encode
from sparring.core.registry import load_game
from sparring.core.text import one_line

VERSION = 1


def csv_lines(store: Store, run: Run) -> Iterator[bytes]:
    """A row a game, with a group of columns for each seat."""
    names = [_as_text(name) for name in run.plan.names]
    stats = {
        stat: None for each in store.results(run.id) for own in each.outcome.stats for stat in own
    }
    columns = ["bot", "score", "place", "ms_per_move", "fault", *stats]
    seats = range(len(run.plan.schedule.groups[0][0]))
    header = [f"{column}_{seat}" for seat in seats for column in columns]
    if not "".join(names).isascii():
        yield codecs.BOM_UTF8  # Without which spreadsheets guess at the encoding.
    yield _csv_line(["run", "game", "round", "steps", "reason", *header, "version"])
    for result in store.results(run.id):
        outcome, faults = result.outcome, {fault.seat: fault.kind for fault in result.faults}
        row: list[object] = [run.id, result.number + 1, _round(run, result), result.steps]
        row.append(_as_text(outcome.reason))
        for seat, bot in enumerate(result.bots):
            row += [names[bot], outcome.scores[seat], outcome.places[seat], _ms(result, seat)]
            row += [faults.get(seat), *(outcome.stats[seat].get(stat) for stat in stats)]
        row += [None] * (len(columns) * (len(seats) - len(result.bots)))
        yield _csv_line([*row, VERSION])


def json_lines(store: Store, run: Run) -> Iterator[bytes]:
    """A line a game, with its whole record if that is known."""
    names = run.plan.names
    for result in store.results(run.id):
        line = {
            "version": VERSION,
            "run": run.id,
            "game": result.number + 1,
            "round": _round(run, result),
            "bots": [names[bot] for bot in result.bots],
            "steps": result.steps,
            **msgspec.to_builtins(result.outcome),
            "ms_per_move": [_ms(result, seat) for seat in range(len(result.bots))],
            "faults": result.faults,
            **({"id": result.id} if result.id else {}),
            "record": store.record(run.id, result.number),
        }
        yield encode(line) + b"\n"


def write_replays(store: Store, run: Run, folder: Path) -> int:
    """A file a game, in the game's usual format. Returns how many."""
    game, names, written = load_game(run.plan.game, run.plan.options), run.plan.names, 0
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SparringError(f"Cannot make the folder {folder}: {error.strerror}.") from None
    digits = len(str(run.plan.games or run.games))
    for result, record in store.games(run.id):
        stem = folder / f"run-{run.id}-game-{result.number + 1:0{digits}}"
        game.export(record, [names[bot] for bot in result.bots], stem)
        written += 1
    return written


def _round(run: Run, result: Result) -> int:
    return run.plan.schedule.place(result.number)[0] + 1


def _ms(result: Result, seat: int) -> float:
    return round(1000 * result.seconds[seat] / max(1, result.moves[seat]), 4)


def _as_text(cell: str) -> str:
    """A spreadsheet runs a cell that looks like a formula, unless it starts with an apostrophe."""
    cell = one_line(cell)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _csv_line(row: list[object]) -> bytes:
    buffer = io.StringIO()
    # Quoted, or a spreadsheet that splits at semicolons could find a formula inside a name.
    csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC).writerow(row)
    return buffer.getvalue().encode()
