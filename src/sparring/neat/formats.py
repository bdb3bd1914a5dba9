"""Reading the JSON files of this package."""

import json
from pathlib import Path
from typing import TypeVar

import msgspec

from sparring.core.errors import SparringError
from sparring.core.files import read_file
from sparring.core.formats import check_version, json_text

T = TypeVar("T")


def read(path: Path, kind: type[T], stamp: str, version: int, noun: str) -> T:
    """The file as a `kind`, if its `format` is `stamp` and its `version` is not a later one."""
    try:
        data = json.loads(json_text(read_file(path)))
        if not isinstance(data, dict) or data.get("format") != stamp:
            raise ValueError(f'it lacks "format": "{stamp}"')
        if type(found := data.get("version")) is not int:
            raise ValueError('it lacks a whole number as its "version"')
        check_version(path, found, version)
        return msgspec.convert(data, kind)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise SparringError(f"{path} is not {noun}: {error}.") from None
