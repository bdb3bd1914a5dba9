"""A review in the terminal."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from rich.console import Console

from sparring.arena.review.loss import Loss
from sparring.arena.review.totals import Totals
from sparring.core.console import Table, print_table
from sparring.core.text import counted, one_line

_COLUMNS, _POINTS = 8, 3
"""The most steps of a curve that are shown, and the most turning points of a game."""


def print_review(
    console: Console,
    run: int,
    bots: Iterable[Totals],
    losses: Sequence[Loss],
    link: Callable[[Loss], str | None] = lambda _: None,
) -> None:
    """Every bot's causes, and then every bot's games."""
    bots = list(bots)
    for index, totals in enumerate(bots):
        console.print("\n" * bool(index) + one_line(_headline(run, totals)), style="bold")
        if totals.reviewed:
            console.print()
            print_table(console, _causes(totals), numbers=False)
        for table in _figures(totals):
            console.print()
            print_table(console, table)
    for totals in (each for each in bots if each.reviewed):
        console.print(f"\nThe games that {one_line(totals.bot)} lost", style="bold")
        lines = (x for loss in losses if loss.bot == totals.bot for x in _lines(loss, link(loss)))
        console.out("\n".join(map(one_line, lines)))


def overview(run: int, bots: Iterable[Totals]) -> Iterator[str | Table]:
    """For each bot, a headline and then its tables."""
    for totals in bots:
        yield _headline(run, totals)
        if totals.reviewed:
            yield _causes(totals)
        yield from _figures(totals)


def _headline(run: int, totals: Totals) -> str:
    lost = f"{totals.lost:,}" if totals.lost else "none"
    some = f" These are the first {totals.reviewed:,}." * (totals.reviewed < totals.lost)
    return f"{totals.bot} lost {lost} of {counted(totals.played, 'game')} in run {run}.{some}"


def _causes(totals: Totals) -> Table:
    rows = [
        [cause.name, f"{cause.games:>5,}", f"{cause.games / totals.reviewed:>5.0%}", cause.meaning]
        for cause in totals.causes
    ]
    return Table("", ["cause", "games", "share", ""], rows)


def _figures(totals: Totals) -> Iterator[Table]:
    for title, lines in totals.curves.items():
        steps = _spread(list(next(iter(lines.values()))))
        rows = [[name, *(_figure(line.get(at)) for at in steps)] for name, line in lines.items()]
        rows.append(["(games)", *(f"{totals.games_at(title, at):,}" for at in steps)])
        yield Table("", [f"{title}, mean at step", *(f"{at:,}" for at in steps)], rows)
    for title, table in totals.tables.items():
        rows = [[name, *map(_figure, cells.values())] for name, cells in table.items()]
        yield Table("", [f"{title}, mean a game", *next(iter(table.values()))], rows)


def _spread(steps: list[int]) -> list[int]:
    """Closer together at the start, which more games reach."""
    if len(steps) <= _COLUMNS:
        return steps
    spare = len(steps) - _COLUMNS
    return [steps[n + round(spare * (n / (_COLUMNS - 1)) ** 2)] for n in range(_COLUMNS)]


def _figure(value: float | None) -> str:
    return "" if value is None else f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:.3g}"


def _lines(loss: Loss, link: str | None) -> Iterator[str]:
    yield ""
    yield f"Game {loss.game}, step {loss.step}: {loss.cause}. {loss.detail}"
    points = loss.to_json()["turning_points"]
    for point in points[:_POINTS]:
        yield f"  Step {point['step']}: {point['detail']}"
    if len(points) > _POINTS:
        yield f"  And {counted(len(points) - _POINTS, 'more turning point')}."
    if link:
        yield f"  {link}"
