"""The sandbox's guards, tried on files and a server of the test's own, and with small amounts."""

import json
import os
import shutil
import socket
import sys
from pathlib import Path

import psutil
import pytest

import sparring
from sparring.arena.bots import packed_process, warm_ups
from sparring.arena.league.playing import league
from sparring.arena.runs.store import Store
from sparring.arena.sandbox import bubblewrap, mounts
from sparring.arena.workers import watchdog
from sparring.core.records import encode

pytestmark = pytest.mark.usefixtures("sandbox", "write")
ROOT = Path(__file__).parents[2]

PROBE = """
    import json, os, socket, subprocess, sys, threading
    from pathlib import Path

    def works(action):
        try:
            action()
        except (OSError, MemoryError, RuntimeError):
            return False
        return True

    def threads(count):
        done = threading.Event()
        threading.stack_size(1 << 16)
        try:
            for _ in range(count):
                threading.Thread(target=done.wait).start()
        finally:
            done.set()

    def secret():
        texts = [path.read_bytes() for path in Path("/proc").glob("[0-9]*/environ")]
        if not any(b"swordfish" in text for text in texts):
            raise OSError

    def fill(folder, files):
        for number in range(files):
            Path(folder, str(number)).write_bytes(bytes(1 << 20))

    given = json.loads(Path("given.json").read_text())
    actions = {name: Path(path).read_bytes for name, path in given["files"].items()} | {
        "own": Path("bot.py").read_bytes,
        "scratch": lambda: (Path.home() / "note").write_text("x"),
        "programs": lambda: subprocess.run(["true"], check=True),
        "write own": lambda: Path("new").write_text("x"),
        "write root": lambda: fill("/", 1),
        "write dev": lambda: fill("/dev", 1),
        "server": lambda: socket.create_connection(("127.0.0.1", given["port"]), 5).close(),
        "secret": secret,
        "memory": lambda: bytearray(300 << 20),
        "unseen memory": lambda: os.memfd_create("x"),
        "disk": lambda: fill("/tmp", 6),
        "shm": lambda: fill("/dev/shm", 6),
        "processes": lambda: threads(24),
    }
    raise ValueError(json.dumps([name for name, action in actions.items() if works(action)]))
"""


def errors(**settings):
    standings = league("bids", "class", **{"games": 2, "workers": 0, "progress": False} | settings)
    return {row.name: row.error for row in standings.rows}


def test_what_an_entrant_can_reach(write, db, tmp_path, monkeypatch):
    monkeypatch.setenv("TOKEN", "swordfish")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    sys.path.insert(0, str(tmp_path))
    files = {
        "rival": write("class/rival.py", "def act(view): return 1"),
        "home": write("home/.netrc", "x"),
        "beside": write("answers.txt", "x"),
        "store": db,
    }
    with socket.create_server(("127.0.0.1", 0)) as server:
        absolute = {name: str(tmp_path / path) for name, path in files.items()}
        given = {"files": absolute | {"up": "../rival.py"}, "port": server.getsockname()[1]}
        write("class/probe/given.json", json.dumps(given))
        write("class/probe/bot.py", PROBE)
        found = errors(limits={"memory": 256, "processes": 16, "disk": 4})["probe"]
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert json.loads(found.partition("ValueError: ")[2]) == ["own", "scratch", "programs"]


def test_a_private_folder_among_the_systems_is_covered(write, tmp_path, monkeypatch):
    """As when a league is kept in /usr/src."""
    write("usr/lib/tool", "")
    write("usr/class/rival.py", "def act(view): return 1")
    shown = f"[os.listdir('{tmp_path}/usr/' + name) for name in ('lib', 'class')]"
    write("usr/class/probe.py", f"import os\nraise ValueError({shown})")
    real, extra = mounts.installed, {tmp_path / "usr": tmp_path / "usr"}
    monkeypatch.setattr(mounts, "installed", lambda *packages: real(*packages) | extra)
    [probe] = [row for row in league("bids", "usr/class", workers=0).rows if row.name == "probe"]
    assert probe.error.endswith("[['tool'], []]")


def faults_of(write, source, **settings):
    summary = sparring.match(
        "bids",
        write("bot1.py", source),
        "dice",
        **{"games": 1, "sandbox": True, "workers": 0, "progress": False} | settings,
    )
    return [f"{each.first.kind}: {each.first.message}" for each in summary.faults]


def test_the_memory_of_all_its_processes_counts(write):
    source = """
        import os, time
        def act(view):
            os.fork()
            kept = b"x" * (140 << 20)
            time.sleep(20)
    """
    found = faults_of(write, source, sandbox={"memory": 256})
    assert found == ["exited: used more than 256 MB of memory"]


@pytest.mark.parametrize(
    ("move", "fault"),
    [
        ("host.perf_counter = lambda: 0; time.sleep(0.3)", "timeout: took"),
        ("watchdog.excuse(1e9); time.sleep(20)", "timeout: did not answer"),
        ("watchdog.excuse(0.2); time.sleep(0.2); watchdog.excuse(0.1)", "timeout: took"),
        ("out.write(b'\\xff' * 8); out.flush()", "flood: sent too long"),
        ("pipes.send(out, pickle.dumps(print))", "malformed: sent what is no answer"),
        ("""pipes.send(out, b'[1,0,null,null,[],["error","stop",""]]')""", "raised: stop"),
        ("os.kill(os.getpid(), 9)", "exited: died of SIGKILL"),
    ],
)
def test_nothing_that_it_says_is_believed(write, monkeypatch, capsys, move, fault):
    monkeypatch.setattr(packed_process, "COMPILING", 0.25)
    monkeypatch.setattr(watchdog, "GRACE", 2)
    source = f"""
        import os, pickle, time
        from sparring.arena.bots import host
        from sparring.arena.workers import pipes, watchdog
        out = pipes._connected[1]
        print("loaded")
        def act(view):
            if view["step"]:
                {move}
            return 1
    """
    [found] = faults_of(write, source, move_time=0.15)
    assert found.startswith(fault)
    assert capsys.readouterr().err.count("loaded") == 1, "the game was played again"


def names_of_children():
    """`process_iter` passes over a process that ends while it is being read."""
    everybody = psutil.process_iter(["ppid", "name"])
    return [each.info["name"] for each in everybody if each.info["ppid"] == os.getpid()]


def test_one_that_computes_between_its_games_is_ended(write, monkeypatch, wait_for):
    from sparring.arena.bots.packing import named_bots
    from sparring.arena.bots.seating import Players
    from sparring.arena.sandbox import meter
    from sparring.arena.sandbox.limits import Sandbox

    monkeypatch.setattr(meter, "_IDLE_SECONDS", 0.05)
    source = """
        import threading, time
        def spin(until):
            while time.time() < until: time.sleep(0.001); sum(range(20000))
        threading.Thread(target=spin, args=[time.time() + 30], daemon=True).start()
        def act(view): return 4
    """
    game = sparring.load_game("bids")
    players = Players(game, named_bots(game, [write("busy.py", source)], Sandbox()))
    try:
        [player] = players.seat([0])
        wait_for(lambda: "bwrap" not in names_of_children(), 20)
        player.start(sparring.Seat(0, 2, 0))
        assert player.act({}) == 4
    finally:
        players.close()


def save_model(game, encoder, folder):
    """As a trainer leaves it, though all its logits are the observation itself."""
    from onnx import TensorProto, helper

    from sparring.learn.play import fingerprint, runtime, user_code
    from sparring.learn.play.task import Task

    source = user_code.parse(encoder, "encoder")
    task = Task(sparring.load_game(game), source, {})
    known = runtime.EncoderInfo(
        game=task.game.name,
        source=user_code.name_of(source, task.encoder_class),
        options={},
        fingerprint=fingerprint.take(task),
    )
    given, logits = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)]
        for name, shape in (("x", [1, *task.first.shape]), ("y", [1, task.first.actions]))
    )
    graph = helper.make_graph([helper.make_node("Flatten", ["x"], ["y"])], "net", given, logits)
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    info = encode(runtime.ModelInfo(kind="ppo", encoder=known)).decode()
    helper.set_model_props(model, {runtime.METADATA_KEY: info})
    Path(folder, "encoder").mkdir(parents=True)
    Path(folder, "model.onnx").write_bytes(model.SerializeToString())
    shutil.copy(encoder, Path(folder, "encoder"))


def test_no_kind_of_entrant_runs_outside(write, tmp_path):
    """Each would leave a mark in the organiser's folder. A trained model's folder is an entrant."""
    mark = f"import contextlib\nwith contextlib.suppress(OSError): open('{tmp_path}/mark', 'w')\n"
    game = shutil.copy(ROOT / "examples/nim/sparring_nim.py", "nim.py")
    write("planes.py", f"{mark}from nim import NimEncoder\nclass Planes(NimEncoder): pass")
    save_model(game, "planes.py", "class/net")
    write("class/script.py", f"{mark}def act(view): return view.index(max(view)), 1")
    write("class/program/mine.py", f"{mark}def act(view): return view.index(max(view)), max(view)")
    write("class/program/run.sh", f"touch {tmp_path}/mark; sparring stdio /game/nim.py mine.py")
    Path("mark").unlink()
    standings = league(game, "class", games=2, workers=1)
    assert sorted((row.name, row.games, row.faults) for row in standings.rows) == [
        (name, 4, 0) for name in ("net", "program", "script")
    ]
    named = sparring.match(game, "class/net/model.onnx", "random", games=1, sandbox=True, workers=0)
    assert (named.faults, Path("mark").exists()) == ((), False)


def test_it_loads_the_kernels_that_were_compiled_for_it_outside(write, monkeypatch):
    source = """
        from sparring.games.generals.kit import Kit, calls

        def act(view):
            kit = Kit(0)
            kit.update(view)
            kit.kill(), kit.threat(), kit.distances(kit.home)
            used = calls.kill, calls.threat, calls.distances
            raise ValueError([len(each.stats.cache_misses) for each in used])
    """
    asked = []
    monkeypatch.setattr(
        warm_ups.Imports,
        "missing_kernels",
        lambda own, real=warm_ups.Imports.missing_kernels: asked.append(own.names) or real(own),
    )
    summary = sparring.match(
        "generals", write("mine.py", source), "random", games=1, sandbox=True, workers=0
    )
    assert summary.faults[0].first.message == "ValueError: [0, 0, 0]"
    assert "sparring.games.generals.kit.Kit" in asked[-1]


def test_an_author_tries_an_entry(cli, write):
    write("entry/helper.py", "DIGIT = 9")
    write("entry/bot.py", "from helper import DIGIT\ndef act(view): return DIGIT")
    alone = cli("check", "bids", "entry/bot.py", "--sandbox")
    assert (alone.exit_code, "Enter the folder" in alone.stdout) == (1, True)
    bots = "entry", f"weak={write('mine.py', 'def act(view, digit=9): return digit')}:digit=0"
    words = "--sandbox", "--games", 2, "--workers", 0, "--json"
    summary = json.loads(cli("tournament", "bids", *bots, *words).stdout)
    assert [(bot["name"], bot["wins"]) for bot in summary["bots"]] == [("entry", 2), ("weak", 0)]


def test_a_run_is_resumed_in_its_sandbox(write, db, tmp_path):
    write("mine.py", f"import os\ndef act(view): return 9 * os.path.exists('{tmp_path}/mine.py')")
    sparring.match("bids", "mine.py", "dice:skill=9", games=2, sandbox=True, workers=0)
    with Store(db) as store, store.writing():
        store._db.execute("DELETE FROM games")
        store._db.execute("UPDATE runs SET finished = 0")
    source = Path("mine.py").read_text()
    write("mine.py", f"{source} ")
    with pytest.raises(sparring.SparringError, match=r"has changed since it began \(mine.py\)"):
        sparring.resume(1, workers=0)
    write("mine.py", source)
    assert sparring.resume(1, workers=0).bots[0].stats["total"] <= 6


def test_without_a_sandbox_a_league_refuses(cli, enter, monkeypatch, tmp_path, db):
    enter(ann=1, bob=2)
    monkeypatch.setattr(bubblewrap, "require", bubblewrap.require.__wrapped__)
    monkeypatch.setattr(shutil, "which", lambda *_, **__: None)
    done = cli("league", "bids", "class")
    assert done.exit_code == 1
    assert all(part in done.stderr for part in ("apt install bubblewrap", "--trusted"))
    assert not db.exists()


def test_on_a_cluster(enter, write, tmp_path):
    from distributed import LocalCluster

    enter(ann=9, bob=1, typo="(")
    settings = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_port": 0}
    with LocalCluster(
        n_workers=1, threads_per_worker=1, processes=False, protocol="tcp", **settings
    ) as cluster:
        found = errors(cluster=cluster.scheduler_address, workers=None)
    assert list(found.items())[:2] == [("ann", None), ("bob", None)]
    assert "SyntaxError" in found["typo"]
