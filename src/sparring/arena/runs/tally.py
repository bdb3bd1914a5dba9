"""Adding up the games of a run, in bounded memory."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, get_args

from sparring.arena.ratings.bradley_terry import BradleyTerry, points_by_place
from sparring.arena.ratings.elo import difference
from sparring.arena.ratings.estimates import Estimate, Mean, Sample
from sparring.arena.runner import Result
from sparring.arena.runs.plan import LiveKind, Plan
from sparring.arena.runs.repeats import SeenGames
from sparring.arena.runs.results import (
    BotSummary,
    FaultSummary,
    HeadToHead,
    Hint,
    Rating,
    SoloMean,
    SprtSummary,
)
from sparring.arena.runs.summary import Summary
from sparring.core.contract import Figure, Game

_LEAST_REPEATS, _MOST_REPEATS = 50, 300
"""An SPRT gives up after this many repeated pairs in a row, and one more for each distinct pair."""


@dataclass(slots=True)
class Totals:
    """Of one bot. Where it fills several seats of a game, that is still one game."""

    wins: int = 0
    draws: int = 0
    losses: int = 0
    faults: int = 0
    points: float = 0.0
    seconds: float = 0.0
    moves: int = 0
    slowest: float = 0.0
    stats: defaultdict[str, Mean] = field(default_factory=lambda: defaultdict(Mean))

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def score(self) -> float:
        return self.points / max(1, self.games)


class Tally:
    """Results may come in any order, and are counted in the order of their numbers.

    So the figures, and the game at which an SPRT stops, do not depend on which worker was faster.
    """

    def __init__(self, game: Game[Any, Any] | None, plan: Plan, *, finished: bool = False) -> None:
        """Of a `finished` run every game counts, wherever its test would stop today.

        Without the game, its own figures are shown as their means.
        """
        self._measure = game.measure if game else plan.measure
        self.game, self.plan, self.schedule = game, plan, plan.schedule
        self._finished = finished
        self.games = self.distinct_games = self.rounds = self.distinct_rounds = self.steps = 0
        self.early: dict[int, Result] = {}
        """Waiting for a game with a lower number."""
        self.totals = [Totals() for _ in plan.bots]
        self.endings = Counter[str]()
        self.faults: dict[tuple[int, str], FaultSummary] = {}
        self.hints = Counter[tuple[int, str]]()
        self.pairs = [0] * 5
        self.sprt = SprtSummary(plan.sprt, 0.0, None) if plan.sprt else None
        teams = self.schedule.teams
        self._team_of = {bot: index for index, team in enumerate(teams) for bot in team}
        self._fit = BradleyTerry(len(teams))
        self._points = [[0.0] * len(teams) for _ in teams]
        self._meetings = [[0] * len(teams) for _ in teams]
        self._round: list[tuple[Result, bool]] = []
        """Its games so far, each with whether it is distinct."""
        self._seen = SeenGames(len(self.schedule.groups) * self.schedule.turns)
        self._repeats_in_a_row = 0
        self._means = [Sample() for _ in teams]
        self._leads = [Sample() for _ in teams]

    @property
    def decided(self) -> bool:
        """Whether an SPRT ends the run here: it has its verdict, or can learn no more."""
        if self._finished or self.sprt is None:
            return False
        return self.sprt.verdict is not None or self.sprt.exhausted

    def add(self, result: Result) -> None:
        self.early[result.number] = result
        while self.games in self.early and not self.decided:
            self._count(self.early.pop(self.games))

    def summary(self, run: int) -> Summary:
        """Call it once, at the end: it also counts what a broken or uneven run left over."""
        for number in () if self.decided else sorted(self.early):
            self._count(self.early.pop(number))
        self._end_round()
        plan, head_to_head = self.plan, None
        if any(self.pairs):
            lead = difference(self.pairs, self.distinct_rounds)
            head_to_head = HeadToHead(
                tuple(self.pairs), lead.elo, lead.normalized_elo, lead.superiority
            )
        anchor = 0 if self.schedule.solo and plan.anchor is None else plan.anchor
        return Summary(
            run=run,
            game=plan.game,
            games=self.games,
            seed=plan.seed,
            mean_length=self.steps / max(1, self.games),
            bots=tuple(map(self._bot_summary, plan.names, self.totals)),
            endings=dict(self.endings.most_common()),
            anchor=None if anchor is None else plan.names[anchor],
            head_to_head=head_to_head,
            sprt=self.sprt,
            ratings=() if self.schedule.solo else self._ratings(head_to_head),
            means=self._solo_means() if self.schedule.solo else (),
            faults=tuple(self.faults.values()),
            distinct_games=self.distinct_games,
            rounds=self.rounds,
            distinct_rounds=self.distinct_rounds,
            hints=tuple(
                Hint(plan.names[bot], games, text)
                for (bot, text), games in sorted(self.hints.items())
            ),
        )

    def _count(self, result: Result) -> None:
        outcome, distinct = result.outcome, self._seen.add(result)
        self.games += 1
        self.distinct_games += distinct
        self.steps += result.steps
        self.endings[outcome.reason] += 1
        for seat, bot in enumerate(result.bots):
            totals = self.totals[bot]
            totals.seconds += result.seconds[seat]
            totals.moves += result.moves[seat]
            totals.slowest = max(totals.slowest, result.slowest[seat])
            for name, value in outcome.stats[seat].items():
                totals.stats[name].add(value)
            counts = result.counts_for is None or seat in result.counts_for
            if counts and result.bots.index(bot) == seat:
                score = outcome.scores[seat]
                totals.points += score
                totals.wins += score == 1
                totals.losses += score == 0
                totals.draws += 0 < score < 1
        for fault in result.faults:
            bot = result.bots[fault.seat]
            self.totals[bot].faults += 1
            first = FaultSummary(self.plan.bots[bot].name, 0, result.number + 1, fault)
            so_far = self.faults.get((bot, fault.kind), first)
            self.faults[bot, fault.kind] = replace(so_far, count=so_far.count + 1)
        self.hints.update({(result.bots[seat], text) for seat, text in result.hints})

        size = len(self.schedule.groups) * self.schedule.turns
        if self._round and self._round[0][0].number // size != result.number // size:
            self._end_round()
        self._round.append((result, distinct))
        if len(self._round) == size:
            self._end_round()

    def _end_round(self) -> None:
        results, self._round = self._round, []
        if self.schedule.solo:
            self._compare_alone(results)
            return
        placings = defaultdict[tuple[int, ...], list[list[int]]](list)
        distinct = set[tuple[int, ...]]()
        for result, is_distinct in results:
            if result.counts_for is not None:
                continue
            seats = zip(result.bots, result.outcome.places, strict=True)
            places = {self._team_of[bot]: place for bot, place in seats}
            group = tuple(sorted(places))
            placings[group].append([places[team] for team in group])
            if is_distinct:
                distinct.add(group)
            for team, place in places.items():
                for other in places.keys() - {team}:
                    self._points[team][other] += points_by_place(place, places[other])
                    self._meetings[team][other] += 1
        for group, games in placings.items():
            self._fit.add(group, games, group in distinct)
        if self.schedule.head_to_head and len(results) < 2:
            return
        self.rounds += len(placings)
        self.distinct_rounds += len(distinct)
        if self.schedule.head_to_head:
            self.pairs[round(2 * sum(points_by_place(*game) for game in placings[0, 1]))] += 1
            self._test(bool(distinct))

    def _test(self, distinct: bool) -> None:
        """Bring the SPRT up to date with one more pair. Only a distinct one moves its ratio."""
        if self.sprt is None:
            return
        if distinct:
            test, self._repeats_in_a_row = self.sprt.test, 0
            llr = test.llr(self.pairs, self.distinct_rounds)
            self.sprt = SprtSummary(test, llr, test.verdict(llr))
            return
        self._repeats_in_a_row += 1
        if self._repeats_in_a_row >= min(_LEAST_REPEATS + self.distinct_rounds, _MOST_REPEATS):
            self.sprt = replace(self.sprt, exhausted=True)

    def _compare_alone(self, results: list[tuple[Result, bool]]) -> None:
        results = [(each, new) for each, new in results if each.counts_for is None]
        values = {each.bots[0]: (measured(self._measure, each), new) for each, new in results}
        baseline, new_baseline = values.get(self.plan.anchor or 0, (None, False))
        for bot, (value, new) in values.items():
            self.rounds += 1
            self.distinct_rounds += new
            self._means[bot].add(value, new)
            if baseline is not None:
                self._leads[bot].add(value - baseline, new or new_baseline)

    def _bot_summary(self, name: str, totals: Totals) -> BotSummary:
        figures = {
            stat: Figure(mean.total / mean.count, mean.total, mean.least, mean.most)
            for stat, mean in totals.stats.items()
        }
        summarize = self.game.summarize if self.game else _means
        return BotSummary(
            name,
            totals.wins,
            totals.draws,
            totals.losses,
            totals.faults,
            totals.score,
            ms_per_move=1000 * totals.seconds / max(1, totals.moves),
            ms_per_game=1000 * totals.seconds / max(1, totals.games),
            slowest_ms=1000 * totals.slowest,
            stats=dict(summarize(figures)) if figures else {},
        )

    def _ratings(self, head_to_head: HeadToHead | None) -> tuple[Rating, ...]:
        """Those of two bots are their Elo difference again, so that the two cannot disagree."""
        anchor = None if self.plan.anchor is None else self._team_of[self.plan.anchor]
        names, rated = self.plan.team_names, list(range(len(self._meetings)))
        if self.plan.kind in (
            *get_args(LiveKind),
            "league",
        ):  # Some may have been in no rated game.
            rated = [team for team in rated if any(self._meetings[team])]
        if head_to_head is None:
            elos = self._fit.ratings(anchor, rated)
        else:
            lead, zero = head_to_head.elo, Estimate(0.0, 0.0, 0.0)
            halves = [lead.times(0.5), lead.times(-0.5)]
            elos = {None: halves, 0: [zero, lead.times(-1)], 1: [lead, zero]}[anchor]
        return tuple(
            Rating(
                names[team],
                elo,
                tuple(self._points[team][other] for other in rated),
                tuple(self._meetings[team][other] for other in rated),
            )
            for team, elo in zip(rated, elos, strict=True)
        )

    def _solo_means(self) -> tuple[SoloMean, ...]:
        return tuple(
            SoloMean(name, self._measure or "score", mean.estimate(), lead.estimate())
            for name, mean, lead in zip(self.plan.names, self._means, self._leads, strict=True)
        )


def measured(measure: str | None, result: Result) -> float:
    """What a one-player game is judged by."""
    outcome = result.outcome
    return outcome.stats[0][measure] if measure else outcome.scores[0]


def _means(figures: Mapping[str, Figure]) -> Mapping[str, float]:
    return {name: figure.mean for name, figure in figures.items()}
