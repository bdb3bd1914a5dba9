"""Every recorded game must play as it does on the official engine."""

import itertools
import json
import lzma
import zlib
from pathlib import Path

import pytest

from sparring.games.generals import wire
from sparring.games.generals.replays import Playback, boards, checksum, read
from tests.generals.replays.view_checksums import view_checksums


def with_expected(folder, name):
    """Each game of a set, with what is expected of it. None may be missing on either side."""
    if name == "ladder":
        games = "ladder.tar.xz"
        text = lzma.decompress((folder / "ladder.expected.jsonl.xz").read_bytes())
    else:
        games = name if (folder / name).is_dir() else f"{name}.tar.xz"
        text = (folder / f"{name}.expected.jsonl").read_bytes()
    expected = {line["file"]: line for line in map(json.loads, text.splitlines())}
    for replay in read(folder / games):
        yield replay, expected.pop(Path(replay.file).name)
    assert not expected


def result(replay, expected):
    playback = Playback(replay)
    sums = {turn: checksum(playback.run(int(turn)).board) for turn in expected["crc"]}
    board = playback.run().board
    found = {
        "file": Path(replay.file).name,
        "version": replay.scenario.version,
        "half_turns": board.turn,
        "end": playback.end,
        "winners": board.winners,
        "ranking": board.ranking,
        "deaths": board.deaths,
        "captures": [list(capture) for capture in board.captures],
        "trades": playback.trades,
        "land": board.total_land.tolist(),
        "army": board.total_army.tolist(),
        "moves": len(replay.moves),
        "moves_rejected": playback.moves_rejected,
        "moves_after_end": playback.moves_unread,
        "crc": sums,
    }
    if "views" in expected:
        found["views"] = view_checksums(replay, expected["views"])
    return found


@pytest.mark.parametrize(
    ("name", "games"),
    [("mixed", 75), ("made", 1_241), ("made-19", 90), ("ladder", 17_979)],
)
def test_results_boards_and_views_match_the_official_engine(replay_sets, name, games):
    count = 0
    for replay, expected in with_expected(replay_sets, name):
        assert result(replay, expected) == expected
        count += 1
    assert count == games


def test_the_public_views_and_diffs_give_the_same_checksums(replay_sets):
    games = (pair for pair in with_expected(replay_sets, "made") if pair[1]["half_turns"] < 200)
    for replay, expected in itertools.islice(games, 60):
        players = range(replay.scenario.players)
        sums, sent = [0 for _ in players], [(None, None) for _ in players]
        for board in itertools.islice(boards(replay), 1, None):
            order = board._planes.cities[: board._planes.head["cities"]]
            for player in players:
                view = board.view(player)
                lists = wire.to_flat(view), order[view.cities.flat[order]].tolist()
                parts = [*map(wire.diff, sent[player], lists), view.generals.tolist()]
                text = "|".join(",".join(map(str, part)) for part in parts) + "\n"
                sums[player], sent[player] = zlib.crc32(text.encode(), sums[player]), lists
        assert sums == expected["views"][str(board.turn)], replay.file


def test_a_real_game_in_which_everybody_dies_ends_without_a_winner(replay_sets):
    everybody = (r for r in read(replay_sets / "ladder.tar.xz") if r.id == "gYuJ09p9C")
    playback = Playback(next(everybody)).run()
    assert (playback.end, playback.board.winners) == ("all_dead", [])
