import json
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from sparring.games.generals.picture import draw
from sparring.games.generals.replays import boards, read
from tests.generals.replays.samples import as_gior, as_object, contents


@pytest.fixture
def run(cli):
    """Run the command in a folder that holds `game.gior`. Returns its status and its output."""
    Path("game.gior").write_bytes(as_gior())

    def run(arguments):
        result = cli("generals", "replay", *arguments.split())
        return result.exit_code, result.stdout, result.stderr

    return run


def test_json_has_a_line_a_game_and_a_bad_file_does_not_stop_the_rest(run):
    Path("cut.gior").write_bytes(as_gior()[:40])
    status, out, _ = run("cut.gior absent game.gior --json")
    cut, absent, game = map(json.loads, out.splitlines())
    assert status == 1
    assert cut == {"file": "cut.gior", "error": "The compressed data is cut off."}
    assert absent == {"file": "absent", "error": "No such file or directory."}
    expected = {"file": "game.gior", "half_turns": 12, "winners": [0], "land": [4, 0]}
    expected |= {"army": [10, 0], "checksum": zlib.crc32(b"0,0,0,-2,-1,0|2,1,4,0,40,3")}
    assert {key: game[key] for key in expected} == expected


def test_a_game_with_strongholds_is_played_with_a_warning(run):
    Path("odd").write_bytes(as_gior(*[None] * 21, [1], [20], version=19))
    status, out, err = run("odd")
    assert (status, "won by capture" in out) == (0, True)
    assert "odd: Its strongholds are played as ordinary tiles" in err


def test_a_name_stays_text(run):
    Path("odd").write_bytes(as_object(usernames=["🙂 [b]\x1b[2J\n", "b"]))
    line = "odd: 2 players on 3×2, 12 half-turns, 🙂 [b]\\x1b[2J\\n (0) won by capture.\n"
    assert run("odd")[:2] == (0, line)


def test_the_board_or_a_view_at_a_half_turn(run):
    assert run("game.gior --at 11")[1].splitlines()[2:4] == ["A1 a5  B1", "#  40c b5"]
    assert run("game.gior --at 0 --player 1")[1].splitlines()[2:4] == ["? .   B1", "% 40c ."]
    assert json.loads(run("game.gior --at 999 --json")[1])["at"] == 12
    assert "no player 5" in run("game.gior --at 1 --player 5")[2]


def test_converting_replaces_nothing_unasked(run):
    assert run("game.gior --out copy.gioreplay")[0] == 0
    assert contents(next(read("copy.gioreplay"))) == contents(next(read("game.gior")))
    Path("swamp").write_bytes(as_object(id="other", swamps=[5]))
    before = Path("copy.gioreplay").read_bytes()
    status, _, err = run("swamp --out copy.gioreplay")
    assert (status, "--force" in err, Path("copy.gioreplay").read_bytes()) == (1, True, before)
    status, _, err = run("swamp --out copy.gioreplay --force")
    assert (status, "no place for swamps" in err) == (0, True)


def test_many_games_go_to_a_folder_under_names_of_their_own(run):
    Path("game.json").write_bytes(as_object(id="../second"))
    assert run("game.gior game.json --format gior --out new/folder")[0] == 0
    saved = {Path(game.file).name: game.id for game in read("new/folder")}
    assert saved == {"game.gior": "tiny", "game-2.gior": "../second"}
    status, _, err = run("game.gior game.json --out one.gior --force")
    assert (status, "holds one game" in err, next(read("one.gior")).id) == (1, True, "tiny")


def test_a_gif_shows_every_board(run):
    assert run("game.gior --out game.gif")[0] == 0
    with Image.open("game.gif") as gif:
        assert gif.n_frames == 13
        for board in boards(next(read("game.gior"))):
            gif.seek(board.turn)
            shown, drawn = np.asarray(gif.convert("RGB"), int), np.asarray(draw(board, tile=28))
            assert np.abs(shown - drawn).max() < 48
    run("game.gior --out short.gif --every 5 --player 1")
    with Image.open("short.gif") as gif:
        assert gif.n_frames == 4


@pytest.mark.parametrize(
    "flags", ["--out a.png", "--out a.gif --format gior", "--player 0", "--at -1"]
)
def test_a_wrong_call(run, flags):
    assert run(f"game.gior {flags}")[:2] == (2, "")
