"""A user's net and encoder: faults are named before training, and the model brings its encoder."""

import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

import sparring
import sparring.learn
from sparring.learn.bot import NetBot, NetOptions

RACE = "tiny.py:Race"
NET = """
    import torch

    class Mine(torch.nn.Module):
        def __init__(self, shape, actions):
            super().__init__()
            self.norm = torch.nn.BatchNorm1d(shape[0])
            self.layer = torch.nn.Linear(shape[0], actions + 1)

        def forward(self, x):
            x = self.layer(self.norm(x))
            return x[:, 1:], x[:, 0]
"""
ENCODER = """
    import numpy as np
    from remainders import BASE
    from tiny import RaceEncoder

    class Modular(RaceEncoder):
        shape = (4,)

        def observe(self, view):
            return np.eye(4)[view[0] % BASE]
"""
TAUGHT = "dagger out --teacher perfect.py --against random --games 48 --steps 3 --rate 0.03"


@pytest.fixture
def own(write, games):
    write("net.py", NET), write("code/enc.py", ENCODER), write("code/remainders.py", "BASE = 4")


def score(bot, against="random", **how):
    return sparring.match(RACE, bot, against, games=20, **{"workers": 0} | how).bots[0].score


def test_a_model_brings_its_encoder_and_refuses_another(own, train, attempt, write, launch):
    line = f"{TAUGHT} --net net.py:Mine --encoder code/enc.py --test-games 0 --workers 1"
    train(line)
    assert str(Path.cwd()).encode() not in Path("out/model.onnx").read_bytes()
    write("code/remainders.py", "BASE = 3")
    assert "encoder (enc.py) had other content" in attempt(line).stderr
    with pytest.raises(sparring.UsageError, match="now gives other arrays"):
        score("out/model.onnx:encoder=code/enc.py")
    write("code/remainders.py", "BASE = 4  # The same.")
    assert score("out/model.onnx:encoder=code/enc.py") > 0.8

    shutil.rmtree("code"), Path("net.py").unlink(), shutil.move("out", "moved")
    train("ppo more --start moved --steps 1 --games 8 --rate 1e-6 --test-games 0")
    write(
        "lean.py",
        """
        import sys
        sys.modules["torch"] = None
        import sparring
        bots = "more/model.onnx", "random"
        print(sparring.match("tiny.py:Race", *bots, games=20, seed=1, workers=1).bots[0].score)
        print("remainders" in sys.modules)
        """,
    )
    out, errors = launch(module="lean").communicate()
    assert float(out.split()[0]) > 0.8, errors
    assert out.split()[1] == "False"  # A user's encoder runs in a process of its own.
    shutil.copy("moved/model.onnx", "alone.onnx")
    with pytest.raises(sparring.UsageError, match="Keep the folder `encoder` beside the model"):
        score("alone.onnx")
    with pytest.raises(sparring.UsageError, match="plays race, not echo"):
        sparring.match("tiny.py:Echo", "moved/model.onnx", "random", workers=0)


def test_classes_with_no_file_train_and_play(games):
    class Halved(sparring.load_game(RACE).encoder):
        def observe(self, view):
            return super().observe(view) / 2

    quick = {"workers": 0, "threads": 1, "device": "cpu", "test_games": 0, "games": 48}
    run = sparring.learn.train(
        RACE, "dagger", "out", encoder=Halved, teacher="perfect.py", steps=3, **quick
    )
    assert score(sparring.learn.model_bot(run, Halved)) > 0.8
    with pytest.raises(sparring.UsageError, match="needs its encoder, Halved"):
        score(run)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("x[:, 1:], x[:, 0]", "x[:, 2:], x[:, 0]", "logits with the shape (5, 3) for a batch of 5"),
        ("x[:, 1:], x[:, 0]", "x[:, 1:], x[:, :1]", "values with the shape (5,)"),
        ("x[:, 1:], x[:, 0]", "x[:, 1:], x[:, :1].squeeze()", "for a batch of 1, not"),
        ("x[:, 1:], x[:, 0]", "x[:, 1:]", "must give logits and values"),
        ("x[:, 1:], x[:, 0]", "x[:, 1:] * torch.nan, x[:, 0]", "logits that are NaN"),
        ("Linear(shape[0]", "Linear(7", "given observations shaped (5, 12), failed: RuntimeError"),
        ("self, shape, actions", "self", "given the shape (12,) and 3 actions, failed: TypeError"),
        ("import torch", "import torch torch", "net.py cannot be loaded: SyntaxError"),
        ("class Mine", "class Other", "Unknown net in net.py: 'Mine'"),
    ],
)
def test_a_wrong_net_is_named_before_any_training(attempt, write, old, new, message):
    write("net.py", NET.replace(old, new))
    result = attempt("ppo out --net net.py:Mine")
    assert result.exit_code
    assert message in result.stderr
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("member", "message"),
    [
        ("shape = (5,)", "with the shape (5,), not of float32 with (12,)"),
        ("def observe(self, view): return [np.nan] * 12", "not NaN"),
        ("def observe(self, view): return 1 / 0", "Wrong failed: ZeroDivisionError"),
        ("def mask(self, view): return [True, False, False]", "which `mask` forbids"),
        ("def mask(self, view): return [True] * 3", "which is not legal"),
        ("def move(self, view, action): return 1", "whose action is 0"),
        ("def symmetries(self, seen, policy): return [(seen, policy * 0)]", "only reorder"),
    ],
)
def test_a_wrong_encoder_is_named_before_any_training(attempt, write, member, message):
    imports = "import numpy as np\nfrom tiny import RaceEncoder\n"
    write("enc.py", f"{imports}class Wrong(RaceEncoder):\n    {member}\n")
    result = attempt("ppo out --encoder enc.py:Wrong")
    assert result.exit_code
    assert message in result.stderr
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("line", "game", "message"),
    [
        ("alphazero out", "tiny.py:Echo", "simultaneous moves"),
        ("dagger out", "tiny.py:Echo", "--teacher BOT"),
        ("ppo out --players 1 --against random", "tiny.py:Echo", "no opponents"),
        ("clone out", RACE, "--data run:N"),
        ("clone out --data run:9", RACE, "no run 9"),
        ("ppo out --config entrpy=1", RACE, "Did you mean 'entropy'"),
        ("ppo out --config clip=-1", RACE, "clip=-1"),
        ("ppo out --config seed=1", RACE, "as a flag"),
        ("ppo out --encoder sight=3", RACE, "Unknown encoder option"),
        ("ppo out --players 3", RACE, "for 2 players"),
        ("ppo out --start absent", RACE, "no model or run absent"),
    ],
)
def test_a_wrong_call_is_refused(attempt, line, game, message):
    assert message in attempt(line, game).stderr
    assert not Path("out").exists()


def foreign(path, weights, batch="batch"):
    """As another framework might save it: other names, the value first, and no metadata."""
    rows, columns = weights.shape
    graph = helper.make_graph(
        [
            helper.make_node("MatMul", ["obs", "w"], ["pi"]),
            helper.make_node("ReduceMax", ["pi"], ["v"], axes=[1]),
        ],
        "own",
        [helper.make_tensor_value_info("obs", TensorProto.FLOAT, [batch, rows])],
        [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, [batch, size])
            for name, size in (("v", 1), ("pi", columns))
        ],
        [numpy_helper.from_array(weights.astype(np.float32), "w")],
    )
    onnx.save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]), path
    )
    return path


def test_a_model_from_elsewhere_plays_if_it_fits(games):
    perfect = 0.5 * np.eye(4)[np.arange(12) % 4, 1:]
    assert score(foreign("own.onnx", perfect, batch=1), "perfect.py") == 0.5
    bot = NetBot(NetOptions(file="own.onnx"), sparring.load_game(RACE))
    assert bot.act([2, 0]) == 2
    thought = bot.overlay()
    assert thought.winning == 0.75
    assert dict(thought.moves) == pytest.approx({2: 0.6225, 1: 0.3775}, abs=1e-4)
    for weights, message in (perfect[:9], r"takes \(batch, 9\)"), (perfect[:, :2], "3 logits"):
        with pytest.raises(sparring.UsageError, match=message):
            score(foreign("wrong.onnx", weights))
