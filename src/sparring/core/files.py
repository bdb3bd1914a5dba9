"""Reading files with a clear error, and writing them so that a crash never leaves half of one."""

import contextlib
import errno
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from sparring.core.errors import SparringError

_DESCRIPTOR = re.compile(r"/dev/(stdout|stderr|fd/\d+)|/proc/\w+/fd/\d+")


def read_file(path: Path, noun: str = "") -> bytes:
    """The file's bytes. An error calls it "the `noun`", if there is one."""
    try:
        return path.read_bytes()
    except OSError as error:
        name = f"the {noun} {path}" if noun else path
        raise SparringError(f"Cannot read {name}: {error.strerror}.") from None


def make_folder(folder: Path) -> None:
    """With its parents, and where a dangling link points."""
    try:
        Path(os.path.realpath(folder)).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SparringError(f"Cannot make the folder {folder}: {error.strerror}.") from None


def writable_status(path: Path) -> os.stat_result | None:
    """Of the file that `path` leads to, if there is one. Raises `OSError` if it is not to write."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    if stat.S_ISDIR(status.st_mode):
        raise IsADirectoryError(errno.EISDIR, "it is a folder")
    if not (status.st_mode & 0o222 and os.access(path, os.W_OK)):
        raise PermissionError(errno.EACCES, "it is read-only")
    return status


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a temporary file whose content goes to `path` once it is whole.

    As with a shell's `>`, links are followed, pipes and devices are written to, and a file keeps
    its mode, its owner and its other names. Where that allows, it is replaced in one step.
    """
    try:
        old, target = writable_status(path), Path(os.path.realpath(path))
        if old is None or _is_replaceable(path, target, old):
            with _renamed_to(target, old) as file:
                yield file
        else:
            with tempfile.TemporaryFile() as file:
                yield file
                file.seek(0)
                with path.open("wb") as stream:
                    shutil.copyfileobj(file, stream)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise SparringError(f"Cannot write {path}: {error.strerror or error}.") from None


def _is_replaceable(path: Path, target: Path, old: os.stat_result) -> bool:
    """Whether a new file could take its place, and nobody tell the difference."""
    return (
        stat.S_ISREG(old.st_mode)
        and old.st_nlink == 1
        and not _DESCRIPTOR.fullmatch(str(path))
        and os.access(target.parent, os.W_OK)
        and (not hasattr(os, "geteuid") or os.geteuid() in (0, old.st_uid))
    )


@contextlib.contextmanager
def _renamed_to(target: Path, old: os.stat_result | None) -> Iterator[BinaryIO]:
    temporary = target.parent / f".{target.name[:50]}.{os.getpid()}.tmp"
    try:
        with temporary.open("wb") as file:
            if old:
                with contextlib.suppress(OSError):  # Not every file system has owners or modes.
                    temporary.chmod(stat.S_IMODE(old.st_mode))
                    if hasattr(os, "chown"):
                        os.chown(temporary, old.st_uid, old.st_gid)
            yield file
        temporary.replace(target)
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()
