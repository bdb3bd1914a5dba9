import dataclasses
import json
from pathlib import Path

import numpy as np
import pyarrow
import pytest
from PIL import Image
from pyarrow import parquet

from sparring import SparringError
from sparring.games.generals import Board
from sparring.games.generals.learn.datasets import audit, dataset
from sparring.games.generals.learn.datasets.building import Filters, build
from sparring.games.generals.learn.datasets.dataset import Dataset
from sparring.games.generals.learn.observer import Observer
from sparring.games.generals.replays import Playback, boards, read, write
from sparring.games.generals.replays.playback import checksum


def made(cli, *words):
    result = cli("generals", "dataset", *words, "--json", "--force")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def test_a_stored_game_plays_back_as_the_replay_did(replays, data):
    assert len(data) == sum(len(each.moves) for each in replays)
    for number in range(5):
        ends = [
            Playback(each).run(data.stored(number)[0].turns)
            for each in (replays[number], data.replay(number))
        ]
        assert checksum(ends[0].board) == checksum(ends[1].board)


def test_a_sample_is_exactly_what_a_bot_sees_in_play(replays, data):
    samples, observer, checked = data.trajectory(3, 1), Observer(), 0
    for board in boards(replays[3]):
        observer.see(board.view(1))
        for row in np.flatnonzero(samples.turn == board.turn):
            assert np.array_equal(samples.planes[row], observer.planes())
            assert np.array_equal(samples.mask[row], observer.mask())
            checked += 1
    assert checked == len(samples.turn) > 20


def test_null_moves_rejected_moves_and_duplicates_are_dropped_and_counted(replays, tmp_path):
    game = replays[0]
    home, theirs = game.scenario.generals
    spoilt = [[0, home, home, 0, 0], [0, theirs, theirs ^ 1, 0, 1], *game.moves.tolist()]
    games = dataclasses.replace(game, moves=spoilt), dataclasses.replace(game, id="again")
    summary = build(games, tmp_path / "a").summary()
    assert summary["moves"] == len(game.moves)
    assert summary["dropped_moves"] == {"null": 1, "rejected": 1}
    assert summary["dropped_games"] == {"duplicate": 1}


def test_the_split_is_by_game_and_stays_as_games_come_and_go(replays, data, tmp_path):
    def splits(found):
        return [found.stored(number)[0].split for number in found.games()]

    assert splits(build(replays[:9:-1], tmp_path / "a")) == splits(data)[:9:-1]
    assert splits(build(replays, tmp_path / "b", seed=1)) != splits(data)
    assert (
        sorted(data.games("train") + data.games("validation") + data.games("test")) == data.games()
    )


def test_filters_choose_players_and_games(replays, data, tmp_path):
    def kept(games=replays, **filters):
        found = build(games, tmp_path / "a", Filters(**filters))
        return [found.stored(number)[0] for number in found.games()]

    assert all(g.selected == [each == 1 for each in g.outcomes] for g in kept(winners_only=True))
    assert all(
        g.selected == [each == "rusher" for each in g.names] for g in kept(names=(" Rusher",))
    )
    rated = [dataclasses.replace(replays[0], stars=[80, 60]), replays[1]]
    assert [game.selected for game in kept(rated, min_stars=70)] == [[True, False]]
    lengths = [data.stored(number)[0].turns for number in data.games()]
    middling = [game.turns for game in kept(min_length=90, max_length=150)]
    assert middling == [each for each in lengths if 90 <= each <= 150] != lengths
    with pytest.raises(SparringError, match=r"would be empty.*40 player count"):
        kept(players=3)
    assert len(Dataset(tmp_path / "a").games()) == len(middling)


@pytest.mark.parametrize("as_text", [False, True])
def test_parquet_gives_the_same_games_as_files(cli, replays, as_text):
    Path("files").mkdir()
    rows = []
    for number, replay in enumerate(replays[:3]):
        write(replay, path := Path(f"files/{number}.gioreplay"))
        row = json.loads(path.read_text())
        row["moves"] = [
            list(move.values()) if isinstance(move, dict) else move for move in row["moves"]
        ]
        row["moves"] = [list(map(int, move)) for move in row["moves"]]
        rows.append(
            {k: json.dumps(v) if as_text and isinstance(v, list) else v for k, v in row.items()}
        )
    parquet.write_table(pyarrow.Table.from_pylist(rows), "games.parquet")
    summary = made(cli, "files", "games.parquet")
    assert (summary["games"], summary["dropped_games"]) == (3, {"duplicate": 3})


def test_stored_runs_and_self_play_are_sources(cli):
    small = "--set", "width=8", "--set", "height=8", "--set", "max_turns=60", "--workers", 0
    assert cli("match", "generals", "metrics", "rusher", "--games", 2, *small).exit_code == 0
    assert made(cli, "run:1", "selfplay:expander", "--games", 3, *small)["games"] == 5
    assert Dataset("games.data").stored(4)[0].names == ["expander", "expander"]


def test_a_bad_source_is_named_and_the_rest_is_kept(cli, replays):
    write(replays[0], Path("good.gior"))
    Path("bad.parquet").write_bytes(b"PAR1 and no more")
    result = cli("generals", "dataset", "good.gior", "bad.parquet", "absent.gior")
    assert result.exit_code == 1
    assert "bad.parquet" in result.stderr
    assert "absent.gior" in result.stderr
    assert len(Dataset("games.data").games()) == 1
    assert "--force" in cli("generals", "dataset", "good.gior", "--seed", 1).stderr


def test_a_damaged_or_later_dataset_is_refused(data, tmp_path):
    path, (game, played) = tmp_path / "a", data.stored(0)
    for content in b"", b"words", data.path.read_bytes()[:-300]:
        path.write_bytes(content)
        with pytest.raises(SparringError, match="damaged, or is not a dataset"):
            Dataset(path)
    dataset.save(path, dataset.Header(), [game], [played + 10_000])
    with pytest.raises(SparringError, match="damaged"):
        Dataset(path)
    dataset.save(path, dataset.Header(version=2), [game], [played])
    with pytest.raises(SparringError, match="version 2"):
        Dataset(path)


def test_the_audit_counts_an_illegal_sample_and_draws_any(cli, data):
    assert f"Invalid: 0 of {len(data):,}" in cli("generals", "audit", data.path).stdout
    game, played = data.stored(0)
    played = played.copy()
    played[np.flatnonzero(played[:, 0] >= 0)[-1], 0] = 8 * game.scenario.mountains[0]
    dataset.save(Path("wrong.data"), dataset.Header(), [game], [played])
    result = cli("generals", "audit", "wrong.data", "--json")
    assert (result.exit_code, json.loads(result.stdout)["invalid"]) == (1, 1)

    shown = json.loads(cli("generals", "audit", data.path, "--sample", 70, "--json").stdout)
    sample = data.sample(70)
    assert sample.move in sample.view.legal_moves(halves=True)
    assert shown["action"] == sample.action
    assert Image.open(shown["picture"]).width > 1000
    assert "no sample" in cli("generals", "audit", data.path, "--sample", len(data)).stderr


def test_every_move_of_real_games_of_all_kinds_is_legal_in_its_view(replay_sets, tmp_path):
    found = build(read(replay_sets / "mixed", on_error=lambda _: None), tmp_path / "a")
    checked, invalid = np.sum(list(audit.check(found)), 0)
    assert (checked, invalid) == (len(found), 0)
    assert max(Board(found.stored(each)[0].scenario).players for each in found.games()) > 2
