"""generals.io as the arena sees it. Numba is imported only once a game starts."""

import sys
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

import msgspec
from pydantic import BeforeValidator, Field, field_serializer, model_validator

from sparring.core.contract import Game, State
from sparring.core.errors import SparringError, UsageError, unknown
from sparring.core.options import Options
from sparring.core.outcome import Json
from sparring.core.paths import expanded
from sparring.core.text import one_line
from sparring.games.generals import maps
from sparring.games.generals.moves import Move, as_move
from sparring.games.generals.position import Position, as_position
from sparring.games.generals.scenario import (
    DEFAULT_VERSION,
    MAX_PLAYERS,
    MAX_SIDE,
    Modifier,
    Rules,
    Scenario,
)

if TYPE_CHECKING:
    from sparring.core.records import Record
    from sparring.games.generals.view import View


def _listed(value: Any) -> Any:
    """Read `1,1,2,2` or `[1, 1, 2, 2]`, as typed on a command line."""
    if not isinstance(value, str):
        return value
    return [item.strip() for item in value.strip("[]() ").split(",") if item.strip()]


def _modifier(value: Any) -> Any:
    if isinstance(value, str) and not value.isdigit():
        names = {modifier.name.lower(): modifier for modifier in Modifier}
        name = value.lower().replace("-", "_").replace(" ", "_")
        if name not in names:
            raise ValueError(str(unknown("modifier", value, names)).removesuffix("."))
        return names[name]
    return value


_generate = lru_cache(maxsize=1)(maps.generate)  # Each map is played from every seat in turn.
_Side = Annotated[int, Field(ge=maps.MIN_SIDE, le=MAX_SIDE)]
_Share = Annotated[float, Field(ge=0, le=maps.MAX_WASTELAND)]
Modifiers = Annotated[
    tuple[Annotated[Modifier, BeforeValidator(_modifier)], ...], BeforeValidator(_listed)
]


class GeneralsOptions(Options):
    rules: Rules = Field(
        "classic", description="classic for generals.io's rules, or competition for generals.bot's."
    )
    max_turns: int = Field(2000, ge=1, description="A game this many half-turns long is a draw.")
    teams: Annotated[tuple[int, ...], BeforeValidator(_listed)] = Field(
        (), description="A team number for each bot, such as 1,1,2,2."
    )
    maps: Path | None = Field(
        None, description="Play on the maps of these replays: a file, a folder or an archive."
    )
    width: _Side | None = Field(None, description="The map's columns. By default, drawn at random.")
    height: _Side | None = Field(None, description="The map's rows. By default, drawn at random.")
    swamps: _Share = Field(0, description="The share of tiles that are swamps.")
    deserts: _Share = Field(0, description="The share of tiles that are deserts.")
    modifiers: Modifiers = Field((), description="Optional rules, such as leapfrog,torus.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.teams and len(set(self.teams)) < 2:
            raise ValueError("there must be at least two teams")
        for name in ("swamps", "deserts", "modifiers") if self.rules == "competition" else ():
            if getattr(self, name):
                raise ValueError(f"the competition's rules have no {name}")
        drawn = self.width or self.height or self.swamps or self.deserts
        if self.maps and (drawn or Modifier.CITY_STATE in self.modifiers):
            raise ValueError("width, height, swamps, deserts and city_state need generated maps")
        return self

    @field_serializer("maps")
    def _from_anywhere(self, path: Path | None) -> str | None:
        """A stored run may be resumed from another folder."""
        return None if path is None else str(expanded(path).absolute())


class Generals(Game["View", Move | None]):
    """Grow an army under fog of war, and take the other generals."""

    name = "generals"
    rules_version = 1
    players = range(2, MAX_PLAYERS + 1)
    Options = GeneralsOptions
    bots: ClassVar[Mapping[str, str]] = {
        "random": "sparring.games.generals.bots.random:Random",
        "metrics": "sparring.games.generals.bots.metrics:Metrics",
        "planner": "sparring.games.generals.bots.planner:Planner",
        "rusher": "sparring.games.generals.bots.partners.styles:Rusher",
        "turtle": "sparring.games.generals.bots.partners.styles:Turtle",
        "expander": "sparring.games.generals.bots.partners.styles:Expander",
        "citytaker": "sparring.games.generals.bots.partners.styles:CityTaker",
        "builder": "sparring.games.generals.bots.partners.styles:Builder",
        "value": "sparring.games.generals.learn.value.bot:Value",
        "transformer": "sparring.games.generals.learn.transformer.bot:Transformer",
        "mlp": "sparring.games.generals.learn.policy:Mlp",
        "resnet": "sparring.games.generals.learn.policy:ResNet",
        "neural": "sparring.games.generals.learn.policy:Neural",
        "net": "sparring.games.generals.learn.policy:Net",
    }
    bot_files: ClassVar[Mapping[str, str]] = {".npz": "planner", ".onnx": "net"}
    bot_protocols: ClassVar[Mapping[str, str]] = {"grid": "sparring.games.generals.bots.grid:Grid"}
    encoder = "sparring.games.generals.encoder:GeneralsEncoder"
    reviewer = "sparring.games.generals.review.reviewer:GeneralsReviewer"
    agent = "sparring.games.generals.learn.trainers.policy_agent:PolicyAgent"
    commands = "sparring.games.generals.cli:app"
    web = "sparring.games.generals.web.adapter:GeneralsAdapter"
    kernels = "sparring.games.generals.state"
    starter = "sparring.games.generals.bots.starter"
    options: GeneralsOptions

    def sides(self, players: int) -> Sequence[int]:
        teams = self.options.teams
        if self.options.rules == "competition" and players != 2:
            raise UsageError(f"The competition's rules are for 2 players, not {players}.")
        if teams and len(teams) != players:
            raise UsageError(f"The option teams has {len(teams)} numbers for {players} bots.")
        order = list(dict.fromkeys(teams))
        return [order.index(team) for team in teams] or range(players)

    def setup(self, seed: int, players: int) -> Json:
        options = self.options
        self.sides(players)
        if options.maps is None:
            scenario = _generate(
                seed,
                players,
                teams=options.teams or None,
                width=options.width,
                height=options.height,
                swamps=options.swamps,
                deserts=options.deserts,
                modifiers=options.modifiers,
                rules=options.rules,
            )
        else:
            scenario = self._real_map(seed, players)
        return as_position(scenario, options.max_turns)

    def start(self, position: Json) -> State["View", Move | None]:
        from sparring.games.generals.state import GeneralsState

        try:
            checked = msgspec.convert(position, Position)
        except msgspec.ValidationError as error:
            raise SparringError(f"This is not a generals.io position: {error}.") from None
        return GeneralsState(checked.map, checked.max_turns, dict(checked.leaving))

    def random_move(self, view: "View", rng: Random) -> Move | None:
        moves = view.legal_moves(halves=True)
        return rng.choice(moves) if moves else None

    def view_to_json(self, view: "View") -> Json:
        from sparring.games.generals import wire

        return wire.to_json(view)

    def view_from_json(self, data: Json) -> "View":
        from sparring.games.generals import wire

        return wire.from_json(data)

    def move_to_json(self, move: Move | None) -> Json:
        """`null`, `[source, target]`, `[source, target, 1]` for half, `[tile, tile]` to build."""
        if move is None:
            return None
        return [move[0], move[1], 1] if move[2] else [move[0], move[1]]

    def move_from_json(self, data: Json) -> Move | None:
        return as_move(data)

    check_move = staticmethod(as_move)

    def export(self, record: "Record", names: Sequence[str], stem: Path) -> None:
        from sparring.games.generals.export import as_replay
        from sparring.games.generals.replays import write

        write(as_replay(self, record, names), stem.with_suffix(".gior"))

    def _real_map(self, seed: int, players: int) -> Scenario:
        """A replay's map under this game's rules, with its teams."""
        if not (candidates := self._real_maps.get(players)):
            raise SparringError(f"{self.options.maps} holds no replay with {players} players.")
        drawn = candidates[int(Random(seed).random() * len(candidates))]
        scenario = msgspec.msgpack.decode(drawn, type=Scenario)
        return scenario.replace(
            version=DEFAULT_VERSION,
            teams=self.options.teams or None,
            modifiers=sorted({*scenario.modifiers, *map(int, self.options.modifiers)}),
        )

    @cached_property
    def _real_maps(self) -> dict[int, list[bytes]]:
        """By number of players. Packed, as an archive may hold hundreds of thousands."""
        from sparring.games.generals.replays import ReplayError, read

        assert self.options.maps is not None
        found: dict[int, list[bytes]] = {}
        refused: list[SparringError] = []
        for replay in read(expanded(self.options.maps), on_error=refused.append):
            try:
                scenario = replay.scenario.replace(rules=self.options.rules)
            except SparringError as error:
                refused.append(ReplayError(replay.file, str(error)))
                continue
            if None not in scenario.generals:
                found.setdefault(scenario.players, []).append(msgspec.msgpack.encode(scenario))
        if refused and not found:
            raise refused[0]
        if refused:
            note = f"Files left out of the maps: {len(refused)}. The first: {refused[0]}"
            print(one_line(note), file=sys.stderr)
        return {players: sorted(packed) for players, packed in found.items()}
