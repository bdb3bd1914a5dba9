import math
from random import Random

import numpy as np
import pytest

import sparring
from sparring.games.duel.bots.brain.brain import Brain
from sparring.games.duel.bots.clips import as_toml, load_clip
from sparring.games.duel.bots.profile import load_profile
from sparring.games.duel.engine import ballistics, body
from sparring.games.duel.engine.units import SIDES
from sparring.games.duel.messages import (
    Bell,
    Fired,
    Gone,
    Grab,
    Hit,
    Lean,
    Look,
    Reach,
    Throw,
    Trigger,
)  # fmt: skip
from sparring.games.duel.weapons import BUILT_IN, load_weapons
from tests.duel.rig import WEAPONS, Rig


def test_no_command_takes_a_body_beyond_its_limits():
    rig, rng, frames = Rig(None), Random(1), []

    def anywhere():
        return tuple(rng.uniform(-1, 1) * rng.choice((1, 3, 900)) for _ in range(3))

    for _ in range(4000):
        now, fast = rig.world.time, rng.choice((0.5, 3, 9000))
        wishes = Lean(now, anywhere(), fast), Look(now, anywhere(), fast)
        wishes += tuple(Reach(now, side, anywhere(), anywhere(), fast) for side in SIDES)
        rig.world.apply(0, [wish for wish in wishes if rng.random() < 0.06])
        rig.world.advance()
        frames.append(rig.world.parts[:3].copy())
    frames, size = np.array(frames), lambda vectors: np.linalg.norm(vectors, axis=-1)
    head = frames["place"][:, 0]
    assert 0.55 < size(head[:, ::2]).max() <= body.PODIUM_RADIUS + 1e-9
    assert body.LOWEST - 1e-9 <= head[:, 1].min() < head[:, 1].max() <= body.HIGHEST + 1e-9
    arms = [
        frames["place"][:, 1 + hand] - np.transpose(body.shoulder(head.T, hand)) for hand in (0, 1)
    ]
    assert 0.6 < size(arms).max() <= body.REACH + 1e-9
    limits = [(body.BODY_SPEED, body.BODY_ACCELERATION, body.HEAD_TURN)]
    limits += [(body.HAND_SPEED, body.HAND_ACCELERATION, body.HAND_TURN)] * 2
    for part, (path, (speed, force, turn)) in enumerate(zip([head, *arms], limits, strict=True)):
        aims = frames["aim"][:, part]
        turned = np.degrees(np.arccos((aims[1:] * aims[:-1]).sum(1).clip(-1, 1)))
        reached = size(np.diff(path, 1, 0)) * 90, size(np.diff(path, 2, 0)) * 90**2, turned * 90
        for values, limit in zip(reached, (speed, force, turn), strict=True):
            assert 0.9 * limit < values.max() <= limit * (1 + 1e-5)


@pytest.mark.parametrize("speed", [3, 200, 900])
@pytest.mark.parametrize(("x", "hits"), [(0.125, 1), (0.135, 0)])
def test_nothing_fast_passes_through_a_head(speed, x, hits):
    rig = Rig(None)
    rig.shoot((x, 1.7), speed, radius=0.01)
    assert len(rig.run(2.5).messages(Hit)) == hits


@pytest.mark.parametrize(("ours", "theirs", "destroyed"), [(1, 1, 2), (3, 1, 1), (0, 1, 0)])
def test_shots_destroy_shots_that_are_no_tougher(ours, theirs, destroyed):
    rig = Rig(None)
    rig.shoot((1, 1), 150, toughness=ours, seat=0)
    rig.shoot((1, 1), 150, toughness=theirs)
    assert [gone.cause for gone in rig.run(0.5).messages(Gone)] == ["destroyed"] * destroyed


def armed(name):
    rig = Rig(None)
    rig.world.spawn(0, WEAPONS[name], (0.05, 1.4, -0.4))
    rig.world.apply(0, [Reach(0, "right", (0.0, 1.4, -0.4), (0.0, 1.4, -5.0))])
    rig.run(0.5).world.apply(0, [Grab(0.5, "right")])
    return rig


@pytest.mark.parametrize("name", [name for name in WEAPONS if WEAPONS[name].kind == "gun"])
def test_a_gun_fires_after_each_reload_until_it_is_empty_and_can_then_be_thrown(name):
    rig, weapon = armed(name), WEAPONS[name]
    for _ in range(400):
        rig.world.apply(0, [Trigger(0, "right")])
        rig.run(1 / 90)
    times = sorted({shot.time for shot in rig.messages(Fired)})
    assert len(rig.messages(Fired)) == weapon.ammo * len(weapon.pattern)
    assert np.diff(times) == pytest.approx([weapon.reload] * (weapon.ammo - 1), abs=0.012)
    rig.world.apply(0, [Throw(0, "right")])
    assert rig.run(0.1).messages(Fired)[-1].thrown


def test_a_curving_shot_swings_out_and_comes_back_to_the_line_of_aim():
    [shot] = ballistics.volley(WEAPONS["crescent"], 0, (0, 1, 0), (0, 0, -1), 1, 5)
    assert shot.at(2.5 / 2.3) == pytest.approx((1, 1, -2.5), abs=0.01)
    assert shot.at(5 / 2.3) == pytest.approx((0, 1, -5), abs=0.01)


@pytest.mark.parametrize(
    ("name", "causes", "returned"), [("bulwark", "shielded", 0), ("mirror", "reflected", 10)]
)
def test_a_shield_stops_a_shot_and_a_mirror_sends_it_back(name, causes, returned):
    rig = armed(name)
    rig.shoot((0, 1.4))
    assert [gone.cause for gone in rig.run(4).messages(Gone)] == [causes]
    assert (rig.me.damage_taken, rig.foe.damage_taken) == (0, returned)


@pytest.mark.parametrize(
    ("shots", "bells", "reason", "scores"),
    [(0, 3, "time", (0.5, 0.5)), (1, 2, "time", (0, 1)), (10, 2, "knockout", (0, 1))],
)
def test_the_best_of_three_rounds_wins(shots, bells, reason, scores):
    game = sparring.load_game("duel", {"round_seconds": 2, "emotes": False})
    state, rig, rounds = game.start(game.setup(0, 2)), Rig(None), 0
    rig.world = state._world
    while state.to_move:
        if any(type(event) is Bell and event.phase == "fight" for event in state.view(0).events):
            rounds += 1
            for _ in range(shots):
                rig.shoot((0, 1.7), speed=9)
        state.play([(), ()])
    assert (rounds, state.outcome.reason, state.outcome.scores) == (bells, reason, scores)
    assert state.outcome.stats[0]["damage_taken"] == 20 * shots


@pytest.mark.parametrize(
    ("load", "text", "cause"),
    [
        (load_profile, "reacton = 0.3", "key `reacton`: no such key. Did you mean `reaction`"),
        (load_profile, "reaction = 0.1", "key `reaction`: expected a number >= 0.2"),
        (load_profile, "reach = nan", "key `reach`"),
        (load_profile, "[taste]\norbb = 2", "key `taste.orbb`"),
        (load_profile, 'emotes = ["wav"]', r"key `emotes\[0\]`.*`wave`"),
        (load_profile, "version = 0", "key `version`"),
        (load_weapons, '[[weapon]]\nname = "a"\nkind = "gun"', r"key `weapon\[0\].damage`"),
        (load_weapons, '[[weapon]]\nname = "a"\nkind = "gun"\nsped = 1', r"`weapon\[0\].sped`"),
        (load_weapons, '[[weapon]]\nname = "a"\nkind = "gun"\nammo = 0', r"`weapon\[0\].ammo`"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_key(write, load, text, cause):
    with pytest.raises(sparring.SparringError, match=rf"mine\.toml, .*{cause}"):
        load(write("mine.toml", text))


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"version = 2", "has version 2; upgrade"), (bytes(range(256)), "is not valid TOML")],
)
def test_a_file_that_cannot_be_read_is_named(tmp_path, content, cause):
    (path := tmp_path / "mine.toml").write_bytes(content)
    with pytest.raises(sparring.SparringError, match=rf"mine\.toml {cause}"):
        load_profile(path)


def test_a_copy_of_a_match_plays_on_by_itself():
    game = sparring.load_game("duel", {"rounds": 2, "round_seconds": 8, "emotes": False})
    state, steps, views, copies = game.start(game.setup(0, 2)), [], [], {}
    brains = [Brain(load_profile("regular"), seed=seat) for seat in (0, 1)]
    while state.to_move:
        if len(steps) % 150 == 0:
            copies[len(steps)] = state.copy()
        views.append([state.view(0), state.view(1)])
        steps.append([it.think(v.time, v.events) for it, v in zip(brains, views[-1], strict=True)])
        state.play(steps[-1])
    assert state.outcome.stats[0]["shots"]
    for first, copy in copies.items():
        for moves, seen in zip(steps[first:], views[first:], strict=True):
            assert [copy.view(0), copy.view(1)] == seen
            copy.play(moves)
        assert copy.outcome == state.outcome


def test_files_are_read_as_windows_saves_them(tmp_path):
    (path := tmp_path / "arms.toml").write_text(
        BUILT_IN.read_text().replace("\n", "\r\n"), "utf-16"
    )
    assert load_weapons(path) == load_weapons()


def test_a_recording_becomes_an_emote_of_a_profile(write):
    pose = {"head": [0, 1.5, 0], "left": [-0.3, 1.9, 0], "right": [0.3, 1.9, 0]}
    clip = {"name": 'a "b"\n', "occasion": "victory", "keyframes": [{"time": 1, **pose}]}
    write("clips/mine.toml", as_toml(clip))
    [emote] = load_profile(write("clips/me.toml", 'emotes = ["mine.toml"]')).emotes
    assert emote == load_clip("clips/mine.toml")
    assert (emote.name, math.dist(emote.keyframes[0].head, pose["head"])) == (clip["name"], 0)
