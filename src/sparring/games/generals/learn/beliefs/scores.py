"""Evaluating the beliefs on games that they were not trained on, as they are formed in play."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from sparring.core.kernels import kernel
from sparring.games.generals.engine.fog import look
from sparring.games.generals.engine.layout import NOWHERE, Buffer, Ints, open_board
from sparring.games.generals.kit.belief.model import Models
from sparring.games.generals.kit.belief.update import (
    plausible,
    update,
    within_reach,
)
from sparring.games.generals.kit.state import FREE, NEVER
from sparring.games.generals.learn.beliefs.examples import Floats, Viewer
from sparring.games.generals.replays import Playback, Replay

HORIZONS = (0, 25, 50, 100, 200)
"""The half-turns after contact at which the search for the general is evaluated."""
_EVERY = 13
_BINS = 5


@dataclass(frozen=True, slots=True)
class Search:
    """How well the general was placed, some time after contact, where it was still unseen."""

    after: int
    cases: int
    found: int
    """Cases left out because the general had been seen."""
    tiles: float
    """The geometric mean of how many tiles were not ruled out."""
    lift: float
    """The geometric mean of the true tile's chance, over that under an even spread on those."""
    low: float
    high: float
    """Its 95% interval."""


@dataclass(frozen=True, slots=True)
class Guess:
    """How well a number was guessed."""

    name: str
    error: float
    """The root mean square."""
    baseline_error: float
    """That of the best constant; for an army, of the best constant share of what is hidden."""
    calibration: list[tuple[float, float]]
    """The mean guess and the mean truth in each fifth of the cases, from the lowest guesses up."""


@dataclass(frozen=True, slots=True)
class Scores:
    games: int
    searches: list[Search]
    guesses: list[Guess]


def score(replays: Iterable[Replay], models: Models) -> Scores:
    """From both sides of each duel."""
    searches: dict[int, list[tuple[float, int] | None]] = defaultdict(list)
    guesses: dict[str, list[tuple[float, float, float]]] = defaultdict(list)
    games = 0
    for replay in replays:
        winners, games = Playback(replay).run().board.winners, games + 1
        for player in range(2):
            playback = Playback(replay)
            viewer = Viewer(playback.board, player, models)
            theirs, board, turn = viewer.state["stats"][1 - player], playback.board._buffer, 0
            while playback.step():
                since, turn = _watch(*viewer.seat), turn + 1
                if since in HORIZONS:
                    unseen = theirs["general"] == NOWHERE
                    searches[since].append(
                        _evaluate_search(viewer.states, board) if unseen else None
                    )
                if (turn + games) % _EVERY == 0:
                    for name, result in _evaluate_guesses(viewer, player in winners).items():
                        guesses[name].append(result)
    return Scores(
        games,
        [_search(after, results) for after, results in sorted(searches.items()) if any(results)],
        [_guess(name, np.array(results)) for name, results in guesses.items()],
    )


def _evaluate_guesses(viewer: Viewer, won: bool) -> dict[str, tuple[float, float, float]]:
    """For each number: the guess, the truth, and what the baseline would be proportional to."""
    state, rival = viewer.state, 1 - viewer.player
    theirs, (stacked, at_home) = state["stats"][rival], viewer.hidden()
    results: dict[str, tuple[float, float, float]] = {
        "hidden stack": (state["hidden_stack"], stacked, theirs["hidden_army"]),
        "winning": (state["winning"], won, 1.0),
    }
    if theirs["general"] == NOWHERE or not state["visible"][theirs["general"]]:
        results["garrison"] = state["garrison"] - 1, at_home, theirs["hidden_army"]
    tile = state["turn"] * 7919 % state["tiles"]
    if not state["visible"][tile] and state["side"][tile] == FREE:
        owned = viewer.board.owner.flat[tile] == rival
        results["tile is theirs"] = state["enemy_chance"][tile], owned, 1.0
    return results


def _search(after: int, results: list[tuple[float, int] | None]) -> Search:
    chance, tiles = np.array([result for result in results if result]).T
    lifts = np.log(np.maximum(chance, 1e-30) * tiles)
    mean, margin = lifts.mean(), 1.96 * lifts.std() / math.sqrt(len(lifts))
    typical = math.exp(np.log(tiles).mean())
    low, lift, high = np.exp([mean - margin, mean, mean + margin]).tolist()
    return Search(after, len(lifts), len(results) - len(lifts), typical, lift, low, high)


def _guess(name: str, results: Floats) -> Guess:
    guess, truth, basis = results[np.argsort(results[:, 0], kind="stable")].T
    baseline = basis * (basis @ truth) / max(1e-9, basis @ basis)
    error, baseline_error = (math.sqrt(np.mean((made - truth) ** 2)) for made in (guess, baseline))
    fifths = np.array_split(np.arange(len(results)), min(_BINS, len(results)))
    calibration = [(float(guess[part].mean()), float(truth[part].mean())) for part in fifths]
    return Guess(name, error, baseline_error, calibration)


@kernel
def _watch(states: Ints, beliefs: Ints, board: Buffer, player: int, view: Buffer) -> int:
    """Form this half-turn's beliefs. Returns how long ago contact was made, or NEVER."""
    state = states[0]
    look(board, player, view)
    update(states, beliefs, view)
    contact = state.stats[state.rival].contact_turn
    return NEVER if contact == NEVER else int(state.turn - contact)


@kernel
def _evaluate_search(states: Ints, board: Buffer) -> tuple[float, int]:
    """The true tile's chance, and how many tiles are not ruled out, that one among them."""
    state = states[0]
    general, tiles = open_board(board).head.general[state.rival], 0
    for tile in range(state.tiles):
        tiles += tile == general or (plausible(state, tile) and within_reach(state, tile))
    return state.chance[general], tiles
