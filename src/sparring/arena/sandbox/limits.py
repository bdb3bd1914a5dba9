"""What a sandbox allows."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Self

import msgspec

from sparring.core.errors import UsageError, unknown

_RANGES = {"memory": range(128, 2**24), "processes": range(16, 2**16), "disk": range(1, 2**24)}


class Sandbox(msgspec.Struct, frozen=True, kw_only=True):
    memory: int = 2048
    """In MB, of all its processes together."""
    processes: int = 64
    """Threads count too."""
    disk: int = 256
    """In MB, of the scratch folder. That is held in memory, on top of `memory`."""
    hidden: tuple[str, ...] = ()
    """Folders that stay out of sight even where they lie among the system's, as in /usr/src."""

    @classmethod
    def parse(cls, limits: Mapping[str, object]) -> Self:
        """The values may be text as typed."""
        checked = {}
        for name, value in limits.items():
            if name not in _RANGES:
                raise unknown("limit", name, _RANGES)
            digits, allowed = str(value), _RANGES[name]
            if not (digits.isdecimal() and len(digits) < 10 and int(digits) in allowed):
                unit = "" if name == "processes" else " of MB"
                raise UsageError(
                    f"The limit {name} is a whole number{unit} from {allowed[0]} to "
                    f"{allowed[-1]:,}, not {value}."
                )
            checked[name] = int(digits)
        return msgspec.convert(checked, cls)

    @classmethod
    def asked_for(cls, wanted: bool | Mapping[str, object], *hidden: Path) -> Self | None:
        """From an argument that is false, true, or the limits that differ from the defaults."""
        if wanted is False:
            return None
        return cls.parse({} if wanted is True else wanted).hiding([Path.cwd(), *hidden])

    def hiding(self, folders: Iterable[Path]) -> Self:
        hidden = {*self.hidden, *(str(folder.resolve()) for folder in folders)}
        return msgspec.structs.replace(self, hidden=tuple(sorted(hidden)))
