"""What tests need from outside the project: other people's data, and programs."""

import os
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def outside(name):
    """Skips where there is no such data at all. One missing file is a mistake, and fails."""
    if not SHARED.is_dir():
        pytest.skip(f"{name} is other people's data, and there is no {SHARED}.")
    if not (path := SHARED / name).exists():
        pytest.fail(f"{name} is missing from {SHARED}.")
    return path


def lacking(reason):
    """For a program that CI installs."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
