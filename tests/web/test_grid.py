"""A board from `Game.grid`: its picture, the terminal, the server and the page."""

import shutil
from pathlib import Path
from unittest.mock import Mock

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

import sparring
from sparring import Cell
from sparring.arena.runs.plan import Plan
from sparring.arena.runs.store import Store
from sparring.cli import app as commands
from sparring.cli.text_grid import TextGrid
from sparring.core import registry
from sparring.core.picture import Picture, Square, picture
from tests.web.test_pages import PHONE, button, expect_step, fits

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def games(write, tmp_path):
    return Path(shutil.copy(Path(__file__).with_name("grid_games.py"), tmp_path / "mine.py"))


def play(game, typed, *flags, **settings):
    words = ["play", game, "--terminal", "--seed", "1", *flags]
    return CliRunner().invoke(commands, words, typed, catch_exceptions=False, **settings)


def stored(db):
    with Store(db) as store:
        return store.record(1, 0), store.result(1, 0)


@pytest.mark.parametrize(
    ("grid", "cause"),
    [
        ([[Cell(color="red; background: url(x)")]], "'red; background: url(x)' is neither"),
        ([[Cell(background=(1, 2, 3))]], "(1, 2, 3) is neither"),
        (["xo."], "rows of sparring.Cell, and this one holds 'x'"),
        ([[Cell()] * 200] * 200, "16,384 cells at most"),
        (None, "not iterable"),
    ],
)
def test_a_bad_grid_is_told_its_cause(games, grid, cause):
    game = sparring.load_game(f"{games}:Alone")
    game.grid = lambda view: grid
    with pytest.raises(sparring.SparringError, match=r"`Alone.grid` failed") as raised:
        picture(game, "", to_move=True)
    assert cause in str(raised.value)


def test_only_legal_moves_are_left_on_the_picture(games):
    game = sparring.load_game(f"{games}:Alone")
    drawn = picture(game, "", to_move=True)
    bids = [Square(f"${n}", "#000000", "#ffd700", [0, n]) for n in (1, 2)]
    assert drawn.rows[1] == [*bids, Square("$3", "#000000", "#ffd700")]
    assert drawn.other_moves == [None]
    waiting = picture(game, "", to_move=False)
    assert (waiting.rows[1][0], waiting.other_moves) == (Square("$1", "#000000", "#ffd700"), [])


def test_a_games_own_names_for_squares_replace_ours():
    grid = TextGrid(Picture([[Square(move="a2")], [Square(move="a1")]], [], True))
    assert (grid.move("A1"), grid.choices) == ("a1", ["a2", "a1"])
    assert [line.plain for line in grid.lines(None)] == [" + ", " + "]


def test_a_game_is_won_in_the_terminal_past_wrong_input(games, db):
    result = play("mine.py:Hex", "a1\n\na1\n99\n{[\nA2\n6\n", "--against", "last")
    assert result.stdout.count("You cannot play") == 3
    assert "You won (connection)." in result.stdout
    assert "●¹" in result.stdout
    assert "¹#ff0000  ²#0000ff" in result.stdout
    assert r"<b>\x1b[2J[red]" in result.stdout
    assert "\x1b" not in result.stdout
    assert stored(db)[0].steps == [[0], [8], [3], [7], [6]]


def test_the_terminal_draws_colours(games):
    out = play("mine.py:Hex", "a1\n", env={"FORCE_COLOR": "1", "COLORTERM": "truecolor"}).stdout
    assert "\x1b[38;2;255;0;0m ●" in out
    assert "\x1b[2J" not in out


@pytest.mark.parametrize(("game", "seats"), [("Auction", 3), ("Alone", 1)])
def test_simultaneous_and_lone_games_in_the_terminal_keep_their_secrets(games, db, game, seats):
    out = play(f"mine.py:{game}", "$3\n7\n$2\n").stdout
    assert "Moves: a2  b2  pass" in out
    assert "secret0" in out
    assert "secret1" not in out
    [moves] = stored(db)[0].steps
    assert (len(moves), moves[0]) == (seats, [0, 2])


def test_leaving_the_terminal_gives_up_a_game_that_has_begun(games, db):
    assert "stored" not in play("mine.py:Hex", "q\n").stdout
    assert "You lost" in play("mine.py:Hex", "a1\n").stdout
    assert stored(db)[0].forfeits == [(2, 0)]


def test_the_terminal_names_a_failing_bot_or_grid(games, write, db):
    out = play("mine.py:Hex", "a1\n", "--against", write("bad.py", "def act(view): 1 / 0")).stdout
    assert "bad.py failed at step 1: ZeroDivisionError" in out
    assert [fault.seat for fault in stored(db)[1].faults] == [1]
    result = play("mine.py:Broken", "a1\n")
    assert result.exit_code == 1
    assert "`Broken.grid` failed: OSError: cannot read" in result.stderr
    assert "(mine.py, line" in result.stderr


def test_the_server_refuses_an_illegal_move_and_hides_the_other_seats(serve, games):
    app = serve(game=f"{games}:Auction")
    [menu] = app.api("about")["games"]
    assert (menu["renderer"], menu["opponents"]) == ("grid", ["random", "random"])
    id = app.start(
        "auction", "random", "random", chosen={"The first seat goes to": "The second player"}
    )
    with app.follow(id, "?seat=0") as tab:
        tab.phase("running")
        tab.send("command", [0, 3])
        assert "secret2" in str(tab.until("frame")["frame"])
        assert "not allowed" in tab.status["notices"][0]["text"]
        assert app.refusal(f"replays/live-{id}/frames?seat=0")[0] == 403
        tab.send("command", None)
        source = tab.phase("over")["stored"]
    for seat in range(3):
        assert f"secret{seat}".encode() in app.api(f"replays/{source}/frames?seat={seat}")


def test_a_public_server_loads_no_file_and_names_none(serve, games, monkeypatch):
    sparring.match(f"{games}:Hex", "last", "random", games=1, workers=0)
    app = serve(game=f"{games}:Broken", public=True)
    monkeypatch.setattr(Plan, "load_game", loaded := Mock())
    said = [app.api("about"), app.refusal("games", {"game": "mine.py:Hex", "bots": ["last"]})[0]]
    assert (said[1], app.refusal("replays/run-1-1")[0]) == (400, 404)
    with app.follow(app.start("hex", "last", speed=4)) as tab:
        tab.phase("running")
        tab.send("command", 0)
        said.append(tab.until("frame", lambda frame: "problem" in frame))
        tab.send("surrender")
        source = tab.phase("over")["stored"]
    said += [tab.status, app.api("recent"), app.api(f"replays/{source}")]
    said += [app.api(f"replays/{source}/file"), app.refusal(f"replays/{source}/frames")]
    assert said[-1] == (400, "Something has failed. The host has been told why.")
    assert "mine" not in str(said)
    assert not loaded.called


def test_results_outlive_a_games_file(serve, games, tmp_path):
    sparring.match(f"{games}:Hex", "last", "random", games=2, workers=0)
    games.unlink()
    shutil.rmtree(tmp_path / ".cache")
    app = serve(game="bids")
    assert app.api("runs/1")["summary"]["games"] == len(app.api("runs/1/games")["games"]) == 2
    assert "mine.py has changed or gone" in app.refusal("replays/run-1-1")[1]


def test_an_old_game_of_an_edited_file_opens_beside_a_live_one(serve, games):
    sparring.match(f"{games}:Hex", "last", "random", games=1, workers=0)
    games.write_text(games.read_text().replace('"red"', '"lime"'))
    app = serve(game=f"{games}:Hex")
    assert b"#ff0000" in app.api("replays/run-1-1/frames")
    with app.follow(app.start("hex", "last", speed=32)) as tab:
        tab.phase("running")
        tab.send("command", 0)
        assert "#00ff00" in str(tab.until("frame", lambda frame: frame["step"] == 2))


def test_the_app_needs_none_of_our_games(serve, monkeypatch):
    toys = {name: entry for name, entry in registry._entry_points().items() if name == "bids"}
    monkeypatch.setattr(registry, "_entry_points", lambda: toys)
    app = serve()
    about = app.api("about")
    assert ([game["name"] for game in about["games"]], about["rooms"]) == (["bids"], {})
    assert app.api("data")["game"] is None
    assert "no rooms" in app.refusal("rooms", {"game": "bids", "room": "a", "name": "b"})[1]


def square(page, name):
    return page.locator(f"[data-square={name}]")


def test_a_game_in_a_file_is_played_by_mouse_and_keys(serve, visit, games, db):
    page = visit(serve(game=f"{games}:Hex", speed=4), "/")
    page.get_by_label("The first seat goes to").select_option(label="The second player")
    button(page, "Start the game").click()
    expect_step(page, 1)
    square(page, "c3").click(force=True)
    button(page, "swap").click()
    expect_step(page, 3)
    square(page, "a1").click()
    expect_step(page, 5)
    for key in ("ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect_step(page, 7)
    expect(square(page, "a4")).to_have_text(r"<b>\x1b[2J[red]")
    square(page, "c1").click()
    expect(page.get_by_role("heading", name="Victory")).to_be_visible()
    assert [move for [move] in stored(db)[0].steps] == [8, "swap", 7, 0, 6, 1, 5, 2]


def test_a_stored_game_of_a_file_shows_an_overlay_and_is_taken_over(serve, visit, games):
    sparring.match(f"{games}:Hex", "last", "last", games=1, workers=0, options={"size": 4})
    page = visit(serve(game="bids"), "/watch/run-1-1?t=1&think=1")
    expect(square(page, "c4")).to_have_text("75%")
    expect(page.locator(".grid .heat")).to_have_count(14)
    button(page, "Take over").click()
    page.get_by_role("dialog").get_by_role("button", name="Take over").click()
    square(page, "a1").click()
    expect_step(page, 3)
    expect(square(page, "a1")).to_have_css("color", "rgb(0, 0, 255)")


def test_a_hand_of_cards_is_played_on_a_phone(serve, visit):
    page = visit(serve(game=str(EXAMPLES / "whist.py"), against=["random"]), "/play/new", **PHONE)
    card = page.locator(".grid [aria-disabled=false]").first
    text = card.inner_text()
    card.tap()
    expect(page.locator(".grid")).not_to_contain_text(text)
    assert fits(page)


def test_a_failing_grid_is_named_on_the_page(serve, visit, games):
    page = visit(serve(game=f"{games}:Broken"), "/play/new")
    square(page, "a1").click()
    expect(page.get_by_role("alert")).to_contain_text("`Broken.grid` failed: OSError")
