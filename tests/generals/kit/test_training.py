from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from sparring.core.errors import SparringError
from sparring.games.generals import Board, generate
from sparring.games.generals.bots.planner import Planner
from sparring.games.generals.kit.belief import model
from sparring.games.generals.kit.belief.network import evaluate
from sparring.games.generals.learn.beliefs import simulation
from sparring.games.generals.learn.beliefs.examples import collect, held_out, is_duel
from sparring.games.generals.learn.beliefs.fitting import fit
from sparring.games.generals.learn.beliefs.scores import score
from sparring.games.generals.replays import read, write

pytestmark = pytest.mark.usefixtures("one_thread")


@pytest.fixture(scope="module")
def games():
    """Duels first. `planner` is left out, as it would take most of the time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(simulation, "_BOTS", simulation._BOTS[:5])
        patch.setattr(simulation, "_LONGEST", 500)
        simulated = [*simulation.simulate(63, np.random.default_rng(0))]
    simulated.sort(key=lambda game: not is_duel(game))
    return [replace(game, id=f"game{number}") for number, game in enumerate(simulated)]


@pytest.fixture
def train(games, tmp_path, monkeypatch):
    """Runs the command in a folder that holds a few replays."""
    from typer.testing import CliRunner

    from sparring.cli import app

    monkeypatch.chdir(tmp_path)
    Path("games").mkdir()
    for game in games[:8]:
        write(game, Path("games", f"{game.id}.gior"))
    command = ["generals", "train-planner"]
    return lambda words: CliRunner().invoke(app, command + words.split(), catch_exceptions=False)


def test_the_kernel_computes_what_numpy_does():
    net = model.load(model.SHIPPED)["tiles"]
    values = np.random.default_rng(0).normal(1, 3, (model.TILE_FEATURES, 40)).astype(np.float32)
    expected = values.T.clip(net["low"], net["high"])
    for layer in (1, 2, 3):
        expected = expected @ net[f"weights{layer}"].T + net[f"biases{layer}"]
        expected = expected.clip(0 if layer < 3 else -np.inf)
    spare = np.zeros_like(values)
    evaluate(net, values, spare, 37)
    np.testing.assert_allclose(spare[:2, :37], expected.T[:, :37], atol=1e-3)
    assert not spare[:, 37:].any()


def test_training_beats_the_baselines_on_other_games(games):
    rng = np.random.default_rng(0)
    models = fit(collect(games[10:], rng), 30, rng)
    guesses = {guess.name: guess for guess in score(games[:10], models).guesses}
    assert guesses["tile is theirs"].error < 0.9 * guesses["tile is theirs"].baseline_error
    assert guesses["hidden stack"].error < 0.8 * guesses["hidden stack"].baseline_error


def test_the_shipped_weights_place_the_general_in_held_out_games(replay_sets):
    test_games = islice(filter(held_out, read(replay_sets / "ladder.tar.xz")), 150)
    searches = score(test_games, model.load(model.SHIPPED)).searches
    assert next(search for search in searches if search.after == 50).lift > 4.5


def test_the_command_trains_repeatably(train):
    for name in ("one.npz", "two.npz"):
        result = train(f"games --out {name} --simulated 2 --epochs 1")
        assert "hidden stack" in result.stdout
    assert model.load(Path("one.npz")) == model.load(Path("two.npz"))
    assert model.load(Path("one.npz")) != model.load(model.SHIPPED)
    assert "hidden stack" in train("games --mark-only").stdout


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("games", "either --out"),
        ("games --out games", "is a folder"),
        ("games --out games/game0.gior --force", "is an input"),
        ("games --out absent/new.npz", "no folder absent"),
        (f"games --out {model.SHIPPED} --force", "installation"),
        ("absent --out new.npz", "no game of two players"),
    ],
)
def test_the_command_refuses_before_it_trains(train, words, cause):
    result = train(words)
    assert result.exit_code != 0
    assert cause in result.stderr


def test_a_bot_plays_with_the_beliefs_that_it_is_given(tmp_path):
    models, view = model.load(model.SHIPPED), Board(generate(1)).view(0)
    models["armies"]["biases3"] += 3
    model.save(models, tmp_path / "hopeful.npz")
    bots = Planner(), Planner(Planner.Options(beliefs=tmp_path / "hopeful.npz"))
    for bot in bots:
        bot.act(view)
    assert bots[0].explain().winning < 0.6 < 0.9 < bots[1].explain().winning


def test_damaged_weights_are_refused(tmp_path):
    path, shipped = tmp_path / "weights.npz", dict(np.load(model.SHIPPED))
    damage = {
        "has version 99": {"version": 99},
        "tiles.low is not": {"tiles.low": np.zeros(3)},
        "finite": {"armies.biases3": np.full(3, np.nan)},
        "pickle": {"tiles.low": np.array([{}])},
    }
    for cause, arrays in damage.items():
        np.savez(path, **shipped | arrays)
        with pytest.raises(SparringError, match=cause):
            model.load(path)
    path.write_bytes(model.SHIPPED.read_bytes()[:500])
    with pytest.raises(SparringError, match="Cannot read"):
        model.load(path)
