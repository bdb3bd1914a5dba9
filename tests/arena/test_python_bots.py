"""Users' Python files: finding the bot, and surviving whatever it does."""

from pathlib import Path

import pytest

import sparring
from sparring.arena.bots import fork_server
from sparring.arena.runs.store import Store


def totals(*bots, **settings):
    """What each bot bids in all, over four steps."""
    summary = sparring.match("solo", *bots, games=1, options={"luck": 0}, workers=0, **settings)
    assert not summary.faults
    return [bot.stats["best"] for bot in summary.bots]


def test_a_file_holds_a_function_or_a_class(write):
    write("a.py", "from random import choice\ndef helper(): pass\ndef act(view): return 1")
    write("b.py", "def play(view): return 2\ndef _private(): pass")
    write(
        "c d.PY",
        """
        from dataclasses import dataclass
        from sparring import Bot

        @dataclass
        class Mine(Bot):
            bid: "int" = 3
            def act(self, view): return self.bid

        if __name__ == "__main__":
            raise SystemExit
        """,
    )
    assert totals("a.py", Path("b.py"), "c d.PY", "c d.PY:Mine", "c d.PY:bid=4") == [
        4,
        8,
        12,
        12,
        16,
    ]


def test_options_take_the_types_of_their_parameters(write):
    write(
        "bot.py",
        """
        import sparring

        class Plain:
            def __init__(self, bid=1, double=False, word="a", rate: float | None = None):
                assert (word, rate) in {("a", None), ("1,2", 0.5)}
                self.bid = bid * (2 if double else 1)
            def act(self, view): return self.bid

        class Typed:
            class Options(sparring.Options):
                bid: int = 5
            def __init__(self, options): self.bid = options.bid
            def act(self, view): return self.bid

        def function(view, bid=0): return bid
        """,
    )
    bots = ["Plain:bid=3,double=false,word=1,2,rate=0.5", "Plain:double=yes", "Typed:bid=6"]
    assert totals(*(f"bot.py:{bot}" for bot in [*bots, "function:bid=7"])) == [12, 8, 24, 28]
    for bot, message in [
        ("", "several bots. Name one: bot.py:Plain or bot.py:Typed"),
        (":Plian", "Did you mean 'Plain'"),
        (":Plain:bod=1", "Did you mean 'bid'"),
        (":Typed:bid=x", "option bid=x"),
    ]:
        with pytest.raises(sparring.UsageError, match=message):
            totals(f"bot.py{bot}")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_loads(write, encoding):
    write("helper.py", "BID = 2")
    text = "import helper\r\ndef act(view):\r\n\treturn len('café') + helper.BID\r\n"
    Path("bot.py").write_bytes(text.encode(encoding))
    assert totals("bot.py") == [24]


def test_two_versions_keep_their_own_modules_and_globals(write):
    for folder, bid in (("old", 1), ("new", 2)):
        write(f"{folder}/tuning/__init__.py", "from tuning.values import BID")
        write(f"{folder}/tuning/values.py", f"BID = {bid}")
        write(f"{folder}/bot.py", "import tuning\ndef act(view): return tuning.BID")
    write("count.py", "n = 0\ndef act(view):\n    global n\n    n += 1\n    return n")
    assert totals("old/bot.py", "new/bot.py", "count.py", "count.py") == [4, 8, 10, 10]


def test_a_model_file_goes_to_the_bot_that_reads_it(write):
    assert totals(write("best.skill", "9")) == [36]


MISDEEDS = {
    "raise ValueError('bad')": ("raised", "ValueError: bad", 'bot.py", line 6, in act'),
    "raise KeyboardInterrupt": ("raised", "KeyboardInterrupt", "line 6"),
    "input()": ("raised", "EOFError", "input()"),
    "sys.exit(4)": ("exited", "called exit(4)", "sys.exit(4)"),
    "print('last words'); os._exit(5)": ("exited", "exited with status 5", "last words"),
    "ctypes.string_at(0)": ("exited", "died of SIGSEGV", 'bot.py", line 6 in act'),
    "os.kill(os.getpid(), 9)": ("exited", "died of SIGKILL", ""),
    "while True: pass": ("timeout", "did not answer in time", 'bot.py", line 6 in act'),
    "sum(range(10**12))": ("timeout", "did not answer in time", "line 6"),  # Holds the GIL.
    "time.sleep(0.6)": ("timeout", "with 0.5 s allowed", ""),
    "while True: print('spam' * 999)": ("flood", "over 1 MB", "spam"),
    "return 'north'": ("malformed", "not 'north'", ""),
    "return 10": ("illegal", "10 is not a digit", ""),
}


@pytest.mark.parametrize("misdeed", MISDEEDS)
def test_a_misdeed_loses_one_game_and_the_run_goes_on(write, db, capfd, misdeed):
    write(
        "bot.py",
        f"""
        import ctypes, os, sys, time

        def act(view):
            print("thinking")
            if view["seat"] == 0 and view["step"] == 2:
                {misdeed}
            return 9
        """,
    )
    summary = sparring.match("bids", "bot.py", lambda view: 0, games=2, move_time=0.5, workers=1)
    assert [(bot.wins, bot.losses, bot.faults) for bot in summary.bots] == [(1, 1, 1), (1, 1, 0)]
    with Store(db) as store:
        (result, record), _ = store.games(1)
    (fault,) = result.faults
    kind, message, detail = MISDEEDS[misdeed]
    assert (fault.seat, fault.step, fault.kind) == (0, 2, kind)
    assert message in fault.message
    assert detail in fault.detail
    assert "referee" not in fault.detail
    assert (record.steps, record.forfeits) == ([[9, 0], [9, 0]], [(2, 0)])
    assert message in str(summary)
    printed = capfd.readouterr()
    assert (printed.out, "thinking" in printed.err, len(printed.err) < 20_000) == ("", True, True)


@pytest.mark.parametrize("game", ["bids", "turns"])
def test_the_others_play_on_and_nobody_is_asked_twice(stored, game):
    class Counting:
        def start(self, seat):
            self.calls = 0

        def act(self, view):
            self.calls += 1
            return self.calls

    bots = Counting, lambda view: 1 // 0, lambda view: 10, Counting
    summary = sparring.match(game, *bots, games=1, options={"luck": 0}, workers=0)
    assert [bot.faults for bot in summary.bots] == [0, 1, 1, 0]
    ((*_, record),) = stored(1)
    *_, last = record.replay(sparring.load_game(game))
    assert last.outcome == record.outcome
    assert last.totals == [10, 0, 0, 10]


def test_two_bots_may_take_the_worker_down_in_one_game(write):
    write("bot.py", "import os\ndef act(view): os._exit(1)\n")
    summary = sparring.match("bids", "bot.py", "bot.py", "dice", games=1, workers=1)
    assert [(bot.wins, bot.faults) for bot in summary.bots] == [(0, 1), (0, 1), (1, 0)]


@pytest.mark.parametrize("misdeed", ["1 / 0", "os._exit(1)"])
@pytest.mark.parametrize(("hook", "wins"), [("start", 0), ("finish", 1)])
def test_a_failing_hook_is_a_fault(write, hook, wins, misdeed):
    write("bot.py", f"import os\nclass B:\n def act(s, v): return 9\n def {hook}(s, _): {misdeed}")
    bot, _ = sparring.match("bids", "bot.py", lambda view: 0, games=1, workers=1).bots
    assert (bot.wins, bot.faults) == (wins, 1)


def test_a_crash_counts_even_if_the_game_goes_another_way_the_second_time(write):
    write("crasher.py", "import os\ndef act(v): return 9 if v['step'] < 3 else os._exit(1)")
    write(
        "moody.py",
        """
        from pathlib import Path

        def act(view):
            if view["step"] == 0:
                Path("played").touch(exist_ok=False)
            return 0
        """,
    )
    crasher, _ = sparring.match("bids", "crasher.py", "moody.py", games=1, workers=1).bots
    assert (crasher.wins, crasher.faults) == (0, 1)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def act(view)\n    return 1", "SyntaxError"),
        ("import no_such_module", "No module named 'no_such_module'"),
        ("import sparring; sparring.match('solo', 'bot.py')", "loading it starts a match"),
        ("import os; os._exit(7)", "exited with status 7"),
        ("class Bot:\n def __init__(self, x): pass\n def act(self, v): pass", "argument: 'x'"),
    ],
)
def test_a_bot_that_cannot_start_stops_the_run_before_it_begins(write, db, source, message):
    with pytest.raises(sparring.SparringError, match=f"(?s)bot.py cannot start.*{message}"):
        sparring.tournament("bids", "dice", "dice", write("bot.py", source), workers=1)
    with Store(db) as store:
        assert store.runs() == []


def test_starting_up_and_compiling_are_not_move_time(write):
    write(
        "bot.py",
        """
        import time
        import numba
        from numba.extending import overload

        def nine(): ...

        @overload(nine)
        def slow_to_compile():
            time.sleep(1.2)
            return lambda: 9

        kernel = numba.njit(lambda: nine())

        class Bot:
            def __init__(self):
                time.sleep(0.6)
                self.ready = False

            def act(self, view):
                if not self.ready:
                    time.sleep(0.6)
                    self.ready = True
                return kernel() if view["step"] == 2 else 0
        """,
    )
    summary = sparring.match("solo", "bot.py", games=2, move_time=0.5, options={"luck": 0})
    assert (summary.faults, summary.bots[0].stats["mean_total"]) == ((), 9)


def test_a_built_in_bot_is_held_to_the_move_time_too():
    summary = sparring.match("solo", "dice:nap=0.02", games=1, move_time=0.01, workers=0)
    assert summary.faults[0].first.kind == "timeout"


@pytest.mark.skipif(not fork_server.AVAILABLE, reason="Only Linux has the fork server.")
def test_a_bots_process_is_a_fork_that_has_never_held_a_seed_or_an_opponent(write):
    source = """
        import gc, psutil

        def act(view):
            gc.unfreeze()
            held = {type(each).__name__ for each in gc.get_objects()}
            assert held & {"Auditor", "MatchRunner", "Fixture", "WarmUp"} == {"Auditor"}
            assert "workers.worker" in str(psutil.Process().cmdline())
            return 1
    """
    assert not sparring.match("bids", write("bot.py", source), "dice", games=1, workers=1).faults


def test_a_library_that_is_patched_in_a_later_game_is_noticed(write, monkeypatch):
    monkeypatch.setattr("colorsys.lowest", 5, raising=False)
    source = """
        import colorsys, itertools

        moves = itertools.count()

        def act(view):
            if next(moves) == 13:
                colorsys.lowest = act
            return 1
    """
    bots = write("a.py", source), write("b.py", "def act(view): return 1")
    with pytest.raises(sparring.UsageError, match=r"a.py replaces colorsys\.lowest"):
        sparring.match("bids", *bots, games=4, workers=0)
