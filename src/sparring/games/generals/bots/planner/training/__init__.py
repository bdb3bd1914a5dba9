"""Training the models behind the planner's beliefs, and marking them on games held out."""

import zlib

from sparring.games.generals.bots.planner.training.examples import collect, is_duel
from sparring.games.generals.bots.planner.training.fitting import fit
from sparring.games.generals.bots.planner.training.scores import Scores, score
from sparring.games.generals.bots.planner.training.simulation import simulate
from sparring.games.generals.replays import Replay

__all__ = ["Scores", "collect", "fit", "held_out", "is_duel", "score", "simulate"]


def held_out(replay: Replay) -> bool:
    """A quarter of all games, the same in every run, are never trained on."""
    return zlib.crc32(replay.id.encode(errors="replace")) % 4 == 0
