"""A bot's character, as a designer writes it in TOML."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct, field, structs

from sparring.games.duel import tomlfiles
from sparring.games.duel.bots import clips
from sparring.games.duel.bots.clips import Clip
from sparring.games.duel.engine import body
from sparring.games.duel.engine.units import Colour, Name
from sparring.games.duel.weapons import load_weapons

_PROFILES, _EMOTES = (Path(__file__).parents[1] / name for name in ("profiles", "emotes"))
NAMES = ("novice", "regular", "expert", "master")


class _Traits(Struct, frozen=True, kw_only=True):
    name: Name
    description: Annotated[str, Meta(max_length=200)] = ""
    colour: Colour = "#9aa7b8"
    field_of_view: Annotated[float, Meta(ge=30, le=220)] = 110.0
    """The full angle of the view cone, in degrees."""
    reaction: Annotated[float, Meta(ge=0.2, le=1)] = 0.45
    """Seconds from seeing a thing to knowing of it."""
    reach: Annotated[float, Meta(ge=0.4, le=body.REACH)] = 0.6
    speed: Annotated[float, Meta(ge=0.3, le=1)] = 0.7
    """The share of the body's limits that it uses."""
    aim_error: Annotated[float, Meta(ge=0, le=30)] = 6.0
    """Degrees, as a gun comes up. A fifth of it never settles."""
    aim_time: Annotated[float, Meta(ge=0.05, le=3)] = 0.4
    """Seconds in which the error halves, and before the first shot."""
    horizon: Annotated[float, Meta(ge=0.3, le=3)] = 2.0
    """How many seconds ahead it predicts shots."""
    temper: Annotated[float, Meta(ge=0, le=1)] = 0.5
    """The chance that it throws a spent weapon at the opponent, and does not drop it."""


class Profile(_Traits, frozen=True, kw_only=True):
    taste: dict[str, float] = field(default_factory=dict)
    """By the name or kind of a weapon: 1 is ordinary, and 0 is never picked up."""
    emotes: tuple[Clip, ...] = ()


class _File(_Traits, frozen=True, kw_only=True):
    weapons: str | None = None
    """The file of the weapons that `taste` names, if they are not built in."""
    taste: dict[str, object] = field(default_factory=dict)
    emotes: tuple[str, ...] = ()
    """Built-in clips by name, or files relative to the profile."""


def profile_path(source: str | Path) -> Path:
    """The file of a built-in profile, or `source` itself as a path."""
    return _PROFILES / f"{source}.toml" if source in NAMES else Path(source).expanduser()


def load_profile(source: str | Path) -> Profile:
    """A built-in profile by name, or a file. It is read anew each time."""
    path = profile_path(source)
    file = tomlfiles.read(path, _File, name=path.stem[:40])
    traits = structs.asdict(file)
    del traits["weapons"]
    traits.update(taste=_taste(file, path), emotes=_emotes(file, path))
    return Profile(**traits)


def _taste(file: _File, path: Path) -> dict[str, float]:
    weapons = load_weapons(path.parent / file.weapons if file.weapons else None)
    known = sorted({word for weapon in weapons for word in (weapon.name, weapon.kind)})
    taste = {}
    for word, liking in file.taste.items():
        if word not in known:
            cause = f"no such weapon. {tomlfiles.suggest(word, known)}"
            raise tomlfiles.key_error(path, f"taste.{word}", cause)
        if isinstance(liking, bool) or not isinstance(liking, int | float) or not 0 <= liking <= 10:
            raise tomlfiles.key_error(path, f"taste.{word}", "expected a number from 0 to 10")
        taste[word] = float(liking)
    return taste


def _emotes(file: _File, path: Path) -> tuple[Clip, ...]:
    built_in = {clip.stem: clip for clip in sorted(_EMOTES.glob("*.toml"))}
    found = []
    for index, name in enumerate(file.emotes):
        if name not in built_in and not name.lower().endswith(".toml"):
            cause = f"no emote is called {name!r}. {tomlfiles.suggest(name, list(built_in))}"
            raise tomlfiles.key_error(path, f"emotes[{index}]", cause)
        found.append(clips.load_clip(built_in.get(name, path.parent / name)))
    return tuple(found)
