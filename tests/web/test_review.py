"""A run's causes of loss, and a game's turning points."""

import threading
from pathlib import Path

from playwright.sync_api import expect

from tests.review.conftest import lines, race  # noqa: F401

SLOW = """
import pathlib

class Slow(sparring.Reviewer):
    def explain(self, record, seat):
        pathlib.Path(__file__).with_name("begun").touch()
        while not pathlib.Path(__file__).with_name("go").exists():
            sum(range(10**5))

Race.reviewer = Slow
"""


def test_a_link_opens_the_game_where_it_went_wrong(race, lines, serve, visit):  # noqa: F811
    run, app = race("slips", "baits"), serve(game="race.py")
    link = lines(run, "--port", app.url.rpartition(":")[2])[0]["link"]
    page = visit(app, link)
    expect(page.locator(".arena")).to_have_attribute("data-step", "6")
    panel = page.get_by_label("Turning points")
    expect(panel).to_contain_text("bots.py:slips lost: blunder")
    expect(panel.locator("[aria-current]")).to_contain_text("turned a win into a loss")
    page.keyboard.press("Home")
    expect(page.locator(".arena")).to_have_attribute("data-step", "0")
    page.get_by_role("button", name="Turning point at step 6").click()
    expect(page.locator(".arena")).to_have_attribute("data-step", "6")

    page.get_by_role("link", name="Run 1, game 1").click()
    causes = page.get_by_label("Causes of loss")
    expect(causes.locator("summary b")).to_have_text(["Blunder", "Lost from the start"])
    causes.get_by_text("Lost from the start").click()
    causes.get_by_role("link", name="Game 2, step 1").click()
    expect(page.locator(".arena")).to_have_attribute("data-step", "1")


def test_the_server_answers_while_it_reviews(race, serve, wait_for):  # noqa: F811
    Path("race.py").write_text(Path("race.py").read_text() + SLOW)
    run, app, answers = race("slips", "baits"), serve(game="race.py"), []
    asking = threading.Thread(target=lambda: answers.append(app.api(f"runs/{run}/games/1/review")))
    asking.start()
    wait_for(Path("begun").exists)
    assert app.api(f"runs/{run}")["games"] == 2
    assert not answers
    Path("go").touch()
    asking.join()
    assert [each["explanation"]["step"] for each in answers[0]] == [6]
    assert "no game 3" in app.refusal(f"runs/{run}/games/3/review")[1]
    assert "no bot 2" in app.refusal(f"runs/{run}/review?bot=2")[1]


def test_a_public_server_reviews_nothing(race, serve):  # noqa: F811
    run, app = race("slips", "baits"), serve(game="race.py", public=True)
    for path in ("review?bot=0", "games/1/review"):
        assert app.refusal(f"runs/{run}/{path}")[0] == 404
