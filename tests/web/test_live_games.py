"""Games in progress, through the socket that the page uses."""

from sparring.arena.runs.store import Store
from sparring.games.generals.engine.layout import FOG


def later(tab, steps):
    """The frame so many steps after the next one."""
    now = tab.until("frame")["step"]
    return tab.until("frame", lambda frame: frame["step"] >= now + steps)


def test_a_person_is_sent_their_own_view_and_nothing_more(lane):
    app = lane()
    id = app.start("generals", "Lamb", speed=32)
    for query in ("", "?seat=1"):
        with app.follow(id, query) as tab:
            frame = later(tab, 2)
            assert frame["seat"] == 0
            assert [frame["frame"][plane][4] for plane in ("owner", "marks", "army")] == [FOG, 0, 0]
    for part in ("", "/frames", "/frames?seat=1", "/file"):
        assert app.refusal(f"replays/live-{id}{part}")[0] == 403
    for query in ("seat=1", "seat=1&bot=random"):
        with app.socket(f"replays/live-{id}/overlays?{query}") as line:
            assert '"error"' in line.recv(60)

    with app.follow(id) as tab:
        for nonsense in (["dance"], ["speed", "fast"], ["command", {"do": "move", "move": "up"}]):
            tab.send(*nonsense)
            assert tab.until("error")["error"]
        tab.send("command", {"do": "move", "move": [-5, 10**30]})
        tab.send("command", {"do": "move", "move": [0, 99]})
        assert later(tab, 2)["frame"]["totalLand"][0] == 1
        tab.send("surrender")
        assert tab.phase("over")["outcome"]["scores"] == [0, 1]
    assert app.api(f"replays/live-{id}")["outcome"]["reason"] == "surrender"


def test_a_slow_or_crashing_bot_holds_nobody_up_and_the_page_is_told(lane, db):
    app = lane()
    with app.follow(app.start("generals", "Sleeper", speed=16)) as slow:
        slow.phase("running")
        with app.follow(app.start("generals", "Crasher", speed=16)) as crashing:
            status = crashing.phase("over")
        slow.until("frame", lambda frame: frame["step"] >= 20)  # Its bot sleeps 25 s a move.
    assert "Sleeper is too slow" in slow.status["notices"][0]["text"]
    assert "status 3" in status["notices"][-1]["text"]
    assert status["outcome"]["scores"] == [1, 0]
    with Store(db) as store:
        assert [(fault.seat, fault.kind) for fault in store.result(1, 0).faults] == [(1, "exited")]


def test_in_public_a_closed_tab_frees_its_game_and_its_bot(lane, files, wait_for, all_gone):
    app = lane(grace=2, public=True, bots=[f"{files / 'bots.py'}:Lamb"])
    assert app.api("preview", {"game": "generals", "bots": ["random"]})["width"] > 5  # Not ours.
    id = app.start("generals", "bots", speed=4)
    with app.follow(id) as tab:
        later(tab, 3)
    [game] = wait_for(lambda: app.api("recent"))
    assert (game["scores"], game["reason"]) == ([0, 1], "surrender")
    all_gone([int((files / "pid").read_text())])
    assert app.api("games") == []
    with app.follow(id) as tab:
        assert tab.until("gone")["stored"] == "run-1-1"


def test_a_team_shares_its_sight_and_plays_on_without_its_person(lane):
    app = lane(options={})
    setup = {"teams": [1, 2, 1], "chosen": {"Map": "Small"}, "speed": 32, "seed": 1}
    with app.follow(app.start("generals", "random", "random", **setup)) as tab:
        frame = tab.until("frame")["frame"]
        assert (frame["width"], {0, 1, 2} & {*frame["owner"]}) == (14, {0, 2})
        assert tab.phase("running")["sides"] == [0, 1, 0]
        tab.send("surrender")
        tab.until("status", lambda status: status["out"])
        assert FOG in later(tab, 3)["frame"]["owner"]  # Or they could tell their ally.
        tab.send("end")
        assert tab.phase("over")["outcome"]["scores"] == [0, 0.5, 0.5]


def test_a_bot_that_cannot_start_is_named_with_its_cause(serve, write):
    app = serve(game="bids", bots=[write("broken.py", "import no_such_module")])
    with app.follow(app.start("bids", "broken.py")) as tab:
        [notice] = tab.phase("failed")["notices"]
    assert "broken.py" in notice["text"]
    assert "no_such_module" in notice["text"] + notice["detail"]


def test_a_game_from_another_package_is_played_through_the_contract_alone(serve):
    app = serve(game="turns", options={"steps": "2", "luck": "0"})
    id = app.start("turns", "dice", speed=32)
    with app.follow(id) as tab:
        tab.phase("running")
        tab.send("command", 12)
        tab.until("status", lambda status: "not a digit" in str(status["notices"]))
        tab.send("command", 9)
        tab.until("frame", lambda frame: frame["step"] == 2)
        tab.send("command", 8)
        status = tab.phase("over")
        assert status["outcome"]["stats"][0] == {"total": 17}
        rematch = app.api(f"games/{id}/rematch", {})["id"]
    with app.follow(rematch) as tab:
        assert tab.phase("running")["names"] == ["You", "dice"]
    assert app.api(f"replays/{status['stored']}")["length"] == 4
