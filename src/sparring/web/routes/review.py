"""Why games were lost. A worker process does the work, and only while a page asks for it."""

import asyncio
import contextlib
import functools
import time
from collections.abc import AsyncIterator
from pathlib import Path

from fastapi import APIRouter, FastAPI, Response

from sparring.arena.pool import open_pool
from sparring.arena.review.explainer import Explainer, Finding, LostSeat, lost_seats
from sparring.arena.review.reviewing import Review
from sparring.arena.runs.store import Run, Store
from sparring.arena.workers.pools import Pool
from sparring.core.errors import UsageError
from sparring.core.outcome import Json
from sparring.web.settings import RefusalError
from sparring.web.state import ServerState, reply

_SECONDS = 0.5
"""A request for a run begins no further game after so long. The page then asks again."""
_RUNS_KEPT, _GAMES_KEPT, _EXAMPLES = 16, 5000, 12


class _Reviews:
    """Its methods block, and serve one thread at a time."""

    def __init__(self, db: Path) -> None:
        self._db, self._is_closed = db, False
        self._pool: Pool | None = None
        self._review = functools.lru_cache(_RUNS_KEPT)(self._begin)
        self._findings: dict[tuple[int, int, str, int], Finding] = {}

    def of_run(self, run: int, bot: int) -> Json:
        with Store(self._db, create=False) as store:
            stored = store.run(run)
        if not 0 <= bot < len(names := stored.plan.names):
            raise UsageError(f"Run {run} has no bot {bot}.")
        review = self._review(run, names[bot], (stored.started, stored.games))
        deadline = time.monotonic() + _SECONDS
        while review.waiting and time.monotonic() < deadline:
            review.add(self._finding(stored, review.waiting[0]))
        totals, examples = review.bots[names[bot]], dict[str, list[Json]]()
        for loss in review.losses:
            shown = examples.setdefault(loss.cause, [])
            if len(shown) < _EXAMPLES and loss.game not in review.without_record:
                shown.append(
                    {key: getattr(loss, key) for key in ("game", "seat", "step", "detail")}
                )
        return {
            "lost": totals.lost,
            "reviewed": totals.reviewed,
            "causes": totals.causes,
            "examples": examples,
            "curves": totals.curves,
            "tables": totals.tables,
        }

    def of_game(self, run: int, number: int) -> Json:
        with Store(self._db, create=False) as store:
            stored = store.run(run)
            result = store.result(run, number - 1) if 0 < number < 2**63 else None
        if result is None:
            raise RefusalError(404, f"Run {run} has no game {number}.")
        return [
            {"seat": lost.seat, "explanation": self._finding(stored, lost).explanation}
            for lost in lost_seats(result)
        ]

    def close(self) -> None:
        """Any thread may call it."""
        self._is_closed = True
        if self._pool:
            self._pool.close()

    def _begin(self, run: int, bot: str, stamp: object) -> Review:
        """`stamp` tells the run that was kept from one that has grown, or taken its place."""
        return Review(run, bot, db=self._db)

    def _finding(self, run: Run, lost: LostSeat) -> Finding:
        if (
            key := (run.id, lost.result.number, lost.result.digest, lost.seat)
        ) not in self._findings:
            if self._is_closed:
                raise RefusalError(503, "The server is stopping.")
            self._pool = self._pool or open_pool(workers=1)
            [self._findings[key]] = self._pool.map(Explainer(self._db, run.id, run.plan), [lost])
            if len(self._findings) > _GAMES_KEPT:
                del self._findings[next(iter(self._findings))]
        return self._findings[key]


def router_for(server: ServerState) -> APIRouter:
    """Not for a public server: a visitor could keep a core busy, and read what a bot raised."""
    reviews, turn = _Reviews(server.db), asyncio.Lock()

    @contextlib.asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        await asyncio.to_thread(reviews.close)

    router = APIRouter(prefix="/api/runs/{run}", lifespan=lifespan)

    @router.get("/review")
    async def of_run(run: int, bot: int) -> Response:
        """As far as it has got."""
        async with turn:
            return reply(await asyncio.to_thread(reviews.of_run, run, bot))

    @router.get("/games/{number}/review")
    async def of_game(run: int, number: int) -> Response:
        async with turn:
            return reply(await asyncio.to_thread(reviews.of_game, run, number))

    return router
