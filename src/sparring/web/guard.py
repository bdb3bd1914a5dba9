"""What every request passes first: it must come from our own page, and be of a modest size."""

import re
import secrets
import socket
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sparring.core.hosts import ip_address, is_loopback
from sparring.web.settings import Settings

UPLOADS = "/api/uploads"
_MAX_BODY = 16 << 10
_COOKIE = "sparring-visitor"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Also tells browsers apart, by a random cookie that routes find in `state.visitor`."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._local = app, is_loopback(settings.host)
        self._allowed = {name.lower() for name in settings.allowed_hosts}
        self._own = {"localhost", settings.host.lower()}
        if not self._local:
            self._own |= {name := socket.gethostname().lower(), f"{name}.local"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request = HTTPConnection(scope)
        if refusal := self._refusal(request):
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close", "code": 1008})
            return await JSONResponse({"error": refusal[1]}, refusal[0])(scope, receive, send)

        known = re.fullmatch(r"[\w-]{22}", request.cookies.get(_COOKIE, ""), re.ASCII)
        visitor = request.state.visitor = known[0] if known else secrets.token_urlsafe(16)

        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Cache-Control", "no-store")
                if not known and scope["path"].startswith("/api/"):
                    cookie = f"{_COOKIE}={visitor}; Path=/; Max-Age=2592000; HttpOnly; SameSite=Lax"
                    headers.append("Set-Cookie", cookie)
            await send(message)

        return await self._app(scope, receive, send_marked)

    def _refusal(self, request: HTTPConnection) -> tuple[int, str] | None:
        headers, path = request.headers, request.scope["path"]
        host = headers.get("host", "").lower()
        if not self._is_ours(_hostname(f"//{host}")):
            return 403, "This server does not go by that name. Start it with --allow-host NAME."
        origin = headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            if _hostname(origin) not in self._allowed:  # A proxy may have rewritten the host.
                return 403, "Only the app's own pages may use this server."
        elif path.startswith("/api/") and headers.get("sec-fetch-site", "").endswith("-site"):
            return 403, "Only the app's own pages may use this server."
        if "transfer-encoding" in headers:
            return 411, "A request must state its length."
        if int(headers.get("content-length", 0)) > _MAX_BODY and path != UPLOADS:
            return 413, "The request is too large."
        return None

    def _is_ours(self, name: str) -> bool:
        """A foreign page can point its own name at us, but it cannot pose as an address."""
        if (address := ip_address(name)) and (address.is_loopback or not self._local):
            return True
        return name in self._own or name in self._allowed


def _hostname(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
