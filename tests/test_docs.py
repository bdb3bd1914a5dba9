import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import sparring
from sparring import neat

ROOT = Path(__file__).parents[1]
README, DOCS = ROOT / "README.md", ROOT / "docs"
PAGES = sorted(DOCS.rglob("*.md"))


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def test_the_example_runs_as_a_script(tmp_path):
    [code] = blocks(README, "python")
    script = tmp_path / "example.py"
    script.write_text(code, encoding="utf-8")
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert re.search(r"greedy +\d+ +\d+ +\d+", done.stdout)
    assert "Elo" in done.stdout


def test_every_page_is_listed_and_every_link_leads_somewhere():
    assert all(
        f"({page.relative_to(ROOT)})" in README.read_text(encoding="utf-8") for page in PAGES
    )
    for page in [README, *PAGES]:
        links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
        for name, anchor in links:
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                anchors = {re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles}
                assert anchor in anchors, (page.name, name, anchor)


@pytest.mark.parametrize(
    ("page", "printed"),
    [
        ("games/connect4", r"Red wins in \d+ \["),
        ("games/snake", r"cautious +2 "),
        ("guides/evolve-a-net", r"\[0\.[89]|\[1\.\]"),
        ("games/duel", r"^0 \[\(0\.0, 1\.7, 0\.0\)"),
        ("guides/train-a-net", r"runs/mine/model.onnx +4 "),
        ("guides/use-gymnasium", r"\A\Z"),
        ("guides/add-a-game", r"minimax +\d+ +0 "),
    ],
)
def test_a_pages_example_runs(write, capsys, page, printed):
    examples = blocks(DOCS / f"{page}.md", "python")
    assert examples
    for number, code in enumerate(examples):
        runpy.run_path(write(f"example{number}.py", code), run_name="__main__")
    assert re.search(printed, capsys.readouterr().out)


def test_the_kits_examples_play(write):
    for number, code in enumerate(blocks(DOCS / "guides/use-the-kit.md", "python")):
        bot, options = str(write(f"bot{number}.py", code)), {"max_turns": 120}
        summary = sparring.match("generals", bot, "random", games=1, workers=0, options=options)
        ours = summary.to_json()["bots"][0]
        assert ours["faults"] == ours["stats"]["discarded"] == 0
        assert ours["stats"]["land"] > 15


def test_the_table_of_neats_settings_is_whole():
    page = (DOCS / "guides/evolve-a-net.md").read_text(encoding="utf-8")
    for name, field in neat.Settings.model_fields.items():
        assert re.search(rf"\| `{name}` \| .* \| {re.escape(field.description)} \|", page), name


def test_the_tutorial(write, launch):
    """Its commands in order, with less work and on free ports."""
    page = DOCS / "start/tutorial.md"
    for name, code in zip(("second.py", "third.py"), blocks(page, "python"), strict=True):
        write(name, code)
    text = "".join(blocks(page, "sh"))
    for large, small in {
        "--games 200": "--games 12 --set max_turns=100",
        "--games 20\n": "--games 2 --set max_turns=200\n",
        "--games 100 --seed 1": "--games 2 --set max_turns=200 --workers 0 --seed 1",
        "0,50 --seed 1": "0,50 --games 2 --set max_turns=120 --workers 0",
        "--minutes 5": "--steps 3 --threads 1",
        "--speed 4": "--speed 32 --port 0",
        "sparring ui": "sparring ui --no-browser --port 0",
    }.items():
        assert large in text
        text = text.replace(large, small)
    shown, address = [], None
    for line in text.splitlines():
        words = shlex.split(line)[1:]
        process = launch(*words, *(["--server", address] if "connect" in words else []))
        if "--port" in words:
            address = re.search(r"http://[\d.:]+", process.stdout.readline())[0]
        else:
            out, errors = process.communicate()
            assert process.returncode == 0, (line, errors)
            shown.append(out)
    assert "The last defence was" in "".join(shown)
    assert "SPRT 0,50" in "".join(shown)
    assert Path("net/curves.png").exists()
    assert re.search(r"won|lost", shown[-1])
