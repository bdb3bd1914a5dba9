"""What a release stored opens in every later one.

`formats-1` holds a sample of each format at version 1. Never change or remake those files: for a
new version, add a folder, and keep these tests passing.
"""

import contextlib
import json
import shutil
import sqlite3
from pathlib import Path

import numpy as np
import pytest

import sparring
from sparring import neat
from sparring.arena.league.standings import standings
from sparring.arena.league.state import League, kept_files
from sparring.arena.runs.store import Store
from sparring.games.connect4 import Position, Solver
from sparring.games.connect4.score_table import ScoreTable
from sparring.games.duel.bots.profile import load_profile
from sparring.games.duel.weapons import load_weapons
from sparring.games.generals.bots.planner.select import ranker
from sparring.games.generals.kit.belief import model
from sparring.games.generals.learn.datasets.dataset import Dataset
from sparring.games.generals.learn.planner import selfplay
from sparring.games.generals.online.addresses import Address
from sparring.games.generals.online.client import accounts
from sparring.games.generals.puzzles import suite
from sparring.learn.harness import checkpoint, curves

FROZEN = Path(__file__).with_name("formats-1")
QUICK = "--threads", 1, "--workers", 0, "--test-games", 0
ROUNDS = "--start mlp/model.onnx --against random --side 7 --games 2 --max-turns 20 --batch 32"


@pytest.fixture(autouse=True)
def _copies(write):
    shutil.copytree(FROZEN, ".", dirs_exist_ok=True)


@pytest.mark.parametrize(
    ("run", "game", "games", "steps"),
    [(1, "generals", 2, 66), (2, "connect4", 2, 8), (3, "snake", 4, 45), (4, "duel", 2, 360)],
)
def test_a_store_gives_its_results_and_replays_its_games(cli, run, game, games, steps):
    summary = json.loads(cli("resume", run, "--db", "runs.db", "--json").stdout)
    assert (summary["game"], summary["games"]) == (game, games)
    assert summary["mean_length"] == pytest.approx(steps, abs=0.5)
    with Store("runs.db") as store:
        records = [record for _, record in store.games(run)]
    assert len(records) == games
    for record in records:
        *_, end = record.replay(sparring.load_game(game))
        assert end.outcome == record.outcome


def test_a_store_of_version_1_stays_so_until_it_is_written_to(cli, write):
    def version():
        with contextlib.closing(sqlite3.connect("runs.db")) as db:
            return db.execute("PRAGMA user_version").fetchone()[0]

    before = cli("export", 1, "--db", "runs.db", "--format", "jsonl").stdout
    with Store("runs.db") as store:
        assert (League.all_in(store), version()) == ([], 1)
    write("club/notes.txt", "")
    words = "--anchor", "random", "--anchor", "dice", "--trusted", "--workers", 0, "--json"
    played = json.loads(cli("league", "bids", "club", "--db", "runs.db", *words).stdout)
    assert (played["played"], played["run"] > 4, version()) == (20, True, 2)
    assert cli("export", 1, "--db", "runs.db", "--format", "jsonl").stdout == before != ""


def test_a_league_gives_its_standings_and_its_entrants():
    shutil.copy(FROZEN.with_name("formats-2") / "league.db", ".")
    with Store("league.db", create=False) as store:
        [league] = League.all_in(store)
        rows = [(row.name, row.version, row.games) for row in standings(store, league).rows]
        files = kept_files(store, league.versions[0].manifest)
    assert sorted(rows[:3]) == [("ann", 2, 4), ("bob", 1, 4), ("random", 1, 4)]
    assert rows[3:] == [("typo", 1, 0), ("empty", None, 0)]
    assert files == {"ann.py": b"def act(view): return view.legal_moves()[0]\n"}


def test_a_dataset():
    data = Dataset("games.data")
    assert [len(data.games(split)) for split in ("train", "validation", "test")] == [26, 3, 1]
    assert sum(len(data.replay(game).moves) for game in data.games()) == 2753


def test_a_model_plays_and_its_checkpoint_trains_on(cli):
    options = {"width": 8, "height": 8, "max_turns": 30}
    played = sparring.match(
        "generals", "mlp/model.onnx", "random", games=2, options=options, workers=0
    )
    assert (played.games, played.faults) == (2, ())
    before = curves.read(Path("mlp/curves.json"))
    settings = "--data", "games.data", "--hidden", 4, "--planes", "basic", *QUICK
    assert cli("generals", "train", "mlp", "mlp", *settings, "--steps", 7).exit_code == 0
    after = curves.read(Path("mlp/curves.json"))
    assert (before.step, after.step) == (5, 7)
    assert after.curves["loss"][0] == before.curves["loss"][0]


@pytest.mark.parametrize(
    ("kind", "steps", "words"),
    [
        ("ppo", 1, f"{ROUNDS} --config past_selves=1 --self-play 1"),
        ("dagger", 2, f"{ROUNDS} --teacher metrics"),
        ("value", 1, "--fit 1 --games 1"),
        ("transformer", 2, "--data games.data --context 2 --width 16 --layers 1 --batch 8"),
    ],
)
def test_each_trainer_goes_on_from_its_checkpoint(cli, monkeypatch, kind, steps, words):
    monkeypatch.setattr(curves, "draw", lambda *_: None)
    before, _ = checkpoint.read_weights(Path(kind))
    more = "--steps", steps + 1, "--rate", 1e-4, *QUICK
    done = cli("generals", "train", kind, kind, *words.split(), *more)
    assert (done.exit_code, f"Going on from step {steps}" in done.stderr) == (0, True)
    after, _ = checkpoint.read_weights(Path(kind))
    assert 0 < max((after[name] - before[name]).abs().max() for name in before) < 0.01


def test_a_judge_trains_on(cli):
    before = selfplay.load(Path("judge.npz"))
    done = cli("generals", "train-judge", "judge.npz", "--rounds", 1, "--games", 1, "--workers", 0)
    assert f"Round {before['progress']['rounds'].item() + 1}:" in done.stderr
    assert selfplay.load(Path("judge.npz"))["critic"] != before["critic"]


@pytest.mark.parametrize(
    ("file", "load", "name", "added"),
    [
        ("judge.npz", ranker.load, "plans", np.r_[40:88, 144:176]),
        ("judge.npz", selfplay.load, "critic", np.r_[40:88, 108:116, 136:168]),
        ("beliefs.npz", model.load, "tiles", np.r_[26:28, 58:64]),
        ("beliefs.npz", model.load, "armies", np.r_[40:48]),
    ],
)
def test_a_network_answers_as_it_did_whatever_its_new_inputs(file, load, name, added):
    def answers(part, inputs):
        for layer in (1, 2, 3):
            inputs = inputs.clip(part("low"), part("high")) if layer == 1 else inputs.clip(0)
            inputs = inputs @ part(f"weights{layer}").T + part(f"biases{layer}")
        return inputs

    stored, net = np.load(file), load(Path(file))[name]
    inputs = np.random.default_rng(0).normal(size=(20, len(net["low"])))
    before = answers(lambda part: stored[f"{name}.{part}"], np.delete(inputs, added, axis=1))
    assert before.std() > 0
    assert answers(net.__getitem__, inputs) == pytest.approx(before, abs=1e-4)


def test_a_tuning_run_goes_on(cli):
    words = "metrics --against random --state tuning.json --population 4 --set max_turns=40"
    done = cli("generals", "tune", *words.split(), "--generations", 2, "--workers", 0)
    assert "After 2 generations and 16 games" in done.output


def test_planners_models():
    for models in ranker.load(Path("judge.npz")), model.load(Path("beliefs.npz")):
        assert all(any(models[name].tobytes()) for name in models.dtype.names)


def test_puzzles():
    assert [(each.kind, each.turn) for each in suite.load(Path("puzzles.xz"))] == [
        ("defence", 396),
        ("kill", 187),
    ]


def test_a_secret_gives_the_same_account(monkeypatch):
    monkeypatch.delenv(accounts.VARIABLE, raising=False)
    monkeypatch.setattr(accounts, "secret_file", lambda: Path("generals-secret.json"))
    address = Address("http://127.0.0.1:8080", "", "")
    assert accounts.Accounts().user_id(0, "[Bot] Sample", address) == "69a3549e4321c50efb96b010"


def test_a_book_and_a_memo():
    solver = Solver(book="small.book", table=16)
    assert solver.column_scores(Position("23", 4, 4)) == dict.fromkeys(range(1, 5), 0)
    assert solver.nodes == 0
    assert len(ScoreTable.load(Path("small.memo"), "memo")) == 34


def test_a_genome_plays_and_an_evolution_goes_on(cli):
    champion = neat.Genome.load("snake/champion.json")
    assert champion == neat.Run.load("snake/checkpoint.json").champion
    assert sparring.match("snake", "snake/champion.json", games=2, workers=0).faults == ()
    assert cli("snake", "evolve", "snake", "--generations", 3, "--workers", 0).exit_code == 0
    assert neat.Run.load("snake/checkpoint.json").evaluations == 18


def test_a_profile_with_its_weapons_and_emotes():
    profile, [twin] = load_profile("profile.toml"), load_weapons("weapons.toml")
    assert (profile.reaction, profile.taste) == (0.3, {"twin": 2})
    assert profile.emotes[1].keyframes[0].head == (0, 1.1, 0)
    assert [pellet.angle for pellet in twin.pattern] == [(-2, 0), (2, 0)]


def test_a_model_that_reads_an_encoder_plays_and_trains_on(cli):
    shutil.copytree(FROZEN.with_name("formats-2") / "snake-ppo", "run")
    played = sparring.match("snake", "run/model.onnx", games=2, options={"width": 4}, workers=0)
    assert (played.games, played.faults) == (2, ())
    words = "--encoder", "sight=1", "--config", "hidden=4", "--games", 4, "--steps", 3
    assert "Going on from step 2" in cli("snake", "train", "ppo", "run", *words, *QUICK).stderr
