"""A summary as tables and sentences of plain text, which the terminal and the report both show."""

from collections.abc import Sequence

from sparring.arena.ratings.estimates import Estimate
from sparring.arena.runs.results import FaultSummary, Rating, RunResults, SprtSummary
from sparring.arena.runs.store import Run
from sparring.core.console import Table
from sparring.core.text import counted


def headline(summary: RunResults) -> str:
    endings = ", ".join(f"{reason} {count:,}" for reason, count in summary.endings.items())
    return (
        f"Run {summary.run}: {counted(summary.games, 'game')} of {summary.game}, "
        f"seed {summary.seed}, {summary.mean_length:,.0f} steps on average"
        + (f" ({endings})" if endings else "")
    )


def results(summary: RunResults) -> Table:
    if summary.means:
        return _solo_results(summary)
    return Table(
        "Results",
        ["bot", "wins", "draws", "losses", "faults", "score", "ms/move"],
        [
            [
                bot.name,
                *(f"{count:,}" for count in (bot.wins, bot.draws, bot.losses, bot.faults)),
                f"{bot.score:.1%}" if bot.wins + bot.draws + bot.losses else "",
                _number(bot.ms_per_move),
            ]
            for bot in summary.bots
        ],
    )


def _solo_results(summary: RunResults) -> Table:
    """With nobody to beat, the game's own figures are the results."""
    own = _own_figures(summary)
    return Table(
        "Results",
        ["bot", "games", "wins", *own.header[1:], "faults", "ms/game"],
        [
            [
                bot.name,
                f"{bot.wins + bot.draws + bot.losses:,}",
                f"{bot.wins:,}",
                *row[1:],
                f"{bot.faults:,}",
                _number(bot.ms_per_game),
            ]
            for bot, row in zip(summary.bots, own.rows, strict=True)
        ],
    )


def stats(summary: RunResults) -> Table | None:
    own = _own_figures(summary)
    return own if len(own.header) > 1 and not summary.means else None


def _own_figures(summary: RunResults) -> Table:
    names = list(dict.fromkeys(name for bot in summary.bots for name in bot.stats))
    rows = [
        [bot.name, *(_number(bot.stats[name]) if name in bot.stats else "" for name in names)]
        for bot in summary.bots
    ]
    return Table("The game's own figures", ["bot", *names], rows)


def ranked(summary: RunResults) -> list[tuple[int, Rating]]:
    return sorted(enumerate(summary.ratings), key=lambda entry: -entry[1].elo.value)


def ratings(summary: RunResults) -> Table:
    if summary.means:
        return Table(
            "Means on the same seeds",
            ["bot", summary.means[0].measure, "95% interval", "lead", "95% interval"],
            [
                [
                    each.name,
                    *_cells(each.mean, ",.5g"),
                    *_cells(None if each.name == summary.anchor else each.lead, "+,.3g"),
                ]
                for each in summary.means
            ],
        )
    return Table(
        f"Ratings, with {summary.anchor or 'the average'} at 0",
        ["bot", "Elo", "95% interval"],
        [
            [rating.name, *(("0", "") if rating.name == summary.anchor else _cells(rating.elo))]
            for _, rating in ranked(summary)
        ],
    )


def cross_table(summary: RunResults) -> Table:
    order = ranked(summary)
    return Table(
        "Cross table: the score of each row against each column",
        ["bot", *(str(rank) for rank in range(1, len(order) + 1))],
        [
            [
                f"{rank} {row.name}",
                *(f"{row.points[i] / row.games[i]:.1%}" if row.games[i] else "" for i, _ in order),
            ]
            for rank, (_, row) in enumerate(order, 1)
        ],
    )


def comparisons(summary: RunResults) -> list[Table]:
    """For all but two bots that play each other, of whom `conclusions` speaks."""
    if summary.head_to_head or not (summary.ratings or summary.means):
        return []
    return [ratings(summary), *([cross_table(summary)] if len(summary.ratings) > 2 else [])]


def conclusions(summary: RunResults) -> list[str]:
    """What can be said of two bots, of how much the games tell, and of what seems amiss."""
    lines = []
    if duel := summary.head_to_head:
        first, second = (rating.name for rating in summary.ratings)
        value, interval = _cells(duel.elo)
        lines += [
            f"{first} against {second}: {value} Elo (95% interval {interval})",
            f"Likelihood of superiority {duel.superiority:.1%}. "
            f"Pairs with 0, 0.5, 1, 1.5, 2 points: {', '.join(map(str, duel.pairs))}",
        ]
    if summary.sprt:
        lines.append(sprt_line(summary.sprt))
    if summary.distinct_rounds < summary.rounds:
        lines.append(_repeats_line(summary))
    for hint in summary.hints:
        lines.append(f"{hint.bot}, in {counted(hint.games, 'game')}: {hint.text}")
    return lines


def _repeats_line(summary: RunResults) -> str:
    mostly = 2 * summary.distinct_rounds <= summary.rounds
    return (
        f"{counted(summary.distinct_rounds, 'distinct round')} of {summary.rounds:,} "
        f"({counted(summary.distinct_games, 'distinct game')}). "
        "Repeats count in the score, but not as evidence."
        + " To learn more, vary the start or the bots' moves."
        * mostly
    )


def sprt_line(state: SprtSummary) -> str:
    test = state.test
    verdict = {
        "H1": f"H1 accepted: the lead is more than {test.elo0:g}",
        "H0": f"H0 accepted: the lead is less than {test.elo1:g}",
        None: "undecided" + ", and stopped as the games only repeat" * state.exhausted,
    }[state.verdict]
    return (
        f"SPRT {test.elo0:g},{test.elo1:g} ({test.model} Elo): {verdict}. "
        f"LLR {state.llr:.2f}, bounds {test.bounds[0]:.2f} and {test.bounds[1]:.2f}"
    )


def fault_line(faults: FaultSummary) -> str:
    first = faults.first
    which = "" if faults.count == 1 else f" {faults.count:,} times, first"
    return (
        f"{faults.bot} faulted{which} in game {faults.first_game} {first.moment} "
        f"({first.kind}): {first.message}"
    )


def runs(stored: Sequence[Run]) -> Table:
    return Table(
        "Runs",
        ["run", "started", "game", "games", "state", "bots"],
        [
            [
                str(run.id),
                f"{run.started.astimezone():%Y-%m-%d %H:%M}",
                f"{run.plan.game} {run.plan.kind}",
                f"{run.games}" if run.finished else f"{run.games}/{run.plan.games or '?'}",
                "finished" if run.finished else "unfinished",
                ", ".join(run.plan.names),
            ]
            for run in stored
        ],
    )


def _cells(estimate: Estimate | None, style: str = "+z.0f") -> tuple[str, str]:
    if estimate is None:
        return "", ""
    return f"{estimate.value:{style}}", f"{estimate.low:{style}} to {estimate.high:{style}}"


def _number(value: float) -> str:
    return format(value, ",.0f" if abs(value) >= 1000 else ".4g" if abs(value) >= 1 else ".2g")
