"""A season as tables and sentences of plain text, which the terminal and the pages both show."""

from rich.console import Console

from sparring.arena.league.results import SeasonResults, Standing
from sparring.arena.ratings.estimates import Estimate
from sparring.core.console import Table, print_table
from sparring.core.text import counted, one_line


def headline(results: SeasonResults) -> str:
    entrants = sum(not row.is_anchor for row in results.rows)
    return (
        f"Season {results.season} of {results.game}: {counted(entrants, 'entrant')}, "
        f"{counted(results.games, 'game')}"
    )


def scale(results: SeasonResults) -> str:
    if results.measure:
        return f"Entrants are ranked by their mean {results.measure}."
    return f"Ratings are Elo, with {results.anchor or 'the average'} at 0."


def rating_cells(results: SeasonResults, rating: Estimate | None) -> tuple[str, str]:
    """The value, and the interval if there is one."""
    if rating is None:
        return "", ""
    style = "z,.5g" if results.measure else "+z.0f"
    interval = f"{rating.low:{style}} to {rating.high:{style}}" if rating.low < rating.high else ""
    return f"{rating.value:{style}}", interval


def rating_header(results: SeasonResults) -> tuple[str, str]:
    return results.measure or "Elo", "95% interval"


def standings_table(results: SeasonResults) -> Table:
    digits, has_score = len(str(len(results.ranked))), not results.measure
    return Table(
        "Standings",
        ["entrant", "version", *rating_header(results), "games", *["score"] * has_score, "faults"],
        [
            [
                f"{row.rank:>{digits}} {row.name}",
                "anchor" if row.is_anchor else str(row.version),
                *rating_cells(results, row.rating),
                f"{row.games:,}",
                *[f"{row.score or 0:.1%}"] * has_score,
                f"{row.faults:,}",
            ]
            for row in results.ranked
        ],
    )


def history_table(results: SeasonResults, row: Standing) -> Table:
    return Table(
        "Versions",
        ["version", "entered", *rating_header(results), "games"],
        [
            [
                f"{past.version} ({past.problem})" if past.problem else str(past.version),
                f"{past.submitted:%Y-%m-%d %H:%M} UTC",
                *rating_cells(results, past.rating),
                f"{past.games:,}",
            ]
            for past in row.history
        ],
    )


def progress_line(results: SeasonResults, row: Standing) -> str:
    """The ratings of its latest versions, in order."""
    values = [rating_cells(results, past.rating)[0] or "unrated" for past in row.history]
    return " → ".join(["…"] * (len(values) > 8) + values[-8:])


def opponents_table(results: SeasonResults, row: Standing) -> Table:
    index = results.ranked.index(row)
    met = zip(results.ranked, results.points[index], results.meetings[index], strict=True)
    return Table(
        "Opponents",
        ["opponent", "place", "games", "score"],
        [
            [other.name, str(other.rank), f"{games:,}", f"{points / games:.0%}"]
            for other, points, games in met
            if games
        ],
    )


def unranked_line(row: Standing) -> str:
    version = f" (version {row.version})" if row.version else ""
    return f"{row.name}{version}. {row.error or 'It waits for enough opponents.'}"


def print_standings(console: Console, results: SeasonResults) -> None:
    now = f", {results.played:,} of them just now (run {results.run})"
    console.print(one_line(f"{results.title}. {headline(results)}{now}"), style="bold")
    if results.ranked:
        console.print()
        print_table(console, standings_table(results))
        console.print("\n" + one_line(scale(results)))
    if unranked := [row for row in results.rows if not row.rank]:
        console.print("\nNot ranked:")
        for row in unranked:
            style = "red" if row.problem else None
            console.print("  " + one_line(unranked_line(row)), style=style, soft_wrap=True)
    if not results.rows:
        console.print("An entrant is a NAME.py, a model, or a folder with a bot.py or a run.sh.")
