"""Weapons as data. The built-in ones are in `weapons.toml`."""

import functools
from pathlib import Path
from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

from sparring.core.paths import expanded
from sparring.games.duel import tomlfiles
from sparring.games.duel.engine.units import Colour, Count, Duration, Name, Radius

BUILT_IN = Path(__file__).with_name("weapons.toml")

_Metres: TypeAlias = Annotated[float, Meta(ge=-2, le=2)]
_Degrees: TypeAlias = Annotated[float, Meta(ge=-45, le=45)]


class Pellet(Struct, frozen=True, forbid_unknown_fields=True):
    """One of the shots that leave together. Pairs are (right, up), seen along the barrel."""

    offset: tuple[_Metres, _Metres] = (0.0, 0.0)
    angle: tuple[_Degrees, _Degrees] = (0.0, 0.0)
    span: tuple[_Metres, _Metres] = (0.0, 0.0)
    """Makes the shot a bar, which reaches this far to both sides of its centre."""
    phase: Annotated[float, Meta(ge=0, le=360)] = 0.0
    """Where on the coil it starts, in degrees."""


class Weapon(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: Name
    kind: Literal["gun", "grenade", "shield", "barrier"]
    ammo: Annotated[int, Meta(ge=1, le=1000)] = 1
    """Pulls of the trigger, or the shots that a shield stops."""
    reload: Duration = 0.5
    damage: Count = 0
    """Of each shot."""
    speed: Annotated[float, Meta(ge=0.5, le=200)] = 3.0
    radius: Annotated[float, Meta(ge=0.01, le=1)] = 0.05
    """Of a shot, or of the disc of a shield or barrier."""
    toughness: Count = 1
    """A shot destroys each opposing shot that it meets and that is no tougher. 0 meets none."""
    length: Annotated[float, Meta(ge=0, le=20)] = 0.0
    """Of a beam."""
    curve: Radius = 0.0
    """How far a shot swings out, on its hand's side, before it returns to the line of aim."""
    coil: Radius = 0.0
    """The radius of a helix."""
    turns: Annotated[float, Meta(ge=0, le=5)] = 0.0
    """Of a helix, each second."""
    pattern: Annotated[tuple[Pellet, ...], Meta(min_length=1, max_length=16)] = (Pellet(),)
    blast: Radius = 0.0
    """The radius of a grenade's burst."""
    reflects: bool = False
    """A shield that sends shots back."""
    lasts: Duration = 8.0
    """How long a barrier stands."""
    frequency: Annotated[float, Meta(gt=0, le=100)] = 1.0
    """How often it appears, relative to the others."""
    colour: Colour = "#ffffff"


class _WeaponsFile(Struct):
    weapon: Annotated[tuple[Weapon, ...], Meta(min_length=1, max_length=64)]


def load_weapons(path: str | Path | None = None) -> tuple[Weapon, ...]:
    """The `[[weapon]]` tables of a file, or the built-in weapons."""
    if path is None:
        return _built_in()
    weapons = tomlfiles.read(expanded(path), _WeaponsFile).weapon
    for index, weapon in enumerate(weapons):
        if conflict := _conflict(weapon, weapons[:index]):
            raise tomlfiles.key_error(path, f"weapon[{index}].{conflict[0]}", conflict[1])
    return weapons


@functools.cache
def _built_in() -> tuple[Weapon, ...]:
    return load_weapons(BUILT_IN)


def _conflict(weapon: Weapon, earlier: tuple[Weapon, ...]) -> tuple[str, str] | None:
    """The key and the cause, where values that are possible alone are not so together."""
    if any(other.name == weapon.name for other in earlier):
        return "name", f"there is already a weapon called {weapon.name!r}"
    if weapon.kind in ("gun", "grenade") and not weapon.damage:
        return "damage", f"a {weapon.kind} must do damage"
    if weapon.kind == "grenade" and weapon.ammo != 1:
        return "ammo", "a grenade is thrown once"
    if weapon.length and (weapon.curve or weapon.coil):
        return "length", "a beam is straight, so it has no curve or coil"
    for key, kind in _ONLY_FOR.items():
        if weapon.kind != kind and getattr(weapon, key):
            return key, f"only a {kind} has it, and this is a {weapon.kind}"
    return None


_ONLY_FOR = {
    "length": "gun",
    "curve": "gun",
    "coil": "gun",
    "turns": "gun",
    "blast": "grenade",
    "reflects": "shield",
}
