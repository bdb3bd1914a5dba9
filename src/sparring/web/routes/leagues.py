"""The leagues of the store. FastAPI runs these functions in threads."""

import functools
from pathlib import Path

from fastapi import APIRouter, Response

from sparring.arena.league.standings import Standings, standings
from sparring.arena.league.state import League
from sparring.arena.runs.store import Store
from sparring.core.errors import UsageError
from sparring.core.records import encode
from sparring.web.state import Server, reply

private = APIRouter(prefix="/api")


@private.get("/leagues")
def leagues(server: Server) -> Response:
    with Store(server.db, create=False) as store:
        return reply(
            [
                {
                    "league": each.id,
                    "title": Path(each.folder).name,
                    "game": each.game,
                    "season": each.current + 1,
                    "entrants": len(each.season.present) + len(each.season.refused),
                    "games": store.run(each.season.run).games,
                }
                for each in reversed(League.all_in(store))
            ]
        )


@private.get("/leagues/{id}")
def league(id: int, server: Server, season: int | None = None) -> Response:
    with Store(server.db, create=False) as store:
        state = League.numbered(store, id)
        number = state.current + 1 if season is None else season
        if not 1 <= number <= len(state.seasons):
            raise UsageError(f"This league has no season {number}.")
        run = store.run(state.seasons[number - 1].run)
    results = _standings(server.db, id, number, (encode(state), run.started, run.games))
    return reply({"seasons": len(state.seasons), "results": results})


@functools.lru_cache(maxsize=8)
def _standings(db: Path, id: int, season: int, stamp: object) -> Standings:
    """A page asks again and again, and the ratings are fitted only once `stamp` has changed."""
    with Store(db, create=False) as store:
        return standings(store, League.numbered(store, id), season)
