"""The last release, as a peer and as an opponent. It is taken from this repository's history.

    python benchmarks/release.py BOT

plays a built-in generals.io bot in JSON lines, from whichever Sparring is on the Python path.
"""

import io
import json
import pkgutil
import shlex
import subprocess
import sys
import tarfile
from pathlib import Path

import platformdirs

REVISION = "b5594ef"


def source(revision: str = REVISION) -> Path:
    """Its `src` folder, which is exported on first use."""
    repository = Path(__file__).parent
    commit = subprocess.check_output(["git", "rev-parse", revision], cwd=repository, text=True)
    folder = platformdirs.user_cache_path("sparring") / "peers" / commit.strip()
    if not (folder / "ready").exists():
        archive = subprocess.check_output(
            ["git", "archive", revision, "src"], cwd=repository.parent
        )
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
        (folder / "ready").touch()
    return folder / "src"


def python() -> list[str]:
    """The start of a command that imports the release in place of this checkout."""
    return ["env", f"PYTHONPATH={source()}", sys.executable]


def bot(name: str) -> str:
    """A BOT for a match. It is started once beforehand, so that its kernels are compiled."""
    command = [*python(), __file__, name]
    subprocess.run(command, input=b"", check=True)
    return f"released=cmd:{shlex.join(command)}"


def serve(name: str) -> None:
    import sparring

    game = sparring.load_game("generals")
    player = pkgutil.resolve_name(game.bots[name])()
    player.start(sparring.Seat(0, 2, 0))
    player.act(game.start(game.setup(0, 2)).view(0))
    for message in map(json.loads, sys.stdin):
        match message:
            case {"type": "hello", "protocol": protocol}:
                print(json.dumps({"protocol": protocol}), flush=True)
            case {"type": "start", "seat": seat, "players": players, "seed": seed}:
                player.start(sparring.Seat(seat, players, seed))
            case {"type": "view", "step": step, "view": view}:
                move = game.move_to_json(player.act(game.view_from_json(view)))
                print(json.dumps({"step": step, "move": move}), flush=True)


if __name__ == "__main__":
    serve(sys.argv[1])
