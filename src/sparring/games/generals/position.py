"""The starting position of a game, as a record stores it."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import msgspec

from sparring.core.outcome import Json
from sparring.games.generals.scenario import Scenario


class Position(msgspec.Struct, frozen=True):
    """What `Generals.setup` draws, and a stored game starts from."""

    map: Scenario
    max_turns: Annotated[int, msgspec.Meta(ge=1)]
    leaving: Sequence[tuple[int, Annotated[int, msgspec.Meta(ge=1, le=2**20)]]] = ()
    """Of a live game: each seat that left, with the half-turns for which it kept its land."""
    replay: Mapping[str, Any] = {}
    """Of a live game: the `id` and `extras` of its replay, and any `moves` made once it was won."""


def as_position(scenario: Scenario, max_turns: int) -> Json:
    described = msgspec.json.decode(msgspec.json.encode(scenario))
    return {"max_turns": max_turns, "map": {**described, "version": scenario.version}}
