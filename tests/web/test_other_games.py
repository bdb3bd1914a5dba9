"""Connect 4 and Snake in a real Chromium."""

import re

from playwright.sync_api import expect

import sparring
from tests.web.test_pages import PHONE, button, drop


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


PAINTER = """
import sparring

class Painter:
    def act(self, view):
        return view.heading

    def overlay(self):
        return sparring.Overlay(heat={"worth": [200, -100]}, paths={"way": [0, 1]})
"""


def test_snake_scales_heat_and_draws_a_path_in_the_colour_of_its_switch(serve, visit, tmp_path):
    (bot := tmp_path / "painter.py").write_text(PAINTER)
    sparring.match("snake", "greedy", "random", games=1, seed=1, workers=0)
    page = visit(serve(game="snake", bots=[str(bot)]), "/watch/run-1-1?t=0")
    page.get_by_label("Bot to ask").select_option(index=0)
    hot, cold = (page.locator("svg.field .heat").nth(cell) for cell in (0, 1))
    expect(hot).to_have_attribute("opacity", "0.6")
    expect(cold).to_have_attribute("opacity", "0.3")
    expect(cold).to_have_attribute("fill", "#a78bfa")
    expect(page.locator(".route")).to_have_css("stroke", "rgb(255, 255, 255)")
    expect(page.locator(".layers .path")).to_have_css("background-color", "rgb(255, 255, 255)")
