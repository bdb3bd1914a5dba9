"""Making a board's buffer, from a scenario or from what one player sees."""

from collections.abc import Sequence

import numpy as np

from sparring.core.kernels import array, called_with, kernel
from sparring.games.generals.engine import layout
from sparring.games.generals.engine.layout import NEUTRAL, NOWHERE, Buffer, Ints, Planes
from sparring.games.generals.engine.smog import begin_smog
from sparring.games.generals.engine.tiles import add_sight, team_sight
from sparring.games.generals.scenario import Scenario

_NO_OBSTACLE = ~np.uint8(layout.OBSTACLE)


def from_scenario(scenario: Scenario) -> Buffer:
    buffer, board = _with_terrain(scenario)
    _finish(buffer, board)
    return buffer


def from_planes(scenario: Scenario, owner: Ints, army: Ints, turn: int) -> Buffer:
    """`scenario` gives the terrain, the rules and where the generals are now."""
    buffer, board = _with_terrain(scenario)
    board.owner[:], board.army[:], board.head["turn"] = owner.ravel(), army.ravel(), turn
    _finish(buffer, board)
    return buffer


def _with_terrain(scenario: Scenario) -> tuple[Buffer, Planes]:
    rules = sum({1 << modifier for modifier in scenario.modifiers})
    rules |= layout.HAS_SWAMPS * bool(scenario.swamps) | layout.HAS_DESERTS * bool(scenario.deserts)
    rules |= layout.COMPETITION * (scenario.rules == "competition")
    rules |= layout.HAS_TUNNELS * bool(scenario.tunnels)
    rules |= layout.HAS_BEACONS * bool(
        scenario.lights or scenario.lookouts or scenario.observatories
    )
    teams = range(scenario.players) if scenario.teams is None else scenario.teams
    buffer, board = _blank(
        scenario.width, scenario.height, teams, scenario.cities, rules, scenario.version
    )
    for tiles, owner, labels in (
        (scenario.mountains, layout.MOUNTAIN, layout.OBSTACLE),
        (scenario.lookouts, layout.LOOKOUT, layout.OBSTACLE),
        (scenario.observatories, layout.OBSERVATORY, layout.OBSTACLE),
        (scenario.tunnels, NEUTRAL, layout.TUNNEL),
        (scenario.deserts, NEUTRAL, layout.DESERT),
        (scenario.swamps, NEUTRAL, layout.SWAMP),
        (scenario.cities, NEUTRAL, layout.CITY | layout.LANDMARK),
        (scenario.lights, None, layout.LIGHT),
    ):
        if tiles:
            where = np.array(tiles)
            board.labels[where] |= labels
            if owner is not None:
                board.owner[where] = owner
    if scenario.strongholds:
        where = np.array(scenario.strongholds)
        board.owner[where], board.labels[where] = NEUTRAL, board.labels[where] & _NO_OBSTACLE
    board.army.put(scenario.cities, scenario.city_armies)
    head = board.head
    for player, tile in enumerate(scenario.generals):
        head["general"][player] = head["start"][player] = NOWHERE if tile is None else tile
        if tile is not None:
            head["alive"][player] = True
            board.owner[tile], board.army[tile] = player, 1
            board.labels[tile] |= layout.GENERAL | layout.LANDMARK
    if scenario.neutrals:
        board.army.put(scenario.neutrals, scenario.neutral_armies)
    if scenario.tunnels:
        board.limit.put(scenario.tunnels, scenario.tunnel_limits)
    return buffer, board


def from_view(view_buffer: Buffer) -> Buffer:
    """Fog becomes empty ground, and an obstacle in fog a mountain. The scores stay true."""
    view = layout.view_planes(view_buffer)
    public, players = view.head, view.head["players"]
    present = int(np.bitwise_or.reduce(view.labels))
    rules = int(public["rules"]) | layout.HAS_BEACONS
    rules |= layout.HAS_SWAMPS * bool(present & layout.SWAMP)
    rules |= layout.HAS_DESERTS * bool(present & layout.DESERT)
    buffer, board = _blank(
        int(public["width"]),
        int(public["height"]),
        public["team"][:players].tolist(),
        np.flatnonzero(view.labels & layout.CITY).tolist(),
        rules,
        int(public["version"]),
    )
    board.army[:], board.owner[:], board.labels[:] = view.army, view.owner, view.labels
    board.owner[view.owner == layout.FOG] = NEUTRAL
    board.owner[view.owner == layout.FOG_OBSTACLE] = layout.MOUNTAIN
    board.labels[board.owner < NEUTRAL] |= layout.OBSTACLE
    board.labels[view.labels & (layout.CITY | layout.GENERAL) != 0] |= layout.LANDMARK
    for field in ("turn", "general", "alive"):
        board.head[field] = public[field]
    board.head["start"] = public["general"]
    _finish(buffer, board)
    if not rules & layout.SILENT_WAR:
        board.head["land"], board.head["army"] = public["land"], public["army"]
    return buffer


def _blank(
    width: int, height: int, teams: Sequence[int], cities: Sequence[int], rules: int, version: int
) -> tuple[Buffer, Planes]:
    numbers = {team: number for number, team in enumerate(dict.fromkeys(teams))}
    players, room = len(teams), len(cities) + len(teams)
    if rules & layout.COMPETITION:
        room += width * height
    size = layout.board_bytes(width * height, players, len(numbers), room, rules)
    buffer = np.zeros(size, np.uint8)
    _write_header(buffer, width, height, players, len(numbers), len(cities), room, rules, version)
    board = layout.board_planes(buffer)
    board.head["team"][:players] = [numbers[team] for team in teams]
    board.cities[: len(cities)] = cities
    return buffer, board


def _finish(buffer: Buffer, board: Planes) -> None:
    _recount(buffer)
    if board.head["rules"] & layout.FADING_SMOG:
        begin_smog(buffer)


@called_with(array(np.uint8), *[int] * 8)
@kernel
def _write_header(
    buffer: Buffer,
    width: int,
    height: int,
    players: int,
    teams: int,
    cities: int,
    room: int,
    rules: int,
    version: int,
) -> None:
    head = layout.open_board(buffer).head
    head.width, head.height, head.players, head.teams = width, height, players, teams
    head.cities, head.city_room, head.rules, head.version = cities, room, rules, version
    board = layout.open_board(buffer)
    for tile in range(len(board.owner)):
        board.owner[tile] = NEUTRAL
    for order in board.orders:
        order.source = NOWHERE


@called_with(array(np.uint8))
@kernel
def _recount(buffer: Buffer) -> None:
    """Work out the scores, the sight and the list of the dead from the planes."""
    board = layout.open_board(buffer)
    head = board.head
    for tile in range(len(board.owner)):
        owner = board.owner[tile]
        if owner >= 0:
            head.land[owner] += 1
            head.army[owner] += board.army[tile]
            add_sight(head, team_sight(board, head.team[owner]), tile, 1)
    for player in range(head.players):
        if not head.alive[player]:
            head.dead[head.deaths] = player
            head.deaths += 1
