"""Emotes: keyframed clips of head and hands, one TOML file each."""

import itertools
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal, TypeAlias

import msgspec
from msgspec import Meta, Struct

from sparring.games.duel import tomlfiles
from sparring.games.duel.units import Name

BUILT_IN = Path(__file__).with_name("emotes")
SECONDS = 4.0
"""The longest clip, and the length of a match's first and last phases."""

Occasion: TypeAlias = Literal["introduction", "victory", "defeat"]
_Near: TypeAlias = Annotated[float, Meta(ge=-3, le=3)]
_Vector: TypeAlias = tuple[_Near, _Near, _Near]
_AHEAD = (0.0, 0.0, -1.0)


class Keyframe(Struct, frozen=True, kw_only=True):
    """A pose, as in `Moved`, to be reached `time` seconds into the clip."""

    time: Annotated[float, Meta(ge=0, le=SECONDS)]
    head: _Vector
    gaze: _Vector = _AHEAD
    left: _Vector
    left_aim: _Vector = _AHEAD
    right: _Vector
    right_aim: _Vector = _AHEAD


class Clip(Struct, frozen=True):
    name: Name
    occasion: Occasion
    keyframes: Annotated[tuple[Keyframe, ...], Meta(min_length=1, max_length=400)]


def load_clip(path: str | Path) -> Clip:
    path = Path(path).expanduser()
    return _ordered(tomlfiles.read(path, Clip, name=path.stem[:40]), path)


def as_toml(recording: object) -> str:
    """The file of a clip that is given in plain JSON values. It refuses what `load_clip` would."""
    clip = _ordered(tomlfiles.check(recording, Clip, "The recording"), "The recording")
    plain = msgspec.json.decode(msgspec.json.encode(clip))
    lines = [f"version = {tomlfiles.VERSION}", *_pairs(plain, ("name", "occasion"))]
    for keyframe in plain["keyframes"]:
        lines += ["", "[[keyframes]]", *_pairs(keyframe, keyframe)]
    return "\n".join([*lines, ""])


def _pairs(table: dict[str, object], keys: Iterable[str]) -> list[str]:
    """TOML spells these values as JSON does, except that it escapes the character DEL."""
    texts = {key: msgspec.json.format(msgspec.json.encode(table[key]), indent=0) for key in keys}
    return [f"{key} = {text.decode()}".replace("\x7f", r"\u007f") for key, text in texts.items()]


def _ordered(clip: Clip, source: object) -> Clip:
    for index, (before, after) in enumerate(itertools.pairwise(clip.keyframes), 1):
        if after.time <= before.time:
            raise tomlfiles.refusal(source, f"keyframes[{index}].time", "times must rise")
    return clip
