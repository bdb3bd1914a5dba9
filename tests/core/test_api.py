import subprocess
import sys

import pytest

import sparring
from sparring.core.text import one_line, printable


def test_every_public_name_resolves():
    assert [getattr(sparring, name).__name__ for name in sparring.__all__] == sparring.__all__
    assert not hasattr(sparring, "referee")


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        (["--help"], {"numba", "numpy"}),
        (["match", "--help"], {"numba", "numpy"}),
        (["generals", "--help"], {"numba"}),
        (["match", "bids", "dice", "dice", "--games", "2"], {"scipy", "matplotlib", "distributed"}),
    ],
)
def test_commands_import_only_what_they_need(words, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "sparring", *words]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & unwanted


def test_text_cannot_steer_a_terminal():
    assert printable("a\x1b[2J\r\nb\u202e\udcff é") == "a\\x1b[2J\nb\\u202e\\udcff é"
    assert one_line("a\nb") == "a\\nb"


@pytest.mark.parametrize(
    ("points", "sides", "scores", "places"),
    [
        ([3, 5, 3], (), (0, 1, 0), (2, 1, 2)),
        ([4, 4], (), (0.5, 0.5), (1, 1)),
        ([1, 2, 2, 0], (0, 1, 0, 1), (1, 0, 1, 0), (1, 2, 1, 2)),
    ],
)
def test_an_outcome_ranks_sides_by_their_points(points, sides, scores, places):
    outcome = sparring.Outcome.ranking("end", points, sides)
    assert (outcome.scores, outcome.places) == (scores, places)
