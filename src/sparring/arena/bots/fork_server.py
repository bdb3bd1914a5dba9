"""Starting a bot's process in milliseconds, by forking one that has the game loaded.

The server has run no bot and refereed no game, so each fork starts clean, and shares the memory of
NumPy, Numba and the kernels with the others. Unlike a child of `multiprocessing`'s server, a fork
has pipes for its streams, joins a process group, and ends as any Python does, flushing its files.
"""

import atexit
import contextlib
import functools
import gc
import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
import traceback
from abc import ABC, abstractmethod
from multiprocessing import connection
from typing import IO

from sparring.arena.bots import host
from sparring.arena.bots.portable import PortableGame
from sparring.arena.faults import FaultError
from sparring.arena.workers import watchdog
from sparring.arena.workers.pipes import disconnect, receive, send
from sparring.arena.workers.subprocesses import Child, Echo, Launch, interpreter
from sparring.core.errors import SparringError

AVAILABLE = sys.platform == "linux"


class ForkServer(ABC):
    def __init__(self, requests: socket.socket) -> None:
        self._socket = requests
        atexit.register(self.close)

    @property
    def alive(self) -> bool:
        return not connection.wait([self._socket], 0)

    def launch(self, watchdog_file: str) -> Launch:
        """For a process that runs `host.main`."""
        return functools.partial(self._fork, watchdog_file)

    def close(self) -> None:
        atexit.unregister(self.close)
        self._socket.close()

    @abstractmethod
    def _fault(self) -> FaultError:
        """Why the server has gone."""

    def _fork(self, watchdog_file: str, group: int | None) -> "_Fork":
        stdin, *outputs = (os.pipe() for _ in range(4))
        theirs, ours = [stdin[0], *(w for _, w in outputs)], [stdin[1], *(r for r, _ in outputs)]
        answer = b""
        try:
            with contextlib.suppress(ConnectionError):
                socket.send_fds(self._socket, [pickle.dumps((watchdog_file, group))], theirs)
                answer = self._socket.recv(8)
        finally:
            for descriptor in theirs if answer else theirs + ours:
                os.close(descriptor)
        if not answer:
            error = self._fault()
            raise SparringError(f"The process that starts bots {error}.\n{error.detail}".strip())
        return _Fork(int.from_bytes(answer), *ours)


class FreshServer(ForkServer):
    """A new interpreter. Returns at once, while the server loads `game`."""

    def __init__(self, game: PortableGame) -> None:
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            launch = interpreter(__name__, str(theirs.fileno()), pass_fds=[theirs.fileno()])
            self._child = Child(launch, watchdog.blank(), Echo())
        super().__init__(ours)
        with contextlib.suppress(EOFError):  # The first fork says why.
            send(self._child.input, pickle.dumps(game))

    def close(self) -> None:
        super().close()
        self._child.close(wait=1)

    def _fault(self) -> FaultError:
        return self._child.fault()


class ForkedServer(ForkServer):
    """A fork of this worker, which must not have been sent a bot or a seed yet."""

    def __init__(self, game: PortableGame) -> None:
        _load(game)
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        if not (pid := os.fork()):
            ours.close()
            disconnect()
            try:
                _run(theirs)
            except Exception:  # The frames above are the worker's, and would carry on.
                sys.exit(traceback.format_exc())
            sys.exit()
        theirs.close()
        self._pid = pid
        super().__init__(ours)

    def close(self) -> None:
        super().close()
        with contextlib.suppress(ChildProcessError):
            os.waitpid(self._pid, 0)

    def _fault(self) -> FaultError:
        return FaultError("exited", "has ended")


class _Fork:
    """Serves as a `Popen`. The server writes the exit status to a pipe, and then closes it."""

    def __init__(self, pid: int, stdin: int, stdout: int, stderr: int, status: int) -> None:
        self.pid = pid
        self.stdin: IO[bytes] | None = os.fdopen(stdin, "wb")
        self.stdout: IO[bytes] | None = os.fdopen(stdout, "rb")
        self.stderr: IO[bytes] | None = os.fdopen(stderr, "rb")
        self.returncode: int | None = None
        self._status, self._reading = (
            connection.Connection(status, writable=False),
            threading.Lock(),
        )

    def poll(self) -> int | None:
        with self._reading:
            if self.returncode is None and self._status.poll():
                status = os.read(self._status.fileno(), 8)
                self.returncode = int(status or -signal.SIGKILL)
        return self.returncode

    def wait(self, timeout: float | None = None) -> int:
        self._status.poll(timeout)
        if (status := self.poll()) is None:
            raise subprocess.TimeoutExpired("a bot", timeout or 0)
        return status

    def send_signal(self, sig: int) -> None:
        if self.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, sig)

    def kill(self) -> None:
        self.send_signal(signal.SIGKILL)


def main(descriptor: str) -> None:
    _load(pickle.loads(receive(sys.stdin.buffer)))
    _run(socket.socket(fileno=int(descriptor)))


def _load(game: PortableGame) -> None:
    host.warm_up(game)
    gc.freeze()


def _run(requests: socket.socket) -> None:
    """Returns only in a bot's process, once that is done."""
    with requests:
        watchdog_file = _serve(requests)
    if not watchdog_file:
        os._exit(0)  # The server has nothing to flush.
    host.main(watchdog_file)


def _serve(requests: socket.socket) -> str | None:
    """Returns its watchdog file in a fork, and None in the server once the client has gone."""
    statuses: dict[int, int] = {}

    def reap(*_: object) -> None:
        """The next signal may interrupt this, and reap the last child."""
        with contextlib.suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                with contextlib.suppress(OSError), os.fdopen(statuses.pop(ended[0]), "w") as pipe:
                    pipe.write(str(os.waitstatus_to_exitcode(ended[1])))

    signal.signal(signal.SIGCHLD, reap)
    while True:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
        request, descriptors, *_ = socket.recv_fds(requests, 4096, 4)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
        if not request:
            return None
        (watchdog_file, group), (*streams, status) = pickle.loads(request), descriptors
        if not (pid := os.fork()):
            os.setpgid(0, group)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
            for number, stream in enumerate(streams):
                os.dup2(stream, number)
            for descriptor in (*descriptors, *statuses.values()):
                os.close(descriptor)
            return str(watchdog_file)
        statuses[pid] = status
        for stream in streams:
            os.close(stream)
        requests.send(pid.to_bytes(8))
