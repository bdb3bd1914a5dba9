"""Matches, replays, environments and datasets under the competition's rules."""

import json
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import sparring
from sparring import SparringError, UsageError, load_game
from sparring.arena.workers.pools import Serial
from sparring.games.generals import Board, Move, View, generate, text
from sparring.games.generals.encoder import GeneralsEncoder
from sparring.games.generals.game import Generals
from sparring.games.generals.learn import actions
from sparring.games.generals.learn.datasets import audit
from sparring.games.generals.learn.datasets.building import build
from sparring.games.generals.learn.evaluation.agreement import agreement, recorded_sides
from sparring.games.generals.learn.loader import Loader
from sparring.games.generals.puzzles import mining
from sparring.games.generals.replays import Playback, Replay, checksum, read, write
from sparring.games.generals.web import frames

RULES = {"rules": "competition"}


def builder(view):
    """Builds wherever it can, and steps out of a structure once that can pay for the next."""
    moves, army, prices = view.legal_moves(), view.army.flat, view.build_prices().flat
    sites = ~view.cities
    sites.flat[view.generals[view.player]] = False
    ready = (m for m in moves if sites.flat[m.target] and army[m.source] > prices[m.target])
    return moves[-1] if moves and moves[-1].builds else next(ready, None)


def start(armies, rules="competition", max_turns=2000):
    """In a row: player 0's general, a free tile, and player 1's general."""
    scenario = {"width": 3, "height": 1, "generals": [0, 2], "rules": rules}
    scenario |= {"neutrals": [0, 2], "neutral_armies": armies}
    return Generals().start({"map": scenario, "max_turns": max_turns})


def wait(state, turns):
    for _ in range(turns):
        state.play([None, None])
    return state


@pytest.fixture(scope="module")
def replays():
    """Of `builder` against itself, on maps that are not square."""
    games = []
    for seed in range(4):
        scenario = generate(seed, width=9, height=7, **RULES)
        board, moves = Board(scenario), []
        for turn in range(260):
            chosen = [builder(board.view(player)) for player in (0, 1)]
            moves += [(player, *move, turn) for player, move in enumerate(chosen) if move]
            board.step(chosen)
        games.append(Replay(scenario=scenario, names=["a", "b"], moves=moves, afks=[(1, 260)]))
    return games


def test_the_game_keeps_the_contract():
    sparring.check_game(
        load_game("generals", RULES | {"width": 6, "height": 5, "max_turns": 60}), 2
    )


def test_the_limit_is_a_draw_that_max_turns_can_only_bring_forward():
    for max_turns, turns, reason in (
        (2000, 1200, "limit"),
        (1200, 1200, "limit"),
        (9, 9, "length cap"),
    ):
        outcome = wait(start([1, 1], max_turns=max_turns), turns).outcome
        assert (outcome.reason, outcome.scores, outcome.places) == (reason, (0.5, 0.5), (1, 1))


def test_a_deathtouch_is_named():
    state = wait(start([1, 99]), 799)
    state.play([Move(0, 1), None])
    state.play([Move(1, 2), None])
    assert (state.outcome.reason, state.outcome.scores) == ("deathtouch", (1, 0))


def test_a_double_kill_is_a_draw():
    scenario = {"width": 2, "height": 2, "generals": [0, 3], **RULES}
    state = wait(Generals().start({"map": scenario, "max_turns": 2000}), 800)
    state.play([Move(0, 1), Move(3, 2)])
    state.play([Move(1, 3), Move(2, 0)])
    assert (state.outcome.reason, state.outcome.scores) == ("double kill", (0.5, 0.5))


@pytest.mark.parametrize(
    ("rules", "army", "tile", "cause"),
    [
        ("classic", 99, 1, "--set rules=competition"),
        ("competition", 47, 1, "costs 47, and it holds 46"),
        ("competition", 99, 0, "a general or a castle already"),
        ("competition", 99, 2, "not the bot's own"),
        ("competition", 99, 3, "0 to 2"),
    ],
)
def test_a_discarded_build_is_explained_and_counted(rules, army, tile, cause):
    state = start([army, 1], rules, max_turns=2)
    state.play([Move(0, 1), None])
    assert cause in state.why_discarded(0, Move.build(tile))
    state.play([Move.build(tile), None])
    stats = state.outcome.stats[0]
    assert (stats["discarded"], stats["cities"]) == (1, 0)
    assert stats.get("discarded_builds") == (1 if rules == "classic" else None)


@pytest.mark.parametrize("bot", [name for name in Generals.bots if name != "net"])
def test_each_of_our_bots_plays_legally_against_castles(bot):
    options = RULES | {"width": 9, "height": 9, "max_turns": 160}
    result = sparring.match("generals", bot, builder, games=2, seed=1, options=options, workers=0)
    ours, _ = result.bots
    assert (ours.faults, ours.stats["discarded"]) == (0, 0)
    assert ours.stats["land"] > 1


def test_it_is_for_two_players():
    with pytest.raises(UsageError, match="for 2 players, not 3"):
        sparring.match("generals", "random", "random", "random", options=RULES)


def test_a_stored_run_is_replayed_and_saved_with_its_rules(cli):
    Path("bot.py").write_text(
        f"from {__name__} import builder\ndef act(view): return builder(view)"
    )
    settings = "--set", "rules=competition", "--set", "max_turns=120", "--workers", "0"
    played = cli("match", "generals", "bot.py:act", "random", "--games", "2", "--json", *settings)
    assert json.loads(played.stdout)["bots"][0]["stats"]["builds"] == 1
    stored = cli("generals", "replay", "run:1", "--format", "gior", "--out", "out", "--json")
    saved = cli("generals", "replay", "out", "--json")
    stored, saved = ([*map(json.loads, each.stdout.splitlines())] for each in (stored, saved))
    assert [game["file"] for game in stored] == ["run-1-game-1", "run-1-game-2"]
    assert [game["checksum"] for game in stored] == [game["checksum"] for game in saved]
    assert all(Playback(game).run().board.cities.any() for game in read("out"))
    assert cli("generals", "replay", "run:2").exit_code != 0
    assert "as in run:3" in cli("generals", "replay", "run:x").stderr


def test_only_gior_can_hold_the_rules(replays, tmp_path):
    write(replays[0], tmp_path / "game.gior")
    [again] = read(tmp_path / "game.gior")
    assert (again.scenario.rules, again.scenario.modifiers) == ("competition", ())
    assert checksum(Playback(again).run().board) == checksum(Playback(replays[0]).run().board)
    with pytest.raises(UsageError, match=r"Use \.gior"):
        write(again, tmp_path / "game.gioreplay")


def test_the_page_is_told_of_castles_in_the_fog_and_of_nothing_else_there():
    board = text.parse("A1 . # . b60 B1", **RULES)
    scenario = generate(0, **RULES).replace(width=6, height=1, generals=[0, 5], mountains=[2])
    board.step([None, Move.build(4)])
    frame = frames.frame(board.view(0), start=scenario)
    assert frame["marks"][1:] == [0, 0, 0, 1, 0]
    assert (frame["owner"][4], frame["army"][4]) == (View.FOG_OBSTACLE, 0)


@pytest.mark.parametrize("sides", [(7, 9), (12, 11), (6, 6)])
def test_an_encoder_numbers_builds_through_padding_and_a_window(replays, sides):
    options = GeneralsEncoder.Options(height=sides[0], width=sides[1])
    encoder = GeneralsEncoder.with_options(load_game("generals", RULES), 0, options)
    first_build = next(turn for player, a, b, _, turn in replays[0].moves if a == b and not player)
    view = Playback(replays[0]).run(first_build).board.view(0)
    observation, mask = encoder.observe(view), encoder.mask(view)
    assert len(mask) == encoder.actions == 9 * sides[0] * sides[1] + 1
    moves = [encoder.move(view, action) for action in np.flatnonzero(mask)]
    assert set(moves) == {*view.legal_moves(halves=True), None}
    assert [encoder.action(view, move) for move in moves] == np.flatnonzero(mask).tolist()
    for planes, turned in encoder.symmetries(observation, mask):
        [site] = np.flatnonzero(turned[8 * sides[0] * sides[1] : -1])
        assert site == planes[0].argmax()


def test_the_vector_environment_builds_as_single_ones_do():
    settings = {"width": 7, "height": 6, "max_turns": 130, "opponent": builder, **RULES}
    ours, theirs = (
        gymnasium.make_vec("sparring.envs:sparring/Generals-v0", 2, mode, **settings)
        for mode in ("vector_entry_point", "sync")
    )
    assert ours.single_action_space.n == 9 * 42 + 1
    (_, info), _ = ours.reset(seed=3), theirs.reset(seed=3)
    for turn in range(130):
        mask = info["action_mask"]
        chosen = np.where(
            mask[:, 8 * 42 : -1].any(axis=1), 8 * 42 + mask[:, 8 * 42 :].argmax(1), 9 * 42
        )
        chosen = mask.argmax(axis=1) if turn == 110 else chosen
        (*found, info), (*expected, other) = ours.step(chosen), theirs.step(chosen)
        assert all(map(np.array_equal, found, expected))
        assert np.array_equal(info["action_mask"], other["action_mask"])
    assert info["stats"]["builds"].tolist() == other["stats"]["builds"].tolist() == [1, 1]
    ours.close(), theirs.close()


def test_a_dataset_keeps_the_builds_as_samples(replays, tmp_path):
    data = build(replays, tmp_path / "games.data")
    assert (data.rules, len(data)) == ("competition", sum(len(game.moves) for game in replays))
    assert data.header.dropped_moves == {"null": 0, "rejected": 0}
    assert not any(invalid for _, invalid in audit.check(data))
    assert np.array_equal(data.replay(0).moves, replays[0].moves)
    assert (data.sample(2).move.builds, data.sample(2).valid) == (True, True)
    for pad in None, 10:
        builds = 0
        for batch in Loader(data, None, 8, planes="basic", pad=pad, wait=True):
            height, width = batch.planes.shape[2:]
            assert batch.mask.shape[1] == actions.count(height, width, builds=True)
            assert batch.mask[np.arange(len(batch.action)), batch.action].all()
            moves = (actions.to_move(each, width, height, builds=True) for each in batch.action)
            builds += sum(bool(move and move.builds) for move in moves)
        assert builds == len(data) // 2


def test_agreement_counts_a_build_as_a_move(replays, tmp_path):
    data = build(replays[:1], tmp_path / "games.data")
    with Serial() as pool:
        found = [
            agreement(bot, recorded_sides(data, None, None, 0), pool)["top1"]
            for bot in (builder, lambda view: None)
        ]
    assert found == [1, 0]
    assert not mining.plain(replays[0].scenario)


def test_a_dataset_holds_one_rule_set(replays, tmp_path):
    first = replays[0]
    classic = Replay(
        scenario=first.scenario.replace(rules="classic"), names=["a", "b"], moves=first.moves
    )
    with pytest.raises(SparringError, match="make a dataset for each"):
        build([first, classic], tmp_path / "games.data")
