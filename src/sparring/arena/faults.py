"""The ways in which a bot loses a game by its own failure."""

import traceback
from pathlib import Path
from typing import Literal, TypeAlias

import msgspec

from sparring.core.errors import SparringError

Kind: TypeAlias = Literal["raised", "exited", "timeout", "flood", "malformed", "illegal"]

# Steps count from 0. These stand for the calls around them.
BUILD, START, FINISH = -3, -2, -1

DETAIL_LIMIT = 4000
_OURS = str(Path(__file__).parent), str(Path(__file__).parents[1] / "core" / "scripts.py")


class Fault(msgspec.Struct, frozen=True):
    seat: int
    step: int
    kind: Kind
    message: str
    detail: str = ""
    """The traceback, or the end of what the bot wrote to standard error."""

    @property
    def moment(self) -> str:
        around = {BUILD: "while loading", START: "at the start", FINISH: "after the end"}
        return around.get(self.step, f"at step {self.step}")


class FaultError(Exception):
    """Raised on behalf of a bot, where the kind of its fault is known."""

    def __init__(self, kind: Kind, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.kind = kind
        self.detail = detail


class CannotStartError(SparringError):
    """Unlike a fault, this ends the run."""

    bot = ""
    """Its name, if that is known."""


def cannot_start(name: str, cause: str, detail: str = "") -> CannotStartError:
    error = CannotStartError(f"Bot {name} cannot start: {cause}\n{detail}".rstrip())
    error.bot = name
    return error


def explain(error: BaseException) -> tuple[Kind, str, str]:
    """The kind, message and detail of the fault that `error` stands for."""
    if isinstance(error, FaultError):
        return error.kind, _storable(str(error))[:300], error.detail
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if not is_ours(frame.filename)]
    detail = _storable("".join(report.format()).rstrip()[-DETAIL_LIMIT:])
    if isinstance(error, SystemExit):
        return "exited", _storable(f"called exit({error.code!r})")[:300], detail
    message = f"{type(error).__name__}: {report}".removesuffix(": ").partition("\n")[0]
    return "raised", _storable(message)[:300], detail


def is_ours(place: str) -> bool:
    """Whether a line of a traceback is about the arena, and so of no use to a bot's author."""
    return any(ours in place for ours in _OURS)


def _storable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
