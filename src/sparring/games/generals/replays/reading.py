"""Finding replays in files, folders and archives. One game is in memory at a time."""

import io
import os
import re
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, Self, TypeAlias

from xopen import xopen

from sparring.core.errors import SparringError
from sparring.games.generals.replays.formats import MAX_BYTES, TOO_LARGE, decode
from sparring.games.generals.replays.replay import Replay


class ReplayError(SparringError):
    """One file could not be read."""

    def __init__(self, file: str, cause: str) -> None:
        super().__init__(file, cause)
        self.file, self.cause = file, cause

    def __str__(self) -> str:
        return f"{self.file}: {self.cause}"


_Found: TypeAlias = Iterator[Replay | ReplayError]

_CHUNK = 1 << 20
_MAX_DEPTH = 6
_PLAIN = b"{", b"[", b"\x36"
"""How nearly all games begin. Asking xopen about each would slow reading by a tenth."""
_ZIP = b"PK\3\4", b"PK\5\6"
_CLUTTER = re.compile(
    r"(^|[/\\])(\.[^./\\]|__MACOSX)"
    r"|(^|[/\\])((readme|licen[cs]e)(\.(?!gior|json)\w+)?|thumbs\.db|desktop\.ini)$",
    re.IGNORECASE,
)


def read(
    *paths: str | os.PathLike[str], on_error: Callable[[ReplayError], object] | None = None
) -> Iterator[Replay]:
    """Each replay in these files, folders and archives. Formats are told apart by content.

    A file that cannot be read raises `ReplayError`. With `on_error`, that is called instead, and
    the other files are still read.
    """
    for given in paths:
        path = os.fspath(given)
        for found in _or_error(path, _in_path(path, ())):
            if isinstance(found, Replay):
                yield found
            elif on_error is None:
                raise found
            else:
                on_error(found)


def _or_error(path: str, search: _Found) -> _Found:
    yield next(search, None) or ReplayError(path, "There are no replays in it.")
    yield from search


def _in_path(path: str, above: tuple[Path, ...]) -> _Found:
    """`above` holds the folders that led here, so that a link back to one is not followed."""
    try:
        if not os.path.isdir(path):  # noqa: PTH112 - a `Path` a game is a tenth of the work.
            with open(path, "rb") as file:  # noqa: PTH123
                yield from _in_stream(path, file, 0)
        elif (folder := Path(path).resolve()) not in above:
            for name in sorted(os.listdir(path)):  # noqa: PTH208
                if not _CLUTTER.search(name):
                    yield from _in_path(os.path.join(path, name), (*above, folder))  # noqa: PTH118
    except OSError as error:
        yield ReplayError(path, _cause(error))


def _in_stream(name: str, stream: IO[bytes], depth: int) -> _Found:
    try:
        if depth > _MAX_DEPTH:
            raise SparringError("The archives are nested too deeply.")
        head = stream.read(tarfile.BLOCKSIZE)
        if head[257:262] == b"ustar":
            yield from _in_tar(name, _rejoined(head, stream), depth + 1)
        elif head.startswith(_PLAIN):
            yield decode(_rest(head, stream), name)
        elif head.startswith(_ZIP):
            on_disk = depth == 0 and stream.seekable()
            yield from _in_zip(
                name, stream if on_disk else io.BytesIO(_rest(head, stream)), depth + 1
            )
        else:
            # With no threads it starts no program, and with no name it goes by the content.
            whole = _rejoined(head, stream)
            with xopen(whole, "rb", threads=0) as inner:
                if inner is whole:
                    yield decode(_rest(b"", whole), name)
                else:
                    yield from _in_stream(name, inner, depth + 1)
    except Exception as error:  # The errors of archives and decompressors share no other base.
        yield ReplayError(name, _cause(error))


def _in_tar(name: str, stream: IO[bytes], depth: int) -> _Found:
    with tarfile.open(fileobj=stream, mode="r|", tarinfo=_StrictMember) as archive:
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # Or it keeps every header.
            if member.isfile() and not _CLUTTER.search(member.name):
                content = archive.extractfile(member)
                assert content is not None
                yield from _in_stream(f"{name}/{member.name}", content, depth)
    stream.read(_CHUNK)  # A compressor's checksum comes after the archive's padding.


def _in_zip(name: str, stream: IO[bytes], depth: int) -> _Found:
    with zipfile.ZipFile(stream) as archive:
        for member in archive.infolist():
            if member.is_dir() or _CLUTTER.search(member.filename):
                continue
            inside = f"{name}/{member.filename}"
            try:
                if member.flag_bits & 1:
                    raise SparringError("It is protected by a password.")
                with archive.open(member) as content:
                    yield from _in_stream(inside, content, depth)
            except Exception as error:
                yield ReplayError(inside, _cause(error))


def _rest(head: bytes, stream: IO[bytes]) -> bytes:
    """All of one game. An unusually long one waits on disk until it is known to be short enough."""
    data = head + stream.read(_CHUNK >> 4)
    if not (more := stream.read(_CHUNK >> 4)):
        return data
    with tempfile.SpooledTemporaryFile(4 * _CHUNK) as spool:
        spool.write(data)
        while more:
            spool.write(more)
            if spool.tell() > MAX_BYTES:
                raise SparringError(TOO_LARGE)
            more = stream.read(_CHUNK)
        spool.seek(0)
        return spool.read()


def _cause(error: BaseException) -> str:
    if isinstance(error, SparringError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}."
    return f"It is cut off or damaged ({error})."


def _rejoined(head: bytes, stream: IO[bytes]) -> IO[bytes]:
    """`stream` as it was before `head` was read, though it may not be able to seek."""
    return io.BufferedReader(_Chain(io.BytesIO(head), stream))


class _Chain(io.RawIOBase):
    def __init__(self, first: IO[bytes], second: IO[bytes]) -> None:
        self._first, self._second = first, second

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._first.read(len(buffer)) or self._second.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


class _StrictMember(tarfile.TarInfo):
    """`tarfile` takes a missing or broken header for the end of the archive, and says nothing."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":
                raise
            raise tarfile.ReadError(str(error)) from None
