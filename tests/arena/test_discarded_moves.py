"""`sparring check` fails a bot whose moves the rules ignore."""

from random import Random

import pytest

import sparring
from sparring.games.duel.messages import Grab, Lean, Trigger
from sparring.games.generals.moves import Move

DUEL = "from sparring.games.duel.messages import Trigger\n"


@pytest.mark.parametrize(
    ("game", "source", "said"),
    [
        (
            ["generals", "--set", "max_turns=60"],
            "def act(view): return (0, 1)",
            "60 of 60 moves, such as [0, 1] at step 0: tile 0 is not the bot's own",
        ),
        (["snake"], "def act(view): return view.heading ^ 2", "step 0: a snake cannot turn back"),
        (
            ["duel", "--set", "round_seconds=1"],
            DUEL + "def act(view): return [Trigger(view.time, 'left')]",
            "step 0: the left hand holds nothing",
        ),
    ],
)
def test_a_bot_whose_moves_are_all_discarded_fails(cli, write, game, source, said):
    result = cli("check", game[0], write("bot.py", source), *game[1:])
    assert result.exit_code == 1
    assert said in result.stdout


def test_a_rare_discarded_move_is_only_mentioned(cli, write):
    source = """
        def act(view):
            return (-1, 0) if view.turn == 30 else next(iter(view.legal_moves()), None)
        """
    result = cli("check", "generals", write("bot.py", source), "--set", "max_turns=60")
    assert result.exit_code == 0
    assert "discarded 1 of" in result.stdout
    assert "[-1, 0] at step 30: the tiles of this map are 0 to" in result.stdout


def test_generals_gives_a_reason_for_just_the_moves_that_it_discards():
    game, rng, reasons = sparring.load_game("generals", {"max_turns": 600}), Random(1), []
    state = game.start(game.setup(1, 2))
    while state.to_move:
        view = state.view(0)
        source = rng.choice([*view.mine.ravel().nonzero()[0].tolist(), 0])
        move = Move(source, source + rng.choice([1, -1, view.width, -view.width, 2]))
        reasons.append(state.why_discarded(0, move))
        assert bool(reasons[-1]) == (move not in view.legal_moves())
        state.play([move, None])
    assert sum(map(bool, reasons)) == state.outcome.stats[0]["discarded"]
    for words in "own", "mountain", "no army", "not next to":
        assert any(words in reason for reason in reasons)


def test_a_duel_move_counts_if_any_of_its_commands_does():
    game = sparring.load_game("duel", {"emotes": False})
    state = game.start(game.setup(1, 2))
    assert "not at a weapon" in state.why_discarded(0, (Grab(0, "left"), Trigger(0, "left")))
    assert not state.why_discarded(0, (Grab(0, "left"), Lean(0, (0, 1.5, 0))))
