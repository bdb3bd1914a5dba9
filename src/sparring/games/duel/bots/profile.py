"""A bot's character, as a designer writes it in TOML."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, get_args

import tomli_w
from msgspec import Meta, Struct, field, structs

from sparring.core.paths import expanded
from sparring.games.duel import tomlfiles
from sparring.games.duel.bots import clips
from sparring.games.duel.bots.clips import Clip
from sparring.games.duel.engine import body
from sparring.games.duel.engine.units import Colour, Name
from sparring.games.duel.weapons import load_weapons

_PROFILES, _EMOTES = (Path(__file__).parents[1] / name for name in ("profiles", "emotes"))
NAMES = ("novice", "regular", "expert", "master")


def _number(low: float, high: float, description: str) -> Meta:
    return Meta(ge=low, le=high, description=description)


class _Traits(Struct, frozen=True, kw_only=True):
    name: Name
    description: Annotated[str, Meta(max_length=200)] = ""
    colour: Colour = "#9aa7b8"
    field_of_view: Annotated[float, _number(30, 220, "Its view cone, in degrees.")] = 110.0
    reaction: Annotated[float, _number(0.2, 1, "Its reaction time, in seconds.")] = 0.45
    reach: Annotated[float, _number(0.4, body.REACH, "Its arms' reach, in metres.")] = 0.6
    speed: Annotated[float, _number(0.3, 1, "The share of top speed that it uses.")] = 0.7
    aim_error: Annotated[float, _number(0, 30, "Its initial aiming error, in degrees.")] = 6.0
    aim_time: Annotated[float, _number(0.05, 3, "Seconds in which aim_error halves.")] = 0.4
    horizon: Annotated[float, _number(0.3, 3, "Seconds that it looks ahead, or waits.")] = 2.0
    temper: Annotated[float, _number(0, 1, "The chance that it throws a spent weapon.")] = 0.5


NUMBERS: Mapping[str, Meta] = {
    key: get_args(kind)[1]
    for key, kind in _Traits.__annotations__.items()
    if get_args(kind)[0] is float
}
"""The range and the description of each number of a profile."""


class Profile(_Traits, frozen=True, kw_only=True):
    taste: dict[str, float] = field(default_factory=dict)
    """By the name or kind of a weapon: 1 is ordinary, and 0 is never picked up."""
    emotes: tuple[Clip, ...] = ()


class _File(_Traits, frozen=True, kw_only=True):
    weapons: str | None = None
    """The file of the weapons that `taste` names, if they are not built in."""
    taste: dict[str, object] = field(default_factory=dict)
    emotes: tuple[str, ...] = ()
    """Built-in clips by name, or files relative to the profile, with or without their `.toml`."""


def profile_path(source: str | Path) -> Path:
    """The file of a built-in profile, or `source` itself as a path."""
    return _PROFILES / f"{source}.toml" if source in NAMES else expanded(source)


def load_profile(source: str | Path) -> Profile:
    """A built-in profile by name, or a file. It is read anew each time."""
    path = profile_path(source)
    file = tomlfiles.read(path, _File, name=path.stem[:40])
    traits = structs.asdict(file)
    del traits["weapons"]
    emotes = (_emote_path(name, index, path) for index, name in enumerate(file.emotes))
    traits.update(taste=_taste(file, path), emotes=tuple(map(clips.load_clip, emotes)))
    return Profile(**traits)


def as_toml(source: str | Path, changes: Mapping[str, float]) -> str:
    """A profile with some numbers changed. It names other files in full, so it loads anywhere."""
    path = profile_path(source).absolute()
    table = structs.asdict(tomlfiles.read(path, _File, name=path.stem[:40]))
    if weapons := table.pop("weapons"):
        table["weapons"] = str(path.parent / weapons)
    table["emotes"] = [
        name if name in _built_in_emotes() else str(_emote_path(name, index, path))
        for index, name in enumerate(table["emotes"])
    ]
    return tomli_w.dumps({"version": tomlfiles.VERSION, **table, **changes})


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


def _built_in_emotes() -> list[str]:
    return sorted(clip.stem for clip in _EMOTES.glob("*.toml"))


def _emote_path(name: str, index: int, profile: Path) -> Path:
    if name in _built_in_emotes():
        return _EMOTES / f"{name}.toml"
    if name.lower().endswith(".toml"):
        return profile.parent / name
    if os.path.isfile(beside := profile.parent / f"{name}.toml"):  # noqa: PTH113 (It never raises.)
        return beside
    cause = f"no emote is called {name!r}. {tomlfiles.suggest(name, _built_in_emotes())}"
    raise tomlfiles.key_error(profile, f"emotes[{index}]", cause)
