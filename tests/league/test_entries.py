"""Entries as people hand them in. Nothing here runs one."""

import os
import stat
import unicodedata
import zipfile
from pathlib import Path

import pytest

import sparring
from sparring.arena.bots import entries
from sparring.arena.league.folder import find_entrants


@pytest.fixture
def found(write):
    """Each entrant's BOT and files, or why it is refused."""

    def found():
        game, read = sparring.load_game("bids"), {}
        for entrant in find_entrants(game, Path("class").resolve())[0]:
            try:
                entry = entrant.read(game)
                read[entrant.name] = entry.bot, sorted(entry.files)
            except sparring.SparringError as error:
                read[entrant.name] = str(error)
        return read

    return found


def archive(name, *members, **settings):
    Path("class").mkdir(exist_ok=True)
    with zipfile.ZipFile(f"class/{name}.zip", "w", **settings) as file:
        for member in members:
            file.writestr(member, "pass")


def test_the_shapes_that_work(write, found):
    accents = unicodedata.normalize("NFD", "Zoé Müller")
    for name in (
        "ann.py",
        "Bob.PY",
        "a:b.py",
        f"{accents}/Bot.PY",
        f"{accents}/util/helper.py",
        f"{accents}/__pycache__/helper.pyc",
        f"{accents}/venv/pyvenv.cfg",
        "cat/cat-main/RUN.SH",
        "cat/cat-main/bot.py",
        "cat/cat-main/.git/config",
        "cat/__MACOSX/cat-main/bot.py",
        "cat/README.md",
        "net/model.onnx",
        "net/best.onnx",
        "net/encoder/planes.py",
        "net/checkpoint.safetensors",
        "old.skill",
        "__MACOSX/._ann.py",
        "._ann.py",
        ".git/bot.py",
        "_drafts/bot.py",
        "notes.txt",
    ):
        write(f"class/{name}", "pass")
    archive("dan", "dan/", "dan\\bot.py", "dan/data/a.txt", "__MACOSX/dan/bot.py", "dan/.DS_Store")
    assert found() == {
        "ann": ("./ann.py", ["ann.py"]),
        "Bob": ("./Bob.PY", ["Bob.PY"]),
        "a:b": ("./a_b.py", ["a_b.py"]),
        "Zoé Müller": ("./Bot.PY", ["Bot.PY", "util/helper.py"]),
        "cat": ("./", ["bot.py", "run.sh"]),
        "dan": ("./bot.py", ["bot.py", "data/a.txt"]),
        "net": ("./model.onnx", ["encoder/planes.py", "model.onnx"]),
        "old": ("./old.skill", ["old.skill"]),
    }


def test_the_others_are_refused_by_name(write, found, monkeypatch):
    monkeypatch.setattr(entries, "MAX_BYTES", 1 << 20)
    secret = Path(write("secret.py", "pass")).absolute()
    for name in ("twin.py", "twin/bot.py", "two/a/bot.py", "two/b/bot.py", "misnamed/mine.py"):
        write(f"class/{name}", "pass")
    for name in ("thief", "large", "pipe"):
        write(f"class/{name}/bot.py", "pass")
    Path("class/thief/copy.py").symlink_to("../twin.py")
    Path("class/link.py").symlink_to(secret)
    os.mkfifo("class/fifo.py")
    os.mkfifo("class/pipe/data")
    write("class/large/weights", "0" * (1 << 20))
    write("class/cut.zip", "PK")
    archive("slip", "bot.py", "../out.py")
    archive("long", "bot.py", "x" * 300)
    archive("bzip", "bot.py", compression=zipfile.ZIP_BZIP2)
    (link := zipfile.ZipInfo("copy.py")).external_attr = stat.S_IFLNK << 16
    archive("zipped", "bot.py", link)
    reasons = found()
    assert reasons.pop("pipe") == ("./bot.py", ["bot.py"])
    expected = {
        "twin": "twin/ and twin.py have the same name",
        "two": "several bots: a/bot.py, b/bot.py",
        "misnamed": "no bot.py, run.sh or model, only mine.py",
        "thief": "copy.py is a link",
        "link": "It is a link",
        "fifo": "not a plain file",
        "large": "larger than 1 MB",
        "cut": "damaged",
        "slip": "leads out of it",
        "long": "too long",
        "bzip": "deflate",
        "zipped": "copy.py is a link",
    }
    assert reasons.keys() == expected.keys()
    assert {name: text for name, text in reasons.items() if expected[name] not in text} == {}


def test_of_an_archive_and_its_folder_the_later_counts(write, found, wait_for):
    archive("ann", "bot.py", "packed.txt")
    wait_for(lambda: Path(write("class/ann/bot.py", "")).stat().st_ctime_ns > changed("ann.zip"))
    assert found()["ann"][1] == ["bot.py"]
    wait_for(lambda: os.utime("class/ann.zip") or changed("ann.zip") > changed("ann/bot.py"))
    assert found()["ann"][1] == ["bot.py", "packed.txt"]


def changed(name):
    return Path("class", name).stat().st_ctime_ns


def test_files_that_may_have_been_meant_are_named(write):
    for name in ("ann.java", "bob.py.txt", "_cat.py", "README.md", "standings.html"):
        write(f"class/{name}", "")
    passed_over = ["_cat.py", "ann.java", "bob.py.txt"]
    assert find_entrants(sparring.load_game("bids"), Path("class")) == ([], passed_over)
