"""The process that trains: its lock on the run's folder, its CPU time, and Ctrl-C between steps."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

import filelock
import psutil

from sparring.core.errors import SparringError
from sparring.core.files import make_folder
from sparring.core.outputs import check_is_folder


@contextlib.contextmanager
def run_lock(folder: Path) -> Iterator[None]:
    """Make the folder and lock it. The system frees the lock however the process ends."""
    check_is_folder(folder)
    make_folder(folder)
    try:
        lock = filelock.FileLock(folder / ".lock").acquire(blocking=False)
    except filelock.Timeout:
        raise SparringError(f"Another process is training in {folder}.") from None
    except OSError as error:
        raise SparringError(f"Cannot write in {folder}: {error.strerror}.") from None
    with lock:
        for leftover in folder.glob(".checkpoint.safetensors.*.tmp"):
            leftover.unlink()
        yield


def cpu_clock() -> float:
    """The CPU seconds of this process and all its workers, living or ended."""
    me, total = psutil.Process(), 0.0
    for process in (me, *me.children(recursive=True)):
        with contextlib.suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


@contextlib.contextmanager
def deferred_interrupt(announce: Callable[[], None]) -> Iterator[threading.Event]:
    """The first Ctrl-C only sets the event. The second interrupts as usual."""
    pressed = threading.Event()
    usual = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if not usual or threading.current_thread() is not threading.main_thread():
        yield pressed
        return

    def press(*_: object) -> None:
        pressed.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        announce()

    signal.signal(signal.SIGINT, press)
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
