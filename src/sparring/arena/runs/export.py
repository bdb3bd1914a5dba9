"""A run's games for other tools. Games are counted from 1, and seats from 0.

Without `details`, an export holds no traceback and no absolute path.
"""

import codecs
import csv
import io
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from sparring.arena.faults import Fault
from sparring.arena.runner import Result
from sparring.arena.runs.store import Run, Store
from sparring.core.files import make_folder
from sparring.core.outputs import Outputs, check_is_folder, holds
from sparring.core.privacy import public_names, without_paths
from sparring.core.records import Record, encode
from sparring.core.text import one_line

VERSION = 1


def csv_lines(store: Store, run: Run, details: bool = False) -> Iterator[bytes]:
    """A row a game, with a group of columns for each seat."""
    names = [_as_text(name) for name in _names(run, details)]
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


def is_csv_of(store: Store, run: Run, path: Path) -> bool:
    """Whether the file holds only rows of this run, which may have grown since."""
    ours = {hash(line) for details in (False, True) for line in csv_lines(store, run, details)}
    with path.open("rb") as file:
        return all(hash(line.removeprefix(codecs.BOM_UTF8)) in ours for line in file)


def json_lines(store: Store, run: Run, details: bool = False) -> Iterator[bytes]:
    """A line a game, with its whole record if that is known."""
    names = _names(run, details)
    for result in store.results(run.id):
        faults = result.faults if details else list(map(_public, result.faults))
        yield _json_line(store, run, result, names, faults)


def is_json_of(store: Store, run: Run, path: Path) -> bool:
    """Whether the file holds only games of this run, with or without details."""
    names, varying = run.plan.names, {"bots": None, "faults": None}
    with path.open("rb") as file:
        for line in file:
            try:
                found = msgspec.json.decode(line, type=dict[str, Any])
                result = store.result(run.id, found["game"] - 1)
            except (ValueError, msgspec.DecodeError, KeyError, TypeError, OverflowError):
                return False
            ours = result and msgspec.json.decode(_json_line(store, run, result, names, []))
            if not ours or ours | varying != found | varying:
                return False
    return True


def _json_line(
    store: Store, run: Run, result: Result, names: list[str], faults: list[Fault]
) -> bytes:
    line = {
        "version": VERSION,
        "run": run.id,
        "game": result.number + 1,
        "round": _round(run, result),
        "bots": [names[bot] for bot in result.bots],
        "steps": result.steps,
        **msgspec.to_builtins(result.outcome),
        "ms_per_move": [_ms(result, seat) for seat in range(len(result.bots))],
        "faults": faults,
        **({"id": result.id} if result.id else {}),
        **({} if result.counts_for is None else {"counts_for": result.counts_for}),
        "record": store.record(run.id, result.number),
    }
    return encode(line) + b"\n"


def write_replays(
    store: Store, run: Run, folder: Path, outputs: Outputs, details: bool = False
) -> int:
    """A file a game, in the game's usual format. Returns how many."""
    game, digits = run.plan.load_game(), len(str(run.plan.games or run.games))
    names = {each: _names(run, each) for each in (False, True)}

    def stem(result: Result) -> str:
        return f"run-{run.id}-game-{result.number + 1:0{digits}}"

    def export(result: Result, record: Record, into: Path, details: bool) -> None:
        game.export(record, [names[details][bot] for bot in result.bots], into / stem(result))

    check_is_folder(folder)
    make_folder(folder)
    taken = {path.name.partition(".")[0] for path in folder.iterdir()}
    for result in store.results(run.id):
        if stem(result) in taken and (record := store.record(run.id, result.number)):
            # Only the game knows its files' suffixes and content, so it writes them on trial.
            with tempfile.TemporaryDirectory() as scratch:
                versions: dict[str, list[bytes]] = {}
                for each in names:
                    export(result, record, Path(scratch), each)
                    for path in Path(scratch).iterdir():
                        versions.setdefault(path.name, []).append(path.read_bytes())
            for name, contents in versions.items():
                outputs.claim(folder / name, holds(*contents))
    written = 0
    for result, record in store.games(run.id):
        export(result, record, folder, details)
        written += 1
    return written


def _names(run: Run, details: bool) -> list[str]:
    return run.plan.names if details else public_names(run.plan.names)


def _public(fault: Fault) -> Fault:
    return msgspec.structs.replace(fault, message=without_paths(fault.message), detail="")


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
