"""Each kind of plan. `instinct=0` shows a plan's own valuation, without the learned ranker."""

import numpy as np
import pytest

from sparring import UsageError
from sparring.games.generals.bots.planner import Planner
from sparring.games.generals.scenario import Modifier
from tests.generals.planner.playing import Duel, planner

FIELD = "\n".join(
    [". " * 9] * 4 + [". . . . A1 . . . ."] + [". " * 9] * 4 + ["# " * 9, "B1" + " #" * 8]
)


def test_the_opening_takes_all_25_tiles_that_open_ground_allows():
    duel = Duel(FIELD, turn=0, modifiers=()).play(50)
    assert duel.board.total_land[0] == 25
    assert set(duel.plans) == {"open"}


def test_the_opening_makes_the_most_of_a_corridor():
    """Each later walk is wasted on the way out, so one launch at half-turn 32 or 33 is best."""
    duel = Duel("A1" + " ." * 30 + " # B1", turn=0, modifiers=()).play(50)
    assert duel.board.total_land[0] >= 17


def test_the_opening_keeps_out_of_swamps():
    duel = Duel(FIELD.replace(". A1", ".~ A1"), turn=0, modifiers=()).play(50)
    assert duel.board.total_land[0] >= 24
    assert all(move is None or move.target != duel.tile(4, 3) for move in duel.moves)


BORDER = """
    .  .  .  .  .  .  .  .  . # B1
    a2 a2 a2 A1 a2 a2 a2 a2 . # #
    """


def test_the_last_moves_of_a_cycle_each_take_a_tile():
    duel = Duel(BORDER, turn=145, instinct=0).play(5)
    assert duel.board.total_land[0] == 13


def test_enemy_land_is_taken_before_neutral_land():
    duel = Duel("b1 a3 . A1 # B1", turn=149, instinct=0).play()
    assert duel.moves[0][:2] == (1, 0)


def test_a_cycle_begins_with_a_gather_and_ends_in_their_land():
    """The armies lie in dead ends, so no single walk can collect them."""
    duel = Duel(
        """
        a4 #  a4 #  a4 #  #  #  #  #  #  #  #
        A3 a3 a3 a3 a3 a3 b2 b2 b2 b2 b2 b2 b2
        a4 #  a4 #  a4 #  b2 b2 b2 b2 b2 b2 b2
        #  #  #  #  #  #  #  #  #  #  #  #  B90
        """,
        turn=100,
        modifiers=(),
        instinct=0,
        hidden_attack_odds=0,
    ).play(12)
    assert duel.plans[:10] == ["gather"] * 10
    assert duel.board.army[duel.board.owner == 0].max() >= 30
    assert duel.play(38).board.total_land[0] >= 25


def test_on_open_ground_the_armies_are_swept_up_with_no_move_wasted():
    duel = Duel(
        """
        a3 a3 a3 a3 a3 # #  #  #  #  #  #  #
        a3 A3 a3 a3 a3 a3 b2 b2 b2 b2 b2 b2 b2
        a3 a3 a3 a3 a3 # b2 b2 b2 b2 b2 b2 b2
        #  #  #  #  #  # #  #  #  #  #  #  B90
        """,
        turn=100,
        modifiers=(),
        instinct=0,
        hidden_attack_odds=0,
    ).play(8)
    army = duel.board.army[duel.board.owner == 0]
    assert (army == 1).sum() == 8  # Each move has emptied another tile.
    assert army[army > 3].sum() >= 19
    assert duel.play(42).board.total_land[0] >= 26


@pytest.mark.parametrize("instinct", [0, 1])
class TestTactics:
    def test_a_kill_is_taken_by_the_shortest_way(self, instinct):
        duel = Duel("A5 . . a30 b1 b1 B10", instinct=instinct).play(3)
        assert duel.board.winners == [0]
        assert duel.plans == ["strike"] * 3

    def test_two_stacks_join_for_a_kill(self, instinct):
        duel = Duel(
            """
            A1 . . a20 a1 b1 B28
            #  # # #   a20 #  #
            """,
            instinct=instinct,
        ).play(4)
        assert duel.board.winners == [0]

    def test_a_kill_goes_round_a_wall_of_army(self, instinct):
        duel = Duel(
            """
            A1 . a40 b1 45c B9
            #  # #   b1 b1  b1
            """,
            instinct=instinct,
        ).play(5)
        assert duel.board.winners == [0]

    def test_a_race_that_we_win_is_run(self, instinct):
        duel = Duel("b50 . . A5 a30 b1 B5", instinct=instinct)
        assert duel.play(3, march=[(0, c) for c in range(4)]).board.winners == [0]

    def test_a_race_that_we_lose_is_not(self, instinct):
        duel = Duel(
            """
            b30 a1 A5  # #  #  #  #
            #   #  a40 b1 b1 b1 b1 B5
            """,
            instinct=instinct,
        )
        assert duel.play(2, march=[(0, 0), (0, 1), (0, 2)]).board.alive[0]

    def test_a_race_that_is_a_dead_heat_is_not_run_when_we_are_ahead(self, instinct):
        """If both generals fall at once, the players trade places."""
        duel = Duel(
            """
            b30 a1 A5  #  #  # a90 a90 a90
            #   #  a40 b1 B5 # #   #   #
            """,
            instinct=instinct,
        ).play(2, march=[(0, 0), (0, 1), (0, 2)])
        assert duel.board.owner[0, 2] == 0

    def test_a_defender_goes_round_a_neutral_city(self, instinct):
        duel = Duel(
            """
            B1 b40 a1 a1 a1 a1 a1 A5 a1 45c a50
            #  #   #  #  #  #  #  #  a1 a1  a1
            """,
            instinct=instinct,
        )
        assert duel.play(6, march=[(0, c) for c in range(1, 8)]).board.alive[0]

    def test_small_stacks_add_up_to_a_defence(self, instinct):
        duel = Duel(
            """
            #  #   #  #  #  a7 #
            B1 b28 a1 a1 a1 A5 a7
            #  #   #  #  #  a7 #
            """,
            instinct=instinct,
        ).play(4, march=[(1, c) for c in range(1, 6)])
        assert duel.board.alive[0]
        assert duel.thoughts[0].threat == tuple(duel.tile(1, c) for c in range(1, 6))

    def test_a_stack_is_hit_as_it_leaves_its_last_tile(self, instinct):
        duel = Duel(
            """
            B1 # b30 A3
            #  # a35 #
            """,
            instinct=instinct,
        )
        assert duel.play(march=[(0, 2), (0, 3)]).board.alive[0]

    def test_the_general_stays_while_a_stack_is_beside_it(self, instinct):
        duel = Duel("B90 # b25 A30 b1 b1 b1 b1", turn=146, instinct=instinct)
        assert duel.play(march=[(0, 2), (0, 3)]).board.alive[0]

    def test_two_attackers_that_can_merge_are_added_up(self, instinct):
        duel = Duel("B1 # b15 b15 a1 a1 A20 a15 . . .", instinct=instinct).play()
        assert duel.thoughts[0].threat


def test_army_is_fetched_against_a_stack_that_waits_beside_our_general():
    duel = Duel("B1 # b30 a1 A5" + " a1" * 8 + " a40 . . . .", instinct=0).play(9)
    assert duel.board.army[0, 4] > 40


def test_a_city_is_bought_when_we_are_ahead_and_it_is_safe():
    duel = Duel("40c a70 A30 a1 a1 a1 a1 a1 a1 a1 # B5", turn=310, instinct=0).play(4)
    assert duel.plans[0] == "buy"
    assert duel.board.owner[0, 0] == 0


def test_a_city_is_never_half_broken():
    duel = Duel("45c a30 A1 . . . . # B5", turn=310, instinct=0).play(10)
    assert duel.board.army[0, 0] == 45


def test_no_city_is_bought_with_the_army_that_must_stop_an_attack():
    duel = Duel("40c A50 a1 b48 B1", turn=310, instinct=0).play(2, march=[(0, 3), (0, 2), (0, 1)])
    assert duel.board.alive[0]
    assert "buy" not in duel.plans


def test_a_city_that_they_have_just_bought_is_taken_from_them():
    duel = Duel("A20 a1 a25 b1 b3c # B40", instinct=0).play(2)
    assert duel.board.owner[0, 4] == 0


def test_army_is_called_home_against_a_hidden_stack():
    """Our stack has their land ahead of it, and our general behind."""

    def after(hidden, **options):
        top = f"B{hidden}" + " b1" * 16 + " A1" + " #" * 26
        bottom = "# " * 17 + "a1 " * 6 + "a45" + " b1" * 20
        return Duel(f"{top}\n{bottom}", turn=130, modifiers=(), instinct=0, **options).play(7)

    wary, careless, easy = after(140), after(140, hidden_attack_odds=0), after(1)
    assert wary.tile(0, 17) in wary.thoughts[0].route
    assert wary.board.army[0, 17] >= 45 > 10 > careless.board.army[0, 17]
    assert wary.thoughts[0].hidden_stack > 20 > easy.thoughts[0].hidden_stack
    assert "guard" not in easy.plans


def test_a_negative_garrison_is_no_army_of_ours():
    duel = Duel("-9 a1 A2 -3 -20c . # B1", turn=30).play(40)
    assert duel.board.owner[0, 4] == 0


def test_it_explains_itself():
    duel = Duel("A5 . . a30 b1 b1 B10", modifiers=[Modifier.CRYSTAL_CLEAR]).play()
    [thought] = duel.thoughts
    assert thought.route == (3, 4, 5, 6)
    assert "general on (0, 6)" in thought.why
    assert np.array_equal(thought.belief, [[0, 0, 0, 0, 0, 0, 1]])
    with pytest.raises(UsageError, match="nothing to explain"):
        planner().explain()


def test_a_former_name_of_an_option_leads_to_the_present_one():
    options = Planner.Options
    assert set(options.renamed.values()) <= set(options.model_fields)
    assert not set(options.renamed) & set(options.model_fields)
    with pytest.raises(UsageError, match="militia is now called distant_defence"):
        options.parse({"militia": "0.2"}, "planner")
