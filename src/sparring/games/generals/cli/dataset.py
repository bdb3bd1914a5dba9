"""`sparring generals dataset` and `sparring generals audit`."""

import contextlib
import io
import json
import sys
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from sparring.cli import flags
from sparring.cli.inputs import game_files
from sparring.core import outputs
from sparring.core.console import Table, plain_console, print_table
from sparring.core.errors import SparringError, UsageError
from sparring.core.paths import expanded
from sparring.core.progress import tracked
from sparring.core.text import one_line

if TYPE_CHECKING:
    from sparring.games.generals.learn.datasets.sources import Sources

_SOURCE = (
    "A replay, folder or archive; a Parquet table, as in the public set "
    "strakammm/generals_io_replays; run:N, a stored run; or selfplay:BOT."
)


def dataset(
    sources: Annotated[list[str], Argument(metavar="SOURCE", help=_SOURCE)],
    out: Annotated[Path, Option(metavar="FILE", help="The dataset to write.")] = Path("games.data"),
    min_stars: Annotated[
        float | None, Option(metavar="N", help="Only the moves of players rated this or higher.")
    ] = None,
    winners_only: Annotated[
        bool, Option("--winners-only", help="Only the winners' moves.")
    ] = False,
    name: Annotated[
        list[str] | None,
        Option(
            "--name",
            metavar="NAME",
            help="Only the moves of this player, ignoring case. Repeatable.",
        ),
    ] = None,
    players: Annotated[
        int | None, Option(min=2, max=16, metavar="N", help="Only games of this many players.")
    ] = None,
    min_length: Annotated[
        int | None, Option(min=0, metavar="T", help="Only games of this many half-turns or more.")
    ] = None,
    max_length: Annotated[
        int | None, Option(min=1, metavar="T", help="Only games of this many half-turns or fewer.")
    ] = None,
    without_puzzles: Annotated[
        bool, Option("--without-puzzles", help="Drop the held-out puzzles' games, even from test.")
    ] = False,
    credit: Annotated[
        str, Option(metavar="TEXT", help="Whose games they are, for the cards of models.")
    ] = "",
    games: Annotated[int, Option(min=1, metavar="N", help="Games for each selfplay:BOT.")] = 100,
    seed: Annotated[
        int, Option(min=0, metavar="S", help="The seed of the split, and of self-play.")
    ] = 0,
    settings: flags.Settings = None,
    workers: flags.Workers = None,
    cluster: flags.Cluster = None,
    db: flags.Db = None,
    force: flags.Force = False,
    as_json: flags.Json = False,
) -> None:
    """Make a dataset to train on, split 85/10/5 by game.

    Example: sparring generals dataset replays/ selfplay:planner --out games.data
    """
    if min_length and max_length and min_length > max_length:
        raise UsageError(f"--min-length {min_length} is above --max-length {max_length}.")

    from sparring.games.generals.game import Generals
    from sparring.games.generals.learn.datasets.building import Filters, build
    from sparring.games.generals.learn.datasets.sources import Sources

    refused: list[SparringError] = []

    def refuse(error: SparringError) -> None:
        refused.append(error)
        print(one_line(f"Error: {error}"), file=sys.stderr)

    reader = Sources(
        on_error=refuse,
        db=db,
        game=Generals(Generals.Options.parse(flags.game_options(settings), Generals.name)),
        games=games,
        players=players or 2,
        seed=seed,
        workers=workers,
        cluster=cluster,
    )
    filters = Filters(
        min_stars=min_stars,
        winners_only=winners_only,
        names=tuple(map(one_line, name or ())),
        players=players,
        min_length=min_length,
        max_length=max_length,
        without_puzzles=without_puzzles,
    )
    replays, out = tracked(chain(*map(reader.read, sources)), "Reading games"), expanded(out)
    files, bot_files, origins = _origins(sources, reader)
    mark = outputs.fingerprint((origins, filters, seed, credit), files)
    inputs = [*files, *flags.store_files(db), *bot_files]
    outputs.Outputs(force, inputs).claim(out, outputs.is_marked_archive(mark))
    with outputs.staged(out) as scratch:
        made = build(replays, scratch, filters, seed=seed, credit=one_line(credit))
        outputs.mark_archive(scratch, mark)
        summary = made.summary() | {"refused": len(refused)}
    with contextlib.redirect_stdout(outputs.messages(out)):
        _show(out, summary, as_json)
    if refused:
        raise Exit(1)


def _origins(sources: list[str], reader: "Sources") -> tuple[list[Path], list[Path], list[object]]:
    """The files of games, the files of bots, and what else decides the games."""
    from sparring.arena.bots.specs import parse_bot
    from sparring.arena.runs.named import named_run, names_a_run

    assert reader.game
    paths, bots, origins = [], [], list[object]()
    for source in sources:
        match source.split(":", 1):
            case _ if names_a_run(source):
                run = named_run(source, reader.db, "generals")
                origins.append((run.id, run.started, run.plan.seed, run.plan.names))
            case ["selfplay", bot]:
                spec = parse_bot(reader.game, bot)
                bots += flags.bot_files(spec)
                origins.append((bot, spec.identity, reader.game.options, reader.games))
            case _:
                paths.append(expanded(source))
    return game_files(paths), bots, origins


def audit(
    file: Annotated[
        Path, Argument(metavar="DATASET", help="A file that `sparring generals dataset` made.")
    ],
    games: Annotated[
        int | None, Option(min=1, metavar="N", help="Check this many games, not all.")
    ] = None,
    sample: Annotated[
        int | None, Option(min=0, metavar="N", help="Only print and draw this sample.")
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Where to save that sample's picture. Default: sample-N.png."),
    ] = None,
    planes: Annotated[str, Option(metavar="SET", help="The planes: basic, full or kit.")] = "full",
    force: flags.Force = False,
    as_json: flags.Json = False,
) -> None:
    """Count a dataset's samples and check that each is legal, or draw one.

    Example: sparring generals audit games.data --sample 1000
    """
    if out is not None and sample is None:
        raise UsageError("--out is for the picture of a sample. Choose one with --sample N.")

    from sparring.games.generals.learn.datasets import audit as auditor
    from sparring.games.generals.learn.datasets.dataset import Dataset

    data = Dataset(file)
    if sample is None:
        total = len(data.games()[:games])
        counts = list(tracked(auditor.check(data, games), "Checking games", total))
        checked, invalid = map(sum, zip(*counts, strict=True))
        _show(file, data.summary() | {"checked": checked, "invalid": invalid}, as_json)
        raise Exit(invalid > 0)
    found, picture = data.sample(sample, planes), io.BytesIO()
    auditor.picture(found).save(picture, "PNG")
    out = expanded(out or Path(f"sample-{sample}.png"))
    outputs.Outputs(force, [data.path]).claim(out, outputs.holds(picture.getvalue()))
    with outputs.writing(out) as image:
        image.write(picture.getvalue())
    keys = "game", "id", "split", "player", "turn", "action", "move", "valid", "outcome"
    facts = {key: getattr(found, key) for key in keys} | {"picture": str(out)}
    lines = [str(found.view), *(one_line(f"{key}: {value}") for key, value in facts.items())]
    print(json.dumps(facts) if as_json else "\n".join(lines), file=outputs.messages(out))


def _show(path: Path, summary: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print(json.dumps(summary))
        return
    least, most = summary["sides"]
    print(one_line(f"{path}: {summary['bytes'] / 1e6:.1f} MB, maps of {least} to {most} a side"))
    columns, splits = ("games", "moves", "waits"), summary["splits"] | {"all": summary}
    rows = [(split, *(f"{row[key]:,}" for key in columns)) for split, row in splits.items()]
    print()
    print_table(plain_console(), Table("", ("split", *columns), rows))
    print()
    for what in ("games", "moves"):
        causes = ", ".join(f"{cause} {n:,}" for cause, n in summary[f"dropped_{what}"].items())
        print(one_line(f"Dropped {what}: {causes or 'none'}"))
    if summary.get("refused"):
        print(f"Could not be read: {summary['refused']:,}")
    if checked := summary.get("checked"):
        print(
            f"Invalid: {summary['invalid']:,} of {checked:,} ({summary['invalid'] / checked:.2%})"
        )
