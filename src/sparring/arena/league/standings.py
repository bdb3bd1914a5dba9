"""Working out a season's standings from its stored games."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from sparring.arena.league.pairing import is_round_robin
from sparring.arena.league.results import Past, SeasonResults, Standing
from sparring.arena.league.state import League, Problem, Season
from sparring.arena.league.tables import (
    headline,
    print_standings,
    scale,
    standings_table,
    unranked_line,
)
from sparring.arena.ratings.bradley_terry import BradleyTerry, points_by_place
from sparring.arena.ratings.estimates import Estimate, Sample
from sparring.arena.runner import Result
from sparring.arena.runs.repeats import SeenGames
from sparring.arena.runs.store import Store
from sparring.arena.runs.tally import measured
from sparring.core.console import Table, as_text

VERSION = 1


class Standings(SeasonResults, frozen=True):
    """The result of `league`. Print it for the table that the command line shows."""

    def to_json(self) -> dict[str, Any]:
        """Return the object that `sparring league --json` prints."""

        def row_json(row: Standing) -> dict[str, Any]:
            return {
                "name": row.name,
                "version": row.version,
                **figures(row.rating),
                "games": row.games,
                "error": row.error,
                "rank": row.rank,
                "score": row.score,
                "faults": row.faults,
                "history": [
                    {"version": past.version, **figures(past.rating), "games": past.games}
                    for past in row.history
                ],
            }

        def figures(rating: Estimate | None) -> dict[str, float | None]:
            value, low, high = (rating.value, rating.low, rating.high) if rating else [None] * 3
            elo, mean = (None, value) if self.measure else (value, None)
            return {"elo": elo, "mean": mean, "low": low, "high": high}

        head = {key: getattr(self, key) for key in ("game", "season", "run", "games", "played")}
        return {"version": VERSION, **head, "standings": list(map(row_json, self.rows))}

    def __repr__(self) -> str:
        return as_text(lambda console: print_standings(console, self))

    def _repr_html_(self) -> str:
        from sparring.arena.runs.html import for_notebook

        ranked: list[str | Table] = [standings_table(self), scale(self)] if self.ranked else []
        unranked = [unranked_line(row) for row in self.rows if not row.rank]
        return for_notebook([f"{self.title}. {headline(self)}", *ranked, *unranked])


class _Totals:
    """Of the games among some bots. Of a free-for-all, the part that is between them counts."""

    def __init__(self, size: int, bots: Collection[int], measure: str | None) -> None:
        self.games, self.faults = Counter[int](), Counter[int]()
        self.points = defaultdict[int, defaultdict[int, float]](lambda: defaultdict(float))
        self.meetings = defaultdict[int, Counter[int]](Counter)
        self._bots, self._measure = bots, measure
        self._fit, self._means = BradleyTerry(size), defaultdict[int, Sample](Sample)

    def add(self, result: Result, distinct: bool) -> None:
        seats = zip(result.bots, result.outcome.places, strict=True)
        places = {bot: place for bot, place in sorted(seats) if bot in self._bots}
        if len(result.bots) == len(places) == 1:
            self._means[result.bots[0]].add(measured(self._measure, result), distinct)
        elif len(places) > 1:
            self._fit.add(tuple(places), [list(places.values())], distinct)
        else:
            return
        self.games.update(places.keys())
        self.faults.update({result.bots[fault.seat] for fault in result.faults})
        for bot, other in itertools.permutations(places, 2):
            self.points[bot][other] += points_by_place(places[bot], places[other])
            self.meetings[bot][other] += 1

    def score(self, bot: int) -> float | None:
        met = self.meetings[bot].total()
        return sum(self.points[bot].values()) / met if met else None

    def ratings(
        self, bots: Iterable[int], zero: Sequence[int], *, quick: bool = False
    ) -> dict[int, Estimate]:
        """Of those that have games. Elo is 0 at the mean of `zero`."""
        rated = [bot for bot in bots if self.games[bot]]
        if self._means:
            return {bot: self._means[bot].estimate() or self._means[bot].point() for bot in rated}
        elos = self._fit.ratings(zero or None, rated, quick=quick) if rated else []
        return dict(zip(rated, elos, strict=True))


def standings(store: Store, league: League, number: int | None = None) -> Standings:
    """Of the season with this number, from 1, or else of the current one.

    A round robin is ranked by the games among today's versions alone, so that handing in many
    versions gives a bot no more say. A large field has too few of those, and uses all games.
    """
    season = league.seasons[index := league.current if number is None else number - 1]
    plan, size, field = store.run(season.run).plan, len(season.members), season.field
    whole = _Totals(size, range(size), plan.measure)
    counted = _Totals(size, set(field), plan.measure) if is_round_robin(len(field)) else whole
    seen, games = SeenGames(1), 0
    for result in store.results(season.run):
        if max(result.bots) < size:  # Another call may have gone on since `league` was read.
            games, distinct = games + 1, seen.add(result)
            for totals in {whole, counted}:
                totals.add(result, distinct)
    rated = [bot for bot in field if counted.games[bot]]
    zero = [season.anchor] if season.anchor is not None and season.anchor in rated else rated
    ratings = counted.ratings(rated, zero)
    order = sorted(rated, key=lambda bot: -round(ratings[bot].value, 6))
    former = (bot for bot in range(size) if bot not in rated and not season.members[bot].problem)
    histories = _histories(league, season, whole, whole.ratings(former, zero, quick=True) | ratings)

    def row(name: str, bot: int) -> Standing:
        member, totals = season.members[bot], counted if bot in rated else whole
        version = league.versions[member.version]
        own = ratings.get(bot)
        return Standing(
            name=name,
            version=version.number,
            member=bot,
            is_anchor=version.is_anchor,
            rank=1 + sum(r.value > own.value + 1e-6 for r in ratings.values()) if own else None,
            rating=own,
            games=totals.games[bot],
            score=totals.score(bot) if own else None,
            faults=totals.faults[bot],
            problem=member.problem,
            history=histories[version.name, version.is_anchor],
        )

    names = {bot: name for name, bot in season.present.items()}
    rows = [row(names[bot], bot) for bot in [*order, *(bot for bot in names if bot not in rated)]]
    rows += [
        Standing(name=name, problem=Problem("refused", reason), history=histories[name, False])
        for name, reason in season.refused.items()
    ]
    return Standings(
        league=league.id,
        title=Path(league.folder).name,
        game=plan.game,
        season=index + 1,
        run=season.run,
        options=plan.options,
        players=season.players,
        move_time=plan.move_time,
        measure=(plan.measure or "score") if season.players == 1 else None,
        anchor=names[zero[0]] if zero == [season.anchor] and season.players > 1 else None,
        games=games,
        rows=[
            msgspec.structs.replace(each, history=_agreeing(each)) if each.rank else each
            for each in rows
        ],
        points=[[counted.points[bot][other] for other in order] for bot in order],
        meetings=[[counted.meetings[bot][other] for other in order] for bot in order],
    )


def _histories(
    league: League, season: Season, totals: _Totals, ratings: dict[int, Estimate]
) -> defaultdict[tuple[str, bool], list[Past]]:
    """By name, and whether it is an anchor's."""
    found = defaultdict[tuple[str, bool], list[Past]](list)
    for bot, member in enumerate(season.members):
        version, problem = league.versions[member.version], member.problem
        submitted = datetime.fromtimestamp(int(version.submitted), UTC)
        found[version.name, version.is_anchor].append(
            Past(
                version.number,
                submitted,
                totals.games[bot],
                ratings.get(bot),
                problem.kind if problem else None,
            )
        )
    return found


def _agreeing(row: Standing) -> list[Past]:
    """Its history, with the games that its rating in the standings rests on."""
    return [*row.history[:-1], msgspec.structs.replace(row.history[-1], games=row.games)]
