"""Paths as a user types them."""

import os
from pathlib import Path


def expanded(path: str | os.PathLike[str]) -> Path:
    """With `~` expanded. Where `~name` is no user it stays, as in a shell; pathlib would raise."""
    return Path(os.path.expanduser(path))  # noqa: PTH111
