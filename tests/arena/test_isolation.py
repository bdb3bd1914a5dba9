"""Nothing that a user's bot does to its interpreter reaches another bot, or the referee."""

import os
import random
import sys
from pathlib import Path

import pytest

import sparring

everywhere = pytest.mark.parametrize("workers", [0, 1])


def play(*bots, workers, games=4):
    """Each bot's mean total over four steps, and its faults."""
    summary = sparring.match(
        "bids", *bots, games=games, seed=1, options={"luck": 0}, workers=workers
    )
    return [(bot.stats["total"], bot.faults) for bot in summary.bots]


IMPORTS = {
    "brain.py": "def act(view):\n    import brain\n    return brain.BID",
    "lib/brain.py": "import sys, pathlib\n"
    "sys.path.insert(0, str(pathlib.Path(__file__).parent / 'lib'))\n"
    "import brain\ndef act(view): return brain.BID",
    "parts/brain.py": "def act(view):\n    from parts import brain\n    return brain.BID",
}


@everywhere
@pytest.mark.parametrize("helper", IMPORTS)
def test_two_versions_each_import_their_own(write, workers, helper):
    for folder, bid in (("new", 9), ("old", 1)):
        write(f"{folder}/bot.py", IMPORTS[helper])
        write(f"{folder}/{helper}", f"BID = {bid}")
    assert play("new/bot.py", "old/bot.py", workers=workers) == [(36, 0), (4, 0)]
    assert "brain" not in sys.modules


@everywhere
def test_a_bot_that_lacks_its_helper_does_not_run_on_its_opponents(write, monkeypatch, workers):
    write("brain.py", "BID = 9")
    monkeypatch.syspath_prepend(Path.cwd())  # As `python -m sparring` and scripts do.
    bots = [write(name, IMPORTS["brain.py"]) for name in ("bot.py", "old/bot.py")]
    assert [faults for _, faults in play(*bots, workers=workers)] == [0, 4]


@everywhere
def test_a_bot_keeps_its_dice_its_folder_and_its_environment(write, monkeypatch, workers):
    monkeypatch.setenv("SPARRING_USER_ID", "secret")
    write("bid.txt", "3")
    careful = write(
        "careful.py",
        """
        import os, random, sys
        import numpy as np

        def act(view):
            assert not {"SPARRING_USER_ID", "MEDDLED"} & set(os.environ)
            assert "meddled" not in sys.path
            return int(open("bid.txt").read()) + random.randrange(3) + int(np.random.randint(3))
        """,
    )
    meddler = write(
        "meddler.py",
        """
        import os, random, sys
        import numpy as np

        def act(view):
            random.seed(0)
            np.random.seed(0)
            os.chdir("/")
            os.environ["MEDDLED"] = "1"
            sys.path.append("meddled")
            assert os.getcwd() == "/"
            return 0
        """,
    )
    before = Path.cwd(), dict(os.environ), sys.path[:], random.getstate()
    disturbed, _ = play(careful, meddler, workers=workers, games=20)
    assert (Path.cwd(), dict(os.environ), sys.path, random.getstate()) == before
    assert disturbed == play(careful, lambda view: 0, workers=workers, games=20)[0]
    assert (16 < disturbed[0] < 24, disturbed[1]) == (True, 0)


@everywhere
def test_two_careless_bots_do_not_roll_the_same_dice(write, workers):
    bot = write("bot.py", "import random\ndef act(view): return random.randrange(10)")
    first, second = play(bot, bot, workers=workers, games=9)
    assert first != second


def test_a_program_inherits_no_user_id(write, monkeypatch):
    monkeypatch.setenv("SPARRING_USER_ID", "secret")
    write("bot.sh", 'echo "[$SPARRING_USER_ID]"')
    with pytest.raises(sparring.SparringError, match=r"sent '\[\]'"):
        play("cmd:sh bot.sh", "dice", workers=0)


@pytest.mark.parametrize(
    ("deed", "refusal"),
    [
        ("colorsys.lowest = lambda: 0", r"replaces colorsys\.lowest"),
        ("threading.Timer(1, int).start()", "leaves a thread running"),
    ],
)
def test_one_process_refuses_what_it_cannot_keep_apart(write, monkeypatch, deed, refusal):
    monkeypatch.setattr("colorsys.lowest", lambda: 5, raising=False)
    write("a.py", f"import colorsys, threading\n{deed}\ndef act(view): return 1")
    write("b.py", "import colorsys\ndef act(view): return getattr(colorsys, 'lowest', lambda: 5)()")
    assert play("a.py", "b.py", workers=1) == [(4, 0), (20, 0)]
    with pytest.raises(sparring.UsageError, match=f"a.py {refusal}.*--workers 1"):
        play("a.py", "b.py", workers=0)


def test_one_process_refuses_a_patch_in_a_later_game(write, monkeypatch):
    monkeypatch.setattr("colorsys.lowest", None, raising=False)
    source = """
        moves = []

        def act(view):
            if len(moves) == 20:
                __import__("colorsys").lowest = act
            return moves.append(view) or 1
    """
    with pytest.raises(sparring.UsageError, match=r"a\.py replaces colorsys\.lowest"):
        play(write("a.py", source), write("b.py", "def act(view): return 2"), workers=0, games=20)


def test_a_bot_ends_in_good_order_and_is_loaded_once(write):
    bot = write(
        "bot.py",
        """
        import atexit

        log = open("log.txt", "a")
        log.write("loaded ")
        atexit.register(lambda: log.write("left") and log.close())

        def act(view): return 1
        """,
    )
    play(bot, "dice", workers=1, games=40)
    assert Path("log.txt").read_text() == "loaded left"


def test_a_bot_that_is_killed_from_outside_does_not_lose_for_it(write):
    bot = write(
        "bot.py",
        """
        import os

        def act(view):
            if view["step"] == 2 and not os.path.exists("killed"):
                open("killed", "w").close()
                os.kill(os.getpid(), 9)
            return 9
        """,
    )
    assert play(bot, "dice", workers=1)[0] == (36, 0)


def test_processes_are_started_afresh_where_they_cannot_be_forked(write, monkeypatch):
    write("sitecustomize.py", "import sparring.arena.bots.fork_server as f\nf.AVAILABLE = False")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(Path.cwd()), os.environ["PYTHONPATH"]]))
    source = (
        "import psutil\ndef act(v): return 9 * ('bots.host' in str(psutil.Process().cmdline()))"
    )
    assert play(write("bot.py", source), "dice", workers=1)[0] == (36, 0)
