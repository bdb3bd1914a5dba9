"""A run keeps to what it began with, and a figure is called held out only if it is."""

import dataclasses
import json
import shutil
from pathlib import Path

import pytest

from sparring.arena.bots.specs import parse_bot
from sparring.games.generals.game import Generals
from sparring.games.generals.learn.beliefs.examples import held_out
from sparring.games.generals.learn.datasets import provenance
from sparring.games.generals.learn.datasets.building import Filters, build
from sparring.games.generals.learn.shipped import SHIPPED
from sparring.games.generals.learn.trainers.starts import load_net
from sparring.games.generals.puzzles import suite
from sparring.games.generals.puzzles.puzzle import half_of, reserved_id
from sparring.learn.harness import checkpoint
from tests.generals.learn import rig

pytestmark = pytest.mark.usefixtures("one_thread", "no_pictures")
ROUND = "--side", 7, "--games", 1, "--max-turns", 10, "--batch", 8, "--drills", 1
FROZEN = Path(__file__).parents[2] / "promises" / "formats-1"
IDS = [f"game{number}" for number in range(400)]
IDLE = "def act(view):\n    return None\n"


@pytest.fixture(scope="module")
def puzzles():
    return [puzzle for puzzle in suite.load() if puzzle.half == "held-out"]


@pytest.fixture
def train(cli):
    def train(kind, *words, out="run", steps=1):
        quick = "--steps", steps, "--device", "cpu", "--workers", 0, "--test-games", 0
        small = ("--context", 4, "--width", 32, "--layers", 1) * (kind == "transformer")
        return cli("generals", "train", kind, out, *words, *quick, *small)

    return train


def bot(text):
    return parse_bot(Generals(), text)


def refused(result, cause):
    return result.exit_code == 2 and cause in " ".join(result.stderr.split())


@pytest.mark.parametrize("kind", ["mlp", "transformer"])
def test_a_run_goes_on_with_the_same_games_and_with_no_others(train, replays, kind):
    build(replays[:20], Path("games.data"))
    assert train(kind).exit_code == 0
    saved = Path("run", checkpoint.LATEST).read_bytes()
    build(replays[20:], Path("other.data"))
    assert refused(train(kind, "--data", "other.data"), "the dataset games.data, not other.data")
    for games, how in [
        (replays[:21], {}),
        (replays[:20], {"seed": 1}),
        (replays[:20], {"filters": Filters(names=("rusher",))}),
    ]:
        build(games, Path("games.data"), **how)
        assert refused(train(kind, steps=2), "dataset (games.data) had other content")
    assert Path("run", checkpoint.LATEST).read_bytes() == saved
    build(replays[19::-1], Path("moved.data"), credit="Rebuilt.")
    assert "Going on from step 1" in train(kind, "--data", "moved.data", steps=2).stderr


@pytest.mark.parametrize("kind", ["dagger", "ppo"])
def test_a_run_keeps_to_its_starting_net_its_rivals_and_its_drills(train, write, data, kind):
    def run(start="net.onnx", rivals=("random", "idle.py"), more=()):
        against = [word for rival in rivals for word in ("--against", rival)]
        teacher = ("--teacher", "metrics") * (kind == "dagger")
        return train(kind, *ROUND, "--start", start, *against, *teacher, *more)

    write("idle.py", IDLE)
    shutil.copy(SHIPPED / "resnet.onnx", "net.onnx")
    assert run().exit_code == 0
    assert refused(run(rivals=["random"]), "rivals random, idle.py, not random")
    assert refused(run(more=("--data", data.path)), "no dataset, not games.data")
    other = load_net("resnet")
    other.wait.bias.data += 1
    rig.save(other, "net.onnx")
    assert refused(run(), "starting net (net.onnx) had other content")
    write("idle.py", IDLE.replace("None", "view.legal_moves()[0]"))
    assert refused(run("resnet"), "rivals (random, idle.py) had other content")
    write("moved.py", IDLE)
    assert run("resnet", ("moved.py", "random")).exit_code == 0


@pytest.mark.parametrize(("kind", "role"), [("dagger", "--teacher"), ("ppo", "--against")])
def test_a_run_keeps_to_the_files_that_its_bots_read_in_play(train, write, kind, role):
    write(
        "late.py",
        """
        import importlib
        from pathlib import Path

        def act(view):
            if view.turn == 5:
                Path("weights.txt").read_text()
                importlib.import_module("ru" + "les")
                with Path("log.txt").open("a+") as log:
                    log.write("played")
        """,
    )
    files = {"weights.txt": "1", "rules.py": "RATE = 1"}
    for name, text in files.items():
        write(name, text)
    more = ("--against", "random") if kind == "dagger" else ("--self-play", 0)
    words = *ROUND, "--start", "mlp", role, "late.py", *more
    assert train(kind, *words).exit_code == 0
    for name, text in files.items():
        write(name, f"{text}0")
        assert refused(train(kind, *words, steps=2), f"late.py had another {name}")
        write(name, text)
    assert "Going on from step 1" in train(kind, *words, steps=2).stderr
    write("weights.txt", "2")
    assert [train(kind, *words, *flag).exit_code for flag in ((), ["--force"], ())] == [2, 0, 0]


def test_a_run_keeps_to_its_teacher(train):
    words = *ROUND, "--start", "mlp", "--against", "random", "--teacher"
    shutil.copy(SHIPPED / "mlp.onnx", "tutor.onnx")
    assert train("dagger", *words, "resnet:file=tutor.onnx").exit_code == 0
    assert refused(train("dagger", *words, "metrics"), "resnet:file=tutor.onnx, not metrics")
    Path("tutor.onnx").rename("moved.onnx")
    assert train("dagger", *words, "resnet:file=moved.onnx").exit_code == 0
    shutil.copy(SHIPPED / "neural.onnx", "tutor.onnx")
    assert refused(train("dagger", *words, "resnet:file=tutor.onnx"), "had other content")


def test_a_checkpoint_with_no_record_goes_on_and_claims_nothing(train, data, puzzles):
    shutil.copytree(FROZEN / "mlp", "run")
    design = "--hidden", 4, "--planes", "basic"
    assert not provenance.on_puzzles(bot("run/model.onnx"), puzzles).held_out
    assert train("mlp", *design, "--data", FROZEN / "games.data", steps=6).exit_code == 0
    card = " ".join(Path("run/card.md").read_text().split())
    assert "in its first 5 steps is not on record" in card
    assert "Held out" not in card
    assert not provenance.on_puzzles(bot("run/model.onnx"), puzzles).held_out
    assert refused(train("mlp", *design, "--data", data.path, steps=7), "had other content")


def test_a_checkpoint_with_no_record_is_held_to_the_name_of_its_start(train, data):
    words = "--data", data.path, "--start"
    assert train("resnet", *words, "resnet").exit_code == 0
    header, tensors = checkpoint.load(Path("run", checkpoint.LATEST))
    header.inputs, header.settings["start"] = None, "resnet"
    checkpoint.save(Path("run"), header, tensors)
    Path("copy.onnx").write_bytes((SHIPPED / "resnet.onnx").read_bytes())
    assert refused(train("resnet", *words, "copy.onnx", steps=2), "start resnet, not copy.onnx")
    assert [train("resnet", *words, "resnet", steps=n).exit_code for n in (2, 3)] == [0, 0]


def test_the_games_of_held_out_puzzles_are_never_in_train(replays, puzzles, tmp_path):
    games = [puzzle.game for puzzle in puzzles[:12]]
    games[6:] = (dataclasses.replace(game, id="") for game in games[6:])
    data = build([*games, *replays], tmp_path / "a")
    assert len(data.games()) == 12 + len(replays)
    assert min(data.games("train")) >= 12
    assert len(data.puzzle_games) > 6
    assert set(data.puzzle_games) <= set(data.games("test"))
    without = build([*games, *replays], tmp_path / "b", Filters(without_puzzles=True))
    assert without.summary()["dropped_games"] == {"puzzle": 12}
    assert without.summary()["splits"]["train"] == data.summary()["splits"]["train"]


def test_a_model_knows_its_games_and_those_of_the_net_that_it_began_as(train, replays, puzzles):
    minable = (each for each in IDS if reserved_id(each) and half_of(each) == "held-out")
    named = [dataclasses.replace(game, id=next(minable)) for game in replays]
    first = build(named, Path("games.data"))
    others = (build(named, Path("again.data"), seed=seed) for seed in range(1, 9))
    second = next(each for each in others if set(each.games("test")) & set(first.games("train")))
    assert train("mlp", out="one").exit_code == 0
    assert "| test games | Held out" in Path("one/card.md").read_text()
    one = bot("one/model.onnx")
    assert provenance.on_puzzles(one, puzzles).held_out
    assert provenance.on_split(one, first, "test").held_out
    assert not provenance.on_split(one, first, "train").held_out
    seen = len(set(first.games("train")) & set(second.games("test")))
    doubt = f"It may have learned from {seen} of {len(second.games('test'))} game"
    assert provenance.on_split(one, second, "test").remark.startswith(doubt)

    mined = [dataclasses.replace(puzzles[0], game=game) for game in named]
    remark = provenance.on_puzzles(one, mined).remark
    assert f"Not held out: it learned from {len(first.games('train'))} of 40" in remark
    for out, start in ("two", "one"), ("three", "one/model.onnx"):
        assert train("mlp", "--start", start, "--data", "again.data", out=out).exit_code == 0
        assert f"| test games | {doubt}" in Path(out, "card.md").read_text()
        assert not provenance.on_split(bot(f"{out}/model.onnx"), first, "test").held_out


def test_what_is_known_of_the_built_in_bots(replays, data, puzzles):
    mined = [dataclasses.replace(puzzles[0], game=replays[0])]
    for name in "mlp", "transformer", SHIPPED / "mlp.onnx":
        assert provenance.on_puzzles(bot(name), puzzles).held_out
        assert provenance.on_split(bot(name), data, "test").held_out
        assert not provenance.on_split(bot(name), data, "train").held_out
        lists_its_games = name == "transformer"
        assert provenance.on_puzzles(bot(name), mined).held_out == lists_its_games
    assert not provenance.on_puzzles(bot(f"mlp:file={FROZEN}/mlp/model.onnx"), puzzles).held_out
    for name in "metrics", "value", SHIPPED / "value.onnx":
        assert provenance.on_split(bot(name), data, "train").held_out
    for name in "planner", "resnet", "neural", "net":
        assert provenance.on_puzzles(bot(name), puzzles).held_out
        assert not provenance.on_split(bot(name), data, "validation").held_out
    assert all(held_out(dataclasses.replace(replays[0], id=n)) == reserved_id(n) for n in IDS)


def test_eval_calls_nothing_held_out_for_a_bot_that_it_knows_nothing_of(cli, write, data):
    write("idle.py", IDLE)
    words = "--data", data.path, "--replays", 1, "--puzzles", 1, "--games", 0, "--workers", 0
    text = cli("generals", "eval", "idle.py", *words).stdout
    assert text.count("not on record") == 2
    assert "held" not in text.lower()
    report = json.loads(cli("generals", "eval", "mlp", *words, "--split", "train", "--json").stdout)
    assert [each["held_out"] for each in report["training"].values()] == [False, True]
