"""Every stored format carries a version. Earlier ones open, and later ones are refused."""

import json

import msgspec

from sparring.core.errors import SparringError


class _Versioned(msgspec.Struct):
    version: int


def check_version(what: object, version: int, latest: int) -> None:
    """`what` names the file, or begins a sentence about what is stored."""
    if version > latest:
        raise SparringError(f"{what} has version {version}; upgrade Sparring to read it.")


def check_json_version(what: object, document: bytes | str, latest: int) -> None:
    """Before the rest of it is read. Raises `msgspec.DecodeError` if it has no version."""
    check_version(what, msgspec.json.decode(document, type=_Versioned).version, latest)


def json_text(content: bytes) -> str:
    """A JSON file as any editor saves it. Raises `ValueError` for bytes that are no text."""
    return content.decode(json.detect_encoding(content))
