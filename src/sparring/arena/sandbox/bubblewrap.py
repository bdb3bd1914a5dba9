"""Starting a Python in a sandbox."""

import contextlib
import functools
import os
import platform
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import platformdirs
import psutil

from sparring.arena.sandbox import mounts, syscalls
from sparring.arena.sandbox.limits import Sandbox
from sparring.arena.sandbox.mounts import Mounts
from sparring.arena.workers.subprocesses import PIPES, python_command, python_variables
from sparring.core.errors import SparringError

_NOBODY = 65534
_PASSED_ON = "NUMBA_BOUNDSCHECK", "NUMBA_OPT", "NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES"
"""They decide which compiled kernels fit."""
_VARIABLES = {
    "HOME": str(mounts.SCRATCH),
    "TMPDIR": str(mounts.SCRATCH),
    "USER": "nobody",
    "LANG": "C.UTF-8",
    "NUMBA_CACHE_LOCATOR_CLASSES": f"{__package__}.kernels.ReadOnlyLocator,UserWideCacheLocator",
}


class NoSandboxError(SparringError):
    @classmethod
    def because(cls, cause: str) -> "NoSandboxError":
        return cls(
            f"No sandbox can be had on {platform.node()}: {cause}\n"
            "It needs Linux, and bubblewrap 0.8 or later: `apt install bubblewrap`, "
            "`dnf install bubblewrap` or `conda install -c conda-forge bubblewrap`. The system, "
            "or the container that this runs in, must allow it user namespaces."
        )


class Bubblewrap(subprocess.Popen[bytes]):
    """Calls `main` of a module, in namespaces of its own. It ends when the calling thread does."""

    def __init__(
        self,
        sandbox: Sandbox,
        own: Mounts,
        packages: Sequence[str],
        call: Sequence[str],
        **settings: Any,
    ) -> None:
        """It sees `own` and `packages`. `call` is the module, and then the arguments."""
        shown = {**mounts.installed(*packages), **mounts.kernels(*packages), **own}
        command = python_command(call[0], call[1:], mounts.python_path(*packages))
        _start(super().__init__, sandbox, shown, command, **PIPES, **settings)

    @property
    def inside(self) -> psutil.Process:
        """The Python, once it runs. Raises `psutil.Error` if it has gone."""
        process = psutil.Process(self.pid)
        while process.name() == Path(_program()).name:
            if not (children := process.children()):
                raise psutil.NoSuchProcess(self.pid)
            process = min(children, key=psutil.Process.create_time)
        return process

    def send_signal(self, sig: int) -> None:
        """bubblewrap passes none on."""
        if sig == signal.SIGKILL:
            return super().send_signal(sig)
        with contextlib.suppress(psutil.Error):
            self.inside.send_signal(sig)
        return None


@functools.cache
def require() -> None:
    """Raises `NoSandboxError`, unless a sandbox starts here."""
    if sys.platform != "linux" or platform.machine() not in syscalls.MACHINES:
        raise NoSandboxError.because(f"it is {platform.system()} on {platform.machine()}.")
    command = [sys.executable, "-S", "-c", "import os"]
    tried = _start(subprocess.run, Sandbox(), mounts.installed(), command, capture_output=True)
    if tried.returncode:
        said = tried.stderr.decode(errors="replace").strip().splitlines()
        raise NoSandboxError.because(said[0] if said else f"bwrap exited with {tried.returncode}.")


def _program() -> str:
    folders = os.pathsep.join([*os.get_exec_path(), str(Path(sys.executable).parent)])
    if not (found := shutil.which("bwrap", path=folders)):
        raise NoSandboxError.because("bwrap is not installed.")
    return str(Path(found).absolute())


def _start(
    start: Any, sandbox: Sandbox, shown: Mounts, command: Sequence[str], **settings: Any
) -> Any:
    """bubblewrap itself gets the clean environment, since the sandbox can read that of its init."""
    folders = [str(Path(sys.executable).parent), "/usr/local/bin", "/usr/bin", "/bin"]
    variables = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
    variables |= python_variables() | _VARIABLES | {"PATH": os.pathsep.join(folders)}
    readable, writable = os.pipe()
    try:
        with os.fdopen(writable, "wb") as pipe:
            pipe.write(syscalls.seccomp_filter(platform.machine()))
        words = [*_as_nobody(shown), *_confined(sandbox, shown), "--seccomp", readable, "--"]
        settings["pass_fds"] = [*settings.get("pass_fds", ()), readable]
        return start([*map(str, words), *command], env=variables, cwd="/", **settings)
    finally:
        os.close(readable)


def _confined(sandbox: Sandbox, shown: Mounts) -> list[object]:
    private = Path.home(), platformdirs.user_cache_path("sparring"), *map(Path, sandbox.hidden)
    covered = mounts.to_cover(shown, private)
    words: list[object] = [_program(), "--unshare-all", "--unshare-user", "--disable-userns"]
    words += "--die-with-parent", "--new-session", "--hostname", "sandbox"
    words += "--proc", "/proc", "--dev", "/dev"
    words += "--size", sandbox.disk << 20, "--tmpfs", mounts.SCRATCH
    words += "--size", min(sandbox.disk, 16) << 20, "--tmpfs", "/dev/shm"
    for place in sorted({*shown, *covered}):  # A folder comes before what is in it.
        words += ("--ro-bind", shown[place], place) if place in shown else ("--tmpfs", place)
    for place in (*covered, Path("/dev"), Path("/")):
        words += "--remount-ro", place
    return words


def _as_nobody(shown: Mounts) -> list[object]:
    """Root is exempt from the limit on processes, even in a user namespace, so it gives way.

    An outer bubblewrap first brings what is to be shown within the reach of an ordinary user.
    """
    if os.geteuid():
        return []
    program = Path(_program())
    words: list[object] = [program, "--die-with-parent"]
    words += "--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"
    words += "--bind", "/proc", "/proc", "--dev", "/dev", "--dir", "/tmp"
    for source in sorted({*shown.values(), program, program.parent.parent / "lib"}):
        words += "--dir", source.parent, "--ro-bind-try", source, source
    return [*words, "setpriv", f"--reuid={_NOBODY}", f"--regid={_NOBODY}", "--clear-groups"]
