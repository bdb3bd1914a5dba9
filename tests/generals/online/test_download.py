import asyncio
import itertools
import time

import numpy as np
import pytest
from aiohttp import web

from sparring.core.errors import UsageError
from sparring.games.generals import generate
from sparring.games.generals.online import download
from sparring.games.generals.online.addresses import locate
from sparring.games.generals.replays import Replay, read, write
from tests.generals.online.rig import serving

pytestmark = pytest.mark.anyio

ERROR_PAGE = "<html>Something went wrong</html>"


class Site:
    """Whoever is asked for has the games g0, g1 and so on, unless `ranking` names others.

    `troubles` are its next answers, before the true ones. Requests for its settings, and for the
    replays that it keeps beside the bucket, are noted apart.
    """

    def __init__(self, replay):
        self.replay, self.games, self.troubles, self.asked = replay, 5, [], []
        self.ranking, self.settings, self.backups, self.asked_aside = None, {}, [], []

    async def answer(self, request):
        if request.path.startswith(("/api/serverSettings", "/api/replay/")):
            self.asked_aside.append(name := request.path.rpartition("/")[2])
            if name == "serverSettings":
                return web.json_response(self.settings)
            return web.Response(body=self.replay, status=200 if name in self.backups else 404)
        self.asked.append((time.monotonic(), request.path, dict(request.query)))
        if self.troubles and (trouble := self.troubles.pop(0)) is not None:
            return trouble
        if request.path.endswith(".gior"):
            return web.Response(body=self.replay)
        ranking = self.ranking or (lambda _: [{"name": request.query["u"], "currentName": None}])
        games = [
            {"id": f"g{n}", "type": ["1v1", "classic"][n % 2], "ranking": ranking(n), "new": 1}
            for n in range(self.games)
        ]
        return web.json_response(games[int(request.query["offset"]) :][:2])

    @property
    def gaps(self):
        return [after[0] - before[0] for before, after in itertools.pairwise(self.asked)]


@pytest.fixture
async def site(stack, cli, tmp_path, monkeypatch):
    monkeypatch.setattr(download, "FIRST_PAUSE", 0.01)
    empty = np.zeros((0, 5), np.int32)
    write(
        Replay(scenario=generate(0), names=["a", "b"], moves=empty, afks=empty[:, :2]), "one.gior"
    )
    site, app = Site((tmp_path / "one.gior").read_bytes()), web.Application()
    app.router.add_get("/{path:.*}", site.answer)
    site.url = await stack.enter_async_context(serving(app))

    async def run(*words):
        fixed = "generals", "download", "--server", site.url, "--per-second", 1000
        return await asyncio.to_thread(cli, *fixed, *words)

    site.run, site.saved = run, lambda: sorted(p.name for p in (tmp_path / "replays").iterdir())
    return site


async def test_it_pages_to_the_end_and_skips_what_it_has(site, tmp_path):
    name = "[Bot] a&b=é #1"
    assert (await site.run("--name", name)).stdout == "Saved 5 replays in replays.\n"
    pages = [query for *_, query in site.asked if query]
    assert pages == [{"u": name, "offset": offset, "count": "200"} for offset in "0245"]
    assert len(list(read("replays"))) == 5

    (tmp_path / "replays" / "g1.gior").write_bytes(site.replay[:-20])
    site.games, site.asked = 6, []
    assert "Saved 2 replays in replays, which had 4" in (await site.run("--name", name)).stdout
    fetched = [path for _, path, query in site.asked if not query]
    assert fetched == ["/replays/g1.gior", "/replays/g5.gior"]


async def test_ids_links_and_a_players_newest_of_one_kind(site):
    links = f"{site.url}/replays/x-1?p=2", "y.gior"
    result = await site.run(*links, "--name", "a", "--kind", "1v1", "--games", 2)
    assert (result.exit_code, site.saved()) == (0, ["g0.gior", "g2.gior", "x-1.gior", "y.gior"])


@pytest.mark.parametrize("text", ["a b", "http://localhost/games/abc", "http://[::1/replays/abc"])
def test_what_is_no_id_and_no_link_to_a_replay_is_refused(text):
    with pytest.raises(UsageError, match="neither a replay's id nor a link"):
        download.replay_id(text)


@pytest.mark.parametrize(("name", "hint"), [("anm", "spelt exactly"), ("ANN", "mean 'Ann'?")])
async def test_a_misspelt_name_saves_none_of_the_strangers_games(site, name, hint):
    site.ranking = lambda _: [{"name": "Ann", "currentName": "Ann"}, {"name": None}]
    result = await site.run("--name", name)
    assert (result.exit_code, site.saved(), len(site.asked)) == (1, [], 1)
    assert f"{name}: There is no such player" in result.stderr
    assert hint in result.stderr


async def test_a_player_is_known_by_a_former_or_the_present_name(site):
    names = [("ann", "ann"), ("bob", "bob"), ("nan", "ann"), ("ann", "nan"), ("bob", "bob")]
    site.ranking = lambda n: [dict(zip(("name", "currentName"), names[n], strict=True))]
    result = await site.run("--name", "ann")
    assert (result.exit_code, site.saved()) == (0, ["g0.gior", "g2.gior", "g3.gior"])


@pytest.mark.parametrize("answer", [{"status": 403}, {"status": 503}, {"text": ERROR_PAGE}])
async def test_the_site_stands_in_while_it_says_that_the_bucket_is_down(site, answer):
    site.settings, site.backups = {"aws_replay_saving_down": True, "new": 1}, ["a", "c"]
    site.troubles = [web.Response(**answer), None, web.Response(**answer)]
    result = await site.run(*"abc")
    assert (result.exit_code, site.saved()) == (0, ["a.gior", "b.gior", "c.gior"])
    assert site.asked_aside == ["serverSettings", "a", "c"]


@pytest.mark.parametrize("settings", [{"aws_replay_saving_down": False}, {}, "soon"])
async def test_otherwise_the_site_is_not_asked_for_replays(site, settings):
    site.settings, site.backups = settings, ["a", "b"]
    site.troubles = [web.Response(status=404), web.Response(status=404)]
    result = await site.run(*"ab")
    assert (result.exit_code, site.saved(), site.asked_aside) == (1, [], ["serverSettings"])


@pytest.mark.parametrize(
    ("host", "bucket"),
    [
        ("www.generals.io", "na"),
        ("WWW.Generals.IO.", "na"),
        ("eu.generals.io", "eu"),
        ("bot.generals.io", "bot"),
    ],
)
def test_each_official_host_has_its_bucket(host, bucket):
    """Only text: nothing here connects."""
    address = locate(f"https://{host}/replays/a")
    assert (
        address.replay_file("a") == f"https://generalsio-replays-{bucket}.s3.amazonaws.com/a.gior"
    )
    assert address.is_public


def test_no_host_of_the_games_escapes_the_polite_rate():
    assert locate("new.generals.io").is_public
    assert not any(
        locate(host).is_public for host in ("mygenerals.io", "generals.io.test", "local")
    )


async def test_it_keeps_to_the_rate(site):
    began = time.monotonic()
    await site.run(*"abcdef", "--per-second", 20)
    assert site.asked[5][0] - began >= 5 / 20


async def test_it_backs_off_and_obeys_retry_after(site):
    site.troubles = [web.Response(status=status, text=ERROR_PAGE) for status in (500, 502, 429)]
    site.troubles.append(web.Response(status=429, headers={"Retry-After": "1"}))
    assert ((await site.run("a")).exit_code, site.saved()) == (0, ["a.gior"])
    assert all(gap >= least for gap, least in zip(site.gaps, [0.01, 0.02, 0.04, 1], strict=True))


@pytest.mark.parametrize(("status", "requests"), [(429, 6), (503, 12)])
async def test_a_server_that_keeps_refusing_is_left_alone(site, status, requests):
    site.troubles = [None] + [web.Response(status=status) for _ in range(20)]
    result = await site.run(*"abcde")
    assert (result.exit_code, len(site.asked), site.saved()) == (1, 1 + requests, ["a.gior"])
    assert "The same command goes on from here." in result.stderr


async def test_only_replays_are_saved(site):
    bodies = [ERROR_PAGE.encode(), b"", site.replay[:100], b"6 is how a replay begins"]
    site.troubles = [web.Response(body=body) for body in bodies]
    site.troubles += [web.Response(status=status, body=site.replay) for status in (403, 404, 400)]
    result = await site.run(*"abcdefgh")
    assert (result.exit_code, site.saved()) == (1, ["h.gior"])
    assert "7 downloads failed" in result.stderr


@pytest.mark.parametrize(
    ("pages", "message"),
    [
        ([ERROR_PAGE], "not a list of games"),
        (["[]"], "lists no such games"),
        (['[{"id": "../up"}]'] * 3, "not a replay's id"),
        (['[{"id": "../up"}]'] * 3, "same page of games again"),
    ],
)
async def test_a_strange_list_is_explained(site, pages, message):
    site.troubles = [web.Response(text=page) for page in pages]
    result = await site.run("--name", "a")
    assert (result.exit_code, message in result.stderr, site.saved()) == (1, True, [])


@pytest.mark.parametrize("words", [[], ["../a"], ["a b"], ["a", "--per-second", 0]])
async def test_a_wrong_call_asks_for_nothing(site, words):
    assert ((await site.run(*words)).exit_code, site.asked) == (2, [])
