"""The app in a real Chromium. `visit` fails a test whose page logs an error."""

import io
import itertools
import json
import re
import zipfile

import numpy as np
import pytest
from playwright.sync_api import expect

import sparring
from sparring.arena.runs.store import Store
from sparring.games.generals import replays
from sparring.games.generals.learn.datasets import dataset
from sparring.games.generals.learn.datasets.building import build
from sparring.learn.harness import curves
from tests.web.helpers import MAP

MARKUP = MAP["usernames"][0]
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


def button(page, name):
    return page.get_by_role("button", name=name).first


def placement(page):
    """Where the board begins on the page, and the size of a tile."""
    canvas = page.locator(".board canvas")
    box, (left, top, size) = canvas.bounding_box(), canvas.get_attribute("data-placement").split()
    return box["x"] + int(left), box["y"] + int(top), int(size)


def spot(page, tile):
    left, top, size = placement(page)
    return left + size * (tile % 5 + 0.5), top + size * (tile // 5 + 0.5)


def step(page):
    return int(page.locator(".arena").get_attribute("data-step"))


def expect_step(page, at):
    expect(page.locator(".arena")).to_have_attribute("data-step", str(at))


def wait_for_step(page, least):
    reached = "least => document.querySelector('.arena')?.dataset.step >= least"
    page.wait_for_function(reached, arg=least, polling=100)


def pause_after(page, steps):
    page.wait_for_selector("[data-phase=running]")
    wait_for_step(page, steps)
    page.keyboard.press("p")
    page.wait_for_selector("[data-phase=paused]")


def scores(page):
    rows = page.locator(".scoreboard tbody tr").all()
    return {
        row.locator("bdi").inner_text(): [
            int(text.replace(",", "")) for text in row.locator("td").all_inner_texts()
        ]
        for row in rows
    }


def drop(page, name, content):
    files = page.evaluate_handle(
        """([name, bytes]) => {
            const files = new DataTransfer();
            files.items.add(new File([new Uint8Array(bytes)], name));
            return files;
        }""",
        [name, list(content)],
    )
    page.dispatch_event("main", "drop", {"dataTransfer": files})


def fits(page):
    return page.evaluate("() => document.documentElement.scrollWidth") <= 360


def test_a_game_is_won_by_mouse_and_keys_with_a_reload_in_the_middle(lane, visit, db):
    page = visit(lane(speed=8, countdown=1), "/")
    page.get_by_label("Your name").fill(MARKUP)
    button(page, "Start the game").click()
    pause_after(page, 40)
    queued = page.get_by_label("Queued moves")

    page.keyboard.press("Space")
    for tile in (0, 5, 10):
        page.mouse.click(*spot(page, tile))
    expect(queued).to_have_text("2 queued")
    page.keyboard.press("q")
    expect(queued).to_have_text("0 queued")
    page.keyboard.press("z")
    page.mouse.click(*spot(page, 1))
    page.keyboard.type("wss")  # Up is off the map.
    expect(queued).to_have_text("3 queued")
    page.keyboard.type("eed")
    expect(queued).to_have_text("2 queued")

    before = step(page), scores(page)
    page.reload()
    expect(queued).to_have_text("2 queued")
    assert (step(page), scores(page)) == before
    page.keyboard.press("ArrowRight")
    page.mouse.click(*spot(page, 4))
    button(page, "Go on").click()

    expect(page.get_by_role("heading", name="Victory")).to_be_visible()
    expect(page.locator(".result")).to_contain_text(f"{MARKUP} won by capture.")
    assert page.locator("main img").count() == 0
    with Store(db) as store:
        own = [moves[0] for moves in store.record(1, 0).steps if moves[0]]
    assert own == [[0, 1, 1], [1, 2], [2, 3], [3, 4]]

    button(page, "Rematch").click()
    page.wait_for_selector("[data-phase=running]")
    page.keyboard.press("Escape")
    page.get_by_role("dialog").get_by_role("button", name="Surrender").click()
    expect(page.get_by_role("heading", name="Defeat")).to_be_visible()
    page.get_by_role("link", name="Watch the replay").first.click()
    expect(page.get_by_role("heading", name="Run 1, game 2")).to_be_visible()


def test_controls_and_the_page_share_the_keys(serve, visit):
    sparring.match("bids", "dice", "dice", games=1, workers=0, progress=False)
    page = visit(serve(game="bids"), "/watch/run-1-1?t=0")
    speed = page.get_by_label("Speed")
    chosen = speed.input_value()
    speed.dispatch_event("pointerdown")  # As a list is left that was opened and closed again.
    speed.focus()
    page.keyboard.press("ArrowRight")
    expect_step(page, 1)
    assert speed.input_value() == chosen

    speed.focus()  # As by Tab.
    page.keyboard.press("ArrowDown")
    expect(speed).not_to_have_value(chosen)
    page.keyboard.press("v")
    expect(page.get_by_label("Point of view")).to_have_value("1")

    page.locator(".side").evaluate(  # As a game's own board may have.
        "side => side.insertAdjacentHTML('beforeend', '<input type=range id=own value=5>')"
    )
    page.locator("#own").press("ArrowRight")
    expect(page.locator("#own")).to_have_value("6")
    expect_step(page, 1)


def test_a_castle_is_built_by_key_under_the_competitions_rules(lane, visit, db):
    page = visit(lane(speed=32), "/")
    page.get_by_label("Rules").select_option("Competition")
    button(page, "Start the game").click()
    pause_after(page, 100)
    expect(button(page, "Build")).to_be_disabled()  # The general is selected.
    page.keyboard.press("d")
    expect(button(page, "Build 47")).to_be_enabled()
    page.keyboard.type("bb")
    expect(page.get_by_label("Queued moves")).to_have_text("2 queued")
    button(page, "Go on").click()
    expect(page.get_by_label("Queued moves")).to_have_text("0 queued")
    page.keyboard.press("Escape")
    page.get_by_role("dialog").get_by_role("button", name="Surrender").click()
    expect(page.get_by_role("heading", name="Defeat")).to_be_visible()
    with Store(db) as store:
        record = store.record(1, 0)
    assert [moves[0] for moves in record.steps if moves[0]] == [[0, 1], [1, 1]]
    assert record.outcome.stats[0]["builds"] == record.outcome.stats[0]["cities"] == 1


def test_a_phone_plays_by_touch_with_a_coach(lane, visit, wait_for):
    app = lane()
    page = visit(app, "/", **PHONE)
    page.get_by_label("Player 2", exact=True).select_option(label="random")
    page.get_by_label("Coach").select_option(index=1)
    assert fits(page)
    button(page, "Start the game").tap()
    pause_after(page, 1)
    expect(page.locator("blockquote")).to_contain_text("<i>Grazing</i>")
    for tile in (1, 2):
        page.touchscreen.tap(*spot(page, tile))
    expect(page.get_by_label("Queued moves")).to_have_text("2 queued")
    button(page, "Undo").tap()
    expect(page.get_by_label("Queued moves")).to_have_text("1 queued")
    assert fits(page)

    (x, y), size = spot(page, 7), placement(page)[2]
    fingers = page.context.new_cdp_session(page)
    for kind, apart in (("touchStart", 40), ("touchMove", 60), ("touchMove", 80)):
        points = [{"x": x + way * apart, "y": y, "id": way + 1} for way in (-1, 1)]
        fingers.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    wait_for(lambda: placement(page)[2] > size)


def test_a_real_replay_is_dropped_scrubbed_and_taken_over(serve, visit, replay_sets, wait_for):
    file = replay_sets / "mixed" / "input.gior"
    [replay] = replays.read(file)
    page = visit(serve(game="generals"), "/runs")
    page.get_by_text("No runs yet").wait_for()
    drop(page, file.name, file.read_bytes())
    button(page, "Pause").click()

    def truth(at):
        board = replays.Playback(replay).run(at).board
        totals = np.column_stack([board.total_army, board.total_land]).tolist()
        return dict(zip(replay.names, totals, strict=True))

    slider = page.get_by_role("slider")
    box = slider.bounding_box()
    page.mouse.move(box["x"] + 20, y := box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, y, steps=5)
    page.mouse.up()
    assert 300 < step(page) < 350
    assert scores(page) == truth(step(page))
    for key, at in (("Home", 0), ("End", 646), ("Shift+ArrowLeft", 596), ("ArrowLeft", 595)):
        page.keyboard.press(key)
        expect_step(page, at)
        assert scores(page) == truth(at)

    left, top, size = placement(page)
    page.mouse.move(left + 100, top + 100)
    page.mouse.wheel(0, -300)
    zoomed = wait_for(lambda: (now := placement(page))[2] > size and now)
    page.mouse.down()
    page.mouse.move(left + 60, top + 100, steps=2)
    page.mouse.up()
    assert placement(page)[0] < zoomed[0]
    page.keyboard.press("0")
    assert placement(page) == (left, top, size)

    page.wait_for_url(re.compile(r"\?t=595$"))
    page.reload()
    expect_step(page, 595)
    button(page, "Take over").click()
    page.get_by_label("Against").select_option(label="random")
    page.get_by_role("dialog").get_by_role("button", name="Take over").click()
    page.wait_for_selector("[data-phase=paused]")
    assert step(page) == 595
    assert sorted(scores(page).values()) == sorted(truth(595).values())
    assert scores(page)["You"][1] > 0
    button(page, "Go on").click()
    wait_for_step(page, 596)


def test_uploads_show_their_cause_or_their_names_as_text_and_a_bots_overlay(lane, visit, files):
    page = visit(lane(), "/watch", expected="status of 400")
    bad = json.dumps(MAP | {"generals": [0, 400]}).encode()
    upload = {"name": "<b>.gior", "mimeType": "text/plain", "buffer": bad}
    page.locator("input[type=file]").set_input_files(upload)
    expect(page.get_by_role("dialog")).to_contain_text(re.compile("<b>.gior.*400"))
    page.keyboard.press("Escape")

    page.locator("input[type=file]").set_input_files(files / "lane.json")
    page.get_by_role("slider").wait_for()
    page.keyboard.press("ArrowLeft")
    page.get_by_role("slider").fill("12")
    assert set(scores(page)) == set(MAP["usernames"])
    assert page.locator("main img").count() == 0

    def picture():
        return page.locator("canvas").evaluate("canvas => canvas.toDataURL()")

    seen = [picture()]
    with page.expect_response(re.compile("frames.seat=0")):
        page.keyboard.press("v")
    page.get_by_label("Bot to ask").select_option(index=0)
    expect(page.locator("blockquote")).to_have_text("<i>Grazing</i> at 12")
    expect(page.locator(".thinking")).to_contain_text(re.compile(r"25%.*\(0, 0\) down90%"))
    for layer in ("Grass", "Stroll", "Likely moves"):
        seen.append(picture())
        page.get_by_label(layer).uncheck()
    assert len({*seen, picture()}) == 5
    with page.expect_download() as download:
        page.get_by_label("Download the replay").click()
    assert next(replays.read(download.value.path())).names == MAP["usernames"]


def test_a_link_to_an_upload_opens_at_its_moment_once_the_file_is_dropped_again(lane, visit):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("about.txt", "Our games")
        archive.writestr("lane.json", json.dumps(MAP))
    source = lane().api("uploads", content.getvalue())["source"]
    page = visit(lane(), f"/watch/{source}?t=7", expected="status of 404")
    page.get_by_text("Drop its file on the page again").wait_for()
    drop(page, "games.zip", content.getvalue())
    expect_step(page, 7)


def test_a_bots_thoughts_come_back_after_a_lost_connection_and_are_never_old(lane, visit):
    app = lane()
    page = visit(app, "/watch")
    lines = []

    def relay(line):
        """The first connection answers for its first step only."""
        lines.append(line)
        if len(lines) > 1:
            line.connect_to_server()
        else:
            overlay = {"text": "Old", "winning": None, "heat": {}, "paths": {}, "moves": []}
            line.send(json.dumps({"step": 3, "overlay": overlay}))

    page.route_web_socket(re.compile("overlays"), relay)
    source = app.api("uploads", json.dumps(MAP).encode())["source"]
    page.goto(f"/watch/{source}?t=3&think=0&bot={app.bot('Lamb')}")
    expect(page.locator("blockquote")).to_have_text("Old")
    page.keyboard.press("ArrowRight")
    expect(page.get_by_text("The bot is reading the game.")).to_be_visible()
    lines[0].close()
    expect(page.locator("blockquote")).to_have_text("<i>Grazing</i> at 4")


def test_a_live_game_between_bots_shows_a_crash_and_what_planner_thought(lane, visit):
    page = visit(lane(options={}), "/watch/new")
    page.get_by_label("Player 1", exact=True).select_option(label="planner")
    page.get_by_label("Player 2", exact=True).select_option(index=2)
    button(page, "Start the game").click()
    expect(page.get_by_role("alert")).to_contain_text("Crasher")
    expect(page.locator(".banner")).to_contain_text("won by forfeit")
    expect_step(page, int(page.get_by_role("slider").get_attribute("max")))
    assert step(page) >= 4
    page.keyboard.press("Home")
    expect(page.get_by_label("Enemy general")).to_be_checked()
    expect(page.locator(".thinking")).to_contain_text("Chance of winning")


def test_a_run_leads_to_its_faulted_games_in_one_click(serve, visit, write, db):
    flaky = write("flaky.py", "def act(view): return 9 if view['total'] > 1 else 1 / 0")
    summary = sparring.match("bids", flaky, "dice", games=20, seed=1, workers=0, db=db)
    faults = summary.bots[0].faults
    assert 0 < faults < 20
    page = visit(serve(game="bids"), "/runs", **PHONE)
    page.get_by_role("link", name="Run 1").click()
    expect(page.get_by_label("Ratings")).to_contain_text(re.compile(r"\d to \+\d"))
    expect(page.get_by_label("Cross table")).to_contain_text(f"{summary.bots[0].score:.0%}")
    games = page.get_by_label("Games", exact=True).get_by_role("link")
    expect(games).to_have_count(20)
    assert fits(page)
    page.get_by_title("The games that flaky.py faulted").click()
    expect(games).to_have_count(faults)
    games.first.click()
    expect(page.get_by_role("alert")).to_contain_text("ZeroDivisionError")

    page.get_by_label("Dark colours").click()
    page.reload()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


@pytest.fixture
def flawed(files, tmp_path):
    """A dataset of the small game, whose sample 2 moves from a tile that is not the player's."""
    build(replays.read(files / "lane.json"), path := tmp_path / "lane.data")
    sound = dataset.Dataset(path)
    game, actions = sound.stored(0)
    actions[21, 0] = actions[18, 1]
    dataset.save(path, sound.header, [game], [actions])
    return path


def test_samples_are_stepped_through_and_invalid_ones_found(serve, visit, flawed, files, tmp_path):
    points = {"loss": [(1, 2.0), (2, 1.25)], "val_loss": [(2, 1.5)]}
    (tmp_path / "fit").mkdir()  # The first stage of a run, which itself has no curves yet.
    curves.write(curves.Curves(kind="value", step=2, curves=points), tmp_path / "fit/curves.json")
    page = visit(serve(game="bids", datasets=[flawed], trainings=[tmp_path]), "/data")
    sample = page.get_by_role("region", name="Sample")
    expect(sample).to_contain_text("(0, 4) down")
    expect(page.get_by_label("Prediction")).to_contain_text("Chance of winning")
    page.keyboard.press("ArrowRight")
    expect(sample).to_contain_text(re.compile(rf"{re.escape(MARKUP)}.*\(0, 0\) right"))
    assert page.get_by_role("alert").count() == 0
    button(page, "own army").click()
    expect(page.get_by_role("region", name="View")).to_contain_text("The squares are “own army”")

    button(page, "Find invalid samples").click()
    button(page, re.compile(r"Next of \d invalid")).click()
    expect(page.locator(".sample")).to_have_attribute("data-sample", "2")
    expect(page.get_by_role("alert")).to_contain_text("Invalid")

    page.wait_for_url(re.compile("sample=2"))
    build(replays.read(files / "lane.json"), tmp_path / "again.data")
    (tmp_path / "again.data").replace(flawed)
    button(page, "Find invalid samples").click()
    expect(page.get_by_text("All are valid")).to_be_visible()

    page.get_by_role("link", name="Training").click()
    expect(page.locator("figcaption")).to_have_text("Losstraining 1.25validation 1.5")


def test_a_person_chats_and_plays_in_a_room_of_a_game_server(serve, visit, launch, wait_for):
    words = "--port", 0, "--speed", 4, "--fill", "random", "--no-kicks", "--seed", 1
    server = launch("generals", "server", *words)
    url = next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line)))
    app = serve(game="generals", server=url)
    for name, cause in ((" ", "Give a name"), ("x" * 19, "18 characters")):
        assert cause in app.refusal("rooms", {"game": "generals", "room": "den", "name": name})[1]
    page = visit(app, "/room/den")
    expect(page.get_by_label("Your name")).to_have_attribute("maxlength", "18")
    page.get_by_label("Your name").fill("<b>Ann</b>")
    for name in ("Join", "Leave", "Join"):
        button(page, name).click()
    expect(page.get_by_label("Message")).to_have_attribute("maxlength", "250")
    expect(page.get_by_label("In the room")).to_contain_text("random")
    page.get_by_label("Message").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(page.get_by_role("log")).to_contain_text(f"<b>Ann</b> {MARKUP}")
    assert page.locator("main img").count() == 0

    button(page, "Vote to start").click()
    wait_for_step(page, 4)
    land, ways = page.locator(".scoreboard .own td").last, itertools.cycle("wasd")

    def has_grown():
        """One way at a time: a step into a city spends the army that the next way would need."""
        page.keyboard.type(f"g{next(ways)}")
        wait_for_step(page, int(page.locator(".arena").get_attribute("data-step")) + 4)
        return land.text_content() != "1"

    wait_for(has_grown)
    button(page, "Surrender").click()
    page.get_by_role("dialog").get_by_role("button", name="Surrender").click()
    expect(page.locator(".result")).to_contain_text("Defeat[House] random won by surrender.")
    replay = page.get_by_role("link", name="Watch the replay").first.get_attribute("href")
    assert app.api(replay.replace("/watch", "replays"))["names"] == ["<b>Ann</b>", "[House] random"]
    button(page, "Rematch").click()
    expect(page.get_by_label("In the room")).to_contain_text("<b>Ann</b>")
