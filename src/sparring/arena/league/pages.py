"""A league as HTML files that need no other, and the one of them that is fit to publish."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from sparring.arena.league import tables
from sparring.arena.league.results import SeasonResults
from sparring.arena.review import viewer
from sparring.arena.review.frames import frames
from sparring.arena.runner import Result
from sparring.arena.runs import html
from sparring.arena.runs.store import Store
from sparring.arena.runs.tally import measured
from sparring.core.contract import Game
from sparring.core.errors import UsageError
from sparring.core.outputs import IsOwn, has_near_start
from sparring.core.privacy import without_paths

_GAMES_SHOWN = 5
_PUBLIC_REASONS = {
    "refused": "what was handed in is not a bot.",
    "cannot start": "it cannot start.",
    "retired": "it was retired, as it faulted in game after game.",
    None: "it waits for enough opponents.",
}
"""A reason itself is the entrant's own text, and may quote its source."""


def is_page(mark: str) -> IsOwn:
    return has_near_start(f'<meta name="sparring-league" content="{mark}">'.encode())


def render(template: str, results: SeasonResults, **values: Any) -> bytes:
    options = {key: value for key, value in results.options.items() if value not in (None, [])}
    return html.render(
        f"league/{template}",
        results=results,
        tables=tables,
        options={key: without_paths(str(value)) for key, value in options.items()},
        now=datetime.now(UTC),
        **viewer.script(),
        **values,
    ).encode()


def public_page(
    store: Store, game: Game[Any, Any], results: SeasonResults, mark: str, chosen: Sequence[int]
) -> bytes:
    """It has nothing that an entrant wrote but its name and its moves. `chosen` counts from 1."""
    names, run = store.run(results.run).plan.names, results.run
    picks = [("", _chosen(store, run, number)) for number in chosen] or _picks(store, results)
    games = []
    for why, result in picks:
        seat = result.outcome.places.index(min(result.outcome.places))
        record = store.record(run, result.number)
        assert record
        seated = [names[bot] for bot in result.bots]
        caption = f"{viewer.ending(result.outcome, result.steps, seated)} As {seated[seat]} saw it."
        title = why + viewer.game_title(result.number + 1, seated)
        games.append(viewer.Shown(title, caption, 0, frames(game, record, seat)))
    values = {"title": results.title, "mark": mark, "games": games, "reasons": _PUBLIC_REASONS}
    return render("standings.html", results, spans=_spans(results), **values)


def _chosen(store: Store, run: int, number: int) -> Result:
    if not 0 < number < 2**63 or not (result := store.result(run, number - 1)):
        raise UsageError(f"This season, which is run {run}, has no game {number} to show.")
    return result


def _picks(store: Store, results: SeasonResults) -> list[tuple[str, Result]]:
    """Each leader's best win, or best game if it plays alone; and the greatest upset."""
    rank = {row.member: index for index, row in enumerate(results.ranked)}
    measure = store.run(results.run).plan.measure
    best: dict[int, tuple[tuple[float, ...], Result]] = {}
    upset: tuple[int, Result] | None = None
    for result in store.results(results.run):
        if result.faults or not rank.keys() >= {*result.bots}:
            continue
        places = result.outcome.places
        winner = rank[result.bots[places.index(min(places))]]
        if results.measure:
            merit: tuple[float, ...] = (measured(measure, result),)
        else:
            beaten = min(rank[bot] for bot in result.bots if rank[bot] != winner)
            is_win = len(set(places)) > 1
            merit = is_win, -beaten, result.steps
            if is_win and winner - beaten > (upset[0] if upset else 0):
                upset = winner - beaten, result
        if winner not in best or merit > best[winner][0]:
            best[winner] = merit, result
    picks = {best[at][1].number: ("", best[at][1]) for at in sorted(best)[: _GAMES_SHOWN - 1]}
    if upset:
        picks[upset[1].number] = "An upset: ", upset[1]
    return list(picks.values())


def _spans(results: SeasonResults) -> list[list[int]]:
    """Each ranked row's interval and rating, in percent of the range of them all."""
    ends = [(r.low, r.value, r.high) for row in results.ranked if (r := row.rating)]
    least, most = min((e[0] for e in ends), default=0), max((e[2] for e in ends), default=0)
    return [[round(100 * (x - least) / ((most - least) or 1)) for x in own] for own in ends]
