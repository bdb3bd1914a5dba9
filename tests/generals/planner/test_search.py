from random import Random

import numpy as np
import pytest

from sparring.core.kernels import kernel
from sparring.games.generals.bots.planner.search.siege import MOVE, SIEGE, lay_siege, play, rewind
from sparring.games.generals.kit.state import ENEMY, FREE, MINE
from sparring.games.generals.scenario import Modifier
from sparring.games.generals.text import parse
from tests.generals.planner.playing import Duel, planner


@kernel
def _one_half_turn(sieges, states, moves):
    siege, state = sieges[0], states[0]
    lay_siege(siege, state, state.home, 1 - state.me, 9)
    rewind(siege)
    for move in moves:
        move.source, move.target = siege.number[move.source], siege.number[move.target]
    return play(siege, moves[0], moves[1])


@pytest.mark.parametrize(
    ("rules", "turns"),
    [
        ({}, (98, 99, 100)),
        ({"modifiers": [Modifier.SLIPPERY]}, (60, 61)),
        ({"rules": "competition"}, (99, 799, 800)),
    ],
    ids=["classic", "slippery", "competition"],
)
def test_a_half_turn_of_a_siege_is_the_engines(rules, turns):
    """Small, crowded boards, on which the order of the two moves often matters."""
    rng, sieges, fallen = Random(0), np.zeros(1, SIEGE), 0
    for _ in range(400):
        seat = rng.randrange(2)
        ours, theirs = "ab"[seat], "ba"[seat]
        words = [f"{ours.upper()}{rng.randint(2, 5)}", f"{theirs}{rng.randint(2, 7)}"]
        words += [f"{rng.choice('ab')}{rng.randint(2, 5)}" for _ in range(2)]
        rng.shuffle(words)
        text = f"{words[0]} {words[1]} # #\n{words[2]} {words[3]} # {theirs.upper()}1"
        board, bot = parse(text, turn=rng.choice(turns), **rules), planner(seat)
        bot.kit.update(board.view(seat))
        moves = [rng.choice(board.view(player).legal_moves(halves=True)) for player in range(2)]
        fell = _one_half_turn(sieges, bot.kit.states, np.array(moves[:: 1 - 2 * seat], MOVE))
        board.step(moves)
        assert fell == (not board.alive[seat]), (text, moves)
        fallen += fell
        siege = sieges[0]
        for index, tile in enumerate(siege["on_map"][: 0 if fell else siege["tiles"]]):
            side = {seat: MINE, 1 - seat: ENEMY, -1: FREE}[board.owner.flat[tile]]
            assert (siege["side"][index], siege["force"][index]) == (side, board.army.flat[tile])
    assert fallen > 10


def test_it_says_what_the_search_found():
    siege = "# # # # # a7 #\nB1 b30 a1 a1 a1 A5 a7\n# # # # # a7 #"
    [thought] = Duel(siege).play().thoughts
    assert thought.search.startswith("Searched ")
    assert thought.search.endswith("our general holds.")
    assert Duel(siege, nodes=0).play().thoughts[0].search == ""
    assert Duel("A9 . . B1").play().thoughts[0].search.count("our general") == 0


@pytest.mark.parametrize("instinct", [0, 1])
class TestTheCompetitionsRules:
    def duel(self, text, turn, instinct):
        return Duel(text, turn=turn, modifiers=(), rules="competition", instinct=instinct)

    def test_it_uses_the_deathtouch(self, instinct):
        duel = self.duel("A50 . . a4 a1 B900", 799, instinct).play(2)
        assert duel.board.winners == [0]

    def test_it_fears_the_deathtouch(self, instinct):
        """No army on the general would help. Only a hit from a third tile does."""
        duel = self.duel("B1 # b6 a1 A900 a40\n# # # a9 a1 #", 800, instinct)
        assert duel.play(2, march=[(0, 2), (0, 3), (0, 4)]).board.alive[0]
        assert duel.thoughts[0].threat == (2, 3, 4)


def test_it_builds_a_castle_with_army_to_spare():
    text = "A40" + " a1" * 7 + " a90 a1 # B5"
    duel = Duel(text, turn=310, modifiers=(), rules="competition", instinct=0).play(3)
    assert "build" in duel.plans
    assert (duel.board.cities & (duel.board.owner == 0)).any()


def test_a_strike_reckons_with_the_fog_round_the_general_that_it_aims_at():
    def defenders(text):
        duel = Duel(text, modifiers=()).play()
        siege = duel.bot._searches[0]["siege"]
        assert siege["on_map"][siege["home"]] == 4
        return siege["first_force"][siege["home"]]

    row = "{}9 {}9 {}9 {}9 {}4 a1 a9 a1 a1 A1 # a1 {}90 a1"
    assert defenders(row.format(*"bbbbBC")) == defenders(row.format(*"ccccCB")) > 4
