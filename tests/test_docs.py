"""The manual's examples work, and its links lead somewhere. `make docs` checks the rest."""

import functools
import gc
import os
import re
import sys
from pathlib import Path

import pytest
import uvicorn

import sparring
from sparring.arena.runs.store import Store
from tests.promises.surface import GAMES, shown
from tests.reader import ROOT, Reader, blocks, fetch_the_first_page

README, DOCS = ROOT / "README.md", ROOT / "docs"
PAGES = [README, *sorted(DOCS.rglob("*.md"))]
BY_FILE = {"net", "profile"}  # Users name these bots by their files.
ANY_BOT = "def act(view):\n    return next(iter(view.legal_moves()), None)\n"

# What the examples of each page must print, in this order.
PRINTED = {
    "README": [r"greedy +\d+ +\d+ +\d+", "Elo", r"Game \d, step", "SPRT 0,50"],
    "tutorial": ["The last defence was", "SPRT 0,50", r"third\.py +\d"],
    "writing-bots": [r"mybot\.py +\d", r"Wanderer +\d", "http://127.0.0.1"],
    "rate-a-change": ["Elo", "SPRT 0,10", r"rusher +\d", r"H1 [\d.]+ \d"],
    "review-losses": [r"Game \d, step", r"\{'mybot': \{", "defence", "rusher:"],
    "tune-options": [r"mybot\.py:greed=[\d.]+,size="],
    "use-the-kit": [r"gatherer\.py +\d"],
    "use-the-browser": ["http://127.0.0.1"] * 3,
    "train-a-net": [r"runs/ppo/model\.onnx +\d", "runs/first/model", r"runs/mine/model\.onnx +4 "],
    "learn-from-replays": [r"runs/resnet/model\.onnx +\d", "runs/ppo/model", r"loss was \d"],
    "use-gymnasium": [r"first legal +\d"],
    "evolve-a-net": [r"champion\.json +2 ", r"\[0\.[89]|\[1\.\]"],
    "use-a-cluster-or-gpu": [r"mybot\.py +\d", r"64, 81\]", r"runs/big/model\.onnx"],
    "add-a-game": [r"mcts +\d", r"minimax +\d", "ok +encoder", "miscounted"],
    "run-a-league": [r"ada +", r"grace +|random +"],
    "play-online": ["won|lost", "won|lost"],
    "embed-the-duel-bot": ['"version": ?1', "Lean to", r"0 \[\(0\.0, 1\.7, 0\.0\)"],
    "generals": [r"planner +\d", "metrics#2"],
    "connect4": [r"mcts +\d", "http://127.0.0.1", r"Red wins in \d+ \["],
    "snake": [r"celltree +2 ", r"cautious +2 "],
    "duel": [r"master +\d", r"rival\.toml +\d"],
    "bot-protocols": [r"bot\.js +\d", r"--grid +\d"],
    "planner": [r"planner:level=2 +\d", r"mine\.npz +\d"],
    "replays": ["run-1-game-1", r"\['metrics', 'rusher'\] \["],
}


def has_examples(page):
    return any(language in ("sh", "python") for language, _ in blocks(page))


@pytest.fixture
def reader(write, launch, wait_for, cli, monkeypatch, tmp_path, request):
    """In a folder with the files that the page takes for granted."""
    page = request.getfixturevalue("page")
    text = "".join(code for _, code in blocks(page))
    Path("examples").symlink_to(ROOT / "examples")
    for name in ("mybot.py", "new.py", "old.py"):
        if name in text and not re.search(f"sparring new .* {name}", text):
            write(name, ANY_BOT)
    if "replays/" in text:
        short = {"options": {"max_turns": 150}, "workers": 0, "db": "replays.db"}
        sparring.match("generals", "metrics", "rusher", games=12, seed=1, **short)
        cli("export", 1, "--format", "replays", "--out", "replays", "--db", "replays.db")
        Path("game.gior").hardlink_to(min(Path("replays").iterdir()))
    monkeypatch.setenv(
        "PATH", os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    )
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / ".config"))
    monkeypatch.setattr(uvicorn.Server, "main_loop", fetch_the_first_page)
    monkeypatch.setattr(gc, "freeze", lambda: None)
    if page != README:  # Its example gets real workers. The others save the time to start them.
        monkeypatch.setattr(sparring, "match", functools.partial(sparring.match, workers=0))
    return Reader(launch, wait_for)


@pytest.mark.parametrize("page", [*filter(has_examples, PAGES)], ids=lambda page: page.stem)
def test_a_reader_can_follow_the_page(page, reader, db):
    reader.follow(page)
    rest = reader.output
    for pattern in PRINTED.get(page.stem, []):
        found = re.search(pattern, rest)
        assert found, (pattern, reader.output)
        rest = rest[found.end() :]
    if db.exists():
        with Store(db) as store:
            results = [result for run in store.runs() for result in store.results(run.id)]
        assert [fault for result in results for fault in result.faults] == []
    if failing := reader.names.get("test_it_has_learnt"):  # As its page says, it fails at first.
        with pytest.raises(AssertionError, match=r"^$"):
            failing()


@pytest.mark.parametrize("game", GAMES)
def test_a_games_page_has_the_usual_parts_and_every_option_and_bot(game):
    text = (DOCS / f"games/{game}.md").read_text(encoding="utf-8")
    parts = ["Rules", "Options", "Views and moves", "Bots", "How far it is verified"]
    assert re.findall(r"^## (.*)", text, re.MULTILINE) == parts
    rules = sparring.load_game(game)
    assert {*rules.Options.model_fields, *rules.bots} - shown(f"games/{game}") <= BY_FILE


def test_every_page_is_in_the_index_and_every_link_leads_somewhere():
    index = (DOCS / "index.md").read_text(encoding="utf-8")
    assert [
        page.name for page in DOCS.glob("*/*.md") if f"({page.relative_to(DOCS)})" not in index
    ] == []
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
        for name, anchor in links:
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                anchors = {re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles}
                assert anchor in anchors, (page.name, name, anchor)
