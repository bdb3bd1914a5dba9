"""A game under the competition's rules, as a replay and as a dataset, opens in every release."""

from pathlib import Path

from sparring.games.generals.learn.datasets.dataset import Dataset
from sparring.games.generals.replays import Playback, checksum, read

FROZEN = Path(__file__).with_name("formats-1")


def test_both_play_to_the_same_end():
    for replay in (
        *read(FROZEN / "competition.gior"),
        Dataset(FROZEN / "competition.data").replay(0),
    ):
        playback = Playback(replay).run()
        board = playback.board
        assert (board.rules, board.turn, board.winners) == ("competition", 539, [0])
        assert (checksum(board), len(replay.moves)) == (2761625142, 1028)
        assert board.cities.sum() == 13 + 1  # The castles, and the fallen general.
