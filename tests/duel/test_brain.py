import math
from collections import Counter
from random import Random

import msgspec
import pytest

import sparring
from sparring.games.duel.bots.brain.brain import Brain
from sparring.games.duel.bots.characters import Profile, ProfileOptions
from sparring.games.duel.bots.profile import as_toml, load_profile
from sparring.games.duel.messages import (
    Began,
    Drop,
    Emoted,
    Fired,
    Gone,
    Grab,
    Grabbed,
    Hit,
    Lean,
    Placed,
    Reach,
    View,
)  # fmt: skip
from tests.duel.rig import WEAPONS, Rig


@pytest.mark.parametrize("reaction", [0.2, 0.55, 1.0])
@pytest.mark.parametrize("thing", ["shot", "weapon"])
def test_nothing_changes_before_the_reaction_time(reaction, thing):
    quiet, rig = (Rig(reaction=reaction).run(0.1) for _ in range(2))
    seen_at = rig.world.time
    if thing == "shot":
        rig.shoot((0, 1.5))
    else:
        rig.world.spawn(0, WEAPONS["dart"], (0.2, 1.5, -0.6))
    commands, usual = rig.run(1.5).commands, quiet.run(1.5).commands
    first = next(command for command in commands if command not in usual)
    assert seen_at + reaction <= first.time < seen_at + reaction + 0.1


def test_what_it_has_not_seen_changes_nothing():
    quiet, rig = Rig("novice"), Rig("novice")
    behind = Fired(0.0, 0, "me", "hail", 6, 0.05, (0, 1.4, -9), (0, 0, 2), life=3)
    rig.world.launch(1, behind, 0)
    rig.world.spawn(0, WEAPONS["orb"], (0.0, 1.4, 0.5))
    assert rig.run(1.8).commands == quiet.run(1.8).commands
    assert rig.run(4).me.damage_taken == 6
    assert not rig.messages(Grab)


def test_it_looks_round_for_a_weapon_beside_it():
    rig = Rig("novice")
    rig.world.spawn(0, WEAPONS["orb"], (0.62, 1.4, 0.36))
    assert [each.hand for each in rig.run(7).messages(Grabbed)] == ["right"]


def test_the_nearest_hand_takes_a_weapon_and_never_both():
    rig = Rig()
    for x in (-0.35, 0.35, 0.05):
        rig.world.spawn(0, WEAPONS["dart"], (x, 1.45, -0.55))
    for _ in range(600):
        left, right = rig.run(1 / 90).brain._hands.pair
        assert left.wanted is None or left.wanted != right.wanted
    hands = {each.id: each.hand for each in rig.messages(Grabbed)}
    assert (hands[1], len(hands)) == ("left", 3)
    assert hands[2] == "right"


@pytest.mark.parametrize("name", [name for name in WEAPONS if WEAPONS[name].damage])
def test_each_gun_and_grenade_is_used_up_on_an_opponent_who_stands_still(name):
    rig = Rig(temper=0.0)
    rig.world.spawn(0, WEAPONS[name], (0.3, 1.45, -0.6))
    rig.run(9)
    assert len(rig.messages(Fired)) == WEAPONS[name].ammo * len(WEAPONS[name].pattern)
    if name != "cage":  # It is meant to go round the opponent.
        assert rig.foe.damage_taken >= WEAPONS[name].damage
    assert rig.me.held == [None, None]


@pytest.mark.parametrize(
    ("speed", "reach"), [(0.5, 0.5), (0.65, 0.56), (0.8, 0.61), (1.0, 0.65), (1.0, 0.4)]
)
def test_a_throw_keeps_to_the_profiles_speed_and_lands(speed, reach):
    rig = Rig(speed=speed, reach=reach, aim_error=0.0)
    rig.world.spawn(0, WEAPONS["grenade"], (0.3, 1.45, -0.6))
    [shot] = rig.run(5).messages(Fired)
    assert max(each.speed for each in rig.messages(Reach)) <= 5 * speed
    assert 8 * speed < math.hypot(*shot.velocity) < 10.001 * speed
    assert math.dist(shot.at(math.inf), (0, 1.25, -5)) < 0.25


def test_an_arm_too_slow_to_throw_so_far_leaves_grenades_and_drops_what_is_spent():
    rig = Rig(speed=0.4, temper=1.0)
    for name, x in ("grenade", -0.3), ("cage", 0.3):
        rig.world.spawn(0, WEAPONS[name], (x, 1.45, -0.6))
    assert [each.weapon for each in rig.run(6).messages(Grabbed)] == ["cage"]
    assert [each.cause for each in rig.messages(Gone) if each.id == 2] == ["dropped"]


@pytest.mark.parametrize("name", ["dart", "grenade"])
@pytest.mark.parametrize("hindrance", ["movement", "barrier"])
def test_it_strikes_from_the_front_once_there_is_an_opening(name, hindrance):
    free, rig = Rig(aim_error=0.0), Rig(aim_error=0.0)
    if hindrance == "barrier":
        for slot in 0, 3:
            rig.world.place(1, msgspec.structs.replace(WEAPONS["barrier"], lasts=1.8), slot)
    else:
        rig.world.apply(1, [Lean(0.0, (0.54, 1.7, 0), speed=0.3)])
    for each in free, rig:
        each.world.spawn(0, WEAPONS[name], (0.3, 1.45, -0.6))
    prompt, patient = (each.run(3).messages(Fired)[0] for each in (free, rig))
    assert prompt.time < 1.4 < patient.time < 2.3
    assert prompt.position[2] < -0.7
    assert rig.foe.damage_taken >= WEAPONS[name].damage


def test_two_masters_finish_their_rounds():
    options = {"rounds": 1, "emotes": False}
    summary = sparring.match(
        "duel", "master", "master", games=4, seed=1, workers=0, options=options
    )
    assert summary.mean_length < 100 * 90
    assert min(bot.stats["damage_dealt"] for bot in summary.bots) > 50


def test_a_hot_temper_throws_the_spent_gun():
    rig = Rig(temper=1.0, aim_error=0.0)
    rig.world.spawn(0, WEAPONS["dart"], (0.3, 1.45, -0.6))
    assert [hit.damage for hit in rig.run(5).messages(Hit)] == [8, 8, 5]
    assert not rig.messages(Drop)


@pytest.mark.parametrize("name", ["bulwark", "mirror"])
def test_a_shield_is_turned_to_a_shot(name):
    rig = Rig(dodge="none")
    rig.world.spawn(0, WEAPONS[name], (0.3, 1.45, -0.6))
    for spot in (-0.05, 1.75), (0.1, 1.15):
        rig.run(2).shoot(spot)
    assert len([gone for gone in rig.run(2).messages(Gone) if gone.cause != "dropped"]) == 2
    assert rig.me.damage_taken == 0


def test_barriers_go_into_empty_slots_and_it_does_not_dodge_what_they_stop():
    rig = Rig()
    for x in (-0.3, 0.3):
        rig.world.spawn(0, WEAPONS["barrier"], (x, 1.45, -0.6))
    assert len({each.position for each in rig.run(3).messages(Placed)}) == 2
    leans = rig.messages(Lean)
    rig.shoot((0, 1.5))
    assert rig.run(0.6).brain.debug().predictions[0].blocked
    assert (rig.run(2).messages(Lean), rig.me.damage_taken) == (leans, 0)


@pytest.mark.parametrize(("name", "retreats"), [("dart", True), ("orb", False)])
def test_it_backs_away_from_a_fast_weapon(name, retreats):
    rig = Rig()
    rig.world.spawn(1, WEAPONS[name], (0.25, 1.2, -0.25))
    rig.world.apply(1, [Grab(0.0, "right")])
    assert (rig.run(1.5).head[2] > 0.4) == retreats


def test_late_repeated_and_shuffled_events_do_no_harm():
    rig, rng, delayed = Rig(), Random(1), []
    think = rig.brain.think

    def over_a_bad_line(now, events):
        for event in events:
            lags = [0] if type(event) is Began else [rng.uniform(0, 0.08), rng.uniform(0, 0.5)]
            delayed.extend((now + lag, event) for lag in lags)
        due = [event for time, event in delayed if time <= now]
        delayed[:] = [(time, event) for time, event in delayed if time > now]
        return think(now, rng.sample(due, len(due)))

    rig.brain.think = over_a_bad_line
    rig.world.spawn(0, WEAPONS["hail"], (0.3, 1.45, -0.6))
    for _ in range(4):
        rig.shoot(rig.head[:2])
        rig.run(1.5)
    assert (rig.me.damage_taken, rig.foe.damage_taken >= 50) == (0, True)


def test_a_whole_match_has_emotes_and_keeps_to_the_profile():
    game = sparring.load_game("duel", {"rounds": 1, "round_seconds": 40, "health": 1000})
    state, emotes, used = game.start(game.setup(1, 2)), [], Counter()
    brains = [Brain(load_profile(name), seed=1) for name in ("master", "novice")]
    while state.to_move:
        views = [state.view(seat) for seat in (0, 1)]
        moves = [
            brain.think(view.time, view.events) for brain, view in zip(brains, views, strict=True)
        ]
        emotes += [(event.who, event.name) for event in views[0].events if type(event) is Emoted]
        used.update(event.weapon for event in views[0].events if type(event) is Grabbed)
        if state._fighting:
            assert all(each.speed <= 0.5 * 2.5 for each in moves[1] if type(each) is Lean)
        state.play(moves)
    assert {*emotes[:2]} == {("me", "beckon"), ("foe", "wave")}
    assert {*emotes[2:]} == {("me", "bow"), ("foe", "slump")}
    assert len(used) >= 8


@pytest.mark.parametrize(
    ("strong", "weak"),
    [("regular", "novice"), ("master", "regular"), ("master", "master:dodge=greedy")],
)
def test_the_better_profile_wins(strong, weak):
    options = {"rounds": 1, "round_seconds": 60, "emotes": False}
    summary = sparring.match("duel", strong, weak, games=4, seed=1, workers=0, options=options)
    assert [(bot.wins, bot.faults) for bot in summary.bots] == [(4, 0), (0, 0)]
    assert summary.bots[0].stats["damage_taken"] < summary.bots[1].stats["damage_taken"]


def test_a_changed_profile_takes_effect_and_a_broken_one_is_reported(write):
    bot = Profile(ProfileOptions(file=write("me.toml", "field_of_view = 60"), watch=True))
    for time, text in enumerate(["field_of_view = 150", "field_of_view = 'wide'"], 1):
        write("me.toml", text)
        bot.act(View(2.0 * time, ()))
        assert bot.overlay().data["cone"]["degrees"] == 150
    assert "key `field_of_view`" in bot.overlay().text


def test_options_overrule_the_profile_and_a_change_keeps_the_bots_memory(write):
    options = ProfileOptions(file=write("me.toml", "reach = 0.5"), watch=True, reaction=0.3)
    bot = Profile(options)
    write("me.toml", "reach = 0.45\nreaction = 0.9")
    bot.act(View(0.0, (Fired(0.0, 1, "foe", "orb", 1, 0.1, (0, 1.5, -5), (0, 0, 1)),)))
    assert (bot.brain.profile.reach, bot.brain.profile.reaction) == (0.45, 0.3)
    bot.configure(options.model_copy(update={"field_of_view": 50, "reaction": None}))
    bot.act(View(0.4, ()))
    debug = bot.brain.debug()
    assert (debug.cone.degrees, len(debug.predictions), bot.brain.profile.reaction) == (50, 1, 0.9)


def test_a_saved_profile_loads_from_another_folder(write):
    clip = "occasion = 'victory'\n[[keyframes]]\ntime = 1\nhead = [0, 1, 0]\n"
    write("own/tada.toml", clip + "left = [0, 1, 0]\nright = [0, 1, 0]")
    write("own/arms.toml", "[[weapon]]\nname = 'pistol'\nkind = 'gun'\ndamage = 1")
    own = write("own/me.toml", "weapons = 'arms.toml'\nemotes = ['tada', 'bow']\ntaste.pistol = 2")
    for source in own, "master":
        saved = load_profile(write("saved.toml", as_toml(source, {"aim_error": 12.5})))
        assert saved == msgspec.structs.replace(load_profile(source), aim_error=12.5)
    assert [clip.name for clip in load_profile(own).emotes] == ["tada", "bow"]


def test_the_debug_view_has_the_grid_the_predictions_and_the_path():
    rig = Rig()
    rig.shoot((0, 1.5), damage=30)
    debug = rig.run(0.5).brain.debug()
    assert len(debug.path) == len(debug.grid.damage) > 10
    assert {hurt for cells in debug.grid.damage for _, hurt in cells} == {30}
    assert all(math.hypot(x, z) < 0.61 for x, _, z in debug.grid.cells)
    assert debug.predictions[0].points[0][2] == pytest.approx(-3.5, abs=0.15)
    assert msgspec.to_builtins(debug)["states"]["head"] == "tracking"
    assert rig.messages(Reach)
