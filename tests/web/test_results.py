"""What is stored of a game that was given up, left, or taken over; and the ways on from it."""

import re

from playwright.sync_api import expect

import sparring
from sparring.arena.runs.recorder import Recorder
from sparring.arena.runs.store import Store
from sparring.games.generals.game import Generals
from sparring.games.generals.web.adapter import GeneralsAdapter
from sparring.web.settings import Settings
from tests.web import helpers
from tests.web.test_pages import button, expect_step, step, wait_for_step


def counts(summary):
    return {bot["name"]: (bot["wins"], bot["draws"], bot["losses"]) for bot in summary["bots"]}


def dropped_again(app, source):
    uploaded = app.api("uploads", app.ask(f"/api/replays/{source}/file").content)
    return app.api(f"replays/{uploaded['source']}")


def surrender(page):
    page.keyboard.press("Escape")
    page.get_by_role("dialog").get_by_role("button", name="Surrender").click()


def test_a_team_game_that_is_given_up_is_a_loss_and_rates_nobody_else(lane, visit):
    app = lane(options={"teams": "2,1,2"}, bots=[], against=["random"] * 2)
    page = visit(app, "/")
    expect(page.get_by_label("Team of player 1").locator(":checked")).to_have_text("Team 2")
    button(page, "Start the game").click()
    wait_for_step(page, 1)
    expect(page.locator(".scoreboard .own")).to_contain_text("Team 2")
    surrender(page)
    button(page, "End the game").click()
    expect(page.locator(".result")).to_contain_text("DefeatYou lost, and the game was left unfin")

    page.goto("/runs/1")
    expect(page.get_by_label("Results").locator("tbody tr")).to_have_text(
        ["You00100.0%", *(re.compile(rf"^{name}0000[\d.]*$") for name in ("random", "random#2"))]
    )
    assert page.get_by_label("Ratings").count() == 0
    expect(page.get_by_label("Games", exact=True)).to_contain_text("Not rated")

    for mode, players in (("Duel", 2), ("Free-for-all", 4)):
        page.goto("/play")
        page.locator(".preview canvas").wait_for()
        with page.expect_request(lambda sent: "preview" in sent.url) as asked:
            page.get_by_label(mode).check()
        setup = asked.value.post_data_json
        assert (setup["teams"], len(app.api("preview", setup)["alive"])) == ([], players)


def test_a_game_that_was_once_stored_as_a_draw_still_opens(lane, db):
    adapter = GeneralsAdapter(Generals, {"teams": "1,1,2"})
    match = adapter.begin(adapter.game, adapter.game.setup(0, 3))
    match.advance()
    match.forfeit(0)
    Recorder(adapter.game, "play", db).add(["You", "ally", "foe"], match.record())
    app = lane()
    assert app.api("replays/run-1-1")["outcome"]["scores"] == [0.5, 0.5, 0.5]
    assert len(list(helpers.unpack(app.api("replays/run-1-1/frames")))) == 2


def test_a_surrender_is_a_loss_even_if_the_team_wins(serve, write):
    write("bots.py", "def high(view): return 9\ndef low(view): return 0")
    options = {"teams": "true", "luck": "0", "steps": "1"}
    app = serve(game="bids", options=options, bots=["bots.py:high", "bots.py:low"])
    with app.follow(app.start("bids", "high", "low", speed=32)) as tab:
        tab.phase("running")
        tab.send("surrender")
        outcome = tab.phase("over")["outcome"]
    assert (outcome["scores"], outcome["places"]) == ([0, 1, 0], [3, 1, 2])


def test_a_game_waits_for_its_person_and_every_page_leads_back(lane, visit, db, wait_for):
    app = lane(grace=0.2, speed=8)
    page = visit(app, "/play/new")
    wait_for_step(page, 2)
    page.get_by_role("link", name="Runs").click()
    page.get_by_text("No runs yet").wait_for()
    [waiting] = wait_for(lambda: [game for game in app.api("games") if game["phase"] == "paused"])
    page.wait_for_timeout(700)  # Well past the grace: only its staying as it is can show that.
    page.get_by_role("link", name="Back to your game").click()
    page.wait_for_selector("[data-phase=paused]")
    assert step(page) == waiting["step"]
    assert app.api("recent") == []

    page.get_by_role("link", name="Play", exact=True).click()
    button(page, "End this game").click()
    page.get_by_role("dialog").get_by_role("button", name="Surrender").click()
    expect(page.locator(".running")).to_have_count(0)
    assert [(game["scores"], game["reason"]) for game in app.api("recent")] == [
        ([0, 1], "surrender")
    ]


def test_stopping_the_app_is_no_surrender_and_the_game_can_be_taken_up(serve, db):
    with (
        helpers.serving(Settings(db=db, game="bids")) as app,
        app.follow(app.start("bids", "dice", speed=32)) as tab,
    ):
        tab.phase("running")
        tab.send("command", 5)
        tab.until("frame", lambda frame: frame["step"] == 1)
    app = serve(game="bids")
    summary = app.api("runs/1")["summary"]
    assert (counts(summary), summary["ratings"]) == ({"You": (0, 0, 0), "dice": (0, 0, 0)}, [])
    assert app.api("replays/run-1-1")["outcome"]["reason"] == "unfinished"
    assert app.api("replays/run-1-1/take-over", {"step": 1, "seat": 0, "bot": "dice"})["id"]
    assert dropped_again(app, "run-1-1")["outcome"] == app.api("replays/run-1-1")["outcome"]


def test_a_replay_file_of_a_game_that_was_broken_off_has_no_winner(serve):
    def quitter(view):
        return 1 / (view.turn < 6) and None

    for bots in ("random", "random"), ("random", quitter):
        sparring.match("generals", *bots, games=1, options={"max_turns": 9}, workers=0)
    app = serve()
    broken_off, given_up = (dropped_again(app, f"run-{run}-1") for run in (1, 2))
    assert (broken_off["outcome"]["reason"], broken_off["length"]) == ("unfinished", 9)
    assert (broken_off["outcome"]["scores"], given_up["outcome"]["scores"]) == ([0.5] * 2, [1, 0])


def test_a_game_that_was_taken_over_moves_no_rating(serve, db):
    def quitter(view):
        raise ValueError

    sparring.match("bids", "dice", "dice", quitter, games=1, workers=0, progress=False)
    app = serve(game="bids")
    asked = {"step": 1, "seat": 0, "bot": "dice", "speed": 32}
    with app.follow(app.api("replays/run-1-1/take-over", asked)["id"]) as tab:
        tab.phase("running")
        tab.send("surrender")
        assert tab.phase("over")["outcome"]["reason"] == "surrender"
    summary = app.api("runs/2")["summary"]
    assert counts(summary) == {"You": (0, 0, 1), "dice": (1, 0, 0), "quitter": (0, 0, 0)}
    assert summary["ratings"] == []
    assert app.api("runs/2/games?only=lost&bot=2")["games"] == []


def test_a_bot_that_fails_to_load_is_tried_again_long_after(serve, visit, write, wait_for):
    app = serve(game="bids", against=[write("mine.py", "import no_such_module")], grace=0.2)
    page = visit(app, "/play/new")
    expect(page.get_by_role("alert")).to_contain_text("mine.py")
    expect(button(page, "Try again")).to_be_visible()
    address = page.url
    page.goto("/watch")
    wait_for(lambda: app.refusal(f"replays/live-{address.rpartition('/')[2]}")[0] == 404)
    write("mine.py", "def act(view): return 1")
    page.goto(address)
    button(page, "Rematch").click()
    page.wait_for_selector("[data-phase=running]")
    expect_step(page, 0)


def test_a_store_that_is_replaced_is_neither_shown_stale_nor_written_over(serve, db):
    app = serve(game="bids")

    def give_up():
        with app.follow(app.start("bids", "dice")) as tab:
            tab.phase("running")
            tab.send("surrender")
            return tab.phase("over")["stored"]

    assert app.api(f"replays/{give_up()}")["names"] == ["You", "dice"]
    for file in db.parent.iterdir():
        file.unlink()
    sparring.match("bids", "random", "dice", games=1, workers=0, progress=False)
    assert app.api("replays/run-1-1")["names"] == ["random", "dice"]
    assert give_up() == "run-2-1"
    with Store(db) as store:
        assert (store.run(1).plan.kind, store.run(1).games) == ("match", 1)
