"""Installs Sparring as users do, into an empty environment, and uses it there.

    python tests/installs.py [wheel] [sdist] [git]

It is no pytest file because it downloads the dependencies. `git` installs the last commit.
"""

import json
import os
import re
import shutil
import stat
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
EXTRAS = "torch", "gymnasium", "distributed"

# Each game's strongest bot, and its learned ones.
MATCHES = [
    "generals planner neural resnet mlp --set max_turns=60",
    "generals value transformer --set max_turns=60",
    "connect4 perfect alphazero",
    "snake celltree neat",
    "duel master novice --set rounds=1 --set round_seconds=15",
]

SPAWNED = """
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import sparring


def play(bot):
    return sparring.match("snake", bot, games=2, seed=1, workers=1).games


if __name__ == "__main__":
    multiprocessing.set_start_method("spawn")
    with ProcessPoolExecutor(1) as pool:
        print(play("celltree") + pool.submit(play, "celltree").result())
"""

OWN_GAME = """
import sparring

summary = sparring.match("noughts.py", "minimax", "random", games=4, seed=1, workers=1)
print(summary.games, summary.bots[0].losses)
print("<table" in summary._repr_html_(), "gridPainter" in sparring.watch(summary)._repr_html_())
"""


def build(kind, folder):
    """What to give pip."""
    if kind == "git":
        return f"git+{ROOT.as_uri()}"
    command = [sys.executable, "-m", "hatchling", "build", "-t", kind, "-d", folder / "dist"]
    subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    return next((folder / "dist").iterdir())


def set_writable(folder, writable):
    for path in (folder, *folder.rglob("*")):
        mode = path.stat().st_mode
        path.chmod(mode | stat.S_IWUSR if writable else mode & ~0o222)


class Install:
    def __init__(self, kind, folder):
        self.folder, self.python = folder, folder / "venv/bin/python"
        subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
        pip = [self.python, "-m", "pip", "install", "--quiet", "--no-compile", build(kind, folder)]
        if (done := subprocess.run(pip, cwd=folder, capture_output=True, text=True)).returncode:
            sys.exit(done.stderr[-4000:])
        self.package = next(folder.glob("venv/lib/*/site-packages/sparring"))
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(folder)}
        # Root ignores a missing write permission, unless it gives up that right.
        is_root = os.geteuid() == 0 and shutil.which("setpriv")
        self.prefix = ["setpriv", "--bounding-set=-dac_override"] if is_root else []

    def start(self, *words):
        return subprocess.Popen(
            [*self.prefix, self.python, *words],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self, *words):
        process = self.start(*words)
        out, errors = process.communicate()
        assert process.returncode == 0, f"{words} failed:\n{errors}"
        return out


def check_matches(install):
    for match in MATCHES:
        flags = "--games", "2", "--seed", "1", "--workers", "1", "--json"
        result = json.loads(install.run("-m", "sparring", "match", *match.split(), *flags))
        assert result["games"] >= 2, result
        assert not any(bot["faults"] for bot in result["bots"]), result
    (install.folder / "spawned.py").write_text(SPAWNED)
    assert install.run("spawned.py").strip() == "4"


def check_own_game(install):
    """A game in one file, and the pages that are made from the package's templates."""
    install.run("-m", "sparring", "new-game", "noughts.py")
    assert "FAILED" not in install.run("-m", "sparring", "check", "noughts.py")
    (install.folder / "own.py").write_text(OWN_GAME)
    assert install.run("own.py").split() == ["4", "0", "True", "True"]


def check_app(install):
    with install.start("-m", "sparring", "ui", "--port", "0", "--no-browser") as server:
        try:
            url = re.search(r"http://[\d.:]+", server.stdout.readline())
            assert url, server.stderr.read()
            get = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
            games = {game["name"] for game in json.load(get(f"{url[0]}/api/about"))["games"]}
            assert games == {match.split()[0] for match in MATCHES}, games
            if shutil.which("npm") or os.environ.get("CI"):
                [script] = re.findall(r'src="(/assets/[^"]+\.js)"', get(url[0]).read().decode())
                assert get(url[0] + script).headers.get_content_type() == "text/javascript"
        finally:
            server.terminate()


def check(kind, folder):
    install = Install(kind, folder)
    assert not [name for name in EXTRAS if (install.package.parent / name).exists()]
    files = set(install.package.rglob("*"))
    set_writable(install.package, False)
    try:
        check_matches(install)
        check_own_game(install)
        check_app(install)
    finally:
        set_writable(install.package, True)
    assert set(install.package.rglob("*")) == files, "it wrote into a read-only install"
    print(f"The {kind} installs, plays every game and a file's, and serves the app.", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:  # One for all, so that kernels are compiled once.
        for kind in sys.argv[1:] or ["wheel"]:
            check(kind, Path(home))
            for made in "venv", "dist":
                shutil.rmtree(Path(home, made), ignore_errors=True)
