"""Emotes: keyframed clips of head and hands, one TOML file each."""

import itertools
from pathlib import Path
from typing import Annotated, Literal, TypeAlias

import msgspec
import tomli_w
from msgspec import Meta, Struct

from sparring.core.paths import expanded
from sparring.games.duel import tomlfiles
from sparring.games.duel.engine import body
from sparring.games.duel.engine.units import Name
from sparring.games.duel.engine.vectors import AHEAD

Occasion: TypeAlias = Literal["introduction", "victory", "defeat"]
_Near: TypeAlias = Annotated[float, Meta(ge=-3, le=3)]
_Vector: TypeAlias = tuple[_Near, _Near, _Near]


class Keyframe(Struct, frozen=True, kw_only=True):
    """A pose, as in `Moved`, to be reached `time` seconds into the clip."""

    time: Annotated[float, Meta(ge=0, le=body.EMOTE_SECONDS)]
    head: _Vector
    gaze: _Vector = AHEAD
    left: _Vector
    left_aim: _Vector = AHEAD
    right: _Vector
    right_aim: _Vector = AHEAD


class Clip(Struct, frozen=True):
    name: Name
    occasion: Occasion
    keyframes: Annotated[tuple[Keyframe, ...], Meta(min_length=1, max_length=400)]


def load_clip(path: str | Path) -> Clip:
    path = expanded(path)
    return _ordered(tomlfiles.read(path, Clip, name=path.stem[:40]), path)


def as_toml(recording: object) -> str:
    """The file of a clip that is given in plain JSON values. It refuses what `load_clip` would."""
    clip = _ordered(tomlfiles.check(recording, Clip, "The recording"), "The recording")
    return tomli_w.dumps({"version": tomlfiles.VERSION, **msgspec.to_builtins(clip)})


def _ordered(clip: Clip, source: object) -> Clip:
    for index, (before, after) in enumerate(itertools.pairwise(clip.keyframes), 1):
        if after.time <= before.time:
            raise tomlfiles.key_error(source, f"keyframes[{index}].time", "times must rise")
    return clip
