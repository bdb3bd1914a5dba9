"""One run is played by one version of each bot, or stops and names the file."""

import os
import shutil
import sqlite3
import sys
from pathlib import Path

import pytest

import sparring
from sparring.arena.bots.specs import parse_bots
from sparring.arena.dispatch import Dispatcher
from sparring.arena.runner import MatchRunner
from sparring.arena.runs.store import Store
from sparring.arena.schedule import match_schedule
from sparring.arena.tuning.state import Settings
from sparring.arena.tuning.tuner import Tuner
from sparring.arena.versions.program_files import program_files
from sparring.arena.workers.pools import Processes, Serial

PROGRAM = """
import json, sys
{top}
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print('{{"protocol": 1}}', flush=True)
    elif message["type"] == "view":
        print(json.dumps({{"step": message["step"], "move": {move}}}), flush=True)
"""


def program(write, top, move):
    return f"cmd:{sys.executable} {write('p/bot.py', PROGRAM.format(top=top, move=move))}"


def play(bot, workers=1, games=4):
    return sparring.match("bids", bot, "dice", games=games, options={"luck": 0}, workers=workers)


@pytest.fixture
def interrupt(db):
    def interrupt(plan="plan"):
        with sqlite3.connect(db) as raw:
            raw.execute("DELETE FROM games WHERE number >= 2")
            raw.execute(f"UPDATE runs SET finished = 0, plan = {plan}")
        raw.close()

    return interrupt


HERE = "from pathlib import Path\nHERE = Path(__file__).parent\n"
READERS = {
    "parts/brain.py": "from parts import brain\ndef act(view): return brain.BID",
    "late.py": "def act(view):\n    import late\n    return late.BID",
    "../common/far.py": HERE + "import sys\nsys.path.append(str(HERE / '../common'))\n"
    "import far\ndef act(view): return far.BID",
    "weights.txt": HERE + "BID = int((HERE / 'weights.txt').read_text()[-1])\n"
    "def act(view): return BID",
    "data/4.bin": HERE + "def act(view):\n"
    "    return int((HERE / f'data/{2 + 2}.bin').read_bytes()[-1:]) if view['step'] else 1",
}


@pytest.mark.parametrize("workers", [0, 1])
@pytest.mark.parametrize("file", READERS)
def test_resuming_is_refused_once_a_file_that_it_used_has_changed(write, interrupt, file, workers):
    write("mine/bot.py", READERS[file])
    write(f"mine/{file}", "BID = 1")
    write("mine/unused.py", "")
    play("mine/bot.py", workers)
    interrupt()
    write(f"mine/{file}", "BID = 9")
    with pytest.raises(sparring.SparringError, match=rf"has changed since it began \({file}\)"):
        sparring.resume(1, workers=workers)
    write(f"mine/{file}", "BID = 1")
    write("mine/unused.py", "# Edited.")
    assert sparring.resume(1, workers=workers).bots[0].stats["total"] == 4


@pytest.mark.parametrize(
    ("source", "file"),
    [
        ("def act(view): return int(open(max(glob.glob('net-*'))).read())", "net-2"),
        ("try: open('trained')\nexcept OSError: pass\ndef act(view): return 1", "trained"),
        ("NET = 'net.onnx'  # Opened by compiled code.\ndef act(view): return 1", "net.onnx"),
    ],
)
def test_a_file_that_appears_or_is_opened_unseen_counts_too(write, interrupt, source, file):
    write("net-1", "1")
    write("net.onnx", "1")
    play(write("bot.py", f"import glob\n{source}"))
    interrupt()
    write(file, "9")
    with pytest.raises(sparring.SparringError, match=rf"bot.py has changed .*\({file}\)"):
        sparring.resume(1, workers=1)


def test_an_edit_within_the_second_is_not_hidden_by_bytecode(write, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    write("bot.py", READERS["late.py"])
    for bid in (1, 9):
        os.utime(write("late.py", f"BID = {bid}"), (1, 1))
        assert play("bot.py").bots[0].stats["total"] == 4 * bid


@pytest.mark.parametrize("workers", [0, 2])
def test_a_bot_that_keeps_a_log_and_a_cache_is_the_same_bot(write, interrupt, workers):
    write("seen.json", "0")
    bot = write(
        "bot.py",
        """
        import atexit, os, pathlib

        def save(name, text):
            pathlib.Path(f"{os.getpid()}.tmp").write_text(text)
            os.replace(f"{os.getpid()}.tmp", name)

        class Bot:
            def start(self, seat): self.seen = int(open("seen.json").read())
            def act(self, view):
                print(view, file=open("moves.txt", "a"))
                return 1
            def finish(self, outcome): save("seen.json", str(self.seen + 1))
        """,
    )
    play(bot, workers, games=40)
    interrupt()
    assert sparring.resume(1, workers=workers).games == 40
    assert int(Path("seen.json").read_text()) > 20


class Elsewhere(Processes):
    """Workers that the caller cannot count on to have its files."""

    is_local = False


def games_of(bot, pool, edit):
    """The first bot's totals, with an edit once the run is under way."""
    game = sparring.load_game("bids", {"luck": 0})
    dispatcher = Dispatcher(MatchRunner(game, parse_bots(game, [bot, "dice"])), pool)
    fixtures = [match_schedule(game, 2).fixture(0, number) for number in range(6)]
    dispatcher.prepare(fixtures)
    results = list(dispatcher.map(fixtures[:2]))
    edit()
    results += dispatcher.map(fixtures[2:])
    assert not any(result.faults for result, _ in results)
    return {result.outcome.stats[result.bots.index(0)]["total"] for result, _ in results}


def test_an_edit_during_a_run_does_not_reach_it(write):
    write("mine/bot.py", READERS["data/4.bin"])
    write("mine/data/4.bin", "1")
    with Processes(1) as pool:
        assert games_of("mine/bot.py", pool, lambda: write("mine/data/4.bin", "9")) == {4}


def test_a_run_stops_where_no_copy_can_stand_in(write):
    path = Path(write("weights.txt", "1")).absolute()
    write("bot.py", f"def act(view): return int(open({str(path)!r}).read())")
    with Processes(1) as pool, pytest.raises(sparring.SparringError, match=r"\(weights.txt\)"):
        games_of("bot.py", pool, lambda: write("weights.txt", "9"))


@pytest.mark.parametrize("file", READERS)
def test_workers_elsewhere_are_sent_the_files_that_it_uses(write, file):
    write("mine/bot.py", READERS[file])
    write(f"mine/{file}", "BID = 1")
    write("mine/secret.txt", "")
    game = sparring.load_game("bids", {"luck": 0})
    specs = parse_bots(game, ["mine/bot.py", "dice"])
    fixtures = [match_schedule(game, 2).fixture(0, number) for number in range(2)]
    with Elsewhere(1) as pool:
        dispatcher = Dispatcher(MatchRunner(game, specs), pool)
        dispatcher.prepare(fixtures)
        list(dispatcher.map(fixtures))
        assert set(specs[0].files) == {"bot.py", file}
    shutil.rmtree("mine")
    shutil.rmtree("common", ignore_errors=True)
    with Elsewhere(1) as pool:
        (result, _), _ = Dispatcher(MatchRunner(game, specs), pool, dispatcher.versions).map(
            fixtures
        )
    assert (result.faults, result.outcome.stats[0]["total"]) == ([], 4)


@pytest.mark.parametrize("file", ["helper.py", "weights.json"])
def test_a_program_is_known_by_the_files_beside_it(write, interrupt, file):
    def make():
        write("p/helper.py", "BID = 1")
        write("p/weights.json", "0")

    make()
    bot = program(write, "from helper import BID\nBID += json.load(open('p/weights.json'))", "BID")
    play(bot)
    interrupt()
    write(f"p/{file}", {"helper.py": "BID = 9", "weights.json": "8"}[file])
    with pytest.raises(sparring.SparringError, match=rf"has changed .*\(p/{file}\)"):
        sparring.resume(1, workers=1)
    make()
    with Processes(1) as pool, pytest.raises(sparring.SparringError, match=rf"\(p/{file}\)"):
        games_of(bot, pool, lambda: write(f"p/{file}", Path(f"p/{file}").read_text() + " "))
    make()
    assert sparring.resume(1, workers=1).bots[0].stats["total"] == 4


def test_a_program_may_write_beside_itself(write, interrupt):
    write("p/moves.txt", "")
    write("p/memory.json", "0")
    top = "import atexit, time\nlog = open('p/moves.txt', 'a')\n"
    top += "atexit.register(lambda: open('p/memory.json', 'w').write(str(time.time())))"
    bot = program(write, top, "print('move', file=log, flush=True) or 1")
    play(bot, games=8)
    interrupt()
    assert sparring.resume(1, workers=1).games == 8


def test_a_program_travels_with_its_files(write):
    write("p/helper.py", "BID = 1")
    game = sparring.load_game("bids", {"luck": 0})
    specs = parse_bots(game, [program(write, "from helper import BID", "BID"), "dice"])
    fixture = match_schedule(game, 2).fixture(0, 0)
    with Elsewhere(1) as pool:
        Dispatcher(runner := MatchRunner(game, specs), pool).prepare([fixture])
        shutil.rmtree("p")
        [((result, _), _)] = pool.map(runner.for_workers("run", "again"), [fixture])
    assert (result.faults, result.outcome.stats[0]["total"]) == ([], 4)


def test_the_files_beside_a_program(write):
    write("p/run.sh", "node main.js")
    write("p/main.js", "require('./lib/deep'); require('./params'); open('run.log', 'net.bin')")
    used = ["p/other.js", "p/lib/deep.js", "p/params.json", "p/net.bin"]
    unused = ["p/run.log", "p/notes.txt", "p/node_modules/x.js", "p/old/main.js", "rival.js"]
    for name in used + unused:
        write(name, "")
    files = program_files(["sh", "p/run.sh"], Path.cwd())
    found = {path.relative_to(Path.cwd()).as_posix() for path in files}
    assert found == {"p/run.sh", "p/main.js", *used}


def test_a_built_in_bot_may_be_another_after_an_upgrade(write, interrupt, launch, monkeypatch):
    import toy_games

    play("dice:skill=1", workers=0)
    interrupt()
    source = Path(toy_games.__file__).read_text()
    write("toy_games.py", source.replace("randrange(10) + self.skill", "randrange(9) + self.skill"))
    _, errors = launch("resume", 1).communicate()
    assert "bot dice:skill=1 has changed since it began (the code of dice)" in errors


def test_a_run_without_digests_of_code_is_checked_by_its_moves(db, interrupt, monkeypatch):
    play("dice:skill=1", workers=0)
    with Store(db) as store:
        assert "the code of dice" in store.run(1).plan.bots[0].identity
    gone = ", ".join(f"'$.bots[{bot}].identity.\"the code of dice\"'" for bot in (0, 1))
    interrupt(f"json_remove(plan, '$.began', {gone})")
    with monkeypatch.context() as patch:
        patch.setattr("toy_games.Dice.act", lambda bot, view: 0)
        with pytest.raises(sparring.SparringError, match=r"\(the code of dice\)"):
            sparring.resume(1, workers=0)
    assert sparring.resume(1, workers=0).games == 4


def test_tuning_keeps_to_one_version_of_a_file_that_the_bot_reads(write):
    write("weights.txt", "1")
    write("bot.py", "def act(view, bid=3): return (bid + int(open('weights.txt').read())) % 10")
    settings = Settings(
        game="bids", bot="bot.py", against=("dice",), sigma=0.2, population=4, only=("bid",)
    )
    with Processes(1) as pool:
        next(Tuner(settings, Path("state.json")).run(pool))
        write("weights.txt", "2")
        with pytest.raises(sparring.UsageError, match=r"bot.py \(weights.txt\) changed"):
            next(Tuner(settings, Path("state.json")).run(pool))
        forced = Tuner(settings, Path("state.json"), force=True)
        next(forced.run(pool))
    assert len(forced.generations) == 1


def test_a_run_with_a_former_name_of_its_games_option_goes_on(interrupt, monkeypatch):
    monkeypatch.setattr(sparring.load_game("bids").Options, "renamed", {"chance": "luck"})
    play("dice:skill=1", workers=0)
    interrupt("replace(plan, 'luck', 'chance')")
    assert sparring.resume(1, workers=0).games == 4
    assert sparring.watch(1, 4).view(0)["total"] == 0


def test_a_run_and_a_tuning_state_with_an_options_former_name_go_on(write, db, interrupt):
    play("dice:skill=1", workers=0)
    interrupt("replace(plan, 'skill', 'knack')")
    assert sparring.resume(1, workers=0).bots[0].name == "dice:knack=1"
    with pytest.raises(sparring.UsageError, match="knack is now called skill"):
        play("dice:knack=1")

    bots = {"bot": "dice:skill=4", "against": ("dice:skill=1",), "only": ("skill",)}
    settings, state = Settings(game="bids", sigma=0.2, population=4, **bots), Path("state.json")
    next(Tuner(settings, state).run(Serial()))
    state.write_text(state.read_text().replace("skill", "knack"))
    next((tuner := Tuner(settings, state)).run(Serial()))
    assert (len(tuner.generations), "knack" in state.read_text()) == (2, False)
