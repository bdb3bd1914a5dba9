"""Errors whose message is written for the user: the command line prints them with no traceback."""

import contextlib
import difflib
from collections.abc import Iterable, Iterator


class SparringError(Exception):
    """The work failed, or some input was refused."""


class UsageError(SparringError):
    """The call itself was wrong: an unknown name, or a value that makes no sense."""


class MissingPartError(UsageError):
    """A tool needs an optional part of the contract that the game does not give."""

    def __init__(self, game: str, part: str, purpose: str = "This") -> None:
        super().__init__(game, part, purpose)

    def __str__(self) -> str:
        game, part, purpose = self.args
        return f"{purpose} needs `Game.{part}`, which {game} does not have."


class MalformedMoveError(SparringError):
    """What a bot answered is not a move of this game at all."""


class IllegalMoveError(SparringError):
    """A well-formed move that the rules forbid in this position."""

    def __init__(self, seat: int, message: str) -> None:
        super().__init__(message)
        self.seat = seat


def unknown(what: str, name: str, choices: Iterable[str]) -> UsageError:
    """The error for a name that is not among `choices`, suggesting the nearest one."""
    known = sorted(choices)
    if nearest := difflib.get_close_matches(name.lower(), known, n=1, cutoff=0.5):
        hint = f"Did you mean {nearest[0]!r}?"
    else:
        hint = f"Choose from: {', '.join(known)}." if known else "There are none."
    return UsageError(f"Unknown {what} {name!r}. {hint}")


@contextlib.contextmanager
def from_extra(extra: str, purpose: str) -> Iterator[None]:
    """Around imports that need an extra: a missing module gives the line that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise SparringError(
            f'{purpose} needs {error.name}. In Sparring\'s folder, run: pip install ".[{extra}]"'
        ) from None
