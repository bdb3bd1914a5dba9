import asyncio
import math

import numpy as np
import pytest

from sparring import Overlay, Seat, SparringError, load_game
from sparring.arena.bots.overlays import read_overlay
from sparring.arena.bots.remote import RemoteBot
from sparring.arena.bots.specs import parse_bot
from sparring.arena.faults import FaultError

MOODY = """
import os, time

class Moody:
    def start(self, seat):
        self.seat = seat.index

    def act(self, view):
        if view == "hang":
            time.sleep(600)
        if view == "die":
            os._exit(3)
        if view == "pid":
            return os.getpid()
        return view if view == "nonsense" else self.seat // view

    def overlay(self):
        return {"text": "hm", "moves": [(3, 0.25), (4, 0.75)]}
"""


@pytest.fixture
def moody(write):
    game = load_game("bids")
    return lambda **settings: RemoteBot(game, parse_bot(game, write("moody.py", MOODY)), **settings)


async def fault_of(call):
    with pytest.raises(FaultError) as caught:
        await call
    return caught.value


def test_a_bot_survives_its_exceptions_but_not_its_exit(moody):
    async def play():
        async with moody() as bot:
            await bot.start(Seat(6, 7, 0))
            answer = await bot.act(2, overlay=True)
            assert (answer.move, answer.overlay["moves"]) == (3, [[4, 0.75], [3, 0.25]])
            raised = await fault_of(bot.act(0))
            assert raised.kind == "raised"
            assert "self.seat // view" in raised.detail
            assert (await fault_of(bot.act("nonsense"))).kind == "malformed"
            assert bot.alive
            assert (await bot.act(3)).overlay is None
            assert str(await fault_of(bot.act("die"))) == "exited with status 3"
            assert not bot.alive
            assert (await fault_of(bot.act(1))).kind == "exited"

    asyncio.run(play())


def test_a_hang_is_a_timeout_and_closing_waits_for_none(moody, all_gone):
    async def play():
        async with moody(patience=0.3) as hasty, moody() as patient:
            pids = [(await bot.act("pid")).move for bot in (hasty, patient)]
            stuck = asyncio.create_task(patient.act("hang"))
            late = await fault_of(hasty.act("hang"))
            assert late.kind == "timeout"
            assert "moody.py" in late.detail
            assert patient.busy
            stuck.cancel()
        return pids

    all_gone(asyncio.run(play()))


def test_a_bot_that_cannot_load_says_why(write):
    game = load_game("bids")
    bot = RemoteBot(game, parse_bot(game, write("bad.py", "import nothing_of_that_name")))
    with pytest.raises(SparringError, match=r"bad\.py cannot start: ModuleNotFoundError"):
        asyncio.run(bot.open())
    assert not bot.alive


def test_an_overlay_becomes_plain_bounded_json():
    overlay = Overlay(
        text="x" * 9999,
        winning=np.float32(7),
        heat={1: np.array([[0.123456, math.nan], [math.inf, 0]])},
        paths={"plan": np.arange(3)},
    )
    assert read_overlay(load_game("bids"), lambda: overlay) == {
        "text": "x" * 500,
        "winning": 1,
        "heat": {"1": [0.1235, 0, 0, 0]},
        "paths": {"plan": [0, 1, 2]},
        "moves": [],
    }


@pytest.mark.parametrize(
    ("hook", "cause"),
    [
        (lambda: 1 / 0, "raised ZeroDivisionError"),
        (lambda: "north", "not str"),
        (lambda: {"txet": ""}, "txet"),
        (lambda: Overlay(heat=[1, 2]), "items"),
        (lambda: Overlay(paths={"plan": [(1, 2)]}), "integer"),
        (lambda: Overlay(moves=[("up", 1)]), "A move is a digit"),
    ],
)
def test_a_bad_overlay_names_its_cause(hook, cause):
    assert cause in read_overlay(load_game("bids"), hook)["error"]
