"""A run as one HTML file that needs no other: no script, no font, no network."""

from collections import Counter
from importlib import resources

import jinja2

from sparring.arena import sheets
from sparring.arena.report import plots
from sparring.arena.runs import summarize
from sparring.arena.store import Run, Store
from sparring.arena.tally import Tally
from sparring.core.errors import SparringError
from sparring.core.text import printable

_CURVE_POINTS = 400


def render(store: Store, run: Run) -> str:
    if not run.games:
        raise SparringError(f"Run {run.id} has no games yet: {store.command('resume', run.id)}")
    plan = run.plan
    curve: dict[int, list[float]] = {}
    round_size = len(plan.schedule.groups) * plan.schedule.turns
    stride = round_size * max(1, run.games // (round_size * _CURVE_POINTS))

    def observe(tally: Tally) -> None:
        if tally.games and (tally.games % stride == 0 or tally.games == run.games):
            curve[tally.games] = [totals.score for totals in tally.totals]

    summary = summarize(store, run, observe)
    lengths = Counter((each.outcome.reason, each.steps) for each in store.results(run.id))
    source = resources.files(__name__).joinpath("page.html").read_text(encoding="utf-8")
    template = jinja2.Template(
        source,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page: str = template.render(
        run=run,
        plan=plan,
        summary=summary,
        sheets=sheets,
        ratings_plot=plots.ratings(summary),
        score_plot=plots.scores(plan.names, curve),
        length_plot=plots.lengths(lengths),
        time_plot=plots.think_times(summary),
    )
    return printable(page)
