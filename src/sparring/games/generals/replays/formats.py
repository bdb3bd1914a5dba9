"""The fields of a replay file, and turning a file's bytes into a `Replay`.

Every format is JSON in the end. `.gioreplay` names the fields in an object; the others list them
in an array, which `.gior` compresses.
"""

import re
from typing import Any, TypeAlias, cast

import msgspec

from sparring.core.errors import SparringError
from sparring.core.formats import json_text
from sparring.games.generals.replays import lzstring, rows
from sparring.games.generals.replays.replay import Replay
from sparring.games.generals.scenario import Rules, Scenario

MAX_BYTES = 64 << 20
TOO_LARGE = f"The game takes more than {MAX_BYTES >> 20} MB once decompressed."
FOREIGN = "This is not a generals.io replay."
COMPETITION = 1000
"""Our mark for the competition's rules, among the modifiers: other readers refuse what they do not
know there, where they would pass over a slot of our own and play the game wrongly."""
_CUT_OFF = "The JSON is cut off."
_NOT_UNICODE = "This is not a generals.io replay, or it is not saved as UTF-8 or UTF-16."

_Numbers: TypeAlias = list[int] | None
_NULL = msgspec.Raw(b"null")
_OPENING = re.compile(rb"\s*([\[{])")
_ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|(\\u[dD][89a-fA-F]..)|\\.")


class Fields(msgspec.Struct, rename="camel"):
    """In the order of the array forms."""

    version: int
    id: str | int | None
    map_width: int
    map_height: int
    usernames: list[str | None]
    stars: list[int | float | None] | None
    cities: _Numbers
    city_armies: _Numbers
    generals: list[int | None]
    mountains: _Numbers
    moves: msgspec.Raw
    afks: msgspec.Raw = _NULL
    teams: _Numbers = None
    map_title: str | None = msgspec.field(default=None, name="map_title")
    neutrals: _Numbers = None
    neutral_armies: _Numbers = None
    swamps: _Numbers = None
    chat: Any = None
    player_colors: Any = None
    lights: _Numbers = None
    settings: Any = None
    modifiers: _Numbers = None
    observatories: _Numbers = None
    lookouts: _Numbers = None
    deserts: _Numbers = None
    player_transforms: Any = msgspec.field(default=None, name="player_transforms")
    pings: Any = None
    general_trades: Any = None
    tunnels: _Numbers = None
    tunnel_limits: _Numbers = None
    clock: Any = None
    stronghold_density: Any = None
    stronghold_min_strength: Any = None
    stronghold_max_strength: Any = None
    strongholds: _Numbers = None
    stronghold_strengths: Any = None
    clock_times: Any = None
    modifier_options: Any = None
    timings: Any = None


class _Slots(Fields, array_like=True): ...


SCENARIO_LISTS = (
    *("mountains", "cities", "city_armies", "neutrals", "neutral_armies", "swamps", "deserts"),
    *("lights", "lookouts", "observatories", "tunnels", "tunnel_limits", "modifiers"),
    "strongholds",
)
"""What `Fields` and `Scenario` call by the same name."""
EXTRAS = {
    field.name: field.encode_name for field in msgspec.structs.fields(Fields) if field.type is Any
}
_DECODERS: dict[bytes, msgspec.json.Decoder[Any]] = {
    b"{": msgspec.json.Decoder(Fields, strict=False),
    b"[": msgspec.json.Decoder(_Slots, strict=False),
}


def decode(data: bytes, file: str = "") -> Replay:
    """Raises `SparringError` with the cause."""
    fields = _parse(data)
    rules: Rules = "classic"
    if fields.modifiers and COMPETITION in fields.modifiers:
        rules, fields.modifiers = "competition", [m for m in fields.modifiers if m != COMPETITION]
    return Replay(
        scenario=Scenario(
            width=fields.map_width,
            height=fields.map_height,
            generals=fields.generals,
            teams=fields.teams or None,
            version=fields.version,
            rules=rules,
            **{name: value for name in SCENARIO_LISTS if (value := getattr(fields, name))},
        ),
        names=[name or "" for name in fields.usernames],
        moves=rows.parse_moves(fields.moves),
        afks=rows.parse_afks(fields.afks),
        id="" if fields.id is None else str(fields.id),
        stars=fields.stars or None,
        title=fields.map_title,
        extras={
            key: value
            for name, key in EXTRAS.items()
            if (value := getattr(fields, name)) is not None
        },
        file=file,
    )


def _parse(data: bytes) -> Fields:
    if data[:1] == b"\x36" and data[1:2] >= b"\x80":  # A compressed "[".
        try:
            return _parse_text(lzstring.decompress(data, MAX_BYTES))
        except lzstring.TooLongError:
            raise SparringError(TOO_LARGE) from None
    if decoder := _DECODERS.get(data[:1]):
        try:
            return cast(Fields, decoder.decode(data))
        except (ValueError, msgspec.DecodeError, RecursionError):
            pass  # Either the long way round reads it, or it finds the words for what is wrong.
    try:
        return _parse_text(json_text(data))
    except UnicodeDecodeError as error:
        cut_off = error.reason in ("unexpected end of data", "truncated data")
        raise SparringError(_CUT_OFF if cut_off else _NOT_UNICODE) from None


def _parse_text(text: str) -> Fields:
    # The game cuts names and chat to length, at times through an emoji. Half of one becomes "�".
    if "\\u" in text:
        text = _ESCAPE.sub(lambda escape: "\ufffd" if escape[1] else escape[0], text)
    if not text.isascii():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    data = text.encode()
    opening = _OPENING.match(data)
    if opening is None:
        raise SparringError(FOREIGN if data.strip() else "The file is empty.")
    try:
        return cast(Fields, _DECODERS[opening[1]].decode(data))
    except msgspec.ValidationError as error:
        raise SparringError(f"{FOREIGN[:-1]}. {_with_field_name(str(error))}.") from None
    except msgspec.DecodeError as error:
        cut_off = "truncated" in str(error)
        raise SparringError(_CUT_OFF if cut_off else f"{error}.") from None
    except RecursionError:
        raise SparringError(FOREIGN) from None


def _with_field_name(message: str) -> str:
    names = Fields.__struct_encode_fields__
    return re.sub(
        r"`\$(?:\[(\d+)\]|\.)", lambda at: f"`{names[int(at[1])] if at[1] else ''}", message
    )
