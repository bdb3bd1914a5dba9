"""Figures from a bot's own games."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from statistics import fmean

from sparring.arena.pairings import Pairing
from sparring.arena.ratings import elo
from sparring.arena.ratings.estimates import Estimate
from sparring.arena.runs.repeats import SeenGames
from sparring.core.outcome import Json
from sparring.core.records import Record
from sparring.learn.evaluation import elo_lead


def lead(pairing: Pairing) -> Estimate:
    """The first bot's, in Elo, with the 95% interval of `sparring match`."""
    return elo_lead(pairing.scores, [each for each in _rounds(pairing) for _ in range(2)])


def _rounds(pairing: Pairing) -> list[int]:
    """A number for each map's two games. Those that only repeat others count as the first."""
    new = list(map(SeenGames(2).add, pairing.results))
    return [number * any(pair) for number, pair in enumerate(zip(new[::2], new[1::2], strict=True))]


def result(pairing: Pairing) -> dict[str, Json]:
    """For the first bot of an even number of games."""
    scores, interval = pairing.scores, lead(pairing)
    return {
        "games": len(scores),
        "wins": scores.count(1),
        "draws": scores.count(0.5),
        "losses": scores.count(0),
        "faults": sum(each.bots[f.seat] == 0 for each in pairing.results for f in each.faults),
        "distinct_rounds": len(set(_rounds(pairing))),
        "score": (mean := fmean(scores)),
        "low": min(mean, elo.expected_score(interval.low)),
        "high": max(mean, elo.expected_score(interval.high)),
    }


def format_score(score: dict[str, Json]) -> str:
    return f"{score['score']:.1%} ({score['low']:.1%} to {score['high']:.1%})"


def own_games(pairing: Pairing) -> Iterator[tuple[Record, int]]:
    """Each record, with the seat of the first bot."""
    for each, record in zip(pairing.results, pairing.records, strict=True):
        yield record, each.bots.index(0)


def habits(pairings: Iterable[Pairing]) -> dict[str, Json]:
    """Shares of the moves in duels: those that undo the last, and those that undo an undoing."""
    moves = undone = paced = 0
    for pairing in pairings:
        for record, seat in own_games(pairing):
            made: Sequence[Json] = [step[seat][:2] for step in record.steps if step[seat]]
            undoes = [now == last[::-1] for last, now in pairwise(made)]
            moves, undone = moves + len(made), undone + sum(undoes)
            paced += sum(map(all, pairwise(undoes)))
    return {"moves": moves, "undo": undone / max(1, moves), "back_and_forth": paced / max(1, moves)}
