import csv
import json
from random import Random

import numpy as np
import pytest

from sparring.arena.runs import recorder
from sparring.arena.runs.recorder import Recorder
from sparring.arena.runs.store import Store
from sparring.games.generals import Board, generate
from sparring.games.generals.export import as_replay
from sparring.games.generals.game import Generals
from sparring.games.generals.live import Kick, LiveGame
from sparring.games.generals.recording import as_record, record_of
from sparring.games.generals.replays import Playback, read


def played(seed, players=2, teams=None, until=600, **settings):
    """A game of random moves and surrenders, and player 0's view after each half-turn."""
    rng, scenario = Random(seed), generate(seed, players, teams=teams, width=9, height=9)
    live, views = LiveGame(Board(scenario), **settings), []
    while not live.board.over and live.board.turn < until:
        views.append(live.board.view(0))
        for player in range(1, players):
            if moves := live.board.view(player).legal_moves():
                live.queues[player].append(rng.choice(moves))
        live.step()
        if rng.random() < 0.01:
            live.surrender(rng.randrange(players))
    return scenario, live, [*views, live.board.view(0)]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "settings",
    [
        {"kick": Kick.DUEL},
        {"players": 4, "speed": 0.25},
        {"players": 4, "speed": 2, "until": 150},
        {"players": 4, "teams": [1, 1, 2, 2], "kick": Kick.TEAM},
    ],
)
def test_a_record_and_its_replay_give_the_live_game_again(seed, settings):
    scenario, live, views = played(seed, **settings)
    record = as_record(scenario, live, id="abc", extras={"chat": [["hi", "", 0, 1]]})
    assert [state.view(0) for state in record.replay(Generals())] == views
    assert [seat for seat, score in enumerate(record.outcome.scores) if score == 1] == (
        live.board.winners
    )
    replay = as_replay(Generals(), record, ["?"] * scenario.players)
    assert (replay.id, replay.extras["chat"]) == ("abc", [["hi", "", 0, 1]])
    assert Playback(replay).run().board.winners == live.board.winners
    if live.board.over:
        again = record_of(replay)
        assert (again.steps, again.outcome) == (record.steps, record.outcome)
        assert [state.view(0) for state in again.replay(Generals())] == views


def test_recorded_games_are_a_run_like_any_other(cli, db):
    kept = Recorder(Generals(), "server")
    assert cli("runs").stdout == ""
    duel, crowd = (as_record(*played(1, players)[:2], id=f"of{players}") for players in (2, 3))
    assert kept.add(["ann", "=bob"], duel, id="of2", times=[[0.1, 0.3], []]) == (1, 0)
    assert kept.add(["cy", "ann", "ann"], crowd) == (1, 1)
    assert kept.add(["ann", "cy"], (40, duel.outcome), id="unseen") == (1, 2)

    listed = json.loads(cli("runs", "--json").stdout)
    assert (listed["bots"], listed["games"]) == (["ann", "=bob", "cy", "ann#2"], 3)
    assert json.loads(cli("resume", 1, "--json").stdout)["bots"][0]["ms_per_move"] == 200
    assert cli("report", 1).exit_code == 0
    rows = list(csv.DictReader(cli("export", 1).stdout.splitlines()))
    assert [(row["bot_2"], row["version"]) for row in rows] == [
        ("", "1"),
        ("ann#2", "1"),
        ("", "1"),
    ]
    lines = map(json.loads, cli("export", 1, "--format", "jsonl").stdout.splitlines())
    assert [line["record"] is None for line in lines] == [False, False, True]
    exported = cli("export", 1, "-o", "games")
    assert "Of 1 game, only the result is known" in exported.stderr
    first, second = sorted(read("games"), key=lambda replay: replay.id)
    assert (first.names, second.names) == (["ann", "=bob"], ["cy", "ann", "ann#2"])
    assert np.array_equal(first.moves, as_replay(Generals(), duel, "ab").moves)


def test_too_many_names_begin_another_run(db, monkeypatch):
    monkeypatch.setattr(recorder, "MAX_NAMES", 3)
    kept, record = Recorder(Generals(), "server"), as_record(*played(1)[:2])
    assert [kept.add(names, record) for names in ("ab", "bc", "cd")] == [(1, 0), (1, 1), (2, 0)]
    with Store(db) as store:
        assert [run.plan.names for run in store.runs()] == [["a", "b", "c"], ["c", "d"]]
