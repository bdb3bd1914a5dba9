import json
import subprocess
import sys

import pytest
from msgspec.structs import replace

from sparring import SparringError, UsageError, load_game
from sparring.games.generals import Modifier, Move, generate
from sparring.games.generals.replays import Replay, write


def start(armies, max_turns=2000, **rules):
    """Generals side by side, with these armies."""
    tiles = list(range(len(armies)))
    scenario = {"width": len(tiles), "height": 1, "generals": tiles, **rules}
    scenario |= {"neutrals": tiles, "neutral_armies": armies}
    return load_game("generals").start({"map": scenario, "max_turns": max_turns})


def result(state):
    assert not state.to_move
    return state.outcome.reason, state.outcome.scores, state.outcome.places


def test_a_capture():
    state = start([9, 1])
    assert state.outcome is None
    state.play([Move(0, 1), Move(1, 0)])
    assert result(state) == ("capture", (1, 0), (1, 2))
    assert state.outcome.stats == (
        {"land": 2, "army": 8, "cities": 1, "captures": 1, "discarded": 0},
        {"land": 0, "army": 0, "cities": 0, "captures": 0, "discarded": 1},
    )


def test_the_living_draw_at_the_length_cap():
    state = start([9, 1, 1], max_turns=60)
    state.play([Move(0, 1), None, None])
    while state.to_move:
        assert state.to_move == (0, 2)
        state.play([None, None])
    assert result(state) == ("length cap", (0.5, 0, 0.5), (1, 3, 1))
    assert [stats["land_at_50"] for stats in state.outcome.stats] == [2, 0, 1]


def test_places_follow_the_order_of_death():
    state = start([9, 1, 1, 1])
    state.play([Move(0, 1), None, None, None])
    state.forfeit(3)
    state.play([Move(1, 2), None])
    assert result(state) == ("capture", (1, 0, 0, 0), (1, 4, 2, 3))


def test_teammates_share_a_result():
    state = start([1, 1, 1], teams=[4, 4, 9])
    state.forfeit(0)
    state.play([None, None])
    state.forfeit(2)
    assert result(state) == ("surrender", (1, 1, 0), (1, 1, 2))


def test_forfeiting_together_is_a_draw():
    state = start([1, 1])
    state.forfeit(0), state.forfeit(1)
    assert result(state) == ("surrender", (0.5, 0.5), (1, 1))


def test_options_read_as_typed():
    typed = {"teams": "[5, 2, 5, 2]", "modifiers": "Misty-Veil, 7", "width": "30", "swamps": ".1"}
    game = load_game("generals", typed)
    assert game.sides(4) == [0, 1, 0, 1]
    view = game.start(json.loads(json.dumps(game.setup(0, 4)))).view(0)
    assert (view.width, view.modifiers) == (30, {Modifier.MISTY_VEIL, Modifier.TORUS})
    assert view.swamps.any()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"modifiers": "leapfrg"}, "Did you mean 'leapfrog'"),
        ({"modifiers": "torus", "rules": "competition"}, "rules have no modifiers"),
        ({"rules": "contest"}, "'classic' or 'competition'"),
        ({"teams": "1,1"}, "two teams"),
        ({"teams": "1,2,2"}, "3 numbers for 2 bots"),
        ({"width": "200"}, "width=200"),
        ({"max_turns": "0"}, "max_turns=0"),
        ({"maps": "games.zip", "width": "9"}, "generated maps"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(UsageError, match=cause):
        load_game("generals", options).setup(0, 2)


def test_real_maps_are_chosen_by_player_count_and_played_under_todays_rules(tmp_path, capsys):
    maps = [generate(0), generate(1), generate(2, 3)]
    for number, scenario in enumerate(maps):
        old = Replay(
            scenario=replace(scenario, version=5), names=list("abc")[: scenario.players], moves=[]
        )
        write(old, tmp_path / f"{number}.gior")
    (tmp_path / "cut.json").write_text("{")
    game = load_game("generals", {"maps": tmp_path})
    drawn = [game.setup(seed, 2)["map"] for seed in range(20)]
    assert {tuple(one["generals"]) for one in drawn} == {tuple(one.generals) for one in maps[:2]}
    assert {one["version"] for one in drawn} == {18}
    assert capsys.readouterr().err.count("cut.json") == 1
    with pytest.raises(SparringError, match=r"cut\.json"):
        load_game("generals", {"maps": tmp_path / "cut.json"}).setup(0, 2)
    with pytest.raises(SparringError, match="no replay with 4 players"):
        game.setup(0, 4)


def test_a_broken_position_is_refused():
    with pytest.raises(SparringError, match=r"not a generals\.io position"):
        load_game("generals").start({"map": []})


def test_numba_is_not_imported_until_a_game_starts():
    code = "import sys, sparring; sparring.load_game('generals').setup(0, 2); print(*sys.modules)"
    assert "numba" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()
