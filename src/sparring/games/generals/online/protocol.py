"""What both ends must agree on: the protocol's constants, and the options of a private room."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator
from pydantic_core import from_json

from sparring.core.options import Options
from sparring.games.generals.game import Modifiers
from sparring.games.generals.scenario import MAX_ARMY, MAX_PLAYERS, Modifier

HALF_TURN = 0.5
"""In seconds, at speed 1."""
MIN_SPEED, OFFICIAL_SPEED, MAX_SPEED = 0.25, 4, 1000
NAME_LIMIT, CHAT_LIMIT, ROOM_LIMIT = 18, 250, 100
BOT_PREFIX = "[Bot]"
LIVE_VERSION = 19
"""The replay version whose rules generals.io plays by."""
SPECTATOR_TEAM, SPECTATOR = 17, -100

_Slider = Annotated[float, Field(ge=0, le=1)]
_Army = Annotated[int, Field(ge=1, le=MAX_ARMY)]
_Clock = dict[Literal["StartingClock", "ClockIncrement", "DontLimitMoveSpeed"], bool | float]
_as_typed = BeforeValidator(lambda value: from_json(value) if isinstance(value, str) else value)


class RoomOptions(Options):
    """The keys of `set_custom_options`. A slider goes from 0 to 1."""

    game_speed: float = Field(1, ge=MIN_SPEED, le=MAX_SPEED)
    width: _Slider = 0.5
    height: _Slider = 0.5
    city_density: _Slider = 0.5
    mountain_density: _Slider = 0.5
    swamp_density: _Slider = 0
    desert_density: _Slider = 0
    lookout_density: _Slider = 0
    observatory_density: _Slider = 0
    tunnel_density: _Slider = 0
    tunnel_limit_min: _Army = 20
    tunnel_limit_max: _Army = 60
    stronghold_density: _Slider = 0
    stronghold_strength_min: _Army = 10
    stronghold_strength_max: _Army = 25
    city_fairness: _Slider = 0.5
    spawn_fairness: _Slider = 0.5
    map: str | None = None
    modifiers: Modifiers = ()
    modifier_options: Annotated[dict[Literal["ChessClock"], _Clock] | None, _as_typed] = None
    max_players: int = Field(MAX_PLAYERS, ge=2, le=MAX_PLAYERS)
    defeat_spectate: bool = True
    spectate_chat: bool = True
    public: bool = False
    chatRecordingDisabled: bool = False  # noqa: N815

    @field_validator("modifiers")
    @classmethod
    def _in_order(cls, modifiers: tuple[Modifier, ...]) -> tuple[Modifier, ...]:
        return tuple(sorted(set(modifiers)))

    def chosen(self) -> dict[str, Any]:
        """Those that were given, as they go on the wire."""
        chosen = self.model_dump(mode="json", exclude_unset=True)
        return {key: js_number(value) for key, value in chosen.items()}

    def in_lobby(self) -> dict[str, Any]:
        """As `queue_update` shows them: only two, unless more were chosen."""
        return {"map": None, "modifiers": []} | self.chosen()

    def in_game(self) -> dict[str, Any]:
        """As `game_start` shows them: every key, with null for a default."""
        return dict.fromkeys([*type(self).model_fields, "eventId", "event_team"]) | self.in_lobby()


def js_number(value: Any) -> Any:
    """JavaScript writes 2.0 as 2, and a client in a typed language may count on that."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def lobby_chat(room: str) -> str:
    return f"chat_custom_queue_{room}"


def name_length(name: str) -> int:
    """As JavaScript counts: an emoji is two characters."""
    return len(name.encode("utf-16-le", "surrogatepass")) // 2


def bot_name(bot: str, copy: int = 1, prefix: str = BOT_PREFIX) -> str:
    """A name that the server accepts for `bot`. Further copies are numbered."""
    number = f" {copy}" if copy > 1 else ""
    units = f"{prefix} {bot}".encode("utf-16-le", "replace")[: 2 * (NAME_LIMIT - len(number))]
    return units.decode("utf-16-le", "ignore").rstrip() + number
