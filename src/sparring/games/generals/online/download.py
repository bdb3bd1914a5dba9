"""Collecting replays from a server, at a rate that it will not mind."""

import asyncio
import contextlib
import email.utils
import math
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote, unquote, urlencode, urlsplit

import aiohttp
import msgspec
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, wait_exponential
from yarl import URL

from sparring.core.errors import SparringError, UsageError
from sparring.core.files import make_folder, replacing
from sparring.core.outputs import Outputs
from sparring.games.generals.online.addresses import Address
from sparring.games.generals.replays import lzstring
from sparring.games.generals.replays.formats import MAX_BYTES

PAGE = 200
ATTEMPTS = 6
FIRST_PAUSE, LONGEST_PAUSE = 2.0, 300
SETTINGS_SECONDS = 60
"""For how long the site's word on its bucket is believed."""
_BODY_LIMIT = 16 << 20
_ID = re.compile(r"[\w-]{1,64}", re.ASCII)
_OPENING = re.compile(r"\s*\[\s*\d+\s*,")


class AnswerError(SparringError):
    """One request came to nothing. Others may still work, unlike after any other error."""


@dataclass(eq=False)
class _TransientError(Exception):
    cause: str
    affects_all: bool = False
    """If it lasts, other requests would fail too."""
    attempts: int = ATTEMPTS
    retry_after: float = 0

    def __str__(self) -> str:
        return self.cause


class _ThrottledError(_TransientError):
    """The server wants fewer requests, so nothing else is tried in between."""


class _Ranked(msgspec.Struct, rename="camel"):
    name: str | None = None
    current_name: str | None = None


class _Listed(msgspec.Struct):
    id: str
    type: str | None = None
    ranking: list[_Ranked] | None = None

    @property
    def names(self) -> set[str]:
        """The players', then and now."""
        return {n for each in self.ranking or () for n in (each.name, each.current_name) if n}


class _Settings(msgspec.Struct):
    aws_replay_saving_down: bool = False


def bucket_is_down(settings: bytes) -> bool:
    """By the answer at `Address.settings`."""
    try:
        return msgspec.json.decode(settings, type=_Settings).aws_replay_saving_down
    except (msgspec.DecodeError, UnicodeDecodeError):
        return False


def replay_id(text: str) -> str:
    """From an id, or from a link to a replay."""
    with contextlib.suppress(ValueError):  # From a malformed host.
        name = urlsplit(text.strip()).path.rstrip("/").rpartition("/")[2]
        id = unquote(name).removesuffix(".gior")
        if _ID.fullmatch(id) and ("/" not in text or "replay" in text):
            return id
    raise UsageError(f"{text!r} is neither a replay's id nor a link to one.")


async def read_body(response: aiohttp.ClientResponse) -> bytes:
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        if len(body) > _BODY_LIMIT:
            raise AnswerError(f"The answer is larger than {_BODY_LIMIT >> 20} MB.")
    return bytes(body)


class Downloader:
    """Makes one request at a time, and at most `rate` a second."""

    def __init__(
        self,
        address: Address,
        folder: Path,
        rate: float,
        log: Callable[[str], None],
        force: bool = False,
    ) -> None:
        self.address, self.folder, self._gap, self._log = address, folder, 1 / rate, log
        self._next_request, self._failing = 0.0, False
        self._bucket_down, self._settings_due = False, -math.inf
        self._outputs = Outputs(force)

    async def __aenter__(self) -> Self:
        make_folder(self.folder)
        self._http = self.address.session(60)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._http.close()

    async def games_of(self, player: str, kind: str | None = None) -> AsyncIterator[str]:
        """Ids, newest first. Games that end meanwhile shift the pages, so some come twice.

        For a name that it does not know, the site lists other people's games.
        """
        seen, offset, stale = set[str](), 0, 0
        while stale < 2:  # Or a server that ignores the offset would be asked for ever.
            query = urlencode({"u": player, "offset": offset, "count": PAGE}, quote_via=quote)
            url = f"{self.address.site}/api/replaysForUsername?{query}"
            try:
                page = msgspec.json.decode(await self._get(self._request, url), type=list[_Listed])
            except (msgspec.DecodeError, UnicodeDecodeError):
                raise AnswerError("The server's answer is not a list of games.") from None
            theirs = [game for game in page if game.ranking is None or player in game.names]
            if page and not theirs and not offset:
                raise AnswerError(_no_such_player(player, page))
            if not theirs:
                return
            offset, stale = offset + len(page), stale + 1
            for game in theirs:
                if game.id not in seen:
                    seen.add(game.id)
                    stale = 0
                    if kind in (None, game.type):
                        yield game.id
        raise AnswerError("The server sends the same page of games again and again.")

    async def fetch(self, id: str) -> bool:
        """Returns False if the folder has it already."""
        if not _ID.fullmatch(id):
            raise AnswerError("That is not a replay's id.")
        path = self.folder / f"{id}.gior"
        if path.is_file() and _is_replay(path.read_bytes()):
            return False
        data = await self._get(self._find_replay, id)
        try:  # Our own file, if it is no replay, is a download that was cut off.
            self._outputs.claim(path, lambda old: data.startswith(old.read_bytes()))
        except SparringError as error:
            raise AnswerError(str(error)) from None
        with replacing(path) as file:
            file.write(data)
        return True

    async def _find_replay(self, id: str) -> bytes:
        """In the bucket or, while the site says that the bucket is down, on the site."""
        try:
            return await self._request_replay(self.address.replay_file(id))
        except (AnswerError, _TransientError) as error:
            if not isinstance(error, _ThrottledError) and await self._is_bucket_down():
                with contextlib.suppress(AnswerError):  # The bucket may yet have it.
                    return await self._request_replay(self.address.replay_backup(id))
            raise

    async def _is_bucket_down(self) -> bool:
        if time.monotonic() >= self._settings_due:
            self._bucket_down, self._settings_due = False, time.monotonic() + SETTINGS_SECONDS
            with contextlib.suppress(AnswerError, _TransientError):
                self._bucket_down = bucket_is_down(await self._request(self.address.settings))
        return self._bucket_down

    async def _request_replay(self, url: str) -> bytes:
        if not _is_replay(data := await self._request(url)):
            raise AnswerError("The server sent something that is not a replay.")
        return data

    async def _get(self, request: Callable[[str], Awaitable[bytes]], what: str) -> bytes:
        """One file that the server keeps failing on is passed over. A second in a row ends it."""
        failed_before, self._failing = self._failing, False
        backoff = wait_exponential(FIRST_PAUSE)
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(_TransientError),
            stop=lambda state: state.attempt_number >= _error(state).attempts,
            wait=lambda state: max(backoff(state), _error(state).retry_after),
            before_sleep=lambda state: self._log(retry_notice(state)),
            reraise=True,
        )
        try:
            return await retrying(request, what)
        except _TransientError as error:
            self._failing = True
            stops = error.affects_all or failed_before
            raise (SparringError if stops else AnswerError)(str(error)) from None

    async def _request(self, url: str) -> bytes:
        await asyncio.sleep(self._next_request - time.monotonic())
        self._next_request = time.monotonic() + self._gap
        try:
            async with self._http.get(URL(url, encoded=True)) as response:
                if (status := response.status) == 200:
                    return await read_body(response)
        except aiohttp.ClientConnectorError as error:
            cause = f"Cannot reach {error.host}:{error.port}."
            raise _TransientError(cause, affects_all=True, attempts=3) from None
        except (aiohttp.ClientError, TimeoutError):
            raise _TransientError("The answer broke off.") from None
        if status in (403, 404):  # A bucket says 403 for what it lacks.
            raise AnswerError(f"The server does not have it ({status}).")
        cause = f"The server answered {status}"
        if status != 429 and status < 500:
            raise AnswerError(f"{cause}.")
        if (asked := _seconds(response.headers.get("Retry-After", ""))) > LONGEST_PAUSE:
            raise SparringError(f"{cause}, and asks for a pause of {asked / 60:.0f} minutes.")
        kind = _ThrottledError if status == 429 or asked > 0 else _TransientError
        raise kind(f"{cause}.", affects_all=status == 429, retry_after=asked)


def retry_notice(state: RetryCallState) -> str:
    return f"{_error(state)} Trying again in {state.upcoming_sleep:.1f} s."


def _error(state: RetryCallState) -> Any:
    return state.outcome and state.outcome.exception()


def _no_such_player(name: str, page: list[_Listed]) -> str:
    alike = [each for game in page for each in game.names if each.lower() == name.strip().lower()]
    hint = f"Did you mean {alike[0]!r}?" if alike else "Names must be spelt exactly."
    return f"There is no such player: the server lists only other people's games. {hint}"


def _is_replay(data: bytes) -> bool:
    """Whole, and shaped like one. It may still be of a kind that the engine cannot play."""
    try:
        text = lzstring.decompress(data, MAX_BYTES) if data[:1] == b"\x36" else ""
    except SparringError:
        return False
    return bool(_OPENING.match(text)) and text.rstrip().endswith("]")


def _seconds(retry_after: str) -> float:
    """The header is a number of seconds or a date."""
    if retry_after.isascii() and retry_after.isdigit():
        return float(retry_after)
    try:
        return email.utils.parsedate_to_datetime(retry_after).timestamp() - time.time()
    except ValueError:
        return 0
