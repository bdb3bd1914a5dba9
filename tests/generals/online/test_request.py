"""What `connect` settles before it connects: accounts, names, addresses and flags."""

import json
import os
import stat

import pytest

from sparring.arena.bots.specs import parse_bots
from sparring.core.errors import SparringError, UsageError
from sparring.games.generals.game import Generals
from sparring.games.generals.online.addresses import locate
from sparring.games.generals.online.client.accounts import Accounts
from sparring.games.generals.online.client.request import Request


def test_the_secret_is_private_lasting_and_different_for_each_server(secret):
    here, there = locate("127.0.0.1:1"), locate("127.0.0.1:2")
    id = Accounts().user_id(0, "[Bot] a", here)
    assert stat.S_IMODE(secret.stat().st_mode) == 0o600
    secret.write_text("\ufeff" + json.dumps(json.loads(secret.read_text()), indent=2) + "\r\n")
    assert Accounts().user_id(1, "[Bot] a", here) == id
    assert id not in {
        Accounts().user_id(0, "[Bot] b", here),
        Accounts().user_id(0, "[Bot] a", there),
    }
    secret.write_text("{")
    with pytest.raises(SparringError, match="is damaged"):
        Accounts()
    assert secret.read_text() == "{"


def test_ids_from_the_environment_are_kept_from_the_bots(secret, monkeypatch):
    monkeypatch.setenv("SPARRING_USER_ID", "one, two\r")
    accounts = Accounts()
    ids = [accounts.user_id(bot, "[Bot] a", locate("127.0.0.1:1")) for bot in range(3)]
    assert (ids[:2], len(ids[2]), secret.exists()) == (["one", "two"], 24, False)
    assert "SPARRING_USER_ID" not in os.environ


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--username", "mine"], "must begin with [Bot]"),
        (["--username", "[Bot] " + "😀" * 7], "may have 18 characters"),
        (["--username", "[Bot] a", "--username", "[Bot] a"], "a name of its own"),
        (["--room", "den", "--queue", "ffa"], "either --room or --queue"),
        (["--team", "1,2,3"], "3 teams for 2 bots"),
        (["--team", "1,red"], "a number from 1 to 16"),
        (["--queue", "1v1", "--team", "1"], "has no teams"),
        (["--set", "game_sped=2"], "game_speed"),
        (["--set", "width=20"], "width"),
        (["--set", "modifier_options={"], "modifier_options"),
        (["--set", "rules=competition"], "Online games have the classic rules"),
    ],
)
def test_a_wrong_call_is_refused_before_connecting(cli, deaf_url, words, message):
    result = cli("generals", "connect", "random", "metrics", "--server", deaf_url, *words)
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr


def test_names_are_made_to_fit(write):
    bots = parse_bots(
        Generals(), ["planner:level=1", "planner", *[write("a" * 20 + ".py", "")] * 2]
    )
    assert Request(bots=bots, address=locate("127.0.0.1:1"), room="den").all_names == [
        "[Bot] planner",
        "[Bot] planner 2",
        "[Bot] aaaaaaaaaaaa",
        "[Bot] aaaaaaaaaa 2",
    ]


def test_a_server_is_named_as_people_type_it():
    """Only text: nothing here connects."""
    assert locate("local").socket == "http://127.0.0.1:8080"
    assert locate(" ws://localhost:9/socket.io/ ").socket == "http://localhost:9"
    assert locate("Official").socket == "https://botws.generals.io"
    assert locate("official").room_link("a b") == "https://bot.generals.io/games/a%20b"
    for wrong in ("offical", "", "ftp://127.0.0.1", "127.0.0.1:port"):
        with pytest.raises(UsageError, match="local, official or a URL"):
            locate(wrong)
