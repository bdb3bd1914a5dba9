"""Marking the beliefs on games that they were not trained on, just as they are formed in play."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from sparring.core.kernels import kernel
from sparring.games.generals.bots.planner.beliefs import believe, plausible, within_reach
from sparring.games.generals.bots.planner.insight import Models
from sparring.games.generals.bots.planner.ledger import count
from sparring.games.generals.bots.planner.memory import remember
from sparring.games.generals.bots.planner.mind import FREE, NEVER
from sparring.games.generals.bots.planner.training.examples import Witness
from sparring.games.generals.bots.planner.training.learner import Floats
from sparring.games.generals.engine.fog import look
from sparring.games.generals.engine.layout import NOWHERE, Buffer, Ints, open_board
from sparring.games.generals.replays import Playback, Replay

HORIZONS = (0, 25, 50, 100, 200)
"""The half-turns after contact at which the search for the general is marked."""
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
    blind_error: float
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
            witness = Witness(playback.board, player, models)
            theirs, board, turn = witness.mind["account"][1 - player], playback.board._buffer, 0
            while playback.step():
                since, turn = _watch(*witness.seat), turn + 1
                if since in HORIZONS:
                    unseen = theirs["general"] == NOWHERE
                    searches[since].append(_mark_search(witness.minds, board) if unseen else None)
                if (turn + games) % _EVERY == 0:
                    for name, mark in _mark_guesses(witness, player in winners).items():
                        guesses[name].append(mark)
    return Scores(
        games,
        [_search(after, marks) for after, marks in sorted(searches.items()) if any(marks)],
        [_guess(name, np.array(marks)) for name, marks in guesses.items()],
    )


def _mark_guesses(witness: Witness, won: bool) -> dict[str, tuple[float, float, float]]:
    """For each number: the guess, the truth, and what a blind guess would be proportional to."""
    mind, rival = witness.mind, 1 - witness.player
    theirs, (stacked, at_home) = mind["account"][rival], witness.hidden()
    marks: dict[str, tuple[float, float, float]] = {
        "hidden stack": (mind["hidden_stack"], stacked, theirs["hidden_army"]),
        "winning": (mind["winning"], won, 1.0),
    }
    if theirs["general"] == NOWHERE or not mind["visible"][theirs["general"]]:
        marks["garrison"] = mind["garrison"] - 1, at_home, theirs["hidden_army"]
    tile = mind["turn"] * 7919 % mind["tiles"]
    if not mind["visible"][tile] and mind["side"][tile] == FREE:
        owned = witness.board.owner.flat[tile] == rival
        marks["tile is theirs"] = mind["foe_chance"][tile], owned, 1.0
    return marks


def _search(after: int, marks: list[tuple[float, int] | None]) -> Search:
    chance, tiles = np.array([mark for mark in marks if mark]).T
    lifts = np.log(np.maximum(chance, 1e-30) * tiles)
    mean, margin = lifts.mean(), 1.96 * lifts.std() / math.sqrt(len(lifts))
    typical = math.exp(np.log(tiles).mean())
    low, lift, high = np.exp([mean - margin, mean, mean + margin]).tolist()
    return Search(after, len(lifts), len(marks) - len(lifts), typical, lift, low, high)


def _guess(name: str, marks: Floats) -> Guess:
    guess, truth, basis = marks[np.argsort(marks[:, 0], kind="stable")].T
    blind = basis * (basis @ truth) / max(1e-9, basis @ basis)
    error, blind_error = (math.sqrt(np.mean((made - truth) ** 2)) for made in (guess, blind))
    fifths = np.array_split(np.arange(len(marks)), min(_BINS, len(marks)))
    calibration = [(float(guess[part].mean()), float(truth[part].mean())) for part in fifths]
    return Guess(name, error, blind_error, calibration)


@kernel
def _watch(minds: Ints, insights: Ints, board: Buffer, player: int, view: Buffer) -> int:
    """Form this half-turn's beliefs. Returns how long ago contact was made, or NEVER."""
    mind = minds[0]
    look(board, player, view)
    remember(mind, view)
    count(mind, view)
    believe(mind, insights[0])
    contact = mind.account[mind.rival].contact_turn
    return NEVER if contact == NEVER else int(mind.turn - contact)


@kernel
def _mark_search(minds: Ints, board: Buffer) -> tuple[float, int]:
    """The true tile's chance, and how many tiles are not ruled out, that one among them."""
    mind = minds[0]
    general, tiles = open_board(board).head.general[mind.rival], 0
    for tile in range(mind.tiles):
        tiles += tile == general or (plausible(mind, tile) and within_reach(mind, tile))
    return mind.chance[general], tiles
