import bz2
import gzip
import io
import json
import lzma
import tarfile
import tracemalloc
import zipfile
from pathlib import Path

import pytest
from xopen import xopen

from sparring.games.generals.replays import ReplayError, lzstring, read
from tests.generals.replays.samples import (
    GAME,
    as_array,
    as_gior,
    as_gioreplay,
    as_object,
    contents,
)

PRETTY = json.dumps(GAME, indent=2, ensure_ascii=False)
CLUTTER = {
    "__MACOSX/games/._a.gior": b"\0\5\26\7",
    "games/.DS_Store": b"\0\0\0\1Bud1",
    "games/README.md": b"# Games",
    "readme": b"Games",
}


@pytest.fixture
def load(tmp_path):
    """Read a file with these bytes. Returns its games and its errors."""

    def load(data, name="GAME.JSON"):
        (tmp_path / name).write_bytes(data)
        errors = []
        return list(read(tmp_path / name, on_error=errors.append)), errors

    return load


def tarred(files):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return out.getvalue()


def zstd_compressed(data):
    out = io.BytesIO()
    with xopen(out, "wb", threads=0, format="zst") as file:
        file.write(data)
    return out.getvalue()


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", compression) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return out.getvalue()


def test_a_game_reads_as_written(load):
    [game], _ = load(as_object(afks=[[1, 30]]))
    assert (game.id, game.names, game.stars) == ("tiny", ["Zoë", "🙂 [b]"], [70, None])
    assert (game.moves.tolist(), game.afks.tolist()) == (GAME["moves"], [[1, 30]])
    assert (game.scenario.width, game.scenario.generals, game.scenario.cities) == (3, [0, 2], [4])


SPELLINGS = {
    "gioreplay": as_gioreplay,
    "array": as_array,
    "gior": as_gior,
    "surplus slots": lambda: as_array(*[None] * 26, "later"),
    "surplus keys": lambda: as_object(type="1v1"),
    "escaped": lambda: json.dumps(GAME).encode(),
    "pretty": PRETTY.encode,
    "crlf": lambda: ("\r\n " + PRETTY.replace("\n", "\r\n") + "\r\n").encode(),
    "bom": lambda: PRETTY.encode("utf-8-sig"),
    "utf-16": lambda: PRETTY.encode("utf-16"),
    "utf-16-be": lambda: PRETTY.encode("utf-16-be"),
    "gzip": lambda: gzip.compress(as_object()),
    "gzipped gior": lambda: gzip.compress(as_gior()),
    "booleans": lambda: as_array(moves=[[*m[:3], False, m[4]] for m in GAME["moves"]]),
    "null halves": lambda: as_gioreplay(moves=[[*m[:3], None, m[4]] for m in GAME["moves"]]),
    "floats": lambda: as_object(mapWidth=3.0, moves=[[*m[:4], m[4] + 0.0] for m in GAME["moves"]]),
    "null afks": lambda: as_array(afks=None),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_each_spelling_reads_like_the_clean_file(load, spelling):
    games, errors = load(SPELLINGS[spelling]())
    assert not errors
    assert list(map(contents, games)) == list(map(contents, load(as_object())[0]))


def test_half_an_emoji_does_not_spoil_a_file(load):
    slots = [*(GAME | {"usernames": ["a\ud83d", "\\ud83d🙂"]}).values()]
    for data in (
        json.dumps(slots).encode(),
        lzstring.compress(json.dumps(slots, ensure_ascii=False)),
    ):
        assert load(data)[0][0].names == ["a\ufffd", "\\ud83d🙂"]


REFUSALS = {
    "empty": (lambda: b"", "empty"),
    "blank": (lambda: b"\r\n", "empty"),
    "cut json": (lambda: as_object()[:-30], "cut off"),
    "cut gior": (lambda: as_gior()[:-30], "cut off"),
    "cut gzip": (lambda: gzip.compress(as_object())[:-30], "cut off"),
    "cut letter": (lambda: '{"id": "ë'.encode()[:-1], "cut off"),
    "windows-1252": (lambda: '{"id": "Zoë"}'.encode("cp1252"), "not saved as UTF-8"),
    "spoilt gzip": (lambda: gzip.compress(b"")[:10] + b"\xff" * 40, "damaged"),
    "spoilt zstd": (lambda: zstd_compressed(as_object())[:4] + b"\xff" * 40, "damaged"),
    "cut zip": (lambda: zipped({"a": as_object()})[:-30], "cut off"),
    "picture": (lambda: b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a generals.io replay"),
    "web page": (lambda: b"<html>403</html>", "not a generals.io replay"),
    "other json": (lambda: b'{"name": "x"}', "not a generals.io replay"),
    "deep json": (
        lambda: b'{"a":' + b"[" * 100_000 + b"]" * 100_000 + b"}",
        "not a generals.io replay",
    ),
    "wrong type": (lambda: as_array(mapWidth="wide"), "mapWidth"),
    "general": (lambda: as_object(generals=[0, 6]), "general is on tile 6, off the 3×2 map"),
    "city": (lambda: as_gior(cities=[-1]), "city is on tile -1"),
    "mountain": (lambda: as_array(mountains=[10**30]), "mountain is on tile"),
    "garrisons": (lambda: as_object(cityArmies=[]), "1 cities but 0 garrisons"),
    "names": (lambda: as_object(usernames=["a"]), "1 names for 2 generals"),
    "teams": (lambda: as_object(teams=[1, 1, 2]), "3 teams for 2 players"),
    "too wide": (lambda: as_object(mapWidth=129), "1 to 128"),
    "vast": (lambda: as_object(mapWidth=10**9, mapHeight=10**9), "1 to 128"),
    "mover": (lambda: as_object(moves=[[2, 0, 1, 0, 4]]), "move is by player 2"),
    "leaver": (lambda: as_object(afks=[[-1, 4]]), "AFK entry is by player -1"),
    "short move": (lambda: as_object(moves=[[0, 0, 1, 0], [4, 0, 0, 1, 0, 4]]), "moves[0]"),
    "flat moves": (lambda: as_object(moves=[0, 0, 1, 0, 4]), "moves[0]"),
    "late move": (lambda: as_object(moves=[[0, 0, 1, 0, 2**32]]), "moves[0][4]"),
    "strongholds": (lambda: as_gior(*[None] * 21, [6], [20]), "stronghold is on tile 6"),
    "modifier": (lambda: as_gior(*[None] * 8, [12]), "Modifier 12"),
    "future": (lambda: as_object(version=21), "version 21"),
    "no games": (lambda: zipped(CLUTTER), "no replays"),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_a_refusal_names_the_file_and_the_cause(load, case):
    make, cause = REFUSALS[case]
    games, [error] = load(make())
    assert not games
    assert "GAME.JSON: " in str(error)
    assert cause in error.cause


@pytest.mark.parametrize("name", ["game.gz", "game.xz", "game"])
def test_a_name_says_nothing_of_the_compression(load, name):
    for data in as_object(), gzip.compress(as_object()):
        assert [game.id for game in load(data, name)[0]] == ["tiny"]


def test_without_a_handler_an_error_is_raised(tmp_path):
    with pytest.raises(ReplayError, match=r"absent\.gior: No such file"):
        next(read(tmp_path / "absent.gior"))


ARCHIVES = {
    "zip": zipped,
    "tar": tarred,
    "tar.gz": lambda files: gzip.compress(tarred(files)),
    "tar.bz2": lambda files: bz2.compress(tarred(files)),
    "tar.xz": lambda files: lzma.compress(tarred(files)),
    "tar.zst": lambda files: zstd_compressed(tarred(files)),
    "zip in tar": lambda files: tarred({"./inner.zip": zipped(files)}),
}


@pytest.mark.parametrize("kind", ARCHIVES)
def test_an_archive_passes_over_clutter_and_reads_past_a_bad_file(load, kind):
    files = {"games/a.gior": as_gior(id="a"), "games/bad.gior": as_gior()[:20]}
    files |= CLUTTER | {"games/b.json.gz": gzip.compress(as_object(id="b"))}
    games, [error] = load(ARCHIVES[kind](files), "archive")
    assert [game.id for game in games] == ["a", "b"]
    assert error.file.endswith("games/bad.gior")


def test_a_folder_is_read_in_order_of_name_and_never_in_circles(tmp_path):
    files = CLUTTER | {"games/b": as_gior(id="b"), "a.zip": zipped({"x": as_array(id="a")})}
    for name, data in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    (tmp_path / "games" / "loop").symlink_to(tmp_path)
    assert [Path(game.file).relative_to(tmp_path) for game in read(tmp_path)] == [
        Path("a.zip/x"),
        Path("games/b"),
    ]


@pytest.mark.parametrize("length", [2048, 2100, 2600])
def test_a_cut_archive_gives_its_whole_games_and_an_error(load, length):
    games, errors = load(tarred({name: as_object(id=name) for name in "abc"})[:length])
    assert [game.id for game in games] == ["a", "b"]
    assert errors
    assert all("cut off" in error.cause for error in errors)


def peak_megabytes(work):
    tracemalloc.start()
    try:
        return work(), tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()


def ever_longer_phrases():
    """A `.gior` of 20 kB whose every code repeats the last phrase and one more character."""
    numbers = [(0, 2), (ord("["), 8), *((code, code.bit_length()) for code in range(4, 13_000))]
    bits = "".join(f"{value:0{width}b}"[::-1] for value, width in numbers)
    bits += "0" * (-len(bits) % 16)
    return int(bits, 2).to_bytes(len(bits) // 8)


OVERSIZED = {
    "plain": lambda data: data,
    "gzip": lambda data: gzip.compress(data, 1),
    "zip": lambda data: zipped({"a": data}),
    "tar": lambda data: gzip.compress(tarred({"a": data}), 1),
    "gior": lambda data: ever_longer_phrases(),
}


@pytest.mark.parametrize("kind", OVERSIZED)
def test_an_oversized_game_is_refused_without_being_held(load, kind):
    data = OVERSIZED[kind](b"[" + b" " * (65 << 20))
    load(as_gior())  # Loads the kernels.
    (_, [error]), peak = peak_megabytes(lambda: load(data))
    assert "more than 64 MB" in error.cause
    assert peak < 16


def test_a_long_game_under_the_limit_is_read(load):
    [game], _ = load(gzip.compress(as_object(moves=[[0, 0, 1, 0, 5]] * 400_000), 1))
    assert game.moves.shape == (400_000, 5)


def test_memory_does_not_grow_with_the_games_in_an_archive(tmp_path):
    def peak(games):
        path = tmp_path / f"{games}.tar.gz"
        path.write_bytes(gzip.compress(tarred({str(n): as_object() for n in range(games)}), 1))
        count, megabytes = peak_megabytes(lambda: sum(1 for _ in read(path)))
        assert count == games
        return megabytes

    assert peak(1500) + 0.25 > peak(3000)
