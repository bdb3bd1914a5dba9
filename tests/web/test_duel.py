"""The duel in a real Chromium."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import sparring
from sparring.arena.runs.store import Store
from sparring.games.duel.bots.profile import load_profile
from sparring.games.duel.web.adapter import DuelMatch
from tests.web.helpers import Tab
from tests.web.test_pages import PHONE, button, fits, step, wait_for_step

IWER = Path(__file__).parents[2] / "frontend/node_modules/iwer/build/iwer.js"
SMALL = {"viewport": {"width": 720, "height": 420}}  # Without a GPU, each pixel costs.
GUN = '[[weapon]]\nname = "pistol"\nkind = "gun"\nammo = 90\ndamage = 2\nspeed = 9'
RIVAL = 'name = "<b>Rook</b>"\ndescription = "Slow to forgive."\ncolour = "#ff2266"\nreach = 0.5'
COUNT_TONES = """() => {
    const { start } = OscillatorNode.prototype;
    window.tones = 0;
    OscillatorNode.prototype.start = function (when) { tones++; start.call(this, when); };
}"""
COUNT_PULSES = """() => {
    const [actuator] = headset.controllers.right.inputSource.gamepad.hapticActuators;
    window.pulses = [];
    actuator.pulse = (strength) => pulses.push(strength);
}"""


def follow(app, page):
    return app.follow(page.url.rpartition("/")[2])


def test_a_duel_is_watched_with_true_health_bars_sound_and_the_bots_grid(serve, visit, db):
    options = {"rounds": 1, "round_seconds": 8, "emotes": False, "health": 200}
    sparring.match("duel", "master", "regular", games=2, seed=1, workers=0, options=options)
    page = visit(serve(game="duel"), "/watch/run-1-1?t=719", **SMALL)
    canvas, plates = page.locator("canvas[data-drawn]"), page.locator(".plate")
    expect(plates).to_have_text(["Nyx", "Brick"])
    health = int(
        page.locator(".scoreboard tr", has_text="regular").locator("td").first.inner_text()
    )
    bar, track = (plates.last.locator(each).bounding_box()["width"] for each in ("i", ".health"))
    assert health < 200
    assert bar / track == pytest.approx(health / 200, abs=0.01)

    page.goto("/watch/run-1-1?t=400")
    plain = canvas.screenshot()
    page.get_by_label("Overlay in the seat of").select_option(label="master")
    expect(page.locator("blockquote")).to_contain_text("torso:")
    page.get_by_label("s ahead").fill("1")
    assert canvas.screenshot() != plain
    expect(page.locator(".caption")).to_have_text("Round 1 · 0:03")

    page.get_by_label("Overlay in the seat of").select_option(label="Nobody")
    page.evaluate(COUNT_TONES)
    page.get_by_role("button", name="Play", exact=True).click()
    page.wait_for_function("() => tones > 0")
    page.get_by_label("Sound").uncheck()
    page.goto("/watch/run-1-1?t=400")
    expect(page.get_by_label("Sound")).not_to_be_checked()
    page.evaluate(COUNT_TONES)
    canvas.wait_for()
    page.get_by_role("button", name="Play", exact=True).click()
    wait_for_step(page, 600)
    assert page.evaluate("tones") == 0


def test_a_designer_adjusts_a_bot_in_mid_fight_and_saves_it(serve, visit, write, db, wait_for):
    options = {"rounds": "1", "round_seconds": "600", "health": "10000"}
    app = serve(game="duel", options=options, bots=[write("rival.toml", RIVAL)])
    id = app.start("duel", "rival.toml", "novice", name=None, speed=0.25)
    page = visit(app, f"/watch/live-{id}?think=0", **SMALL)
    expect(page.locator(".plate").first).to_have_text("<b>Rook</b>Slow to forgive.")
    expect(page.locator(".plate i").first).to_have_css("background-color", "rgb(255, 34, 102)")
    panel = page.get_by_label("Adjust player 1")
    panel.locator("summary").click()
    expect(panel.get_by_label("Reach", exact=True)).to_have_value("0.5")
    panel.get_by_label("Field of view, slider").fill("45")
    panel.get_by_label("Reaction", exact=True).fill("0.9")
    expect(page.locator(".scoreboard")).to_contain_text("reaction=0.9")
    with page.expect_download() as download:
        panel.get_by_role("button", name="Save the profile").click()
    download.value.save_as("saved/mine.toml")
    saved = load_profile("saved/mine.toml")
    assert (saved.name, saved.field_of_view, saved.reaction) == ("<b>Rook</b>", 45, 0.9)
    assert saved.reach == 0.5

    later = step(page) + 30
    wait_for_step(page, later + 30)
    with app.socket(f"replays/live-{id}/overlays?seat=0") as line:
        line.send(str(later))
        assert Tab(line).until("overlay")["overlay"]["data"]["cone"]["degrees"] == 45


def test_an_adjusted_duel_rates_no_bot_and_a_public_one_cannot_be_adjusted(serve, db):
    options = {"rounds": "1", "round_seconds": "1", "emotes": "false"}
    app = serve(game="duel", options=options)
    with app.follow(app.start("duel", "master", "novice", name=None)) as tab:
        tab.phase("running")
        tab.send("pause", True)
        for wrong in {"file": "x.toml"}, {"watch": False}, {"reaction": 0.1}:
            tab.send("adjust", {"seat": 0, "options": wrong})
            assert next(iter(wrong)) in tab.until("error")["error"]
        tab.send("adjust", {"seat": 0, "options": {"reaction": 1}})
        tab.send("pause", False)
        assert tab.phase("over")["names"] == ["master:reaction=1", "novice"]
    with Store(db) as store:
        assert store.result(1, 0).counts_for == ()

    app = serve(game="duel", public=True)
    with app.follow(id := app.start("duel", "master")) as tab:
        assert tab.phase("running")["adjustable"] == []
        tab.send("adjust", {"seat": 1, "options": {"reaction": 1}})
        assert "cannot be adjusted" in tab.until("error")["error"]
        assert app.refusal(f"games/{id}/seats/1/file", {})[0] >= 400


def test_a_throw_that_is_dated_ahead_lets_go_in_mid_swing(write):
    weapons = write("one.toml", '[[weapon]]\nname = "egg"\nkind = "grenade"\ndamage = 1')
    game = sparring.load_game("duel", {"weapons": weapons, "emotes": False})
    position = game.setup(0, 2) | {"spawns": [[0, [0.25, 1.2, -0.25]]]}
    match, hand = DuelMatch(game, position), {"hand": "right", "time": 0}
    swing = hand | {"type": "reach", "position": [0.25, 1.7, -0.25], "at": [0, 0, -5], "speed": 3}
    match.command(0, [hand | {"type": "grab"}, hand | {"type": "throw", "time": 0.1}, swing])
    for _ in range(4):
        match.advance()
    [shot] = match.frame(0)["scene"].shots
    assert (shot.time, shot.velocity) == (0.1, (0, 6, 0))


@pytest.fixture
def duel(serve, write):
    """Against a bot that stands still, with one kind of gun."""
    options = {
        "weapons": write("gun.toml", GUN),
        "emotes": "false",
        "spawn_seconds": "0.8",
        "round_seconds": "600",
    }
    return serve(
        game="duel", options=options, against=[write("still.py", "def act(view):\n    pass")]
    )


def test_a_person_fetches_a_gun_and_hits_with_the_mouse_and_ducks(duel, visit, db):
    page = visit(duel, "/play/new", **SMALL)
    wait_for_step(page, 3)
    box = page.locator("canvas[data-drawn]").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 0.36 * box["height"])
    health = page.locator(".scoreboard tr", has_text="still").locator("td").first
    for _ in range(200):
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + 0.38 * box["height"], delay=250)
        if health.inner_text() != "100":
            break
    assert int(health.inner_text()) < 100
    with follow(duel, page) as tab:
        page.keyboard.down("ShiftRight")
        tab.until("frame", lambda sent: sent["frame"]["scene"]["bodies"][0]["head"][1] < 1.1)
    page.keyboard.press("Escape")
    page.locator("dialog").get_by_role("button", name="Surrender").click()
    page.wait_for_selector("[data-phase=over]")
    with Store(db) as store:
        record = store.record(1, 0)
    *_, end = record.replay(sparring.load_game("duel"))
    assert end.outcome == record.outcome


def test_a_phone_leans_and_arms_both_hands_by_touch(duel, visit):
    page = visit(duel, "/play/new", **PHONE)
    wait_for_step(page, 3)
    page.locator("canvas[data-drawn]").tap()
    expect(page.locator("[data-hand]")).to_contain_text(["pistol", "pistol"])
    with follow(duel, page) as tab:
        button(page, "Lean left").dispatch_event("pointerdown")
        tab.until("frame", lambda sent: sent["frame"]["scene"]["bodies"][0]["head"][0] < -0.5)
    assert fits(page)


def wear_a_headset(page):
    page.add_init_script(
        IWER.read_text()
        + ";window.headset = new IWER.XRDevice(IWER.metaQuest3);"
        + "headset.installRuntime({ forceInstall: true });"
    )
    page.reload()
    button(page, "Enter VR").click()
    page.wait_for_selector("canvas[data-drawn=headset]", state="attached")


def test_a_person_ducks_grabs_fires_and_feels_it_in_an_emulated_headset(duel, visit, wait_for):
    page = visit(duel, "/play/new", **SMALL)
    page.wait_for_url(re.compile(r"/play/\w{16}"))
    wear_a_headset(page)
    page.evaluate(COUNT_PULSES)
    page.evaluate(
        "headset.position.set(0, 1.5, 0); headset.controllers.right.updateButtonValue('squeeze', 1)"
    )
    with follow(duel, page) as tab:

        def armed():
            tab.skip_backlog()
            scene = tab.until("frame")["frame"]["scene"]
            mine = [item for item in scene["items"] if item["who"] == "me"]
            if held := [item for item in mine if item["hand"]]:
                return held
            if not mine:
                return None
            x, y, z = mine[-1]["position"]
            page.evaluate(f"headset.position.set({x / 2 - 0.1}, 1.6, {z / 2})")
            page.evaluate(f"headset.controllers.right.position.set({x}, {y}, {z})")
            return None

        assert wait_for(armed, 240)[0]["hand"] == "right"
        page.evaluate(
            "headset.position.set(0, 1.3, 0); headset.controllers.right.position.set(0, 1.3, -0.4)"
        )
        tab.until("frame", lambda sent: abs(sent["frame"]["scene"]["bodies"][0]["right"][0]) < 0.02)
        page.evaluate("headset.controllers.right.updateButtonValue('trigger', 1)")
        hit = tab.until("frame", lambda sent: sent["frame"]["scene"]["health"][1] < 100)
        assert hit["frame"]["scene"]["bodies"][0]["head"][1] == pytest.approx(1.3, abs=0.02)
        page.wait_for_function("() => pulses.some((strength) => strength >= 0.5)", polling=50)
        page.evaluate("headset.activeSession.end()")
        page.get_by_label("Haptics").uncheck()
        page.evaluate("pulses.length = 0")
        button(page, "Enter VR").click()
        page.wait_for_selector("canvas[data-drawn=headset]", state="attached")
        for _ in range(2):
            page.evaluate("headset.controllers.right.updateButtonValue('trigger', 1)")
            tab.skip_backlog()
            health = tab.until("frame")["frame"]["scene"]["health"][1]
            tab.until("frame", lambda sent, had=health: sent["frame"]["scene"]["health"][1] < had)
    assert page.evaluate("[pulses, localStorage['sparring.duel.haptics']]") == [[], "false"]


def test_a_designer_records_an_emote_and_lists_it_as_the_page_says(serve, visit, write):
    page = visit(serve(game="duel"), "/emotes", **SMALL)
    page.wait_for_selector("canvas[data-drawn]")
    page.get_by_label("Name").fill('Tada: "olé" 1/2')
    page.get_by_label("Name").blur()
    page.keyboard.down("c")
    button(page, "Record").click()
    page.wait_for_selector("[data-state=recorded]")
    with page.expect_download() as download:
        button(page, "Save the clip").click()
    download.value.save_as(download.value.suggested_filename)
    [clip] = load_profile(write("me.toml", page.locator(".emote-line").inner_text())).emotes
    assert (clip.name, clip.occasion) == ('Tada: "olé" 1/2', "victory")
    assert clip.keyframes[-1].head[1] < 1.5
