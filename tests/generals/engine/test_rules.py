"""Rule by rule. A board is drawn on one line here, with `/` between its rows."""

import pytest

from sparring.games.generals import Board, Modifier, Move, Scenario, text


def board(picture, **rules):
    return text.parse(picture.replace("/", "\n"), **rules)


def drawn(position):
    return " / ".join(" ".join(row.split()) for row in text.render(position).splitlines())


def after(picture, *moves, **rules):
    """One half-turn later. From half-turn 0, nothing grows."""
    position = board(picture, **rules)
    position.step(moves)
    return drawn(position)


@pytest.mark.parametrize(
    ("before", "move", "expected"),
    [
        ("a7 . A1 B1", Move(0, 1), "a1 a6 A1 B1"),
        ("a7 . A1 B1", Move(0, 1, half=True), "a4 a3 A1 B1"),
        ("a7 a2 A1 B1", Move(0, 1), "a1 a8 A1 B1"),
        ("a7 b5 A1 B1", Move(0, 1), "a1 a1 A1 B1"),
        ("a7 b6 A1 B1", Move(0, 1), "a1 b0 A1 B1"),
        ("a7 b9 A1 B1", Move(0, 1), "a1 b3 A1 B1"),
        ("a7 4 A1 B1", Move(0, 1), "a1 a2 A1 B1"),
        ("a7 40c A1 B1", Move(0, 1), "a1 34c A1 B1"),
        ("a2 -1c A1 B1", Move(0, 1), "a1 a2c A1 B1"),
        ("a2 0c A1 B1", Move(0, 1), "a1 a1c A1 B1"),
        ("a999 900c A1 B1", Move(0, 1), "a1 a98c A1 B1"),
        ("a9 .=3 A1 B1", Move(0, 1), "a6 a3=3 A1 B1"),
        ("a9 a2=3 A1 B1", Move(0, 1), "a8 a3=3 A1 B1"),
    ],
)
def test_a_move(before, move, expected):
    assert after(before, move) == expected


@pytest.mark.parametrize(
    "move",
    [
        *((2, target) for target in (-1, 2, 3, 4, 5, 9, 2**31 - 1)),
        *((source, 4) for source in (-1, 1, 3, 7, 9, -(2**31) + 1)),
    ],
)
def test_a_move_against_the_rules_is_discarded(move):
    picture = "A1 a1 a5 / . . # / . b5 B1"
    assert not board(picture).offer(0, move)
    assert after(picture, move) == picture


@pytest.mark.parametrize(
    ("tiles", "moves", "up_to_18", "from_19"),
    [
        ("a10 b6 .", [(1, 2), (2, 1)], [6, 5], [6, 6]),
        ("a10 b2 b5", [(1, 2), (3, 2)], [6, 5], [6, 6]),
        ("a10 . b6", [(1, 2), (3, 2)], [5, 5], [5, 5]),
        ("a10 b6 .", [(1, 2), (2, 3)], [6, 0], [6, 0]),
        ("a10 b6=3 .", [(1, 2), (2, 1)], [3, 7], [5, 5]),
    ],
)
def test_defection_credits_by_the_version(tiles, moves, up_to_18, from_19):
    for version, gains in (18, up_to_18), (19, from_19), (20, from_19):
        position = board(f"A1 {tiles} B1", modifiers=[Modifier.DEFECTION], version=version)
        position.step(moves)
        assert (position.army.flat[[0, 4]] - 1).tolist() == gains


def test_a_stronghold_is_an_ordinary_tile_in_place_of_an_obstacle():
    scenario = Scenario(width=5, height=1, generals=[0, 4], mountains=[2, 3], strongholds=[2])
    assert drawn(Board(scenario)) == "A1 . . # B1"
    assert drawn(Board(scenario).view(0)) == "A1 . ? % ?"


def test_a_torus_wraps():
    assert after("A1 . a5 / . . . / . . B1", (2, 0), modifiers=[Modifier.TORUS]).startswith(
        "A5 . a1"
    )


def test_teammates_take_over_tiles_but_not_generals():
    teams = {"teams": [1, 1, 2]}
    assert after("A5 b2 B1 C1", (0, 1), **teams) == "A1 a6 B1 C1"
    assert after("A1 b2 B1 C1", (0, 1), **teams) == "A1 a2 B1 C1"
    assert after("A5 B2 . C1", (0, 1), **teams) == "A1 B6 . C1"


@pytest.mark.parametrize(
    ("turn", "expected"),
    [
        (0, "A1 a1 a1c 9c a2~ a1~ a0: a1: B1"),
        (1, "A2 a1 a2c 9c a1~ .~ a0: a1: B2"),
        (49, "A3 a2 a3c 9c a2~ .~ .: a1: B3"),
    ],
)
def test_growth(turn, expected):
    assert after("A1 a1 a1c 9c a2~ a1~ a0: a1: B1", turn=turn) == expected


def test_neutral_cities_regrew_in_old_versions():
    assert after("A1 39c 40c B1", turn=1, version=5) == "A2 40c 40c B2"


class TestOrder:
    def test_a_source_attacked_earlier_sends_what_is_left(self):
        assert after("A1 a5 b9 . B1", (1, 2), (2, 3)) == "A1 a1 b1 b4 B1"

    def test_a_source_taken_earlier_does_not_move(self):
        assert after("A1 a9 b5 . B1", (1, 2), (2, 3)) == "A1 a1 a3 . B1"

    def test_a_source_worn_down_to_one_stays_put(self):
        assert after("A1 a5 b5 . B1", (1, 2), (2, 3)) == "A1 a1 b1 . B1"

    def test_the_chased_get_away_when_slippery(self):
        slippery = [Modifier.SLIPPERY]
        assert after("A1 a9 b5 . B1", (1, 2), (2, 3), modifiers=slippery) == "A1 a1 a7 b4 B1"

    def test_reinforcements_arrive_before_the_attack(self):
        assert after("A9 B2 b8", (0, 1), (2, 1)) == "A1 B1 b1"

    def test_the_larger_army_goes_first(self):
        assert after("A1 a4 3 b7 B1", (1, 2), (3, 2)) == "A1 a1 b0 b1 B1"

    def test_equal_armies_take_turns_to_go_first(self):
        assert after("A1 a4 . b4 B1", (1, 2), (3, 2)) == "A1 a1 a0 b1 B1"
        assert after("A1 a4 . b4 B1", (1, 2), (3, 2), turn=1) == "A2 a1 b0 b1 B2"


class TestGenerals:
    def test_a_capture_halves_the_land_and_leaves_a_city(self):
        position = board("A9 B3 b5 b1 b0 b4c")
        assert not position.step([(0, 1)])
        assert drawn(position) == "A1 a5c a3 a1 a0 a2c"
        assert (position.winners, position.captures) == ([0], [(0, 0, 1)])

    def test_a_finished_game_stands_still(self):
        position = board("A9 B3")
        position.step([(0, 1)])
        assert not position.step([(1, 0)])
        assert (drawn(position), position.turn) == ("A1 a5c", 1)

    def test_both_taken_at_once_is_a_trade(self):
        position = board("A2 b8 a6 B3 a4")
        assert position.step([(2, 3), (1, 0)])
        assert drawn(position) == "B5 a1 b1 A2 b2"
        assert position.generals.tolist() == [3, 0]

    def test_it_is_no_trade_if_one_attack_falls_short(self):
        position = board("A2 b8 a4 B3")
        position.step([(2, 3), (1, 0)])
        assert position.winners == [1]

    def test_a_dead_teammate_wins_too(self):
        position = board("A9 C1 B1", teams=[1, 1, 2])
        position.surrender(1)
        position.step([(0, 1)])
        assert position.winners == [0, 1]

    @pytest.mark.parametrize(
        ("modifier", "before", "expected"),
        [
            (Modifier.LEAPFROG, "A9 B3 C1", "a1c A5 C1"),
            (Modifier.DEFENSELESS, "A2 B30 C1", "A1 a0c C1"),
            (Modifier.DEFECTION, "a9 b3 A1 B1", "a1 a5 A4 B1"),
        ],
    )
    def test_modifiers(self, modifier, before, expected):
        assert after(before, (0, 1), modifiers=[modifier]) == expected


class TestLeaving:
    @pytest.mark.parametrize(
        ("teams", "expected"), [(None, "A27 27c 5 C27"), ([1, 1, 2], "A27 a27c a5 C27")]
    )
    def test_land_is_given_up_after_fifty_half_turns(self, teams, expected):
        position = board("A1 B1 b4 C1", teams=teams)
        position.surrender(1)
        for _ in range(49):
            assert position.step([None, (2, 3)])
        assert drawn(position) == "A25 B25 b4 C25"
        position.step()
        assert drawn(position) == expected

    def test_surrender_by_a_captured_player_changes_nothing(self):
        position = board("A9 B1 b2 C7")
        position.step([(0, 1)])
        twin = position.copy()
        position.surrender(1)
        for _ in range(60):
            position.step(), twin.step()
        assert (drawn(position), position.deaths) == (drawn(twin), [1])

    def test_a_player_captured_while_leaving_loses_their_land_once(self):
        position = board("A9 B1 b2 C7")
        position.surrender(1)
        position.step([(0, 1)])
        for _ in range(60):
            position.step()
        assert position.owner.tolist() == [[0, 0, 0, 2]]

    def test_when_everybody_dies_nobody_wins(self):
        position = board("A1 B1")
        position.surrender(0)
        position.surrender(1)
        assert (position.over, position.winners) == (True, [])

    def test_a_stalled_game_goes_to_the_strongest(self):
        position = board("A1 B2 C1")
        while position.step():
            pass
        assert (position.turn, position.winners, position.deaths) == (2001, [1], [0, 2])


def test_garrisons_may_be_any_size():
    scenario = Scenario(
        width=5, height=1, generals=[0, 4], cities=[1, 2, 3], city_armies=[-1, 0, 70_000]
    )
    assert drawn(Board(scenario)) == "A1 -1c 0c 70000c B1"


class TestFog:
    PICTURE = "A2 . 4c # 5c B3 / . b4 . .~ b1 ."

    @pytest.mark.parametrize(
        ("modifier", "expected"),
        [
            (None, "A2 . % % % ? / . b4 ? ?~ ? ?"),
            (Modifier.MISTY_VEIL, "A2 ? % % % ? / ? ? ? ?~ ? ?"),
            (Modifier.WATCHTOWER, "A2 . 4c # 5c ? / . b4 . .~ ? ?"),
            (Modifier.CRYSTAL_CLEAR, PICTURE),
        ],
    )
    def test_sight(self, modifier, expected):
        assert (
            drawn(board(self.PICTURE, modifiers=[modifier] if modifier else []).view(0)) == expected
        )

    def test_totals_are_public_unless_the_war_is_silent(self):
        view = board(self.PICTURE).view(0)
        assert (view.total_army.tolist(), view.total_land.tolist()) == ([2, 8], [1, 3])
        assert view.generals.tolist() == [0, -1]
        view = board(self.PICTURE, modifiers=[Modifier.SILENT_WAR]).view(0)
        assert view.total_army.tolist() == view.total_land.tolist() == [-1, -1]

    def test_under_misty_veil_a_move_into_fog_is_legal(self):
        view = board("# A5 . B1", modifiers=[Modifier.MISTY_VEIL]).view(0)
        assert view.legal_moves() == [Move(1, 2)]

    def test_teammates_share_their_sight(self):
        assert drawn(board("A1 . . . B1 . C1", teams=[1, 1, 2]).view(0)) == "A1 . ? . B1 . ?"

    def test_nothing_is_remembered(self):
        position = board("A1 . a1 b5 B1")
        position.step([None, (3, 2)])
        assert drawn(position.view(0)) == "A1 . ? ? ?"

    def test_a_general_that_fell_unseen_does_not_show_as_a_city(self):
        position = board("A1 . . B9 C1")
        position.step([None, (3, 4)])
        assert drawn(position.view(0)) == "A1 . ? ? ?"

    def test_lights_lookouts_and_observatories(self):
        assert drawn(board("A1 . . b2* B1").view(0)) == "A1 . ? b2* ?"
        assert drawn(board("A1 ^ 1 2 B1").view(0)) == "A1 ^ 1 2 ?"
        assert drawn(board("A1 @ 1 2 # 4 5 6 7 B1").view(0)) == "A1 @ 1 2 # 4 5 6 7 ?"
