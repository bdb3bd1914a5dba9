"""Figures from a bot's own games."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from statistics import fmean

from sparring.arena.pairings import Pairing
from sparring.arena.ratings import elo
from sparring.arena.runs.repeats import SeenGames
from sparring.core.outcome import Json
from sparring.core.records import Record


def estimate(scores: Sequence[float], distinct: int | None = None) -> dict[str, Json]:
    """The mean of games that come two to a map, with the 95% interval of `sparring match`."""
    pairs = Counter(round(2 * sum(pair)) for pair in zip(scores[::2], scores[1::2], strict=True))
    lead = elo.difference([pairs[points] for points in range(5)], distinct).elo
    mean = fmean(scores)
    return {
        "score": mean,
        "low": min(mean, elo.expected_score(lead.low)),
        "high": max(mean, elo.expected_score(lead.high)),
    }


def result(pairing: Pairing) -> dict[str, Json]:
    """For the first bot of an even number of games."""
    scores, new = pairing.scores, list(map(SeenGames(2).add, pairing.results))
    distinct = sum(map(any, zip(new[::2], new[1::2], strict=True)))
    return {
        "games": len(scores),
        "wins": scores.count(1),
        "draws": scores.count(0.5),
        "losses": scores.count(0),
        "faults": sum(each.bots[f.seat] == 0 for each in pairing.results for f in each.faults),
        "distinct_rounds": distinct,
        **estimate(scores, distinct),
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
