"""The application: the built pages, and the routes that the settings allow."""

import contextlib
from collections.abc import AsyncIterator
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from starlette.exceptions import HTTPException

from sparring.core.errors import SparringError
from sparring.core.text import one_line
from sparring.web.guard import Guard
from sparring.web.routes import bots, data, leagues, play, review, rooms, runs, uploads, watch
from sparring.web.settings import RefusalError, Settings
from sparring.web.state import ServerState, reply

STATIC = Path(__file__).parent / "static"
# Named here, since on Windows `mimetypes` trusts a registry that often calls scripts plain text.
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".woff2": "font/woff2",
}


def create_app(settings: Settings) -> FastAPI:
    """Raises `SparringError` for a setting that cannot work."""
    server = ServerState(settings)

    @contextlib.asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        await server.lobby.close()

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.state.server = server
    app.add_middleware(Guard, settings=settings)
    for kind in (SparringError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _explain)
    for router in (play.router, watch.router, runs.router):
        app.include_router(router)
    if not settings.public:
        for module in (bots, leagues, rooms, runs, uploads, watch):
            app.include_router(module.private)
        for router in (data.router_for(server), review.router_for(server)):
            app.include_router(router)
    for name, menu in server.menus.items():
        if type(menu.game).web:
            app.include_router(menu.adapter.routes(settings.public), prefix=f"/api/games/{name}")

    @app.get("/api/about")
    def describe() -> Response:
        rooms = {
            name: {"address": it.address, "nameLimit": it.name_limit, "chatLimit": it.chat_limit}
            for name, it in server.rooms.items()
        }
        return reply(
            {
                "public": settings.public,
                "rooms": rooms,
                "seed": None if settings.seed is None or settings.public else str(settings.seed),
                "speed": settings.speed,
                "grace": settings.grace,
                "idle": settings.idle,
                "games": [menu.to_json() for menu in server.menus.values()],
            }
        )

    @app.get("/{path:path}")
    async def page(path: str) -> Response:
        """A request chooses among the files that are there. It is never made into a path."""
        files = {file.relative_to(STATIC).as_posix(): file for file in STATIC.rglob("*.*")}
        if path not in files and path.startswith(("api/", "assets/")):
            raise RefusalError(404, "There is nothing at that address.")
        file = files.get(path, STATIC / "index.html")
        keep = "max-age=31536000, immutable" if path.startswith("assets/") else "no-cache"
        kind = _TYPES.get(file.suffix, "text/plain")
        return FileResponse(file, media_type=kind, headers={"Cache-Control": keep})

    for menu in server.menus.values():
        menu.adapter.warm_up()
    return app


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return JSONResponse({"error": one_line(f"Bad {first['loc'][-1]}: {first['msg']}.")}, 400)
    if isinstance(error, HTTPException):
        return JSONResponse({"error": f"{error.detail}."}, error.status_code)
    text = request.app.state.server.settings.for_page(error)
    return JSONResponse({"error": one_line(text)}, getattr(error, "status", 400))
