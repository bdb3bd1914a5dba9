"""A child process that cannot hang or flood us, and does not outlive us."""

import codecs
import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from io import BufferedReader
from pathlib import Path
from typing import IO, Any, Protocol, TypeAlias, cast

from sparring.arena.faults import DETAIL_LIMIT, FaultError, Kind, is_ours
from sparring.arena.workers import watchdog
from sparring.core.text import printable

FLOOD = 1 << 20
"""The most bytes that a child may write to standard error within one deadline."""
PIPES: Any = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
_POLL = 0.05

# The guard shares the child's process group, and reads a pipe that only we hold. However we end,
# by SIGKILL too, the pipe closes and the guard takes the group down.
_GUARD = ["/bin/sh", "-c", "read _; kill -s KILL 0"]
_SECRETS = ("SPARRING_USER_ID",)
_DEFAULTS = {
    "PYTHONIOENCODING": "utf-8",
    **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")},
}


class Process(Protocol):
    """The part of `subprocess.Popen` that a `Child` needs."""

    stdin: IO[bytes] | None
    stdout: IO[bytes] | None
    stderr: IO[bytes] | None
    pid: int
    returncode: Any

    def poll(self) -> int | None: ...
    def wait(self, timeout: float | None = None) -> int: ...
    def send_signal(self, sig: int) -> None: ...
    def kill(self) -> None: ...


Launch: TypeAlias = Callable[[int | None], Process]
"""Starts a process in the given process group, with pipes for its three streams."""


def inherited() -> dict[str, str]:
    """The environment that a bot gets."""
    return {name: value for name, value in os.environ.items() if name not in _SECRETS}


def hash_seed() -> str:
    """Fixed, or the order of a set would differ from process to process."""
    return os.environ.get("PYTHONHASHSEED") or "0"


def program(command: Sequence[str], variables: Mapping[str, str], **settings: Any) -> Launch:
    return lambda group: subprocess.Popen(
        command, env={**inherited(), **variables}, process_group=group, **PIPES, **settings
    )


def interpreter(module: str, *arguments: str, seed: str = "", **settings: Any) -> Launch:
    """A fresh Python that calls `main` of `module`, and never imports the caller's script."""
    path = [str(Path(place).absolute()) for place in sys.path]
    return program(python_command(module, arguments, path), python_variables(seed), **settings)


def python_command(module: str, arguments: Sequence[str], path: Sequence[str]) -> list[str]:
    boot = (
        f"import sys; sys.path[:] = sys.argv[{len(arguments) + 1}:]; "
        f"from {module} import main; main(*sys.argv[1:{len(arguments) + 1}])"
    )
    return [sys.executable, "-c", boot, *arguments, *path]


def python_variables(seed: str = "") -> dict[str, str]:
    variables = {name: os.environ.get(name, value) for name, value in _DEFAULTS.items()}
    return variables | {"PYTHONHASHSEED": seed or hash_seed()}


class Echo:
    """Passes on what children print to our standard error, until it is too much to read."""

    def __init__(self, characters: int = 16_000) -> None:
        self._left = characters

    def __call__(self, text: str) -> None:
        if self._left <= 0:
            return
        shown = printable(text[: self._left])
        self._left -= len(text)
        if self._left <= 0:
            shown += "\n[further output is not shown]\n"
        with contextlib.suppress(OSError, ValueError):
            sys.stderr.write(shown)


class Child:
    """Talk to it by plain blocking reads and writes.

    It is killed once `cells[DEADLINE]` passes, which ends any such call; `fault` then says why.
    """

    def __init__(
        self, launch: Launch, cells: watchdog.Cells, echo: Echo, *, stack_signal: int | None = None
    ) -> None:
        """`stack_signal` is a signal at which the child prints where it is stuck."""
        self._cells, self._echo, self._stack_signal = cells, echo, stack_signal
        self._fault_kind: Kind | None = None
        self._tail = ""
        self._killing = threading.Lock()
        self._killed = threading.Event()
        self._guard: subprocess.Popen[bytes] | None = None
        if os.name == "posix":
            self._guard = subprocess.Popen(_GUARD, stdin=subprocess.PIPE, process_group=0)
        try:
            self._process = launch(self._guard.pid if self._guard else None)
        except BaseException:
            if self._guard:
                self._guard.communicate()
            raise
        self.input = cast(IO[bytes], self._process.stdin)
        self.output = cast(IO[bytes], self._process.stdout)
        self._drainer = threading.Thread(target=self._drain, daemon=True)
        self._drainer.start()
        threading.Thread(target=self._supervise, daemon=True).start()

    @property
    def was_killed_from_outside(self) -> bool:
        requests = ("SIGKILL", "SIGTERM", "SIGHUP", "SIGINT")
        return self._fault_kind is None and _signal_name(self._process.returncode) in requests

    def fault(self, kind: Kind | None = None, message: str = "") -> FaultError:
        """End the child, and say what went wrong: `kind`, or else why it stopped talking."""
        self.close(wait=0 if kind else 1)
        status = self._process.returncode
        if kind is None:
            kind = self._fault_kind or "exited"
            message = {
                "timeout": "did not answer in time",
                "flood": f"wrote over {FLOOD >> 20} MB of output in one move",
                "exited": f"died of {name}"
                if (name := _signal_name(status))
                else f"exited with status {status}",
            }[kind]
        lines = self._tail.strip().splitlines()
        shown = (line for line in lines if not is_ours(line) and '"<string>"' not in line)
        return FaultError(kind, message, "\n".join(shown))

    def close(self, wait: float = 0) -> None:
        """Close its input, give it `wait` seconds to leave, then kill what is left of it."""
        descendants = self._descendants()
        if wait:
            with contextlib.suppress(OSError):
                self.input.close()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(wait)
        self.kill(descendants)
        self._drainer.join(1)
        for stream in (self.input, self.output):
            with contextlib.suppress(OSError):
                stream.close()

    def kill(self, descendants: Sequence[Any] = ()) -> None:
        """Kill it and all that it started. Any thread may call this."""
        import psutil

        with self._killing:
            descendants = [*descendants, *self._descendants()]
            if self._guard and not self._killed.is_set():
                _kill_group(self._guard.pid)
                self._guard.communicate()
            self._process.kill()
            for member in descendants:  # Those that left the group.
                with contextlib.suppress(psutil.Error, OSError):
                    if self._guard and member.is_running() and os.getpgid(member.pid) == member.pid:
                        _kill_group(member.pid)
                    member.kill()
            self._process.wait()
            self._killed.set()

    def _descendants(self) -> list[Any]:
        import psutil

        with contextlib.suppress(psutil.Error):
            if self._process.poll() is None:
                return list(psutil.Process(self._process.pid).children(recursive=True))
        return []

    def _supervise(self) -> None:
        while not self._killed.wait(_POLL):
            if self._process.poll() is not None:
                self.kill()  # A child of its own may be holding the pipes open.
            elif 0 < self._cells[watchdog.DEADLINE] < time.perf_counter():
                self._fault_kind = "timeout"
                if self._stack_signal:
                    self._process.send_signal(self._stack_signal)
                    time.sleep(2 * _POLL)
                self.kill()

    def _drain(self) -> None:
        decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        deadline, written = 0.0, 0
        with cast(BufferedReader, self._process.stderr) as stream:
            while chunk := stream.read1():
                text = decode(chunk)
                self._tail = (self._tail + text)[-DETAIL_LIMIT:]
                if self._fault_kind is None:
                    self._echo(text)
                due = self._cells[watchdog.DEADLINE] - self._cells[watchdog.EXCUSED]
                if abs(due - deadline) > 1e-6:
                    deadline, written = due, 0
                written += len(chunk)
                if deadline > 0 and written > FLOOD and self._fault_kind is None:
                    self._fault_kind = "flood"
                    self.kill()


def call_together(calls: Iterable[Callable[[], object]]) -> None:
    """Each in a thread, so that the waits of closing processes overlap."""
    threads = [threading.Thread(target=call) for call in calls]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def _kill_group(group: int) -> None:
    with contextlib.suppress(OSError):
        os.killpg(group, signal.SIGKILL)


def _signal_name(status: int) -> str | None:
    try:
        return signal.Signals(-status).name
    except ValueError:
        return None
