"""What runs in a worker process: it is sent a function and tasks, and answers each task."""

import contextlib
import faulthandler
import importlib
import mmap
import os
import pickle
import signal
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import cloudpickle

from sparring.arena import watch
from sparring.core.errors import SparringError

SHOW_STACK: int | None = getattr(signal, "SIGUSR1", None)


class Host:
    """Holds the function in use. One that is a context manager stays entered until replaced."""

    function: Callable[[Any], Any] | None = None

    def __init__(self) -> None:
        self._stack = contextlib.ExitStack()

    def load(self, function: Callable[[Any], Any]) -> Callable[[Any], Any]:
        if function is not self.function:
            self.close()
            if isinstance(function, contextlib.AbstractContextManager):
                self._stack.enter_context(function)
            self.function = function
        return function

    def close(self) -> None:
        self.function = None
        self._stack.close()


def send(stream: IO[bytes], message: object) -> None:
    data = cloudpickle.dumps(message)
    stream.write(len(data).to_bytes(8) + data)
    stream.flush()


def receive(stream: IO[bytes]) -> bytes:
    """The next message, still pickled. Raises `EOFError` if the other side has gone."""
    size = int.from_bytes(stream.read(8))
    data = stream.read(size)
    if not size or len(data) < size:
        raise EOFError
    return data


def main(watch_file: str, preload: str) -> None:
    # The pipes move out of harm's way: `print` goes to standard error, and `input` finds nothing.
    inbox, outbox = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    del sys.argv[1:]
    faulthandler.enable(all_threads=False)
    if SHOW_STACK:
        faulthandler.register(SHOW_STACK, all_threads=False)
    with Path(watch_file).open("r+b") as file:
        watch.cells = memoryview(mmap.mmap(file.fileno(), watch.SIZE)).cast("d")
    watch.supervised = True
    signal.signal(signal.SIGINT, lambda *_: None)
    with contextlib.suppress(OSError):
        Path(watch_file).unlink()
    for module in preload.split():
        importlib.import_module(module)
    with contextlib.closing(Host()) as host, contextlib.suppress(EOFError):
        _serve(inbox, outbox, host)


def _serve(inbox: IO[bytes], outbox: IO[bytes], host: Host) -> None:
    while True:
        message = receive(inbox)
        try:
            pickled_function, tasks = pickle.loads(message)
            if pickled_function:
                function = host.load(pickle.loads(pickled_function))
            for task in tasks:
                send(outbox, (function(task), None))
        except Exception as error:
            send(outbox, (None, _portable(error)))


def _portable(error: Exception) -> Exception:
    """`error`, or a stand-in if it would not survive the journey, with its traceback as a note."""
    where = "".join(traceback.format_exception(error))
    try:
        pickle.loads(cloudpickle.dumps(error))
    except Exception:
        error = RuntimeError(f"{type(error).__name__}: {error}")
    if not isinstance(error, SparringError):
        error.add_note(f"In the worker:\n{where}")
    return error
