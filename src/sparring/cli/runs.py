"""The commands for stored runs."""

import sys
from collections.abc import Iterable
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from sparring.cli import flags
from sparring.core.errors import UsageError
from sparring.core.outputs import Outputs, is_stdout, is_stream, writing
from sparring.core.paths import expanded
from sparring.core.text import counted, one_line

_Details = Annotated[
    bool, Option("--details", help="Include tracebacks, bots' error output and absolute paths.")
]


class Format(StrEnum):
    CSV = "csv"
    JSONL = "jsonl"
    REPLAYS = "replays"


def runs(db: flags.Db = None, as_json: flags.Json = False) -> None:
    """List the stored runs.

    Example: sparring runs --db experiments.db
    """
    import json

    from sparring.arena.runs import tables
    from sparring.arena.runs.store import Store
    from sparring.core.console import plain_console, print_table

    with Store(db, create=False) as store:
        stored = store.runs()
    if as_json:
        for run in stored:
            print(json.dumps(run.to_json()))
    elif stored:
        print_table(plain_console(), tables.runs(stored), numbers=False)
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
    from sparring.arena.runs import playing

    flags.show(playing.resume(run, workers=workers, cluster=cluster, db=db), as_json)


def report(
    run: flags.Run,
    out: Annotated[
        Path | None,
        Option(
            "--out",
            "-o",
            metavar="FILE",
            help="The file to write, or - for standard output. Default: run-RUN.html.",
        ),
    ] = None,
    details: _Details = False,
    force: flags.Force = False,
    db: flags.Db = None,
) -> None:
    """Write a run's ratings, plots and faults as one HTML file.

    Example: sparring report 3 --out report.html
    """
    from sparring.arena.report.page import is_report_of, render
    from sparring.arena.runs.store import Store

    out = expanded(out or f"run-{run}.html")
    with Store(db, create=False) as store:
        stored = store.run(run)
        Outputs(force, flags.store_files(db)).claim(out, partial(is_report_of, store, stored))
        page = render(store, stored, details)
    _write(out, [page.encode()])


def export(
    run: flags.Run,
    form: Annotated[
        Format | None,
        Option("--format", help="The format. Default: what the output's name suggests, or csv."),
    ] = None,
    out: Annotated[
        Path | None,
        Option(
            "--out",
            "-o",
            metavar="PATH",
            help="A file, or for replays a folder. Default: standard output (-), or run-RUN/.",
        ),
    ] = None,
    details: _Details = False,
    force: flags.Force = False,
    db: flags.Db = None,
) -> None:
    """Write a run's games as CSV, JSON lines or replay files.

    Example: sparring export 3 --format replays --out games
    """
    from sparring.arena.runs import export
    from sparring.arena.runs.store import Store

    out = out and expanded(out)
    form, outputs = form or _format_of(out), Outputs(force, flags.store_files(db))
    with Store(db, create=False) as store:
        stored = store.run(run)
        if form is Format.REPLAYS:
            folder = out or Path(f"run-{run}")
            written = export.write_replays(store, stored, folder, outputs, details)
            print(one_line(f"{counted(written, 'replay')} in {folder}"))
            if (unknown := stored.games - written) > 0:
                print(f"Of {counted(unknown, 'game')}, only the result is known.", file=sys.stderr)
            return
        lines, is_own = {
            Format.CSV: (export.csv_lines, export.is_csv_of),
            Format.JSONL: (export.json_lines, export.is_json_of),
        }[form]
        out = out or Path("-")
        outputs.claim(out, partial(is_own, store, stored))
        _write(out, lines(store, stored, details))


def _write(out: Path, content: Iterable[bytes]) -> None:
    with writing(out) as file:
        file.writelines(content)
    if not is_stdout(out):
        print(one_line(str(out)))


def _format_of(out: Path | None) -> Format:
    if out is None or (is_stream(out) and not out.suffix):
        return Format.CSV
    formats = {".csv": Format.CSV, ".jsonl": Format.JSONL, ".ndjson": Format.JSONL}
    if out.is_dir() or not out.suffix:
        return Format.REPLAYS
    if out.suffix.lower() not in formats:
        raise UsageError(f"Say what {out} should hold: --format csv, jsonl or replays.")
    return formats[out.suffix.lower()]
