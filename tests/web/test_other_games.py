"""Connect 4, Snake and the duel in a real Chromium."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import sparring
from sparring.arena.runs.store import Store
from sparring.games.duel.bots.clips import load_clip
from tests.web.helpers import Tab
from tests.web.test_pages import PHONE, button, drop, wait_for_step

IWER = Path(__file__).parents[2] / "frontend/node_modules/iwer/build/iwer.js"
SMALL = {"viewport": {"width": 720, "height": 420}}  # Without a GPU, each pixel costs.
GUN = '[[weapon]]\nname = "pistol"\nkind = "gun"\nammo = 9\ndamage = 10\nspeed = 9'


def column(page, number):
    return page.get_by_role("button", name=f"Column {number}:")


def test_a_person_plays_connect_4_second_and_analyses_the_game(serve, visit):
    page = visit(serve(game="connect4"), "/play")
    page.get_by_label("Full").check()
    page.get_by_label("Red, who moves first").select_option(label="The second player")
    yellow = "rgb(242, 213, 60)"
    expect(page.locator(".seats .swatch").first).to_have_css("background-color", yellow)
    button(page, "Start the game").click()
    expect(page.locator(".own .swatch")).to_have_css("background-color", yellow)
    expect(column(page, 4)).to_have_attribute("aria-label", "Column 4: Red")
    for stones, move in enumerate([1, 1], 1):
        expect(page.locator("[data-player='0']")).to_have_count(stones)
        column(page, move).click()
    expect(page.locator("[data-player='0']")).to_have_count(3)  # Red's fourth would win.
    page.keyboard.press("Escape")
    page.locator("dialog").get_by_role("button", name="Surrender").click()
    expect(page.locator(".result")).to_contain_text("perfect won by surrender.")
    expect(page.locator(".orders")).to_contain_text("The game is over")
    page.get_by_role("link", name="Watch the replay").first.click()
    with page.expect_download() as download:
        page.get_by_label("Download the replay").click()
    drop(page, "mine.json", download.value.path().read_bytes())
    expect(page.get_by_role("heading", name="mine.json")).to_be_visible()
    expect(page.locator(".scoreboard bdi")).to_have_text(["perfect", "You"])
    expect(column(page, 4)).to_be_disabled()
    expect(column(page, 4)).to_have_css("opacity", "1")
    page.get_by_role("link", name="Analyse").click()
    expect(page.locator(".values tr")).to_have_count(7)


def test_the_analysis_board_gives_each_columns_value_on_a_phone(serve, visit):
    page = visit(serve(), "/analysis", expected="400", **PHONE)
    expect(page.locator(".rack .above")).to_have_text(["−2", "−1", "0", "+1", "0", "−1", "−2"])  # noqa: RUF001
    button(page, "Best move").click()
    expect(page.locator(".side h1")).to_have_text("Red wins in 20")
    page.evaluate(  # All before the server can answer the first.
        """() => [...'4536'].forEach((key) =>
            document.body.dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true })))"""
    )
    expect(page.get_by_label("Moves")).to_have_value("44536")
    page.get_by_label("Moves").fill("40")
    expect(page.get_by_text("columns count from 1")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_person_steers_the_snake_into_a_wall(serve, visit):
    page = visit(serve(game="snake", seed=1, speed=4), "/play/new")
    page.wait_for_selector("[data-phase=running]")
    first = int(page.locator("svg.field").get_attribute("data-head"))
    page.keyboard.press("ArrowUp")
    expect(page.get_by_text("hit the wall")).to_be_visible()
    last = int(page.locator("svg.field").get_attribute("data-head"))
    assert last in (first % 10, 90 + first % 10)  # A snake that faced down goes on down.
    app = serve(game="bids")
    again = app.api("uploads", app.api("replays/run-1-1/file").decode().encode("utf-16"))["source"]
    assert app.api(f"replays/{again}")["outcome"]["reason"] == "wall"


def test_the_net_lights_up_and_a_tour_player_shows_its_tour(serve, visit):
    sparring.match("snake", "neat", "celltree", games=1, seed=1, workers=0)
    app = serve(game="snake")
    page = visit(app, "/watch/run-1-1?t=40&think=0")
    expect(page.locator(".net text.chosen")).to_have_text(re.compile("left|straight|right"))
    page.goto("/watch/run-1-2?t=40&think=0")
    assert page.locator(".tour").get_attribute("d").count("M") == 100


def test_a_duel_is_watched_with_the_bots_grid(serve, visit):
    options = {"rounds": 1, "round_seconds": 8, "emotes": False}
    sparring.match("duel", "master", "regular", games=2, seed=1, workers=0, options=options)
    page = visit(serve(game="duel"), "/watch/run-1-1?t=400", **SMALL)
    canvas = page.locator("canvas[data-drawn]")
    plain = canvas.screenshot()
    page.get_by_label("Overlay in the seat of").select_option(label="master")
    expect(page.locator("blockquote")).to_contain_text("torso:")
    page.get_by_label("s ahead").fill("1")
    assert canvas.screenshot() != plain
    expect(page.locator(".caption")).to_have_text("Round 1 · 0:03")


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


def test_a_person_fetches_a_gun_and_hits_with_the_mouse(duel, visit, db):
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
    page.keyboard.press("Escape")
    page.locator("dialog").get_by_role("button", name="Surrender").click()
    page.wait_for_selector("[data-phase=over]")
    with Store(db) as store:
        record = store.record(1, 0)
    *_, end = record.replay(sparring.load_game("duel"))
    assert end.outcome == record.outcome


def wear_a_headset(page):
    page.add_init_script(
        IWER.read_text()
        + ";window.headset = new IWER.XRDevice(IWER.metaQuest3);"
        + "headset.installRuntime({ forceInstall: true });"
    )
    page.reload()
    button(page, "Enter VR").click()
    page.wait_for_selector("canvas[data-drawn=headset]", state="attached")


def test_a_person_ducks_grabs_and_fires_in_an_emulated_headset(duel, visit, wait_for):
    page = visit(duel, "/play/new", **SMALL)
    page.wait_for_url(re.compile(r"/play/\w{16}"))
    wear_a_headset(page)
    page.evaluate(
        "headset.position.set(0, 1.5, 0); headset.controllers.right.updateButtonValue('squeeze', 1)"
    )
    with duel.socket(f"games/{page.url.rpartition('/')[2]}") as line:
        tab = Tab(line)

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


def test_a_designer_records_an_emote(serve, visit, tmp_path):
    page = visit(serve(game="duel"), "/emotes", **SMALL)
    page.wait_for_selector("canvas[data-drawn]")
    page.keyboard.down("c")
    button(page, "Record").click()
    page.wait_for_selector("[data-state=recorded]")
    with page.expect_download() as download:
        button(page, "Save the clip").click()
    download.value.save_as(tmp_path / "clip.toml")
    clip = load_clip(tmp_path / "clip.toml")
    assert (clip.name, clip.occasion) == ("my-emote", "victory")
    assert clip.keyframes[-1].head[1] < 1.5
