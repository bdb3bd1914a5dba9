"""Turning games into examples: the features that a player had, beside the truth."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.core.kernels import kernel
from sparring.games.generals.board import Board
from sparring.games.generals.engine.fog import look
from sparring.games.generals.engine.layout import NOWHERE, Buffer, Ints, open_board, view_bytes
from sparring.games.generals.kit.belief.army_features import describe_armies
from sparring.games.generals.kit.belief.army_tracker import track_armies
from sparring.games.generals.kit.belief.board import playing, remember
from sparring.games.generals.kit.belief.clues import note_clues
from sparring.games.generals.kit.belief.model import (
    ARMY_FEATURES,
    MODELS,
    TILE_FEATURES,
    Models,
    new_belief,
)
from sparring.games.generals.kit.belief.tile_features import describe_tiles
from sparring.games.generals.kit.belief.update import pick_rival, plausible
from sparring.games.generals.kit.paths import measure
from sparring.games.generals.kit.state import STATE
from sparring.games.generals.replays import Playback, Replay

Floats = NDArray[np.floating[Any]]

CANDIDATES, OTHERS = 16, 8
"""An example has this many plausible tiles, the general's first, then this many of any kind."""

_ARMY_EVERY, _LONG_GAME = 15, 2000
_TILE_EXAMPLES = 5
_SEARCH = 200
"""Half-turns in which most searches for a general are over."""


@dataclass(frozen=True, slots=True)
class Examples:
    tiles: Floats
    """Shaped (tile examples, CANDIDATES + OTHERS, TILE_FEATURES)."""
    theirs: NDArray[np.bool_]
    """Shaped (tile examples, CANDIDATES + OTHERS): whether the tile was the rival's."""
    searching: NDArray[np.bool_]
    """Shaped (tile examples,). If not, the general had been seen, and any tile may be drawn."""
    armies: Floats
    """Shaped (army examples, ARMY_FEATURES)."""
    outcomes: Floats
    """Shaped (army examples, 3): what the army model should have said."""
    hidden: Floats
    """Shaped (army examples,): the army of which the first two outcomes are shares."""


class Viewer:
    """One player of a replay, who remembers and counts as the kit does."""

    def __init__(self, board: Board, player: int, models: Models) -> None:
        self.board, self.player = board, player
        self.states, self.beliefs = np.zeros(1, STATE), new_belief(models)
        self.state, self.belief = self.states[0], self.beliefs[0]
        view = np.zeros(view_bytes(board.width * board.height), np.uint8)
        self.seat = self.states, self.beliefs, board._buffer, player, view
        """The arguments of a kernel that takes in a half-turn."""

    @property
    def rival(self) -> int:
        return int(self.state["rival"])

    def hidden(self) -> tuple[int, int]:
        """The movable army in the rival's two largest hidden stacks, and on a hidden general."""
        return _hidden(self.states, self.board._buffer)


def is_duel(replay: Replay) -> bool:
    """Whether it is a game of two, each with a general, under the plain rules."""
    scenario = replay.scenario
    allied = scenario.teams is not None and len(set(scenario.teams)) < 2
    plain = scenario.rules == "classic" and not (scenario.modifiers or allied)
    return plain and scenario.players == 2 and None not in scenario.generals


def held_out(replay: Replay) -> bool:
    """A quarter of all games, the same in every run, are never trained on."""
    return zlib.crc32(replay.id.encode(errors="replace")) % 4 == 0


def collect(replays: Iterable[Replay], rng: np.random.Generator) -> Examples | None:
    """Examples from each seat of each game, or None if there are none of some kind."""
    of_tiles, of_armies = [], []
    untrained = np.zeros(1, MODELS)[0]
    for replay in replays:
        end = Playback(replay).run().board
        if not end.winners or end.turn < 2:
            continue
        lasted = [*end.deaths, *np.flatnonzero(end.alive)].index
        for player in range(end.players):
            lived = min(
                (turn for turn, _, dead in end.captures if dead == player), default=end.turn
            )
            for viewer, for_tiles in _visit(replay, player, max(2, lived), untrained, rng):
                if not for_tiles:
                    won = player in end.winners or lasted(player) > lasted(viewer.rival)
                    of_armies.append(_army_example(viewer, won and viewer.rival not in end.winners))
                elif example := _tile_example(viewer, rng):
                    of_tiles.append(example)
    if not (of_tiles and of_armies):
        return None
    return Examples(
        *(np.array(part) for rows in (of_tiles, of_armies) for part in zip(*rows, strict=True))
    )


def _visit(
    replay: Replay, player: int, length: int, models: Models, rng: np.random.Generator
) -> Iterator[tuple[Viewer, bool]]:
    """Stop at random half-turns, and say whether each is for the tiles or for the armies."""
    playback = Playback(replay)
    viewer = Viewer(playback.board, player, models)
    of_tiles = [*rng.integers(1, min(length, _SEARCH), _TILE_EXAMPLES - 1), rng.integers(1, length)]
    stops = [(turn, True) for turn in of_tiles]
    of_armies = rng.integers(1, length, 1 + min(length, _LONG_GAME) // _ARMY_EVERY)
    stops += [(turn, False) for turn in of_armies]
    now = 0
    for turn, for_tiles in sorted(stops):
        for _ in range(now, turn):
            playback.step()
            _observe(*viewer.seat)
        now = int(turn)
        if viewer.board.alive[[player, viewer.rival]].all():
            yield viewer, for_tiles


def _army_example(viewer: Viewer, won: bool) -> tuple[Floats, Floats, int]:
    _describe_armies(viewer.states, viewer.beliefs)
    hidden = max(1, viewer.state["stats"][viewer.rival]["hidden_army"])
    stacked, at_home = viewer.hidden()
    outcome = np.array([min(1, stacked / hidden), min(1, at_home / hidden), won], np.float32)
    return viewer.belief["values"][:ARMY_FEATURES, 0].copy(), outcome, hidden


def _tile_example(viewer: Viewer, rng: np.random.Generator) -> tuple[Floats, Ints, bool] | None:
    state, belief, rival = viewer.state, viewer.belief, viewer.rival
    candidate = np.zeros(state["tiles"], np.bool_)
    _describe_tiles(viewer.states, viewer.beliefs, candidate)
    fogged, general = belief["fogged"][: belief["cases"]], viewer.board.generals[rival]
    if not len(fogged):
        return None
    cases = rng.integers(len(fogged), size=CANDIDATES + OTHERS)
    searching = bool(state["stats"][rival]["general"] == NOWHERE and candidate[general])
    if searching:
        among = np.flatnonzero(candidate[fogged])
        cases[:CANDIDATES] = among[rng.integers(len(among), size=CANDIDATES)]
        cases[0] = np.searchsorted(fogged, general)
    features = belief["values"][:TILE_FEATURES, cases].T.astype(np.float16)
    return features, viewer.board.owner.flat[fogged[cases]] == rival, searching


@kernel
def _observe(states: Ints, beliefs: Ints, board: Buffer, player: int, view: Buffer) -> None:
    """All of `update` that lasts. The rest is done only where an example is taken."""
    state, belief = states[0], beliefs[0]
    look(board, player, view)
    remember(state, view)
    if playing(state):
        track_armies(state, view)
        note_clues(state, belief)
        if state.players > 2:
            measure(state, state.home_steps, state.home, False)
        state.rival = pick_rival(state)


@kernel
def _describe_armies(states: Ints, beliefs: Ints) -> None:
    describe_armies(states[0], beliefs[0])


@kernel
def _describe_tiles(states: Ints, beliefs: Ints, candidate: Ints) -> None:
    state, belief = states[0], beliefs[0]
    measure(state, state.home_steps, state.home, False)
    describe_tiles(state, belief)
    for tile in range(state.tiles):
        candidate[tile] = plausible(state, tile)


@kernel
def _hidden(states: Ints, buffer: Buffer) -> tuple[int, int]:
    state, board = states[0], open_board(buffer)
    first = second = at_home = 0
    for tile in range(state.tiles):
        if board.owner[tile] == state.rival and not state.visible[tile]:
            army = max(0, board.army[tile] - 1)
            first, second = max(first, army), max(second, min(first, army))
            at_home += army * (tile == board.head.general[state.rival])
    return first + second, at_home
