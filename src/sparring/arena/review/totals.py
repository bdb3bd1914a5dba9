"""What the lost games of one bot come to."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import fmean
from typing import TypeAlias

from sparring.arena.review.explainer import Finding
from sparring.core.reviewer import Curves, Tables

_Cell: TypeAlias = tuple[str, str, str]


@dataclass(frozen=True, slots=True)
class Cause:
    name: str
    games: int
    meaning: str


class Totals:
    def __init__(self, bot: str) -> None:
        self.bot = bot
        self.played = self.lost = self.reviewed = 0
        self._causes, self._meanings = Counter[str](), dict[str, str]()
        self._points = defaultdict[tuple[str, str], defaultdict[int, list[float]]](
            lambda: defaultdict(list)
        )
        self._cells, self._in_table = defaultdict[_Cell, float](float), Counter[str]()

    def add(self, finding: Finding) -> None:
        found = finding.explanation
        self.reviewed += 1
        self._causes[found.cause] += 1
        self._meanings.setdefault(found.cause, finding.meaning)
        for title, lines in found.curves.items():
            for line, values in lines.items():
                for step, value in values.items():
                    self._points[title, line][step].append(value)
        self._in_table.update(found.tables.keys())
        for title, rows in found.tables.items():
            for row, cells in rows.items():
                for column, value in cells.items():
                    self._cells[title, row, column] += value

    @property
    def causes(self) -> list[Cause]:
        """The commonest first."""
        return [Cause(name, n, self._meanings[name]) for name, n in self._causes.most_common()]

    @property
    def curves(self) -> Curves:
        """At each step, the mean of the games that lasted so long."""
        found: dict[str, dict[str, dict[int, float]]] = {}
        for (title, line), values in self._points.items():
            found.setdefault(title, {})[line] = {at: fmean(values[at]) for at in sorted(values)}
        return found

    def games_at(self, title: str, step: int) -> int:
        """How many games the first line of a curve has there."""
        first = next(values for (own, _), values in self._points.items() if own == title)
        return len(first.get(step, ()))

    @property
    def tables(self) -> Tables:
        """The mean of the games that have the table. Its rows are sorted, the largest first."""
        sums: dict[str, dict[str, dict[str, float]]] = {}
        for (title, row, column), total in self._cells.items():
            sums.setdefault(title, {}).setdefault(row, {})[column] = total / self._in_table[title]
        found = {}
        for title, rows in sums.items():
            blank = {column: 0.0 for values in rows.values() for column in values}
            ordered = sorted(rows, key=lambda row: -sum(rows[row].values()))
            found[title] = {row: blank | rows[row] for row in ordered}
        return found
