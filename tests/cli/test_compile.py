"""Compiling ahead: by the command, for a run, and for a sandbox."""

import pkgutil
from pathlib import Path

import pytest

import sparring
from sparring.arena.bots.compiling import declaring_modules
from sparring.arena.bots.packing import pack_bot
from sparring.arena.bots.warm_ups import Imports
from sparring.core.kernels import Kernel, declared
from sparring.games.connect4 import Solver
from sparring.games.generals import Batch, Board, generate, replays

GAME = """
    from toy_games import Bids

    class Squares(Bids):
        name = "squares"
        bots = {"squarer": "squares.bot:Squarer"}
"""
BOT = """
    from sparring.core.kernels import called_with, kernel

    @called_with(int)
    @kernel
    def square(number):
        return number * number

    @kernel
    def undeclared(number):
        return square(number) % 10

    class Squarer:
        def act(self, view):
            return undeclared(square(3))
"""


def compiled(folder):
    return sorted(path.name.split("-")[0] for path in Path(folder).rglob("*.machine.nbc"))


def test_the_command_leaves_nothing_for_a_match_to_compile(write, launch, monkeypatch, tmp_path):
    write("squares/__init__.py", ""), write("squares/game.py", GAME), write("squares/bot.py", BOT)
    write("squares-1.dist-info/METADATA", "Name: squares\nVersion: 1")
    entry = "[sparring.games]\nsquares = squares.game:Squares"
    write("squares-1.dist-info/entry_points.txt", entry)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "kernels"))
    assert launch("compile", "squares").communicate() == (
        "The kernels of squares are compiled.\n",
        "",
    )
    assert compiled("kernels") == ["bot.square", "bot.undeclared"]
    match = "match", "squares", "squarer", "random", "--games", 2
    assert "Compiling" not in launch(*match).communicate()[1]

    next(Path("kernels").rglob("bot.square-*.machine.nbc")).unlink()
    assert launch(*match).communicate()[1].count("Compiling") == 1
    assert compiled("kernels") == ["bot.square", "bot.undeclared"]


def test_kernels_are_called_as_they_are_declared():
    """Or compiling ahead would be in vain."""
    bots = "planner", "rusher", "turtle", "citytaker", "metrics", "random"
    sparring.match("generals", *bots, games=1, seed=1, workers=0, options={"max_turns": 300})
    sparring.match("connect4", "alphazero:simulations=8", "random", games=1, workers=0)
    Solver().prepare()
    for game in "generals", "connect4":
        for module in declaring_modules(sparring.load_game(game)):
            pkgutil.resolve_name(module)
    called = {name: kernel for name, kernel in declared.items() if kernel.overloads}
    assert len(called) >= 15
    assert [name for name, one in called.items() if one.declared_types not in one.overloads] == []


def use_a_view(_):
    view = Board(generate(1)).view(0)
    view.legal_moves(), view.build_mask(), view.build_prices()


def use_a_batch(_):
    batch = Batch([generate(1)], 2)
    batch.step([[Batch.WAIT] * 2] * 2)
    batch.legal_masks(), batch.build_masks()


def use_a_replay(folder):
    made = replays.Replay(scenario=generate(1), names=["a", "b"], moves=[], afks=[(0, 1)])
    replays.write(made, folder / "game.gior")
    [replay] = replays.read(folder / "game.gior")
    replays.checksum(replays.Playback(replay).run().board)


@pytest.mark.parametrize(
    ("use", "modules"),
    [
        (use_a_view, ["view"]),
        (use_a_batch, ["engine.batching"]),
        (use_a_replay, ["replays.rows", "replays.lzstring", "replays.playback"]),
    ],
)
def test_what_no_bot_of_ours_calls_is_compiled_ahead_too(use, modules, tmp_path):
    """Or a bot that asks where it can build would compile that on its own clock."""
    use(tmp_path)
    for name in modules:
        module = pkgutil.resolve_name(f"sparring.games.generals.{name}")
        kernels = [each for each in vars(module).values() if isinstance(each, Kernel)]
        called = [each for each in kernels if each.overloads and each.__module__ == module.__name__]
        assert called
        assert [each for each in called if each not in declared.values()] == []
        assert [each for each in called if each.declared_types not in each.overloads] == []


def test_an_entrant_gets_the_solver_that_it_imports_and_a_model_the_compiled_search(write):
    def wanted(bot):
        game = sparring.load_game("connect4")
        return Imports.to_play(game, [pack_bot(game, bot, None)]).names

    source = "import os, sparring.__main__\nfrom sparring.games.connect4 import Solver"
    assert wanted(write("solving.py", source)) == {"sparring.games.connect4.Solver"}
    assert wanted(write("net.onnx", "")) == {"sparring.games.connect4.learn.search:Connect4Puct"}
