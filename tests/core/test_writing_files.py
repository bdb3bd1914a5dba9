import os
import stat
import threading
from pathlib import Path

import pytest

from sparring.core.errors import SparringError
from sparring.core.files import replacing
from sparring.core.privacy import public_names, without_paths


def put(path, content=b"new"):
    with replacing(Path(path)) as file:
        file.write(content)


@pytest.mark.parametrize("exists", [True, False])
def test_a_symbolic_link_is_written_through(write, exists):
    write("far/target" if exists else "far/other", "old")
    Path("link").symlink_to("far/target")
    put("link")
    assert (Path("link").is_symlink(), Path("far/target").read_text()) == (True, "new")


def test_a_file_keeps_its_mode_and_its_other_names(write):
    for name in "alone", "linked":
        Path(write(name, "the old text")).chmod(0o750)
    os.link("linked", "twin")
    with Path("alone").open() as reader:
        put("alone")
        assert reader.read() == "the old text"  # It was replaced in one step.
    put("linked")
    for path in map(Path, ("alone", "linked", "twin")):
        assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("new", 0o750)


def test_a_read_only_file_is_refused(write):
    Path(write("kept", "old")).chmod(0o444)
    with pytest.raises(SparringError, match="read-only"):
        put("kept")
    assert Path("kept").read_text() == "old"


def test_a_failure_leaves_the_old_file_whole(write):
    os.link(write("linked", "old"), "twin")
    for name in write("alone", "old"), "linked":
        with pytest.raises(ZeroDivisionError), replacing(Path(name)) as file:
            file.writelines(b"half" * (1 // n) for n in (1, 0))
    assert {path.name: path.read_text() for path in Path().iterdir()} == dict.fromkeys(
        ("alone", "linked", "twin"), "old"
    )


def test_a_pipe_stays_a_pipe(write):
    os.mkfifo("pipe")
    got = []
    reader = threading.Thread(target=lambda: got.append(Path("pipe").read_bytes()), daemon=True)
    reader.start()
    put("pipe")
    reader.join(10)
    assert (got, Path("pipe").is_fifo()) == ([b"new"], True)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("/home/ann/bots/bot.py:Class", "…/bot.py:Class"),
        ("/home/Ann O'Neil/my bots/bot.py is bad", "…/bot.py is bad"),
        ("No such file: '/home/ann, b/w (1).npz'", "No such file: '…/w (1).npz'"),
        ("cmd:/opt/env/bin/node /home/ann/bot.js", "cmd:…/node …/bot.js"),
        ("net:file=/a/b.onnx,book=/c/d", "net:file=…/b.onnx,book=…/d"),
        ('{"file":"/a/b.npz","n":1}', '{"file":"…/b.npz","n":1}'),
        ("from 'x' (/usr/lib/x.py)", "from 'x' (…/x.py)"),
        ("/a/b.txt has 3/4 of it", "…/b.txt has 3/4 of it"),
        (r"C:\Users\Ann Lee\bot.py and 'D:\\x\\y.py'", "…/bot.py and '…/y.py'"),
        (r"\\server\share\bot.py", "…/bot.py"),
        ("file:///home/ann/x.db", "file:…/x.db"),
    ],
)
def test_absolute_paths_are_cut_to_their_name(text, shown):
    assert without_paths(text) == shown


@pytest.mark.parametrize(
    "text",
    [
        "new/bot.py",
        "../a/b.py",
        "~/b.py",
        "1 / 2",
        "type(s) for /: 'a'",
        "<b>x</b>",
        "…/a (1)/b",
        "https://a.org/b/c",
    ],
)
def test_other_slashes_stay(text):
    assert without_paths(text) == text


def test_public_names_stay_distinct():
    names = ["/home/ann/new/bot.py", "/home/ann/old/bot.py", "/home/ann/x.py", "bot.py"]
    assert public_names(names) == ["…/new/bot.py", "…/old/bot.py", "…/x.py", "bot.py"]
