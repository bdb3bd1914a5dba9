"""generals.io's review: planted weaknesses, and that what it proposes works on the stored game."""

from collections import Counter

import pytest

import sparring
from benchmarks.planted import EmptiesItsGeneral, NeverDefends, Tactician, losses
from sparring.core.outcome import Outcome
from sparring.core.records import Record
from sparring.games.generals import Move, Scenario
from sparring.games.generals.game import Generals
from sparring.games.generals.position import Position
from sparring.games.generals.review import growth
from sparring.games.generals.review.causes import diagnose
from sparring.games.generals.review.history import History
from sparring.games.generals.review.reviewer import GeneralsReviewer
from sparring.games.generals.review.tactics import last_defence, missed_kills
from tests.review.conftest import play


class NeverKills(Tactician):
    def act(self, view):
        move = super().act(view)
        return None if move and move.target == view.generals[1 - view.player] else move


def defeat(record):
    return diagnose(History(record, 0))


def corridor(length, waits, defence):
    """Player 1 waits, then walks along one row to the general of player 0, and takes it."""
    scenario = Scenario(width=length, height=2, generals=[0, length - 1])
    attack = [None] * waits + [[tile, tile - 1] for tile in range(length - 1, 0, -1)]
    steps = [[defence.get(turn), move] for turn, move in enumerate(attack)]
    record = Record(
        game="generals",
        rules_version=Generals.rules_version,
        position=Position(scenario, 2000),
        steps=steps,
        forfeits=[],
        outcome=Outcome("capture", (0, 1), (2, 1), ({}, {})),
    )
    *_, last = record.replay(Generals())
    assert last.outcome.scores == (0, 1)
    return record


def test_causes():
    left_late = corridor(8, 60, {62: [0, 8]})
    assert defeat(left_late).cause == "emptied"
    left_early = defeat(corridor(8, 60, {44: [0, 8]}))
    assert (left_early.cause, left_early.warning) == ("ambushed", 1)
    watchful = {30 + step: [8 + step - 1 if step else 0, 8 + step] for step in range(7)}
    watched = defeat(corridor(8, 76, {**watchful, 37: Move(14, 13)}))
    assert (watched.cause, watched.warning >= 6) == ("undefended", True)


def test_the_last_defence_of_an_emptied_general_is_to_go_back():
    found = GeneralsReviewer(Generals()).explain(corridor(8, 60, {65: [0, 8]}), 0)
    assert (found.cause, found.step) == ("emptied", 66)
    assert "The last defence was one move, tile 8 to 0." in found.detail
    assert found.better == [Move(8, 0)]


def test_wasted_moves():
    there_and_back = {10: [0, 8], 11: [8, 0], 60: [0, 8], 61: [8, 0], 62: [0, 8], 63: [8, 9]}
    record = corridor(8, 120, {**there_and_back, 64: [3, 4]})
    own, other = growth.measure(record, [0, 1])
    assert own["Wasted moves"] == {50: 0, 100: 48}  # All but those of half-turns 60 and 63.
    assert (own["Land"], other["Land"]) == ({50: 2, 100: 3}, {50: 1, 100: 1})
    assert other["Army"] == {50: 27, 100: 53}


@pytest.mark.parametrize(
    ("bot", "opponent", "games", "cause"),
    [
        (NeverDefends, "rusher", 16, "undefended"),
        (EmptiesItsGeneral, "rusher", 6, "emptied"),
        ("builder:nerve=5", "builder", 24, "outbuilt"),  # It never buys a city.
    ],
)
def test_the_planted_weakness_is_the_commonest_cause(bot, opponent, games, cause):
    found = losses("generals", bot, opponent, games=games)
    assert Counter(loss.cause for loss in found).most_common(1)[0][0] == cause
    assert all(list(loss.curves["Land"]) == ["bot", "opponent", "strong players"] for loss in found)


def instead(record, seat, step, line, until):
    """By the game's own states, and not the review's boards."""
    game, theirs = Generals(), []
    for state, moves in zip(record.replay(game), record.steps, strict=False):
        theirs.append(dict(zip(state.to_move, map(game.move_from_json, moves), strict=True)))
    own = [each.get(seat) for each in theirs[:step]] + list(line) + [None] * until
    state = game.start(record.position)
    for moves, move in zip([*theirs, *[{}] * until][:until], own, strict=False):
        if state.to_move:
            state.play([(moves | {seat: move}).get(each) for each in state.to_move])
    return state.board


@pytest.mark.parametrize(
    ("players", "options"),
    [
        (2, {}),
        (2, {"rules": "competition"}),
        (3, {"modifiers": "torus"}),
        (4, {"teams": "1,1,2,2"}),
    ],
)
def test_each_defence_works(players, options):
    bots = (
        ["metrics", "expander", "rusher", "rusher"][-players:]
        if players > 2
        else ["metrics", "rusher"]
    )
    found = sparring.review(play("generals", *bots, games=2, **options), workers=0).losses
    assert len(found) >= 2
    defended = 0
    for loss in found:
        record = loss._played.record
        if defence := last_defence(history := History(record, loss.seat)):
            defended += 1
            assert (loss.step, loss.better[0]) == (defence.step, [*defence.line, None][0])
            assert instead(record, loss.seat, loss.step, defence.line, history.last + 1).alive[
                loss.seat
            ]
            assert loss.move not in loss.better
        assert ("strong players" in loss.curves["Army"]) == (players == 2 and not options)
    assert defended >= 2


def test_each_missed_kill_works():
    found = losses("generals", NeverKills, "rusher", games=6)
    kills = [
        (loss, kill)
        for loss in found
        for kill in missed_kills(History(loss._played.record, loss.seat))
    ]
    assert len(kills) == sum(loss.tables["Kills"]["missed"]["count"] for loss in found) > 1
    for loss, (step, line, _) in kills:
        board = instead(loss._played.record, loss.seat, step, line, step + len(line))
        assert board.winners == [loss.seat]
        assert (step, [line[0]]) in [(point.step, point.better) for point in loss.turning_points]
