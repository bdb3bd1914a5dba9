"""What a notebook shows: IPython makes the HTML, and a browser plays it."""

import base64
import io
import json
import re

import pytest
from PIL import Image
from playwright.sync_api import expect

import sparring

NAME = "<img src=x onerror=alert(1)>$a$&\"'"
CELLS = """
    import json
    from IPython import InteractiveShell

    import sparring

    show = InteractiveShell.instance().display_formatter.format
    views = []
    for file in "noughts.py", "noughts.py:Boxed", "noughts.py:Painted":
        game = sparring.load_game(file if ":" in file else f"{file}:Noughts")
        state = game.start(game.setup(0, 2))
        state.play([4])
        views.append(state.view(1))
    shown = [*views, {"board": []}]
    print(json.dumps([show(each)[0].get("text/html") for each in shown]))
"""
VARIANTS = """

class Box(dict): ...

class Canvas(dict): ...

class Boxed(Noughts):
    kind = Box

    def start(self, position):
        state = NoughtsState(position, 0)
        state.view = lambda seat: self.kind(NoughtsState.view(state, seat))
        return state

    def grid(self, view):
        return [[sparring.Cell("<b>", background="navy")]]

class Painter(NoughtsEncoder):
    def render(self, view):
        return np.zeros((5, 7, 3))

class Painted(Boxed):
    kind, encoder, grid = Canvas, Painter, sparring.Game.grid
"""


def picture_in(html):
    return Image.open(io.BytesIO(base64.b64decode(re.search('base64,(.*?)"', html)[1])))


def test_a_users_views_draw_themselves(cli, write, launch, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    cli("new-game", "noughts.py")
    write("noughts.py", (tmp_path / "noughts.py").read_text() + VARIANTS)
    write("cells.py", CELLS)
    as_dictionary, boxed, painted, other = json.loads(launch(module="cells").communicate()[0])
    assert re.findall(r">(\w?)</td>", as_dictionary) == [*[""] * 4, "X", *[""] * 4]
    assert 'color:#ffffff;background:#000080">&lt;b&gt;</td>' in boxed
    assert (picture_in(painted).size, other) == ((7, 5), None)


def test_our_views_draw_themselves():
    def first_view(name, **options):
        game = sparring.load_game(name, options)
        return game.start(game.setup(0, min(game.players))).view(0)._repr_html_()

    assert first_view("connect4", width=5, height=4).count("<td") == 20
    assert first_view("snake", width=6, height=4).count("<td") == 24
    assert picture_in(first_view("generals", width=12, height=12)).width == 12 * 32


@pytest.fixture
def cell(browser):
    """Shows an object's HTML in a page, which may ask for nothing and log no error."""
    with browser.new_context() as context:
        page, mishaps = context.new_page(), []
        for event in "request", "pageerror", "dialog":
            page.on(event, lambda mishap: mishaps.append(mishap))
        page.on("console", lambda said: said.type == "error" and mishaps.append(said.text))
        yield lambda shown: page.set_content(shown._repr_html_()) or page
    assert not mishaps


def test_results_are_tables_and_a_stored_game_plays(cell):
    def leftmost(view):
        return view.legal_moves()[0]

    leftmost.__name__ = leftmost.__qualname__ = NAME
    summary = sparring.match("connect4", "minimax:depth=2", leftmost, games=2, seed=1, workers=0)
    rows = cell(summary).locator("table").first.locator("tr")
    expect(rows.nth(2).locator("td")).to_contain_text([NAME, "0", "0", "2"])
    review = sparring.review(summary, limit=1, workers=0)
    expect(cell(review).locator("table").last.locator("td").first).to_have_text(NAME)

    game = sparring.watch(summary, 2, seat=1)
    frame = cell(game).frame_locator("iframe")
    expect(frame.locator("summary")).to_contain_text(NAME)
    expect(frame.locator("output")).to_have_text(f"Step 0 of {game.steps}")
    frame.get_by_role("button", name="Play").click()
    expect(frame.locator("output")).not_to_have_text(f"Step 0 of {game.steps}")
    frame.get_by_label("Step").fill(str(game.steps))
    last = sparring.load_game("connect4").grid(game.view(game.steps))
    expect(frame.locator("td")).to_have_text([each.text for row in last for each in row])
    assert len(game.view(game.steps).moves) == len(game.view(0).moves) + game.steps

    [loss] = review.losses
    expect(cell(loss).frame_locator("iframe").locator("output")).to_contain_text(
        f"Step {loss.step} "
    )


@pytest.mark.parametrize(
    ("asked", "cause"),
    [({"number": 0}, "no game 0"), ({"number": 3}, "no game 3"), ({"seat": 2}, "seats 0 to 1")],
)
def test_a_game_that_is_not_there(asked, cause):
    summary = sparring.match("bids", "dice", "dice", games=2, workers=0)
    with pytest.raises(sparring.UsageError, match=cause):
        sparring.watch(summary, **asked)
