"""What tests need from outside the project: other people's data, and programs."""

import os
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def outside(name):
    if not (path := SHARED / name).exists():
        pytest.skip(f"{name} is other people's data, and is not in {SHARED}.")
    return path


def lacking(reason):
    """For a program that CI installs."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
