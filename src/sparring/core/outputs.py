"""The rule for every command that writes.

It may replace its own earlier output of the same work, which it knows by the content, and anything
else only with `--force`. It never replaces what it reads. `-` is standard output.
"""

import contextlib
import hashlib
import os
import shutil
import stat
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, TextIO, TypeAlias

from sparring.core.errors import SparringError, UsageError
from sparring.core.files import replacing, writable_status

IsOwn: TypeAlias = Callable[[Path], object]
"""Whether a file is the output of this work. It may raise `SparringError` to say why not."""


class Outputs:
    """Claims the files of one command. Claim each before the work, so that none is lost."""

    def __init__(self, force: bool = False, inputs: Iterable[Path] = ()) -> None:
        self.force = force
        self._inputs = {_identity(path) for path in inputs}

    def claim(self, path: Path, is_own: IsOwn) -> bool:
        """Raises unless `path` may be written. True if it holds earlier output of this work."""
        if path != Path("-") and _identity(path) in self._inputs:
            raise UsageError(f"{path} is an input of this command. Name another output.")
        if is_stdout(path):
            return False
        try:
            status = writable_status(path)
        except OSError as error:
            raise SparringError(f"Cannot write {path}: {error.strerror}.") from None
        if status is None:
            _check_folder(path)
        if status is None or not stat.S_ISREG(status.st_mode) or not status.st_size:
            return False
        try:
            if is_own(path):
                return True
            refusal = SparringError(f"{path} already exists, and is not the output of this work.")
        except SparringError as error:
            refusal = error
        except OSError as error:
            refusal = SparringError(f"Cannot read {path}: {error.strerror}.")
        if self.force:
            return False
        kind = UsageError if isinstance(refusal, UsageError) else SparringError
        raise kind(f"{refusal} To replace it, add --force.")

    def claim_in(self, folder: Path, name: str, is_own: IsOwn) -> bool:
        """For a file of a folder that is yet to be made, or may be."""
        check_is_folder(folder)
        return folder.is_dir() and self.claim(folder / name, is_own)


def check_is_folder(folder: Path) -> None:
    """Raises unless it is a folder, or nothing yet."""
    if folder == Path("-"):
        raise UsageError("This output is a folder, so it cannot go to standard output (-).")
    if os.path.exists(folder) and not folder.is_dir():  # noqa: PTH110 (it takes any name.)
        raise UsageError(f"{folder} is a file, and this output is a folder.")


def _check_folder(path: Path) -> None:
    folder = Path(os.path.realpath(path)).parent if path.is_symlink() else path.parent
    if not folder.is_dir():
        raise SparringError(f"Cannot write {path}: there is no folder {folder}.")
    if not os.access(folder, os.W_OK):
        raise SparringError(f"Cannot write {path}: the folder {folder} is read-only.")


def _identity(path: Path) -> tuple[int, int] | str:
    """The same under every name that a file has."""
    try:
        status = path.stat()
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino


def is_stdout(path: Path) -> bool:
    try:
        return path == Path("-") or os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    except (OSError, ValueError):
        return False


def is_stream(path: Path) -> bool:
    """Whether what is written there cannot be read back: a pipe, a device or standard output."""
    try:
        mode = path.stat().st_mode
    except OSError:
        return is_stdout(path)
    return is_stdout(path) or not (stat.S_ISREG(mode) or stat.S_ISDIR(mode))


def messages(path: Path | None) -> TextIO:
    """Where to print beside that output: standard output, unless the output has taken it."""
    return sys.stderr if path and is_stdout(path) else sys.stdout


@contextlib.contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    if is_stdout(path):
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.flush()
    else:
        with replacing(path) as file:
            yield file


@contextlib.contextmanager
def staged(path: Path) -> Iterator[Path]:
    """A scratch file for work that needs a path. It goes to `path` if the work ends well."""
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder, path.name)
        with contextlib.redirect_stdout(messages(path)):
            yield scratch
        with scratch.open("rb") as source, writing(path) as file:
            shutil.copyfileobj(source, file)


def saved_often(path: Path) -> contextlib.AbstractContextManager[Path]:
    """For work that saves as it goes. A stream gets only the last version."""
    return staged(path) if is_stream(path) else contextlib.nullcontext(path)


def holds(*contents: bytes) -> IsOwn:
    """For an output that is the same each time."""
    return lambda path: path.stat().st_size in map(len, contents) and path.read_bytes() in contents


def fingerprint(settings: object, files: Iterable[Path] = ()) -> str:
    """What an output carries to be known by, where its content would not tell."""
    digest = hashlib.sha256(repr(settings).encode())
    for path in files:
        if is_stream(path):  # Reading a pipe would eat it, so it is like no other input.
            digest.update(os.urandom(16))
        else:
            with contextlib.suppress(OSError), path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return f"sparring:{digest.hexdigest()[:32]}"


def mark_archive(path: Path, mark: str) -> None:
    """Put a fingerprint in the comment of a zip file such as `.npz`, which its readers ignore."""
    with zipfile.ZipFile(path, "a") as archive:
        archive.comment = mark.encode()


def is_marked_archive(mark: str) -> IsOwn:
    def is_own(path: Path) -> bool:
        with contextlib.suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            return archive.comment == mark.encode()
        return False

    return is_own


def has_near_start(text: bytes) -> IsOwn:
    """For a format that begins with its comments, as a picture does."""

    def is_own(path: Path) -> bool:
        with path.open("rb") as file:
            return text in file.read(2048)

    return is_own


is_plot = has_near_start(b"tEXtSoftware\0Matplotlib")
"""For a PNG beside the checkpoint that it was drawn from."""
