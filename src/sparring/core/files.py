"""Reading files with a clear error, and writing them so that a crash never leaves half of one."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from sparring.core.errors import SparringError


def read_file(path: Path, noun: str = "") -> bytes:
    """The file's bytes. An error calls it "the `noun`", if there is one."""
    try:
        return path.read_bytes()
    except OSError as error:
        name = f"the {noun} {path}" if noun else path
        raise SparringError(f"Cannot read {name}: {error.strerror}.") from None


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a temporary file that takes the place of `path` once it is whole."""
    temporary = path.parent / f".{path.name}.{os.getpid()}.tmp"
    try:
        with temporary.open("wb") as file:
            yield file
        temporary.replace(path)
    except OSError as error:
        raise SparringError(f"Cannot write {path}: {error.strerror or error}.") from None
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()
