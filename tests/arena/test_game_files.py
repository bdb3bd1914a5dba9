"""A game in a file gets what an installed one gets, and has a version as a bot does."""

import runpy
import shutil
import sqlite3
from pathlib import Path

import pytest

import sparring
from sparring.arena.bots.specs import parse_bots
from sparring.arena.dispatch import Dispatcher
from sparring.arena.runner import MatchRunner
from sparring.arena.runs.store import Store
from sparring.arena.schedule import match_schedule
from sparring.arena.workers.pools import Processes

RACE = """
    import random
    from dataclasses import dataclass
    from pathlib import Path

    import sparring
    from strides import STRIDES

    GOAL = int(Path(__file__).with_name("goal.txt").read_text())

    @dataclass(frozen=True)
    class Track:
        at: int

    class Racing(sparring.State):
        def __init__(self, at):
            self.at, self.seat, self.out = at, 0, set()

        @property
        def to_move(self):
            return [] if self.out or self.at >= GOAL else [self.seat]

        @property
        def outcome(self):
            losers = self.out or {self.seat}
            if not self.to_move:
                return sparring.Outcome.ranking("goal", [s not in losers for s in (0, 1)])

        def view(self, seat):
            return Track(self.at)

        def play(self, moves):
            self.at, self.seat = self.at + moves[0], 1 - self.seat

        def forfeit(self, seat):
            self.out.add(seat)

    class Race(sparring.Game):
        name, rules_version, players = "race", 1, range(2, 3)

        def setup(self, seed, players):
            return random.Random(seed).randrange(5)

        def start(self, position):
            return Racing(position)

        def legal_moves(self, view):
            return STRIDES

        def view_to_json(self, view):
            return view.at

        def view_from_json(self, data):
            return Track(data)

        def move_from_json(self, data):
            if data not in STRIDES:
                raise sparring.MalformedMoveError("no stride")
            return data
"""
GAME = "games/race.py"


@pytest.fixture(autouse=True)
def _race(write):
    write(GAME, RACE)
    write("games/strides.py", "STRIDES = 1, 2, 3")
    write("games/goal.txt", "21")


def interrupt(db):
    with sqlite3.connect(db) as raw:
        raw.execute("DELETE FROM games WHERE number >= 2")
        raw.execute("UPDATE runs SET finished = 0")
    raw.close()


def test_it_plays_the_same_anywhere_and_bots_see_its_own_classes(write, stored):
    write("bots/strides.py", "FALLBACK = 1")
    bot = write(
        "bots/exact.py",
        """
        import race, strides

        def act(view, game):
            assert isinstance(view, race.Track) and game.legal_moves(view) == (1, 2, 3)
            return (race.GOAL - view.at) % 4 or strides.FALLBACK
        """,
    )
    for game, workers in (GAME, 0), (Path(GAME), 2), (f"{GAME}:Race", 1):
        summary = sparring.match(game, bot, "random", games=20, seed=1, workers=workers)
        assert (summary.game, summary.faults, summary.bots[0].wins) == ("race", (), 20)
    assert stored(1) == stored(2) == stored(3)


@pytest.mark.parametrize("file", ["race.py", "strides.py", "goal.txt"])
def test_resuming_needs_the_same_files(db, stored, file, monkeypatch):
    sparring.match(GAME, "random", "random", games=6, workers=1)
    whole, text = stored(1), (path := Path("games", file).absolute()).read_text()
    interrupt(db)
    monkeypatch.chdir("/")
    path.write_text(text + "\n")
    with pytest.raises(sparring.SparringError, match=rf"game race.py has changed .*\({file}\)"):
        sparring.resume(1)
    path.write_text(text)
    sparring.resume(1, workers=0)
    assert stored(1) == whole


def test_its_games_replay_after_an_edit_and_its_results_outlive_it(write, db, cli):
    summary = sparring.match(GAME, "random", "random", games=4, workers=0)
    write("games/strides.py", "STRIDES = (7,)")
    with Store(db) as store:
        record = store.record(1, 0)
        *_, last = record.replay(store.run(1).plan.load_game())
    assert last.outcome == record.outcome
    shutil.rmtree("games")
    shutil.rmtree(".cache")
    assert sparring.resume(1) == summary
    assert cli("report", 1).exit_code == 0
    assert "race.py has changed or gone" in cli("export", 1, "--format", "replays").stderr


def test_workers_elsewhere_are_sent_its_files(write):
    class Elsewhere(Processes):
        is_local = False

    game = sparring.load_game(GAME)
    runner = MatchRunner(game, parse_bots(game, [write("one.py", "act = lambda v: 1"), "random"]))
    fixture = match_schedule(game, 2).fixture(0, 0)
    with Elsewhere(1) as pool:
        (dispatcher := Dispatcher(runner, pool)).prepare([fixture])
    shutil.rmtree("games")
    with Elsewhere(1) as pool:
        [(result, _)] = Dispatcher(runner, pool, dispatcher.versions).map([fixture])
    assert (result.faults, result.steps > 6) == ([], True)


def test_a_class_from_a_script_plays_but_cannot_be_resumed(db, monkeypatch):
    monkeypatch.syspath_prepend("games")
    race = runpy.run_path(GAME, run_name="a_notebook")["Race"]
    summary = sparring.match(race, lambda view: 1 + view.at % 2, "random", games=4, workers=1)
    assert (summary.faults, sparring.resume(1)) == ((), summary)
    interrupt(db)
    with pytest.raises(sparring.SparringError, match="was a Python class"):
        sparring.resume(1)


def test_a_bot_is_tuned_on_it(write, cli):
    write("bot.py", "def act(view, haste=0.5): return 1 + (haste > 0.5)")
    words = [GAME, "tune", "bot.py", "--against", "random", "--population", 4, "--workers", 1]
    words += ["--state", "state.json", "--generations"]
    assert cli(*words, 1).stdout.startswith("bot.py:haste=")
    write("games/goal.txt", "22")
    assert f"{GAME} (goal.txt) changed" in cli(*words, 2).stderr


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("import random", "import random(", "race.py cannot be loaded"),
        ("(sparring.Game)", "", "no subclass of `sparring.Game`"),
        ("def start(", "def begin(", "Race lacks start"),
        ("self.at + moves[0]", "self.at + moves[1]", "race failed: IndexError"),
        ("    class Race(", "    class Walk(sparring.Game): ...\n    class Race(", None),
    ],
)
def test_a_broken_file_is_explained(write, cli, old, new, message):
    write(GAME, RACE.replace(old, new))
    result = cli("match", GAME, "random", "random", "--games", 2)
    assert message in result.stderr if message else result.exit_code == 0
    assert "runner.py" not in result.stderr


def test_a_search_names_the_part_that_it_lacks(cli):
    assert "mcts needs `Game.sample_state`" in cli("match", GAME, "mcts", "random").stderr
