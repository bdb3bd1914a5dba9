"""A league in the browser app, and the page that it publishes."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

NIM = Path(__file__).parents[2] / "examples/nim/sparring_nim.py"


@pytest.fixture
def played(cli, write):
    words = "--games", 2, "--trusted", "--workers", 0, "--html", "standings.html"
    write("club/<b>.py", "def act(view): return view.index(max(view)), max(view)")
    write("club/typo.py", "(")
    for stones in ("1", "view[view.index(max(view))]"):
        write("club/ann.py", f"def act(view): return view.index(max(view)), {stones}")
        assert cli("league", NIM, "club", "--anchor", "perfect", *words).exit_code == 0


def test_its_pages(played, serve, visit, browser):
    app = serve()
    assert "no season 2" in str(app.refusal("leagues/1?season=2"))
    assert serve(public=True, game="bids").ask("/api/leagues").status == 404
    page = visit(app, "/leagues")
    page.get_by_role("link", name="club").click()
    standings = page.get_by_role("region", name="Standings")
    expect(standings.get_by_role("row")).to_have_count(3)
    expect(standings).to_contain_text("<b> v1")
    expect(page.get_by_role("alert")).to_contain_text("typo. Cannot start: SyntaxError")
    expect(page.get_by_role("region", name="History").locator("tbody tr")).to_have_count(2)
    page.get_by_title("ann against <b>").click()
    games = page.get_by_role("region", name="Games").get_by_role("link")
    expect(games).to_have_count(2)
    games.first.click()
    expect(page.get_by_text("●").first).to_be_visible()

    with browser.new_context() as context:
        published, errors = context.new_page(), []
        published.on("console", lambda message: errors.append(message.text))
        published.set_content(Path("standings.html").read_text())
        game = published.locator("details.game").first
        game.locator("summary").click()
        expect(game.get_by_text("●").first).to_be_visible()
        game.get_by_role("slider").press("End")
        expect(game.get_by_text("●")).to_have_count(0)
        game.get_by_role("slider").press("Home")
        expect(game.get_by_text("●").first).to_be_visible()
        assert not errors
