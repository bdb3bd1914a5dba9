import msgspec
import numpy as np
import pytest

import sparring
from sparring.core.records import Record

RECORD = Record(
    game="bids",
    rules_version=1,
    position={"luck": [0, 0, 0], "steps": 2, "sides": [0, 1, 2]},
    steps=[[1, 2, 3], [4, 5]],
    forfeits=[(1, 0)],
    outcome=sparring.Outcome(
        "forfeit", (0, 0, 1), (3, 2, 1), tuple({"total": n} for n in (1, 6, 8))
    ),
)


def test_a_record_replays_its_forfeits():
    *_, last = Record.unpack(RECORD.pack()).replay(sparring.load_game("bids"))
    assert last.outcome == RECORD.outcome


def test_numpy_values_are_stored_as_plain_numbers():
    record = msgspec.structs.replace(RECORD, steps=[np.arange(1, 4), [np.int32(4), 5]])
    assert Record.unpack(record.pack()) == RECORD


def test_other_rules_are_refused():
    with pytest.raises(sparring.SparringError, match="rules version 2, not bids rules version 1"):
        next(msgspec.structs.replace(RECORD, rules_version=2).replay(sparring.load_game("bids")))


def test_a_newer_or_damaged_record_is_refused():
    with pytest.raises(sparring.SparringError, match="version 2; upgrade"):
        Record.from_json(b'{"version": 2, "steps": "another shape"}')
    with pytest.raises(sparring.SparringError, match="not a game record"):
        Record.from_json(b'{"version": 1}')
    with pytest.raises(sparring.SparringError, match="damaged"):
        Record.unpack(RECORD.pack()[:-9])
