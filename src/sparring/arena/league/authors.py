"""What a league writes for each author alone: a report, and the versions that it has kept."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from sparring.arena.league import pages
from sparring.arena.league.results import SeasonResults, Standing
from sparring.arena.league.state import League, kept_files
from sparring.arena.review import viewer
from sparring.arena.review.frames import frames
from sparring.arena.review.reviewing import Review
from sparring.arena.runs.results import FaultSummary
from sparring.arena.runs.store import Store
from sparring.arena.runs.tables import fault_line
from sparring.core.console import Table
from sparring.core.contract import Game
from sparring.core.files import make_folder, replacing
from sparring.core.outputs import Outputs, holds
from sparring.core.progress import tracked
from sparring.core.text import counted

REVIEWED, WATCHED = 5, 3
"""Of an entrant's lost games."""


class Reports:
    """A page for each entrant. Writing them again reviews only those with other losses."""

    def __init__(self, folder: Path, outputs: Outputs, mark: str, workers: int | None) -> None:
        self._folder, self._outputs, self._mark, self._workers = folder, outputs, mark, workers
        self._reviews: dict[object, tuple[Table, list[viewer.Shown]]] = {}

    def write(self, store: Store, game: Game[Any, Any], results: SeasonResults) -> None:
        rows = [row for row in results.rows if not row.is_anchor]
        files = {
            row.name: f"{row.name.encode()[:240].decode(errors='ignore')}.html" for row in rows
        }
        for file in files.values():
            self._outputs.claim_in(self._folder, file, pages.is_page(self._mark))
        make_folder(self._folder)
        faults = _faults(store, results)
        for row in tracked(rows, "Reports", len(rows)):
            causes, games = self._review(store, game, results, row)
            page = pages.render(
                "author.html",
                results,
                title=f"{row.name} in {results.title}",
                mark=self._mark,
                row=row,
                faults=list(faults[row.member].values()),
                fault_line=fault_line,
                causes=causes,
                games=games,
            )
            with replacing(self._folder / files[row.name]) as stream:
                stream.write(page)

    def _review(
        self, store: Store, game: Game[Any, Any], results: SeasonResults, row: Standing
    ) -> tuple[Table, list[viewer.Shown]]:
        if row.member is None or not row.rank:
            return Table("", [], []), []
        names = store.run(results.run).plan.names
        review = Review(results.run, names[row.member], REVIEWED, store.path)
        [totals] = review.bots.values()
        if (key := (results.run, row.member, min(totals.lost, REVIEWED))) not in self._reviews:
            games = []
            for loss in [*review.explained(self._workers, progress=False)][:WATCHED]:
                result = store.result(results.run, loss.game - 1)
                record = store.record(results.run, loss.game - 1)
                assert result
                assert record
                title = viewer.game_title(loss.game, [names[bot] for bot in result.bots])
                title += f": {loss.cause}, at step {loss.step}"
                shown = frames(game, record, loss.seat, loss.step)
                games.append(viewer.Shown(title, loss.detail, loss.step, shown))
            causes = [[f"{c.name}: {c.meaning}".strip(": "), str(c.games)] for c in totals.causes]
            heading = f"Why it lost, in its first {counted(totals.reviewed, 'lost game')}"
            self._reviews[key] = Table(heading, ["cause", "games"], causes), games
        return self._reviews[key]


def write_versions(store: Store, league: League, folder: Path, outputs: Outputs) -> None:
    """Each in a folder NAME/vN, which is a BOT again."""
    for version in league.versions:
        if not version.is_anchor:
            for name, content in kept_files(store, version.manifest).items():
                path = folder / version.name / f"v{version.number}" / name
                if not outputs.claim_in(path.parent, path.name, holds(content)):
                    make_folder(path.parent)
                    with replacing(path) as file:
                        file.write(content)


def _faults(store: Store, results: SeasonResults) -> dict[int | None, dict[str, FaultSummary]]:
    """For each member, by kind."""
    found = defaultdict[int | None, dict[str, FaultSummary]](dict)
    for result in store.results(results.run):
        for fault in result.faults:
            own = found[result.bots[fault.seat]]
            so_far = own.get(fault.kind, FaultSummary("It", 0, result.number + 1, fault))
            own[fault.kind] = replace(so_far, count=so_far.count + 1)
    return found
