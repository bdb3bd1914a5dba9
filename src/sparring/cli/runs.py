"""The commands for stored runs."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from sparring.cli import flags
from sparring.core.errors import UsageError
from sparring.core.files import replacing
from sparring.core.text import counted, one_line


class Format(StrEnum):
    CSV = "csv"
    JSONL = "jsonl"
    REPLAYS = "replays"


def runs(db: flags.Db = None, as_json: flags.Json = False) -> None:
    """List the stored runs.

    Example: sparring runs --db experiments.db
    """
    import json

    from sparring.arena import sheets
    from sparring.arena.display import plain_console, print_sheet
    from sparring.arena.store import Store

    with Store(db, create=False) as store:
        stored = store.runs()
    if as_json:
        for run in stored:
            print(json.dumps(run.to_json()))
    elif stored:
        print_sheet(plain_console(), sheets.runs(stored), numbers=False)
    else:
        print(one_line(f"No runs in {store.path} yet."), file=sys.stderr)


def resume(
    run: flags.Run,
    workers: flags.Workers = None,
    db: flags.Db = None,
    cluster: flags.Cluster = None,
    as_json: flags.Json = False,
) -> None:
    """Play the rest of a run that was stopped, and show its result.

    Example: sparring resume 3
    """
    from sparring.arena import runs

    flags.show(runs.resume(run, workers=workers, cluster=cluster, db=db), as_json)


def report(
    run: flags.Run,
    out: Annotated[
        Path | None, Option("--out", "-o", metavar="FILE", help="Default: run-RUN.html.")
    ] = None,
    db: flags.Db = None,
) -> None:
    """Write a run's ratings, plots and faults as one HTML file.

    Example: sparring report 3 --out report.html
    """
    from sparring.arena.report import render
    from sparring.arena.store import Store

    out = out or Path(f"run-{run}.html")
    with Store(db, create=False) as store:
        _spare(store.path, out)
        page = render(store, store.run(run))
    with replacing(out) as file:
        file.write(page.encode())
    print(one_line(str(out)))


def export(
    run: flags.Run,
    form: Annotated[
        Format | None, Option("--format", help="Default: as the output's name suggests, or csv.")
    ] = None,
    out: Annotated[
        Path | None,
        Option(
            "--out",
            "-o",
            metavar="PATH",
            help="A file, or for replays a folder. Default: standard output, or run-RUN/.",
        ),
    ] = None,
    db: flags.Db = None,
) -> None:
    """Write a run's games as CSV, JSON lines or replay files.

    Example: sparring export 3 --format replays --out games
    """
    from sparring.arena import export
    from sparring.arena.store import Store

    form = form or _format_of(out)
    with Store(db, create=False) as store:
        stored = store.run(run)
        if form is Format.REPLAYS:
            folder = out or Path(f"run-{run}")
            written = export.write_replays(store, stored, folder)
            print(one_line(f"{counted(written, 'replay')} in {folder}"))
            if (unknown := stored.games - written) > 0:
                print(f"Of {counted(unknown, 'game')}, only the result is known.", file=sys.stderr)
            return
        lines = (export.csv_lines if form is Format.CSV else export.json_lines)(store, stored)
        if out is None:
            sys.stdout.buffer.writelines(lines)
            return
        _spare(store.path, out)
        with replacing(out) as file:
            file.writelines(lines)
        print(one_line(str(out)))


def _format_of(out: Path | None) -> Format:
    if out is None:
        return Format.CSV
    formats = {".csv": Format.CSV, ".jsonl": Format.JSONL, ".ndjson": Format.JSONL}
    if out.is_dir() or not out.suffix:
        return Format.REPLAYS
    if out.suffix.lower() not in formats:
        raise UsageError(f"Say what {out} should hold: --format csv, jsonl or replays.")
    return formats[out.suffix.lower()]


def _spare(store: Path, out: Path) -> None:
    if out.resolve() == store.resolve():
        raise UsageError(f"{out} is the store itself. Name another output.")
