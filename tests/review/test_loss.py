"""A loss from Python, and kept as a test."""

import codecs
from pathlib import Path

import pytest

import sparring
from tests.review.conftest import play
from tests.review.race import Race

FROZEN = Path(__file__).parents[1] / "promises/formats-2/loss.json"


def test_a_loss_is_kept_as_a_test(race, db):
    found = sparring.review(race("slips", "baits"), workers=0)
    assert found.causes == {
        "bots.py:slips": {"blunder": 1, "lost from the start": 1},
        "bots.py:baits": {},
    }
    assert "Game 1, step 6: blunder." in repr(found)
    found.losses[0].save("tests/slip.json")
    db.unlink()

    loss = sparring.Loss.load("tests/slip.json", "race.py")
    assert loss.to_json() == found.losses[0].to_json()
    assert (loss.view(), loss.move, loss.better) == ({"turn": 0, "total": 11}, 1, [2])
    assert [view["total"] for view in loss.views()] == [0, 2, 6, 11]
    assert loss.view(1) == {"turn": 1, "total": 1}
    assert loss.ask("bots.py:slips") not in loss.better
    assert loss.ask("bots.py:perfect") in loss.better
    assert loss.ask(lambda view: 3) == 3
    with pytest.raises(sparring.UsageError, match="has steps 0 to"):
        loss.view(99)
    with pytest.raises(sparring.UsageError, match="Name its file"):
        sparring.Loss.load("tests/slip.json")


def test_a_bot_with_memory_crashes_again_in_the_same_way(race):
    for loss in sparring.review(race("Counts", "perfect"), workers=0).losses:
        assert (loss.cause, len(loss.views())) == ("fault: raised", 3)
        with pytest.raises(ValueError, match="<b>") as raised:
            loss.ask("bots.py:Counts")
        assert f"ValueError: {raised.value}" in loss.detail  # Its seed, and all that it saw.
        with pytest.raises(sparring.SparringError, match="made no move"):
            _ = loss.move


def test_a_game_that_was_a_class():
    run = play(Race, "random", "minimax", games=2)
    with pytest.raises(sparring.UsageError, match="game=CLASS"):
        sparring.review(run, workers=0)
    found = sparring.review(run, "random", game=Race, workers=1)
    assert len(found.losses) == 2
    assert found.losses[0].view()["turn"] == 0


def test_the_first_version_of_its_file(write):
    text = FROZEN.read_text(encoding="utf-8")
    Path("windows.json").write_bytes(codecs.BOM_UTF16_LE + f"{text}\r\n".encode("utf-16-le"))
    for path in (FROZEN, "windows.json"):
        loss = sparring.Loss.load(path)
        assert (loss.cause, loss.better) == ("missed block", [loss.ask("minimax:depth=2")])
    for wrong, message in {
        text[:-20]: "is not a saved loss",
        text.replace('"version":1', '"version":2', 1): "upgrade Sparring",
        text.replace('"seat":', '"seat":2', 1): "has no seat",
    }.items():
        with pytest.raises(sparring.SparringError, match=message):
            sparring.Loss.load(write("wrong.json", wrong))
