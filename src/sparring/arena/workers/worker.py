"""What runs in a worker process: it is sent a function and tasks, and answers each task."""

import contextlib
import gc
import importlib
import pickle
import traceback
from collections.abc import Callable
from typing import IO, Any

import cloudpickle

from sparring.arena.workers.pipes import connect, receive, send
from sparring.core.errors import SparringError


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


def main(watchdog_file: str, preload: str) -> None:
    inbox, outbox = connect(watchdog_file)
    gc.disable()  # Imports make many objects, and hardly any garbage.
    for module in preload.split():
        importlib.import_module(module)
    gc.freeze()
    gc.enable()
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
                send(outbox, cloudpickle.dumps((function(task), None)))
        except Exception as error:
            send(outbox, cloudpickle.dumps((None, _portable(error))))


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
