"""All that the command line decides. No request can add a file or a command to it."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sparring.core.errors import IllegalMoveError, MalformedMoveError, SparringError, UsageError
from sparring.core.text import printable

USUAL_PORT = 8420
SLOWEST, FASTEST, FASTEST_IN_PUBLIC = 0.25, 32, 4


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    host: str = "127.0.0.1"
    allowed_hosts: Sequence[str] = ()
    """Names, besides our own, by which browsers may reach us."""
    db: Path | None = None

    game: str | None = None
    """Offer only this GAME."""
    options: Mapping[str, str] = field(default_factory=dict)
    bots: Sequence[str] = ()
    against: Sequence[str] = ()
    """The opponents of the game that `/play/new` opens."""
    seed: int | None = None
    speed: float = 1

    public: bool = False
    max_games: int = 32
    idle: float | None = None
    """Seconds without a move after which a person's game is ended."""
    grace: float = 15
    """Seconds without a page after which a game is paused; or in public, given up."""
    countdown: int = 3

    server: str | None = None
    """The game server whose rooms a person may join, if not the game's usual one."""
    datasets: Sequence[Path] = ()
    models: Sequence[Path] = ()
    trainings: Sequence[Path] = ()

    def __post_init__(self) -> None:
        self.checked_speed(self.speed)

    def for_page(self, error: Exception) -> str:
        """In public, only a refusal of the request is shown: another failure may name a file."""
        if not self.public or isinstance(error, _REFUSALS):
            return str(error)
        logging.getLogger(__name__).error("%s", printable(str(error)))
        return "Something has failed. The host has been told why."

    def checked_speed(self, speed: float) -> float:
        most = FASTEST_IN_PUBLIC if self.public else FASTEST
        if not SLOWEST <= speed <= most:
            raise UsageError(f"The speed must be from {SLOWEST} to {most}, not {speed:g}.")
        return speed


class RefusalError(SparringError):
    """A refusal with an HTTP status other than 400."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


_REFUSALS = RefusalError, UsageError, MalformedMoveError, IllegalMoveError
