"""Reading the JSON files of this package."""

import json
from pathlib import Path
from typing import TypeVar

import msgspec

from sparring.core.errors import SparringError
from sparring.core.files import read_file
from sparring.core.text import decoded

T = TypeVar("T")


def read(path: Path, kind: type[T], stamp: str, version: int, noun: str) -> T:
    """The file as a `kind`, if its `format` is `stamp` and its `version` is not a later one."""
    try:
        data = json.loads(decoded(read_file(path)))
        if not isinstance(data, dict) or data.get("format") != stamp:
            raise ValueError(f'it lacks "format": "{stamp}"')
        if type(found := data.get("version")) is not int:
            raise ValueError('it lacks a whole number as its "version"')
        if found > version:
            raise SparringError(
                f"{path} is {noun} of version {found}, and this release reads up to {version}. "
                "Upgrade sparring."
            )
        return msgspec.convert(data, kind)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise SparringError(f"{path} is not {noun}: {error}.") from None
