"""A league as HTML files that need no other, and the one of them that is fit to publish."""

import base64
import functools
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib import resources
from typing import Any

import jinja2

from sparring.arena.league import tables
from sparring.arena.league.frames import frames
from sparring.arena.league.results import SeasonResults
from sparring.arena.runner import Result
from sparring.arena.runs.store import Store
from sparring.arena.runs.tally import measured
from sparring.core.contract import Game
from sparring.core.errors import UsageError
from sparring.core.outcome import Json
from sparring.core.outputs import IsOwn, has_near_start
from sparring.core.privacy import without_paths
from sparring.core.text import printable

_GAMES_SHOWN = 5
_EXCUSES = {
    "refused": "what was handed in is not a bot.",
    "cannot start": "it cannot start.",
    "retired": "it was retired, as it faulted in game after game.",
    None: "it waits for enough opponents.",
}
"""A reason itself is the entrant's own text, and may quote its source."""


@dataclass(frozen=True, slots=True)
class Shown:
    """A game for `viewer.js`."""

    title: str
    caption: str
    step: int
    frames: Json


def is_page(mark: str) -> IsOwn:
    return has_near_start(f'<meta name="sparring-league" content="{mark}">'.encode())


def render(template: str, results: SeasonResults, **values: object) -> bytes:
    script = resources.files(__package__).joinpath("viewer.js").read_text(encoding="utf-8")
    options = {key: value for key, value in results.options.items() if value not in (None, [])}
    page = (
        _templates()
        .get_template(template)
        .render(
            results=results,
            tables=tables,
            options={key: without_paths(str(value)) for key, value in options.items()},
            now=datetime.now(UTC),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            **values,
        )
    )
    return printable(page).encode()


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
        caption = f"{ending(result, names)} As {names[result.bots[seat]]} saw it."
        title = f"{why}{game_title(result, names)}"
        games.append(Shown(title, caption, 0, frames(game, record, seat)))
    values = {"title": results.title, "mark": mark, "games": games, "excuses": _EXCUSES}
    return render("standings.html", results, spans=_spans(results), **values)


def game_title(result: Result, names: Sequence[str]) -> str:
    players = " against ".join(dict.fromkeys(names[bot] for bot in result.bots))
    return f"{players} (game {result.number + 1})"


def ending(result: Result, names: Sequence[str]) -> str:
    seats = zip(result.bots, result.outcome.scores, strict=True)
    winners = " and ".join(dict.fromkeys(names[bot] for bot, score in seats if score == 1))
    verdict = f"{winners} won" if winners else "It ended" if len(result.bots) == 1 else "Drawn"
    return f"{verdict} after {result.steps:,} steps ({result.outcome.reason})."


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


@functools.cache
def _templates() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader(str(__package__), ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
