"""A run as one HTML file that needs no other: no script, no font, no network."""

import dataclasses
import html
import re
from collections import Counter
from pathlib import Path

from msgspec.structs import replace

from sparring.arena.report import plots
from sparring.arena.runner import Result
from sparring.arena.runs import tables
from sparring.arena.runs.html import render as render_template
from sparring.arena.runs.playing import summarize
from sparring.arena.runs.store import Run, Store
from sparring.arena.runs.tally import Tally
from sparring.core.errors import SparringError
from sparring.core.outputs import fingerprint
from sparring.core.privacy import public_names, without_paths

_CURVE_POINTS = 400
_MARK = re.compile(r'<meta name="sparring-run" content="(\d{1,18}) (.*?)">')


def render(store: Store, run: Run, details: bool = False) -> str:
    """Without `details` the page is fit to publish: it has no traceback and no absolute path."""
    if not run.games:
        raise SparringError(f"Run {run.id} has no games yet: {store.command('resume', run.id)}")
    if not details:
        named = zip(run.plan.bots, public_names(run.plan.names), strict=True)
        bots = tuple(replace(bot, name=name) for bot, name in named)
        run = dataclasses.replace(run, plan=replace(run.plan, bots=bots))
    plan, first = run.plan, next(store.results(run.id))
    curve: dict[int, list[float]] = {}
    round_size = len(plan.schedule.groups) * plan.schedule.turns
    stride = round_size * max(1, run.games // (round_size * _CURVE_POINTS))

    def observe(tally: Tally) -> None:
        if tally.games and (tally.games % stride == 0 or tally.games == run.games):
            curve[tally.games] = [totals.score for totals in tally.totals]

    summary = summarize(store, run, observe)
    lengths = Counter((each.outcome.reason, each.steps) for each in store.results(run.id))
    return render_template(
        "report/page.html",
        finalize=None if details else _public,
        mark=f"{first.number} {_mark(run, first)}",
        details=details,
        run=run,
        plan=plan,
        summary=summary,
        tables=tables,
        ratings_plot=plots.ratings(summary),
        score_plot=plots.scores(plan.names, curve),
        length_plot=plots.lengths(lengths),
        time_plot=plots.think_times(summary),
    )


def is_report_of(store: Store, run: Run, path: Path) -> bool:
    """Whether the file is a report of this run of this store, which may have grown since."""
    with path.open(encoding="utf-8", errors="replace") as file:
        page = file.read(1 << 24)
    if found := _MARK.search(page):
        result = store.result(run.id, int(found[1]))
        return result is not None and found[2] == _mark(run, result)
    # A report with no mark is known by what it says.
    said = (
        f"<title>Run {run.id}: {run.plan.game} {run.plan.kind}</title>",
        f", seed {run.plan.seed}, ",
        f"<dt>started</dt><dd>{run.started:%Y-%m-%d %H:%M} UTC</dd>",
        *(f"<td>{name}</td>" for name in run.plan.names),
    )
    return all(map(html.unescape(page).__contains__, said))


def _mark(run: Run, result: Result) -> str:
    """A game's think times tell a run even from its twin in another store."""
    return fingerprint((run.id, run.started.isoformat(), run.plan.seed, result.seconds))


def _public(value: object) -> object:
    """Every value passes through here on its way into the page."""
    text = str(value)
    is_made_here = hasattr(value, "__html__") or text.startswith("data:image/svg+xml;base64,")
    return value if is_made_here else without_paths(text)
