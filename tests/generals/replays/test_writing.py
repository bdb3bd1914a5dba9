import dataclasses
import json
import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparring.core.errors import SparringError, UsageError
from sparring.games.generals import Modifier, Scenario
from sparring.games.generals.replays import (
    LossWarning,
    Playback,
    Replay,
    checksum,
    lzstring,
    read,
    write,
)
from sparring.games.generals.replays.formats import decode
from sparring.games.generals.replays.writing import as_gior as as_file
from tests.generals.replays.samples import as_gior, as_gioreplay, as_object, contents

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)
MODIFIERS = list(map(int, Modifier))


@st.composite
def replays(draw, plain):
    """With `plain`, only what a `.gioreplay` can hold."""
    width, height, players = (
        draw(st.integers(2, 5)),
        draw(st.integers(4, 5)),
        draw(st.integers(2, 4)),
    )
    free = iter(draw(st.permutations(range(width * height))))

    def tiles():
        return [tile for _, tile in zip(range(draw(st.integers(0, 2))), free, strict=False)]

    def each(count, strategy):
        return draw(st.lists(strategy, min_size=count, max_size=count))

    fields = {"generals": [next(free) for _ in range(players)], "mountains": tiles()}
    amounts = {"cities": "city_armies"}
    if not plain:
        amounts |= {"neutrals": "neutral_armies", "tunnels": "tunnel_limits"}
        fields |= {n: tiles() for n in ("swamps", "deserts", "lights", "lookouts", "observatories")}
        fields["strongholds"] = tiles()
        fields["modifiers"] = draw(st.lists(st.sampled_from(MODIFIERS), max_size=3))
    for name, amount in amounts.items():
        fields[name] = tiles()
        fields[amount] = each(len(fields[name]), st.integers(0 if name == "tunnels" else -5, 60))
    teams = each(players, st.integers(1, 3)) if draw(st.booleans()) else None
    version = draw(st.integers(1, 20))
    player, turn = st.integers(0, players - 1), st.integers(0, 60)
    tile = st.integers(-1, width * height)
    moves = draw(st.lists(st.tuples(player, tile, tile, st.integers(0, 1), turn), max_size=30))
    chat = [[draw(st.text()), "", 0, 1]]
    return Replay(
        scenario=Scenario(width=width, height=height, teams=teams, version=version, **fields),
        names=each(players, st.text()),
        moves=sorted(moves, key=lambda move: move[4]),
        afks=sorted(draw(st.lists(st.tuples(player, turn), max_size=4)), key=lambda afk: afk[1]),
        id=draw(st.text()),
        stars=each(players, st.none() | st.integers(0, 120) | st.floats(0, 120)),
        title=draw(st.none() | st.text(min_size=1)),
        extras={} if plain else {"chat": chat, "player_transforms": {"0": 3}},
    )


@pytest.mark.parametrize("name", ["game.gior", "GAME.GIOREPLAY"])
@seeded
@given(data=st.data())
def test_a_written_replay_reads_back_to_the_same_game(tmp_path_factory, name, data):
    replay = data.draw(replays(plain=name.isupper()))
    path = tmp_path_factory.getbasetemp() / name
    with warnings.catch_warnings(action="error"):
        write(replay, path)
    [again] = read(path)
    assert contents(again) == contents(replay)
    assert checksum(Playback(again).run().board) == checksum(Playback(replay).run().board)


def test_real_games_keep_everything_as_gior(replay_sets, tmp_path):
    for replay in read(replay_sets / "mixed", replay_sets / "made-19.tar.xz"):
        write(replay, tmp_path / "copy.gior")
        assert contents(next(read(tmp_path / "copy.gior"))) == contents(replay), replay.file


def test_version_19_has_two_more_slots():
    later = [{"ChessClock": {"StartingClock": 2.5}}, {"turns": [0], "duration": None}]
    for slots in later, [None, None]:
        written = as_file(decode(as_gior(*[None] * 24, *slots, version=19)))
        assert json.loads(lzstring.decompress(written, 1 << 20))[37:] == slots


def test_a_gioreplay_spells_moves_as_objects(tmp_path):
    write(decode(as_gior(afks=[[1, 40]])), tmp_path / "a.gioreplay")
    expected = json.loads(as_gioreplay(afks=[[1, 40]])) | {"map_title": None}
    assert json.loads((tmp_path / "a.gioreplay").read_bytes()) == expected


def test_a_gioreplay_warns_of_what_it_drops(tmp_path):
    with pytest.warns(LossWarning, match="no place for swamps. The game may play differently"):
        write(decode(as_object(swamps=[5])), tmp_path / "a.gioreplay")
    with pytest.warns(LossWarning, match="no place for chat. Use .gior"):
        write(decode(as_object(chat=[["hi", "", 0, 3]])), tmp_path / "a.gioreplay")


def test_a_bad_destination_is_named(tmp_path):
    with pytest.raises(UsageError, match=r"\.gior or \.gioreplay"):
        write(decode(as_gior()), tmp_path / "a.txt")
    with pytest.raises(SparringError, match="Cannot write"):
        write(decode(as_gior()), tmp_path / "absent" / "a.gior")


def test_a_replay_checks_the_shape_of_its_moves():
    with pytest.raises(SparringError, match="row of 5"):
        dataclasses.replace(decode(as_gior()), moves=[[0, 0, 1, 0]] * 5)
