"""Keeping the folders of a user's machine out of the files that people publish."""

import re
from collections.abc import Sequence
from pathlib import Path

_ROOT = r"(?:(?<!:)/+|(?<=:)(?:///+|/)|[A-Za-z]:[\\/]+|\\\\+(?=[\w.-]+\\))"
_WORD = r"""(?:[^\s\\/'"`<>|,;:=]|(?<=\w)'(?=\w))+"""
_FOLDER = rf"(?>{_WORD})(?: (?>{_WORD}))*[\\/]+"
_PATH = re.compile(
    rf"""(?<=(?P<quote>['"])){_ROOT}(?=\w|\.)(?:(?!(?P=quote)).)+(?=(?P=quote))"""
    # A name with a suffix, followed by a space, is the end of a path and no folder.
    rf"|(?<![\w./\\~…)\]])(?!(?<=<)/\w+>){_ROOT}(?:(?![^\\/\s]*\.\w+ ){_FOLDER})*{_WORD}[\\/]*"
)


def without_paths(text: str, keep: int = 1) -> str:
    """`text` with each absolute path cut to its last `keep` parts, as in `…/bot.py`."""

    def shortened(found: re.Match[str]) -> str:
        if Path(found[0]) == Path.home():
            return "~"
        return "/".join(["…", *re.findall(r"[^\\/]+", found[0])[-keep:]])

    return _PATH.sub(shortened, text)


def public_names(names: Sequence[str]) -> list[str]:
    """Each without paths, but with as many folders as tell it from the others."""
    found = []
    for name in names:
        others = set(names) - {name}
        for keep in range(1, len(name) + 2):
            short = without_paths(name, keep)
            if short == name or short not in (without_paths(other, keep) for other in others):
                break
        found.append(short)
    return found
