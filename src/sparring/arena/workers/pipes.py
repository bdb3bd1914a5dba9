"""Messages between our own processes, over the child's standard input and output."""

import errno
import faulthandler
import os
import signal
import sys
from pathlib import Path
from typing import IO

from sparring.arena.workers import watchdog

SHOW_STACK: int | None = getattr(signal, "SIGUSR1", None)
_connected: list[IO[bytes]] = []


def send(stream: IO[bytes], message: bytes) -> None:
    """Raises `EOFError` if the other side has gone."""
    try:
        stream.write(len(message).to_bytes(8) + message)
        stream.flush()
    except OSError as error:
        if error.errno in (errno.EPIPE, errno.EINVAL):  # The second is how Windows says it.
            raise EOFError from None
        raise


def receive(stream: IO[bytes], longest: int = sys.maxsize) -> bytes:
    """The next message. Raises `EOFError` if the other side has gone, or `OverflowError`."""
    size = int.from_bytes(stream.read(8))
    if size > longest:
        raise OverflowError
    message = stream.read(size)
    if not size or len(message) < size:
        raise EOFError
    return message


def take_standard_streams() -> tuple[IO[bytes], IO[bytes]]:
    """Input and output. From now on, `print` goes to standard error and `input` finds nothing."""
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return streams


def connect(watchdog_file: str) -> tuple[IO[bytes], IO[bytes]]:
    """In the child: the pipes from and to its supervisor."""
    inbox, outbox = take_standard_streams()
    _connected[:] = inbox, outbox
    del sys.argv[1:]
    faulthandler.enable(all_threads=False)
    if SHOW_STACK:
        faulthandler.register(SHOW_STACK, all_threads=False)
    signal.signal(signal.SIGINT, lambda *_: None)
    watchdog.attach(Path(watchdog_file))
    return inbox, outbox


def disconnect() -> None:
    """In a fork of the child: let go of those pipes."""
    while _connected:
        _connected.pop().close()
