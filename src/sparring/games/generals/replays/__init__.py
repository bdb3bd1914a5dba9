"""Reading, writing and playing back the game's replay files."""

from sparring.games.generals.replays.playback import Playback, boards, checksum
from sparring.games.generals.replays.reading import ReplayError, read
from sparring.games.generals.replays.replay import Replay
from sparring.games.generals.replays.writing import LossWarning, write

__all__ = [
    "LossWarning",
    "Playback",
    "Replay",
    "ReplayError",
    "boards",
    "checksum",
    "read",
    "write",
]
