"""Stored runs, their figures and their games. FastAPI runs these functions in threads."""

import asyncio
import copy
import itertools
import threading
from collections import OrderedDict
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response

from sparring.arena.ratings.bradley_terry import points_by_place
from sparring.arena.runner import Result
from sparring.arena.runs import tables
from sparring.arena.runs.store import Run, Store
from sparring.arena.runs.summary import Summary
from sparring.arena.runs.tally import Tally
from sparring.core.contract import Game
from sparring.core.errors import SparringError
from sparring.core.outcome import Json
from sparring.core.records import encode
from sparring.web.state import Server, Visitor, reply

router = APIRouter(prefix="/api")
"""What a visitor of a public server may use too."""
private = APIRouter(prefix="/api")

PAGE, _RECENT, _TALLIES_KEPT = 50, 12, 16
_tallies, _lock = OrderedDict[object, tuple[Tally, object]](), threading.Lock()


@private.get("/runs")
def runs(server: Server) -> Response:
    with Store(server.db, create=False) as store:
        return reply([_outline(store, run) for run in reversed(store.runs())])


@private.get("/runs/{id}")
def run(id: int, server: Server) -> Response:
    with Store(server.db, create=False) as store:
        stored = store.run(id)
        summary = _summary(store, stored) if stored.games else None
        return reply(
            {
                **_outline(store, stored),
                "options": stored.plan.options,
                "teams": dict(zip(stored.plan.team_names, stored.plan.schedule.teams, strict=True)),
                "resume": store.command("resume", id),
                "summary": summary,
                "conclusions": tables.conclusions(summary) if summary else [],
            }
        )


@private.get("/runs/{id}/games")
def games(
    id: int,
    server: Server,
    only: Literal["won", "drawn", "lost", "faulted"] | None = None,
    bot: int | None = None,
    against: int | None = None,
    skip: Annotated[int, Query(ge=0, lt=2**40)] = 0,
) -> Response:
    """A page of games. `only` is said of `bot`, or of anybody, and compares it with `against`."""

    def is_wanted(result: Result) -> bool:
        seats = [n for n, each in enumerate(result.bots) if bot in (None, each) and each != against]
        if against is not None and against not in result.bots:
            return False
        rival = None if against is None else result.bots.index(against)
        if only == "faulted":
            return any(fault.seat in seats for fault in result.faults)
        return any(only in (None, _verdict(result, seat, rival)) for seat in seats)

    with Store(server.db, create=False) as store:
        stored = store.run(id)
        found = list(itertools.islice(filter(is_wanted, store.results(id)), skip, skip + PAGE + 1))
    return reply(
        {"games": [_line(stored, each) for each in found[:PAGE]], "more": len(found) > PAGE}
    )


@router.get("/recent")
async def recent(server: Server, visitor: Visitor) -> Response:
    """The newest games; on a public server, the visitor's own."""
    own = server.lobby.sources_of(visitor)[:PAGE] if server.settings.public else None
    return reply(await asyncio.to_thread(_recent, server.db, own))


def _recent(db: Path, own: list[str] | None) -> list[Json]:
    with Store(db, create=False) as store:
        if own is None:
            keys = store.newest(_RECENT)
        else:
            keys = [(int(run), int(n) - 1) for _, run, n in (each.split("-") for each in own)]
        stored = {id: store.run(id) for id in {id for id, _ in keys}}
        results = ((stored[id], store.result(id, number)) for id, number in keys)
        return [_line(run, result) for run, result in results if result]


def _outline(store: Store, run: Run) -> dict[str, Json]:
    return run.to_json() | {"running": not run.finished and store.is_being_played(run.id)}


def _verdict(result: Result, seat: int, rival: int | None) -> str | None:
    """As the results count it; or against a `rival`, as the cross table does."""
    if result.counts_for is not None and (rival is not None or seat not in result.counts_for):
        return None
    score, places = result.outcome.scores[seat], result.outcome.places
    if rival is not None:
        score = points_by_place(places[seat], places[rival])
    return "won" if score == 1 else "drawn" if score else "lost"


def _line(run: Run, result: Result) -> Json:
    return {
        "run": run.id,
        "number": result.number + 1,
        "game": run.plan.game,
        "names": [run.plan.bots[bot].name for bot in result.bots],
        "scores": result.outcome.scores,
        "reason": result.outcome.reason,
        "steps": result.steps,
        "rated": result.counts_for is None,
        "faults": [
            {"seat": each.seat, "step": each.step, "kind": each.kind} for each in result.faults
        ],
    }


def _game_of(run: Run) -> Game[Any, Any] | None:
    """Results are shown even where the game's file has gone."""
    try:
        return run.plan.load_game()
    except SparringError:
        return None


def _summary(store: Store, run: Run) -> Summary:
    """A page asks each second while a run goes on, so only the new games are added up."""
    key = store.path, run.id, run.started, encode(store.result(run.id, 0))
    with _lock:
        tally, game = _tallies.pop(key, (None, None))
        if tally is None or tally.plan != run.plan:
            tally = Tally(game := _game_of(run), run.plan, finished=run.finished)
        for result in store.results(run.id, since=tally.games):
            tally.add(result)
        _tallies[key] = tally, game
        if len(_tallies) > _TALLIES_KEPT:
            _tallies.popitem(last=False)
        return copy.deepcopy(tally, {id(game): game}).summary(run.id)
