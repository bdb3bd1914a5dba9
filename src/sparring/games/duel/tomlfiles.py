"""Reading a designer's TOML file, with errors that name the file and the key."""

import difflib
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from sparring.core.errors import SparringError
from sparring.core.files import read_file
from sparring.core.formats import check_version
from sparring.core.text import decoded, one_line

T = TypeVar("T")
VERSION = 1
_WORDS = {
    "`float`": "a number",
    "`int`": "a whole number",
    "`str`": "text",
    "`bool`": "true or false",
    "`array`": "a list",
    "`object`": "a table",
    "Invalid enum value": "it cannot be",
    "Object missing required field": "it lacks the key",
}


def read(path: Path, kind: type[T], **defaults: Any) -> T:
    """The file as a `kind`. `defaults` stand in for keys that it leaves out."""
    content = read_file(path)
    try:
        table = tomllib.loads(decoded(content))
    except (SparringError, ValueError, RecursionError) as error:
        raise SparringError(f"{path} is not valid TOML: {str(error).rstrip('.')}.") from None
    version = table.pop("version", VERSION)
    if type(version) is not int or version < 1:
        raise key_error(path, "version", f"expected {VERSION}")
    check_version(path, version, VERSION)
    return check(defaults | table, kind, path)


def check(table: Any, kind: type[T], source: object) -> T:
    for key, known in _unknown_keys(table, inspect.type_info(kind), ""):
        raise key_error(source, key, f"no such key. {suggest(key.rpartition('.')[2], known)}")
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        cause, _, where = str(error).partition(" - at ")
        for jargon, plain in _WORDS.items():
            cause = cause.replace(jargon, plain)
        key = where.rpartition("$")[2].strip(".`")
        raise key_error(source, key, cause[0].lower() + cause[1:]) from None


def key_error(source: object, key: str, cause: str) -> SparringError:
    where = f"{source}, key `{key}`" if key else str(source)
    return SparringError(one_line(f"{where}: {cause}{'' if cause[-1] in '.?' else '.'}"))


def suggest(word: str, known: list[str]) -> str:
    if nearest := difflib.get_close_matches(word.lower(), known, n=1):
        return f"Did you mean `{nearest[0]}`?"
    return f"Choose from: {', '.join(known)}."


def _unknown_keys(value: Any, kind: inspect.Type, prefix: str) -> Iterator[tuple[str, list[str]]]:
    """Each key that `kind` does not have, with those that it has in that place."""
    if isinstance(kind, inspect.StructType) and isinstance(value, dict):
        fields = {field.name: field.type for field in kind.fields}
        for key, item in value.items():
            if key in fields:
                yield from _unknown_keys(item, fields[key], f"{prefix}{key}.")
            else:
                yield prefix + key, list(fields)
    elif isinstance(kind, inspect.VarTupleType) and isinstance(value, list):
        for index, item in enumerate(value):
            yield from _unknown_keys(item, kind.item_type, f"{prefix[:-1]}[{index}].")
