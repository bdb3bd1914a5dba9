"""The figures of a run."""

from collections.abc import Mapping
from dataclasses import dataclass

from sparring.arena.faults import Fault
from sparring.arena.ratings.estimates import Estimate
from sparring.arena.ratings.sprt import Sprt, Verdict


@dataclass(frozen=True, slots=True)
class BotSummary:
    name: str
    wins: int
    draws: int
    losses: int
    faults: int
    score: float
    """From 0 to 1."""
    ms_per_move: float
    ms_per_game: float
    slowest_ms: float
    stats: Mapping[str, float]


@dataclass(frozen=True, slots=True)
class HeadToHead:
    """From the side of the first bot or team."""

    pairs: tuple[int, ...]
    """How many pairs of games brought 0, ½, 1, 1½ and 2 points."""
    elo: Estimate
    normalized_elo: Estimate
    superiority: float


@dataclass(frozen=True, slots=True)
class SprtSummary:
    test: Sprt
    llr: float
    verdict: Verdict | None
    exhausted: bool = False
    """Whether it stopped without a verdict, as the bots only repeated earlier games."""


@dataclass(frozen=True, slots=True)
class Rating:
    name: str
    """Of a bot or a team."""
    elo: Estimate
    points: tuple[float, ...]
    """Against each other one, in the order of the ratings."""
    games: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class SoloMean:
    """A bot's mean in a one-player game. The estimates are None until two games differ."""

    name: str
    measure: str
    mean: Estimate | None
    lead: Estimate | None
    """Over the anchor bot, seed by seed."""


@dataclass(frozen=True, slots=True)
class FaultSummary:
    bot: str
    count: int
    """Of this kind, by this bot."""
    first_game: int
    """Counted from 1."""
    first: Fault


@dataclass(frozen=True, slots=True)
class Hint:
    """A likely cause of a program's poor play, such as other rules than it was written for."""

    bot: str
    games: int
    """In how many it showed."""
    text: str


@dataclass(frozen=True, slots=True, repr=False)
class RunResults:
    run: int
    game: str
    games: int
    seed: int
    mean_length: float
    """In steps."""
    bots: tuple[BotSummary, ...]
    """In the order given."""
    endings: Mapping[str, int]
    anchor: str | None
    head_to_head: HeadToHead | None
    sprt: SprtSummary | None
    ratings: tuple[Rating, ...]
    means: tuple[SoloMean, ...]
    faults: tuple[FaultSummary, ...]
    distinct_games: int = 0
    """Those that did not repeat an earlier one: the same bots, start and moves."""
    rounds: int = 0
    """Counted for each pairing; in a one-player game, for each bot."""
    distinct_rounds: int = 0
    """Those with a distinct game. Only they narrow an interval or end a test."""
    hints: tuple[Hint, ...] = ()
