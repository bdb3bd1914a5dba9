"""The pages of runs."""

import re
from unittest import mock

from playwright.sync_api import expect

import sparring
from sparring.arena.runs.store import Store
from tests.web.test_pages import button

EVEN = {"options": {"luck": 0}, "workers": 0, "progress": False}


def naming(digit):
    def bot(view):
        return digit

    bot.name = f"names-{digit}"
    return bot


def test_a_run_is_read_by_rival_and_by_page(serve, visit):
    sparring.match("bids", *map(naming, (9, 5, 1)), games=60, **EVEN)
    page = visit(serve(game="bids"), "/runs/1")
    games = page.get_by_label("Games", exact=True)
    page.get_by_title("names-5 against names-1").click()
    expect(games).to_contain_text("There are no such games.")
    games.get_by_label("Won").check()
    expect(games.get_by_role("link")).to_have_count(50)

    button(page, "Later").click()
    games.get_by_role("link", name="Game 60").click()
    expect(page.get_by_role("heading", name="Run 1, game 60")).to_be_visible()
    page.go_back()
    expect(games.get_by_role("link")).to_have_count(10)


def test_a_match_has_one_elo_and_its_page_tells_running_from_stopped(serve, visit, db):
    summary = sparring.match("bids", naming(1), naming(9), games=4, **EVEN)
    app = serve(game="bids")
    page = visit(app, "/runs/1", expected="net::ERR_FAILED")
    told = re.search(r"(\S+) Elo \(95% interval (.*)\)", str(summary)).groups()
    shown = "names-1 against names-9" + "".join(told).replace("-", "\N{MINUS SIGN}")
    expect(page.get_by_label("Ratings").locator("tr")).to_have_text([shown])

    page.route("**/api/runs/1", lambda route: route.abort())
    expect(page.get_by_text("may be out of date")).to_be_visible()
    expect(page.get_by_label("Results")).to_be_visible()

    with Store(db) as store:
        run = store.begin(store.run(1).plan)
        with store.playing(run):
            page.goto("/runs/2")
            expect(page.locator(".progress")).to_contain_text("Running")
            assert page.get_by_text("sparring resume").count() == 0
    expect(page.get_by_text("sparring resume 2")).to_be_visible()
    assert [file.name for file in db.parent.glob("*.lock")] == []


def test_a_run_is_known_to_be_running_while_its_games_are_played(serve):
    app, seen = serve(game="bids"), []

    def observe(store, number, games):
        seen.extend(each["running"] for each in app.api("runs"))
        return add(store, number, games)

    add = Store.add
    with mock.patch.object(Store, "add", observe):
        sparring.match("bids", "dice", "dice", games=1, **EVEN)
    assert (seen, app.api("runs")[0]["running"]) == ([True], False)
