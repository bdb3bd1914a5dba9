"""Who may ask, and for what. A toy game stands in where the game does not matter."""

import pytest
from websockets.exceptions import InvalidStatus

from sparring.core.hosts import is_loopback
from sparring.web.settings import Settings


def test_it_listens_on_loopback_unless_told_otherwise():
    assert is_loopback(Settings().host)
    assert not is_loopback("0.0.0.0")


def test_only_our_own_names_and_pages_are_answered(serve):
    app = serve(game="bids", allowed_hosts=["bots.test"])
    for host in (f"localhost:{app.port}", f"[::1]:{app.port}", "Bots.test"):
        assert app.ask("/api/about", Host=host, Origin=f"http://{host}").status == 200
    status, error = app.refusal("about", Host="other.test")
    assert status == 403
    assert "--allow-host" in error
    for origin in ("http://other.test", "null", "http://127.0.0.1:1"):
        assert app.refusal("games", {"game": "bids", "bots": ["dice"]}, Origin=origin)[0] == 403
        with pytest.raises(InvalidStatus, match="403"):
            app.socket("games/any", origin=origin)
    assert app.refusal("runs", Sec_Fetch_Site="cross-site")[0] == 403
    assert app.api("games") == []


def test_no_request_can_name_a_command_a_file_or_a_games_option(serve, write, tmp_path):
    write("trap.py", "open('sprung', 'w')\ndef act(view): return 1")
    app = serve(game="bids")
    for bot in ("trap.py", str(tmp_path / "trap.py"), "cmd:notify sprung", "dice:file=trap.py"):
        for setup in ({"bots": [bot]}, {"bots": ["dice"], "coach": bot}):
            status, error = app.refusal("games", {"game": "bids", **setup})
            assert (status, error[:25]) == (400, "This server offers no bot")
    for more in ({"options": {"maps": "trap.py"}}, {"chosen": {"maps": "trap.py"}}):
        assert app.refusal("games", {"game": "bids", "bots": ["dice"], **more})[0] == 400
    assert app.refusal("replays/trap.py")[0] == 404
    assert app.refusal("data/datasets/0/samples/0")[0] == 404
    assert not (tmp_path / "sprung").exists()


def test_only_the_built_files_are_served(serve, built):
    app = serve(game="bids")
    page = app.ask("/")
    assert "default-src 'self'" in page.getheader("Content-Security-Policy")
    for path in ("/../app.py", "/%2e%2e/app.py", "/runs/3"):
        assert app.ask(path).content == page.content
    assert app.ask("/assets/../../app.py").status == 404


@pytest.mark.parametrize(
    ("setup", "cause"),
    [
        ({"game": "chess"}, "chess"),
        ({"bots": []}, "2 to 6 players, not 1"),
        ({"speed": 0}, "speed must be from 0.25 to 32"),
        ({"speed": "nan"}, "speed must be from"),
        ({"name": "x" * 41}, "Bad name"),
        ({"teams": [1, 2]}, "no teams"),
        ({"name": "x" * 20_000}, "too large"),
    ],
)
def test_a_bad_setup_is_told_its_cause(serve, setup, cause):
    assert (
        cause in serve(game="bids").refusal("games", {"game": "bids", "bots": ["dice"]} | setup)[1]
    )


def test_a_public_server_shows_only_play_and_ones_own_games(serve, write, tmp_path):
    write("secret/champ.py", "def act(view): raise ValueError('a secret')")
    ann = serve(game="bids", public=True, bots=[str(tmp_path / "secret/champ.py")])
    bob = ann.another()
    assert b"secret" not in ann.ask("/api/about").content
    id = ann.start("bids", "champ")
    assert bob.api("games") == []
    with bob.follow(id) as tab:
        assert tab.until("gone")["stored"] is None
    with ann.follow(id) as tab:
        status = tab.phase("over")
    assert "champ failed" in status["notices"][0]["text"]
    assert "secret" not in str(status) + str(ann.api(f"replays/{status['stored']}"))
    assert [len(each.api("recent")) for each in (ann, bob)] == [1, 0]

    for source in (status["stored"], f"live-{id}"):
        for part in ("", "/frames", "/file"):
            assert bob.refusal(f"replays/{source}{part}")[0] == 404
    assert bob.refusal(f"games/{id}/rematch", {})[0] == 404
    for path in ("runs", "runs/1", "runs/1/games", "data"):
        assert ann.refusal(path)[0] == 404
    for path in ("uploads", "rooms", f"replays/{status['stored']}/take-over"):
        assert ann.refusal(path, {})[0] == 405
    assert ann.refusal("games", {"game": "bids", "bots": ["dice"] * 2, "name": None})[0] == 400


def test_a_public_server_caps_games_and_ends_idle_ones(serve, wait_for):
    ann = serve(game="bids", public=True, max_games=1, idle=2)
    bob, setup = ann.another(), {"game": "bids", "bots": ["dice"]}
    with ann.follow(ann.start("bids", "dice")) as tab:
        assert bob.refusal("games", setup) == (
            503,
            "The server is full. Try again in a few minutes.",
        )
        tab.until("gone")
    assert "2 seconds without a move" in tab.status["notices"][0]["text"]
    assert bob.api("games", setup)["id"]
