"""Turning duels into examples: the features that a player had, beside the truth."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sparring.core.kernels import kernel
from sparring.games.generals.board import Board
from sparring.games.generals.bots.planner.army_features import describe_armies
from sparring.games.generals.bots.planner.basics import measure
from sparring.games.generals.bots.planner.beliefs import plausible
from sparring.games.generals.bots.planner.clues import note_clues
from sparring.games.generals.bots.planner.insight import (
    ARMY_FEATURES,
    MODELS,
    TILE_FEATURES,
    Models,
    new_insight,
)
from sparring.games.generals.bots.planner.ledger import count
from sparring.games.generals.bots.planner.memory import remember
from sparring.games.generals.bots.planner.mind import blank
from sparring.games.generals.bots.planner.options import PlannerOptions
from sparring.games.generals.bots.planner.tile_features import describe_tiles
from sparring.games.generals.bots.planner.training.learner import Floats
from sparring.games.generals.engine.fog import look
from sparring.games.generals.engine.layout import NOWHERE, Buffer, Ints, open_board, view_bytes
from sparring.games.generals.replays import Playback, Replay

CANDIDATES, OTHERS = 16, 8
"""A scene holds this many plausible tiles, the general's first, and then this many of any kind."""

_MOMENT_EVERY, _LONG_GAME = 15, 600
_SCENES = 5
_SEARCH = 200
"""Half-turns in which most searches for a general are over."""


@dataclass(frozen=True, slots=True)
class Examples:
    tiles: Floats
    """Shaped (scenes, CANDIDATES + OTHERS, TILE_FEATURES)."""
    theirs: NDArray[np.bool_]
    """Shaped (scenes, CANDIDATES + OTHERS): whether the tile was the rival's."""
    searching: NDArray[np.bool_]
    """Shaped (scenes,). If not, the general had been seen, and the tiles are all of any kind."""
    armies: Floats
    """Shaped (moments, ARMY_FEATURES)."""
    outcomes: Floats
    """Shaped (moments, 3): what the army model should have said."""


class Witness:
    """One player of a replay, who remembers and counts as the planner would."""

    _options = PlannerOptions()

    def __init__(self, board: Board, player: int, models: Models) -> None:
        self.board, self.player = board, player
        self.minds, self.insights = blank(self._options, 0), new_insight(models)
        self.mind, self.insight = self.minds[0], self.insights[0]
        view = np.zeros(view_bytes(board.width * board.height), np.uint8)
        self.seat = self.minds, self.insights, board._buffer, player, view
        """The arguments of a kernel that takes in a half-turn."""

    def hidden(self) -> tuple[int, int]:
        """The movable army in the rival's two largest hidden stacks, and on a hidden general."""
        return _hidden(self.minds, self.board._buffer)


def is_duel(replay: Replay) -> bool:
    """Whether it is a game of two, each with a general, under the plain rules."""
    scenario = replay.scenario
    allied = scenario.teams is not None and len(set(scenario.teams)) < 2
    return scenario.players == 2 and not (None in scenario.generals or scenario.modifiers or allied)


def collect(replays: Iterable[Replay], rng: np.random.Generator) -> Examples | None:
    """Examples from both sides of each duel, or None if there are none of some kind."""
    scenes, moments = [], []
    untrained = np.zeros(1, MODELS)[0]
    for replay in replays:
        end = Playback(replay).run().board
        if len(end.winners) != 1 or end.turn < 2:
            continue
        for player in range(2):
            for witness, scene in _visit(replay, player, end.turn, untrained, rng):
                if not scene:
                    moments.append(_moment(witness, player in end.winners))
                elif example := _scene(witness, rng):
                    scenes.append(example)
    if not (scenes and moments):
        return None
    return Examples(
        *(np.array(part) for rows in (scenes, moments) for part in zip(*rows, strict=True))
    )


def _visit(
    replay: Replay, player: int, length: int, models: Models, rng: np.random.Generator
) -> Iterator[tuple[Witness, bool]]:
    """Stop at random half-turns, and say whether each is for a scene or for the armies."""
    playback = Playback(replay)
    witness = Witness(playback.board, player, models)
    scenes = [*rng.integers(1, min(length, _SEARCH), _SCENES - 1), rng.integers(1, length)]
    stops = [(turn, True) for turn in scenes]
    moments = rng.integers(1, length, 1 + min(length, _LONG_GAME) // _MOMENT_EVERY)
    stops += [(turn, False) for turn in moments]
    now = 0
    for turn, scene in sorted(stops):
        for _ in range(now, turn):
            playback.step()
            _observe(*witness.seat)
        now = int(turn)
        yield witness, scene


def _moment(witness: Witness, won: bool) -> tuple[Floats, Floats]:
    _take_stock(witness.minds, witness.insights)
    hidden = max(1, witness.mind["account"][1 - witness.player]["hidden_army"])
    stacked, at_home = witness.hidden()
    outcome = np.array([min(1, stacked / hidden), min(1, at_home / hidden), won], np.float32)
    return witness.insight["values"][:ARMY_FEATURES, 0].copy(), outcome


def _scene(witness: Witness, rng: np.random.Generator) -> tuple[Floats, Ints, bool] | None:
    mind, insight, rival = witness.mind, witness.insight, 1 - witness.player
    candidate = np.zeros(mind["tiles"], np.bool_)
    _survey(witness.minds, witness.insights, candidate)
    fogged, general = insight["fogged"][: insight["cases"]], witness.board.generals[rival]
    if not len(fogged):
        return None
    cases = rng.integers(len(fogged), size=CANDIDATES + OTHERS)
    searching = bool(mind["account"][rival]["general"] == NOWHERE and candidate[general])
    if searching:
        among = np.flatnonzero(candidate[fogged])
        cases[:CANDIDATES] = among[rng.integers(len(among), size=CANDIDATES)]
        cases[0] = np.searchsorted(fogged, general)
    features = insight["values"][:TILE_FEATURES, cases].T.astype(np.float16)
    return features, witness.board.owner.flat[fogged[cases]] == rival, searching


@kernel
def _observe(minds: Ints, insights: Ints, board: Buffer, player: int, view: Buffer) -> None:
    """All of `believe` that leaves a trace. The rest is done only where an example is taken."""
    mind, insight = minds[0], insights[0]
    look(board, player, view)
    remember(mind, view)
    count(mind, view)
    note_clues(mind, insight)
    mind.rival = 1 - player


@kernel
def _take_stock(minds: Ints, insights: Ints) -> None:
    describe_armies(minds[0], insights[0])


@kernel
def _survey(minds: Ints, insights: Ints, candidate: Ints) -> None:
    mind, insight = minds[0], insights[0]
    measure(mind, mind.home_steps, mind.home, False)
    describe_tiles(mind, insight)
    for tile in range(mind.tiles):
        candidate[tile] = plausible(mind, tile)


@kernel
def _hidden(minds: Ints, buffer: Buffer) -> tuple[int, int]:
    mind, board = minds[0], open_board(buffer)
    first = second = at_home = 0
    for tile in range(mind.tiles):
        if board.owner[tile] == mind.rival and not mind.visible[tile]:
            army = max(0, board.army[tile] - 1)
            first, second = max(first, army), max(second, min(first, army))
            at_home += army * (tile == board.head.general[mind.rival])
    return first + second, at_home
