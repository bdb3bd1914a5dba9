import json
import random
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparring.core.errors import SparringError
from sparring.games.generals.replays import read, write
from sparring.games.generals.replays.lzstring import TooLongError, compress, decompress
from tests.generals.replays.samples import GAME, as_object

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)
TESTS = Path(__file__).parents[2]
SCRIPT = """
const lz = require("lz-string");
const [texts, packed] = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify([
  texts.map((text) => Buffer.from(lz.compressToUint8Array(text)).toString("hex")),
  packed.map((hex) => lz.decompressFromUint8Array(Buffer.from(hex, "hex"))),
]));
"""


def reference(texts, packed):
    if not (shutil.which("node") and (TESTS / "node_modules" / "lz-string").is_dir()):
        pytest.skip("This needs Node, and `npm install` in tests/.")
    job = json.dumps([texts, [data.hex() for data in packed]]).encode()
    done = subprocess.run(["node", "-e", SCRIPT], input=job, cwd=TESTS, capture_output=True)
    assert done.returncode == 0, done.stderr
    hexes, unpacked = json.loads(done.stdout)
    return list(map(bytes.fromhex, hexes)), unpacked


def test_npm_lz_string_makes_the_same_bytes_and_reads_ours():
    rng = random.Random(1)
    texts = ["", "a", "aaaaaaa", "abababab", "\0\0ÿĀ\uffff", "🙂🙂 \ud83d alone"]
    for alphabet in ("ab", "[],0123456789", "aé中🙂", [chr(unit) for unit in range(3000)]):
        texts += ["".join(rng.choices(alphabet, k=size)) for size in (*range(1, 40), 60_000)]
    ours = list(map(compress, texts))
    theirs, unpacked = reference(texts, ours)
    assert ours == theirs
    assert unpacked == texts
    assert [decompress(data, 10**6) for data in theirs] == texts


def test_npm_lz_string_reads_a_written_replay(tmp_path):
    (tmp_path / "in").write_bytes(as_object())
    write(next(read(tmp_path / "in")), tmp_path / "out.gior")
    _, [text] = reference([], [(tmp_path / "out.gior").read_bytes()])
    assert json.loads(text)[:13] == list(GAME.values())


@seeded
@given(st.text() | st.text("ab", max_size=500))
def test_text_survives(text):
    assert decompress(compress(text), 10**6) == text


@seeded
@given(st.binary(max_size=400))
def test_any_bytes_give_bounded_text_or_an_error(data):
    try:
        text = decompress(data, 500)
    except SparringError:
        text = ""
    assert len(text) <= 500


def test_a_cut_anywhere_is_noticed():
    data = compress(as_object().decode())
    for length in range(len(data) - 2):  # The last two bytes can be padding.
        with pytest.raises(SparringError, match="cut off"):
            decompress(data[:length], 10**6)


def test_the_limit_is_exact():
    data = compress("x" * 1000)
    assert len(decompress(data, 1000)) == 1000
    with pytest.raises(TooLongError):
        decompress(data, 999)
