"""Setting a bot's options from a page."""

import re

import pytest
from playwright.sync_api import expect

from sparring.arena.runs.store import Store
from tests.web.test_pages import button

MINE = """
from pathlib import Path
from typing import Literal

from pydantic import Field

import sparring


class Mine:
    class Options(sparring.Options):
        bid: int = Field(1, ge=0, le=7, description="What it <b>names</b>.")
        boldness: float = Field(0.5, gt=0, le=1)
        extra: bool = False
        mood: Literal["calm", "wild"] = "calm"
        book: Path | None = None
        command: str = "true"

    def __init__(self, options):
        self.move = options.bid + options.extra + (options.mood == "wild")

    def act(self, view):
        return self.move
"""


def test_a_users_bot_is_adjusted_on_the_setup_page(serve, visit, write, db):
    write("mine.py", MINE)
    page = visit(serve(game="bids", options={"steps": "1"}, bots=["mine.py:bid=2"], speed=4), "/")
    page.locator("summary", has_text="Adjust").click()
    names = page.locator(".option > span")
    expect(names).to_have_text(["Bid", "Boldness", "Extra", "Mood"])
    expect(page.get_by_text("What it <b>names</b>.")).to_be_visible()
    expect(page.get_by_label("Bid", exact=True)).to_have_value("2")
    page.get_by_label("Bid, slider").press("ArrowRight")
    page.get_by_label("Extra").check()
    page.get_by_label("Mood").select_option(label="wild")
    boldness = page.get_by_label("Boldness", exact=True)
    boldness.press("End")
    boldness.press("Backspace")
    boldness.press("0")
    expect(page.get_by_text("A number, more than 0, at most 1.")).to_be_visible()
    boldness.press("Backspace")
    boldness.press("5")

    page.reload()
    expect(page.locator("summary code")).to_have_text("bid=3,extra=true,mood=wild")
    button(page, "Start the game").click()
    page.wait_for_selector("[data-phase=running]")
    page.get_by_label("Your move, as JSON").fill("0")
    page.keyboard.press("Enter")
    page.wait_for_selector("[data-phase=over]")
    with Store(db) as store:
        assert store.run(1).plan.names == ["You", "mine.py:bid=3,extra=true,mood=wild"]
        assert store.record(1, 0).steps == [[0, 5]]


def test_only_numbers_switches_and_choices_can_be_set(serve, write):
    write("plain.py", "def act(view, depth=3, log='x.txt', *, noise=0.5): return depth")
    app = serve(game="bids", bots=["plain.py", "cmd:true"])

    def offered(bot):
        found = app.api(f"bot?game=bids&bot={app.bot(bot)}")["options"]
        return [(each["name"], each["kind"], each["value"]) for each in found]

    assert offered("dice") == [("skill", "integer", 0), ("nap", "number", 0)]
    assert offered("plain.py") == [("depth", "integer", 3), ("noise", "number", 0.5)]
    assert offered("cmd:true") == []
    for bot, options, cause in (
        ("dice", {"file": "plain.py"}, "no option 'file'"),
        ("plain.py", {"log": "y.txt"}, "no option 'log'"),
        ("cmd:true", {"skill": 1}, "no option 'skill'"),
        ("dice", {"skill": "1,file=plain.py"}, "a whole number"),
        ("dice", {"skill": True}, "a whole number"),
        ("dice", {"skill": 10}, "at most 9"),
        ("dice", {"nap": float("inf")}, "a number"),
        ("dice", {"nap": None}, "a number"),
    ):
        setup = {"game": "bids", "bots": [app.bot(bot)], "options": [options]}
        status, error = app.refusal("games", setup)
        assert (status, cause in error) == (400, True), error
    assert app.api("games") == []


@pytest.mark.parametrize("asked", [{"options": [{"skill": 1}]}, {"seed": 1}])
def test_a_visitor_sets_no_option_and_no_seed(serve, asked):
    app = serve(game="bids", public=True)
    assert app.refusal("games", {"game": "bids", "bots": ["dice"], **asked})[0] == 400
    assert app.refusal("bot?game=bids&bot=dice")[0] == 404
    assert app.refusal("bot/file", {"game": "bids", "bot": "dice"})[0] == 405


def test_a_public_page_offers_no_options_and_states_its_limits_first(serve, visit):
    page = visit(serve(game="bids", public=True, idle=180), "/")
    expect(page.locator("form")).to_contain_text(re.compile("lost.*180 seconds.*15 seconds"))
    assert page.get_by_text("Adjust").count() == 0
