import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparring import SparringError
from sparring.games.generals import Modifier, text, wire


@pytest.fixture
def view():
    return text.parse("A5 9c # B1").view(0)


def test_the_flat_list(view):
    assert wire.to_flat(view) == [4, 1, 5, 9, 0, 0, 0, -1, -4, -3]


def test_views_survive_json_and_a_stream_of_diffs(wander):
    sent, received = None, []
    for board, _ in wander(3, 4, teams=[5, 3, 5, 3], swamps=0.1, modifiers=[Modifier.LEAPFROG]):
        view = board.view(1)
        described = json.loads(json.dumps(wire.to_json(view)))
        assert wire.from_json(described) == view
        changes, sent = wire.diff(sent, wire.to_flat(view)), wire.to_flat(view)
        received = wire.patch(received, changes)
        del described["army"], described["owner"]
        assert wire.from_flat(received, **described) == view
        tunnels = [0, -1, 60] + [0] * (view.army.size - 3)
        assert wire.from_flat(received + tunnels, **described) == view


def test_fallen_generals_come_last_among_the_cities():
    board = text.parse("B1 A9 5c . 7c C1")
    board.step([(1, 0)])
    assert wire.cities_in_sight(board, board.view(0)) == [2, 0]


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        (None, [], [0, 0]),
        ([], [], [0]),
        (None, [4, 5], [0, 2, 4, 5]),
        ([4, 5], [4, 5], [2]),
        ([4, 5], [4], [0, 1, 4]),
        ([1, 2, 3, 4], [1, 9, 8, 4], [1, 2, 9, 8, 1]),
        ([1, 2, 3], [7, 2, 8], [0, 1, 7, 1, 1, 8]),
    ],
)
def test_diffs_are_spelled_as_the_server_does(old, new, changes):
    assert wire.diff(old, new) == changes


@settings(derandomize=True, database=None, deadline=None)
@given(*[st.lists(st.integers(0, 1), max_size=4)] * 2)
def test_patch_undoes_diff(old, new):
    assert wire.patch(old, wire.diff(old, new)) == new


@pytest.mark.parametrize("changes", [[3], [-1], [0, 2, 7], [0, -1], [0, 1, "x"], [1.0], None])
def test_a_broken_diff_is_refused(changes):
    with pytest.raises(SparringError, match="diff"):
        wire.patch([1, 2], changes)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"army": [1]}, "army must have an entry for each of 4"),
        ({"army": [2**40, 0, 0, 0]}, "army"),
        ({"owner": [2, 0, 0, 0]}, "no player 2"),
        ({"owner": [-7, 0, 0, 0]}, "owner"),
        ({"player": 2}, "no player 2"),
        ({"cities": [4]}, "off the 4×1 map"),
        ({"generals": [0, 4]}, "off the 4×1 map"),
        ({"alive": [True]}, "each of 2 players"),
        ({"width": 129}, "width"),
        ({"modifiers": [40]}, "modifiers"),
    ],
)
def test_a_broken_view_is_refused(view, change, cause):
    with pytest.raises(SparringError, match=cause):
        wire.from_json(wire.to_json(view) | change)


@pytest.mark.parametrize("flat", [[], ["4", 1], [4, 1, 0], [-1, -1, 0, 0]])
def test_a_broken_flat_list_is_refused(view, flat):
    with pytest.raises(SparringError):
        wire.from_flat(flat, **wire.to_json(view))
