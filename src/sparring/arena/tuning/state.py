"""All that a tuning run knows, and the JSON file that keeps it."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from sparring.arena.bots.specs import OPTIONS
from sparring.arena.tuning.parameters import Parameter
from sparring.arena.tuning.search import Point, answer
from sparring.arena.versions.renaming import current_bot, current_options, renamed_options
from sparring.core.contract import Game
from sparring.core.errors import SparringError, UsageError
from sparring.core.files import replacing
from sparring.core.formats import check_version, json_text

FORMAT, VERSION = "sparring-tuning", 1


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    """What decides the games of a run, and so cannot change when it goes on."""

    game: str
    bot: str
    against: tuple[str, ...]
    only: tuple[str, ...] = ()
    without: tuple[str, ...] = msgspec.field(default=(), name="except")
    sigma: float
    population: int
    pairs: int | None = None
    seed: int | None = None
    """This and `pairs` may be None: as in the state file, or else chosen when the run begins."""
    options: dict[str, str] = msgspec.field(default_factory=dict, name="set")

    def __post_init__(self) -> None:
        if not self.against:
            raise UsageError("Name at least one opponent with --against.")
        if not 0.001 <= self.sigma <= 1:
            raise UsageError(f"--sigma is a share of a range, 0.001 to 1; not {self.sigma:g}.")
        if self.population < 4:
            raise UsageError(f"--population must be at least 4, not {self.population}.")
        if self.pairs is not None and self.pairs < 1:
            raise UsageError(f"--pairs must be at least 1, not {self.pairs}.")


class Faults(msgspec.Struct, frozen=True):
    """The games of one generation that the candidates, or one opponent, lost by failing."""

    opponent: str | None
    games: int
    bot: str
    """The first to fail, with its options."""
    cause: str
    detail: str


class Generation(msgspec.Struct, frozen=True):
    points: list[Point]
    scores: list[float]
    """Of each point, over all its games."""
    mean: Point
    """Of the search, once it was told the scores."""
    games: int
    against: dict[str, float]
    """The mean score of all the candidates, by opponent."""
    faults: list[Faults]


class _Header(msgspec.Struct):
    format: str
    version: int


class State(msgspec.Struct, kw_only=True):
    format: str = FORMAT
    version: int = VERSION
    settings: Settings
    identity: dict[str, str]
    """The rules, and the files and options of each bot."""
    parameters: list[Parameter] = msgspec.field(name="knobs")
    generations: list[Generation] = []

    @property
    def tuned(self) -> dict[str, float]:
        return answer(self.parameters, [generation.mean for generation in self.generations])

    def save(self, path: Path) -> None:
        self.identity = dict(sorted(self.identity.items()))
        with replacing(path) as file:
            file.write(msgspec.json.encode(self))


def load(path: Path) -> State | None:
    """None if there is no such file yet."""
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise SparringError(f"Cannot read {path}: {error.strerror}.") from None
    if not content.strip():
        return None
    try:
        text = json_text(content)
        header = msgspec.json.decode(text, type=_Header)
        if header.format != FORMAT:
            raise ValueError(f"its format is {header.format!r}")
        check_version(path, header.version, VERSION)
        state = msgspec.json.decode(text, type=State)
        _check_shapes(state)
    except (msgspec.DecodeError, ValueError) as error:
        raise SparringError(f"{path} is not the state of a tuning run: {error}.") from None
    return state


def rename_options(state: State, game: Game[Any, Any]) -> None:
    """Give the options of built-in bots the names that they have today."""
    old, names = state.settings, renamed_options(game, state.settings.bot)
    bots = {bot: current_bot(game, bot) for bot in (old.bot, *old.against)}
    state.settings = replace(
        old,
        bot=bots[old.bot],
        against=tuple(bots[bot] for bot in old.against),
        only=tuple(sorted(names.get(name, name) for name in old.only)),
        without=tuple(sorted(names.get(name, name) for name in old.without)),
    )
    state.parameters = [
        replace(each, name=names.get(each.name, each.name)) for each in state.parameters
    ]
    for index, each in enumerate(state.generations):
        against = {bots.get(bot, bot): score for bot, score in each.against.items()}
        state.generations[index] = replace(each, against=against)
    for bot, current in bots.items():
        for key in [key for key in state.identity if key.startswith(f"{bot} (")]:
            value, part = state.identity.pop(key), key.removeprefix(bot)
            is_options = part == f" ({OPTIONS})"
            state.identity[current + part] = (
                current_options(game, bot, value) if is_options else value
            )


def changes(stored: Settings, given: Settings) -> list[str]:
    """A phrase for each setting that differs."""
    found = []
    for field in msgspec.structs.fields(Settings):
        old, new = getattr(stored, field.name), getattr(given, field.name)
        if new is not None and old != new:
            flag = field.name.upper() if field.name in ("game", "bot") else f"--{field.encode_name}"
            found.append(f"{flag} was {_shown(old)} and is now {_shown(new)}")
    return found


def _shown(value: object) -> str:
    if isinstance(value, dict):
        value = tuple(f"{key}={text}" for key, text in value.items())
    return (" ".join(value) or "not given") if isinstance(value, tuple) else str(value)


def _check_shapes(state: State) -> None:
    if None in (state.settings.seed, state.settings.pairs):
        raise ValueError("its settings are incomplete")
    for number, each in enumerate(state.generations, 1):
        sizes = {len(point) for point in (*each.points, each.mean)}
        counts = {len(each.points), len(each.scores)}
        if sizes != {len(state.parameters)} or counts != {state.settings.population}:
            raise ValueError(f"generation {number} is incomplete")
