"""Finished games: their frames, their files, and going on from the middle."""

import gzip
import json

import pytest

from sparring.games.generals import replays
from sparring.games.generals.game import Generals
from sparring.games.generals.replays.formats import MAX_BYTES
from sparring.games.generals.web.adapter import GeneralsAdapter
from tests.web.helpers import MAP, unpack

RECORD = {
    **{"version": 1, "game": "bids", "rules_version": 1, "position": {}, "steps": []},
    **{"forfeits": [], "outcome": {"reason": "", "scores": [], "places": [], "stats": []}},
}


def planes(position):
    return position.owner.ravel().tolist(), position.army.ravel().tolist()


def test_the_frames_hold_every_board_and_every_view(lane, files, tmp_path):
    app, [replay] = lane(), replays.read(files / "lane.json")
    source = app.api("uploads?name=lane", json.dumps(MAP).encode())["source"]
    shown = app.api(f"replays/{source}")
    assert (shown["names"], shown["length"]) == (MAP["usernames"], 24)
    assert (shown["outcome"]["reason"], shown["outcome"]["scores"]) == ("capture", [1, 0])
    for query, seen in (("", lambda board: board), ("?seat=1", lambda board: board.view(1))):
        frames = [frame[:2] for frame in unpack(app.api(f"replays/{source}/frames{query}"))]
        assert frames == [planes(seen(board)) for board in replays.boards(replay)]
    assert "no seat 2" in app.refusal(f"replays/{source}/frames?seat=2")[1]

    (tmp_path / "again.gior").write_bytes(app.api(f"replays/{source}/file"))
    [again] = replays.read(tmp_path / "again.gior")
    assert (again.names, again.moves.tolist()) == (replay.names, replay.moves.tolist())
    asked = {"step": 24, "seat": 0, "bot": "random"}
    assert "over by then" in app.refusal(f"replays/{source}/take-over", asked)[1]


def test_in_a_file_teammates_share_a_place_and_the_winner_comes_first(tmp_path):
    """Player 0 takes a general, and then surrenders."""
    for teams, scores, places in (
        (None, (0, 0, 1), (2, 3, 1)),
        ([1, 2, 2], (0, 1, 1), (2, 1, 1)),
    ):
        game = MAP | {"usernames": [*"abc"], "stars": None, "generals": [0, 4, 14], "teams": teams}
        (file := tmp_path / "three.json").write_text(json.dumps(game | {"afks": [[0, 30]]}))
        outcome = GeneralsAdapter(Generals, {}).read(file).outcome
        assert (outcome.reason, outcome.scores, outcome.places) == ("surrender", scores, places)


def test_real_replays_end_as_they_did_and_can_be_taken_over_anywhere(replay_sets):
    adapter, lines = (
        GeneralsAdapter(Generals, {}),
        (replay_sets / "mixed.expected.jsonl").read_text(),
    )
    for expected in map(json.loads, lines.splitlines()[::3]):
        replay = adapter.read(replay_sets / "mixed" / expected["file"])
        frames = list(unpack(replay.frames(None)))
        assert (len(frames) - 1, frames[-1][2]) == (expected["half_turns"], expected["land"])
        match = replay.resume(step := replay.length * 2 // 3)
        assert (match.frame(None)["owner"], match.frame(None)["army"]) == frames[step][:2]
        assert len(match.record().steps) == step


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"Dear diary", "replay"),
        (json.dumps(MAP).encode()[:-30], "JSON"),
        (json.dumps(MAP | {"generals": [0, 400]}).encode(), "400"),
        (json.dumps(RECORD).encode(), "damaged"),
        (json.dumps(RECORD | {"game": "trap.py"}).encode(), "--game"),
        (gzip.compress(bytes(1 << 20), 1) * 65, "64 MB"),
    ],
    ids=["empty", "text", "cut", "off the map", "bad record", "unknown game", "huge inside"],
)
def test_a_bad_upload_is_refused_with_its_cause(serve, content, cause):
    status, error = serve(game="generals").refusal("uploads", content)
    assert status == 400
    assert cause in error
    assert "upload" not in error  # The temporary file's name means nothing to the user.


def test_an_upload_that_is_too_large_is_refused_unread(serve):
    refusal = serve(game="generals").refusal("uploads", b"", Content_Length=str(MAX_BYTES + 1))
    assert refusal == (413, "The file is larger than 64 MB.")
