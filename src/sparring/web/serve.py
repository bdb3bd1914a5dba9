"""Listening, and opening the browser."""

import contextlib
import errno
import gc
import socket
import sys
import threading
import webbrowser

import uvicorn

from sparring.core.errors import SparringError
from sparring.core.hosts import as_url, is_loopback
from sparring.web.app import STATIC, create_app
from sparring.web.routes.sockets import MAX_MESSAGE
from sparring.web.settings import USUAL_PORT, Settings


def listen(host: str, port: int | None) -> socket.socket:
    """Without a port, take the usual one, or any if that is in use."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, USUAL_PORT if port is None else port), family=family)
    except (OSError, TypeError) as error:
        taken = getattr(error, "errno", None) == errno.EADDRINUSE
        if taken and port is None:
            return listen(host, 0)
        cause = "it is in use. Choose another --port" if taken else str(error).partition(" (")[0]
        place = f"{host}, port {port or USUAL_PORT}"
        raise SparringError(f"Cannot listen on {place}: {cause}.") from None


def server_for(settings: Settings) -> uvicorn.Server:
    config = uvicorn.Config(
        create_app(settings),
        log_level="warning",
        server_header=False,
        ws_max_size=MAX_MESSAGE,
        ws_ping_interval=10,
        ws_ping_timeout=20,
        timeout_graceful_shutdown=2,
    )
    return uvicorn.Server(config)


def serve(settings: Settings, port: int | None, page: str, *, browser: bool) -> None:
    """Print the address of `page`, and run until Ctrl-C."""
    if not (STATIC / "index.html").is_file():
        raise SparringError(
            "The browser app was not built, because Sparring was installed from source without a "
            "working Node.js. Install Node.js 18 or later, with npm, and install Sparring again."
        )
    with listen(settings.host, port) as listener:
        server = server_for(settings)
        gc.freeze()  # Or a full collection walks every imported object, and a step is late.
        port = listener.getsockname()[1]
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
        address = as_url(host, port) + page
        print(address, flush=True)
        print(_audience(settings, port), "Press Ctrl-C to stop.", file=sys.stderr)
        if browser:
            threading.Thread(target=_open, args=(address,), daemon=True).start()
        server.run([listener])


def _audience(settings: Settings, port: int) -> str:
    if is_loopback(settings.host):
        return "Only this machine can connect."
    anyone = f"Anyone who can reach port {port} of this machine can"
    if settings.public:
        return f"{anyone} play, {settings.max_games} games at once."
    return f"{anyone} see your runs and start your bots. To host a bot, use --public."


def _open(address: str) -> None:
    with contextlib.suppress(webbrowser.Error):
        webbrowser.open(address)
