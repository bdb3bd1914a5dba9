"""Where a server takes sockets, shows pages and keeps replays."""

from dataclasses import astuple, dataclass
from importlib.metadata import version
from urllib.parse import quote, urlsplit

import aiohttp

from sparring.core.errors import UsageError
from sparring.core.hosts import as_url

PORT = 8080
LOCAL = f"http://127.0.0.1:{PORT}"


@dataclass(frozen=True, slots=True)
class Address:
    socket: str
    site: str
    replays: str

    @property
    def is_public(self) -> bool:
        """Whether it is one of generals.io's, known to us or not."""
        return f".{urlsplit(self.site).hostname}".endswith(".generals.io")

    def session(self, seconds: float | None = None) -> aiohttp.ClientSession:
        """For requests of at most `seconds`. Only a public server is reached through a proxy."""
        return aiohttp.ClientSession(
            headers={"User-Agent": f"sparring/{version('sparring')}"},
            timeout=aiohttp.ClientTimeout(total=seconds),
            trust_env=self.is_public,
        )

    def room_link(self, room: str) -> str:
        return f"{self.site}/games/{quote(room, safe='')}"

    def replay_link(self, id: str) -> str:
        return f"{self.site}/replays/{quote(id, safe='')}"

    def replay_file(self, id: str) -> str:
        return f"{self.replays}/{quote(id, safe='')}.gior"

    def replay_backup(self, id: str) -> str:
        """Where the site keeps a replay while `settings` says that its bucket is down."""
        return f"{self.site}/api/replay/{quote(id, safe='')}"

    @property
    def settings(self) -> str:
        return f"{self.site}/api/serverSettings"


PUBLIC = {
    "official": Address(
        "https://botws.generals.io",
        "https://bot.generals.io",
        "https://generalsio-replays-bot.s3.amazonaws.com",
    ),
    "ladder": Address(
        "https://ws.generals.io",
        "https://generals.io",
        "https://generalsio-replays-na.s3.amazonaws.com",
    ),
    "eu": Address(
        "https://euws.generals.io",
        "https://eu.generals.io",
        "https://generalsio-replays-eu.s3.amazonaws.com",
    ),
}
"""The server for bots, the one for people, and the one for people in Europe."""

_SCHEMES = {"http": "http", "https": "https", "ws": "http", "wss": "https"}


def locate(server: str) -> Address:
    """`local`, a name in `PUBLIC`, or a URL. Its scheme may be left out."""
    text = server.strip()
    if text.lower() in PUBLIC:
        return PUBLIC[text.lower()]
    text = LOCAL if text.lower() == "local" else text
    try:
        parts = urlsplit(text if "://" in text else f"http://{text}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = None
    # A bare word is more likely a misspelt name than a host.
    if not host or parts.scheme not in _SCHEMES or (text.isalnum() and host != "localhost"):
        raise UsageError(f"A server is local, official or a URL such as {LOCAL}, not {server!r}.")
    host = host.rstrip(".") if host.endswith("generals.io.") else host
    for address in PUBLIC.values():
        if host.removeprefix("www.") in (urlsplit(url).hostname for url in astuple(address)):
            return address
    url = as_url(host, port, _SCHEMES[parts.scheme])
    return Address(url, url, f"{url}/replays")
