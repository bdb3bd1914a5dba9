"""All that the command line decides. No request can add to it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sparring.core.errors import SparringError, UsageError

SLOWEST, FASTEST, FASTEST_IN_PUBLIC = 0.25, 32, 4


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    host: str = "127.0.0.1"
    allowed_hosts: Sequence[str] = ()
    """Names, besides our own, by which browsers may reach us."""
    db: Path | None = None

    game: str | None = None
    """Offer only this one."""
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
    """Seconds for which a game waits for its page to come back."""
    countdown: int = 3

    server: str | None = None
    """The game server whose rooms a person may join."""
    datasets: Sequence[Path] = ()
    models: Sequence[Path] = ()
    trainings: Sequence[Path] = ()

    def __post_init__(self) -> None:
        self.checked_speed(self.speed)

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
