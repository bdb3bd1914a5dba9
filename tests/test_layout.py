"""What import-linter cannot say: no circles, and no game that the rest cannot do without."""

import graphlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import grimp

import sparring

PACKAGE = Path(sparring.__file__).parent
GAMES = "generals", "connect4", "snake", "duel"


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph("sparring", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) > 100


def test_nothing_outside_the_games_names_one_as_a_value():
    quoted = re.compile(rf"""["']({"|".join(GAMES)})["']|sparring\.games\.\w""")
    files = [path for path in PACKAGE.rglob("*.py") if not path.is_relative_to(PACKAGE / "games")]
    assert len(files) > 100
    assert [path.name for path in files if quoted.search(path.read_text("utf-8"))] == []


def test_the_rest_works_without_our_games(write):
    shutil.copytree(PACKAGE, "sparring", ignore=shutil.ignore_patterns("__pycache__", "static"))
    for game in GAMES:
        shutil.rmtree(f"sparring/games/{game}")
    # Found first, it stands for an installation without their entry points.
    write("sparring-1.dist-info/METADATA", "Name: sparring\nVersion: 1")
    environment = {**os.environ, "PYTHONPATH": str(Path.cwd())}
    for words in (
        "-m sparring --help",
        "-m sparring new-game mine.py",
        "-m sparring match mine.py random random --games 2",
        "-m sparring report 1",
        "-c __import__('sparring.envs');__import__('sparring.web.serve')",
    ):
        done = subprocess.run(
            [sys.executable, *words.split()], env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        assert "connect4" not in done.stdout
