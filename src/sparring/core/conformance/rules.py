"""What every game must pass, whichever parts it has, and a transcript to keep."""

import json
from collections.abc import Iterator
from random import Random
from typing import Any

from sparring.core.conformance.playthrough import (
    MAX_STEPS,
    ConformanceError,
    check_move,
    expect,
    rebuilt,
    through_json,
    view_text,
    views_of,
)
from sparring.core.contract import Game
from sparring.core.errors import MalformedMoveError
from sparring.core.outcome import Json, Outcome
from sparring.core.records import Record
from sparring.core.registry import bot_class
from sparring.core.seeds import derive

_NO_MOVES: tuple[Json, ...] = ("nonsense", {"nonsense": 1}, [[[]]], 0.123)


def check_rules(game: Game[Any, Any], players: int, seed: int) -> None:
    """Play at random, with and without forfeits, and hold each step to the contract."""
    twin = rebuilt(game)
    expect(twin.options == game.options, "its options must survive being stored as JSON")
    expect(len(game.sides(players)) == players, "`sides` must have an entry a seat")
    for name in game.bots:
        expect(bot_class(game, name).__doc__, f"bot {name} must describe itself in a docstring")
    for answer in _NO_MOVES:
        for convert in (game.move_from_json, game.check_move):
            try:
                convert(answer)
            except MalformedMoveError:
                continue
            raise ConformanceError(
                f"`{convert.__name__}` must raise MalformedMoveError for {answer!r}"
            )

    position = through_json(game.setup(seed, players))
    expect(position == through_json(twin.setup(seed, players)), "a seed must fix the position")
    for quitters in ([], [0], list(range(players))):
        record, seen = _play_checked(game, position, players, Random(seed), quitters)
        expect(
            (record, seen) == _play_checked(twin, position, players, Random(seed), quitters),
            "the same seeds must give the same game",
        )
        _check_outcome(game, record.outcome, players, quitters)
        # Options play no part once the position is drawn.
        states = Record.unpack(record.pack()).replay(type(game)())
        for state, views in zip(states, seen, strict=True):
            expect(views_of(game, state) == views, "a record must rebuild every position")
        expect(state.outcome == record.outcome, "a record must rebuild the outcome")


def transcript(game: Game[Any, Any], players: int, seed: int = 0) -> str:
    """A random game to read. Kept in a test, it shows any change of the rules as a diff.

    Each step shows its moves and a digest of the views; the first and last views are in full.
    """
    position = through_json(game.setup(seed, players))
    record, seen = _play_checked(game, position, players, Random(seed), [])
    lines = [f"{game.name}, rules version {game.rules_version}, {players} players, seed {seed}"]
    lines += _outline("position", position)
    for step, moves in enumerate(record.steps):
        if step in (0, len(record.steps) - 1):
            for seat, view in seen[step].items():
                lines += _outline(f"view of seat {seat}", json.loads(view))
        played = "  ".join(f"{s}: {json.dumps(m)}" for s, m in zip(seen[step], moves, strict=True))
        lines.append(f"step {step}  views {derive(0, repr(seen[step])) >> 31:08x}  {played}")
    lines += _outline("outcome", through_json(record.outcome))
    return "\n".join(lines) + "\n"


def _play_checked(
    game: Game[Any, Any], position: Json, players: int, rng: Random, quitters: list[int]
) -> tuple[Record, list[dict[int, bytes]]]:
    """The record, and the views at each step and at the end. `quitters` forfeit at once."""
    state = game.start(position)
    for seat in quitters:
        state.forfeit(seat)
    steps, seen = list[list[Json]](), []
    while to_move := list(state.to_move):
        expect(len(steps) < MAX_STEPS, f"a random game must end within {MAX_STEPS:,} steps")
        expect(state.outcome is None, "there must be no outcome while somebody is to move")
        in_play = set(range(players)) - set(quitters)
        expect(set(to_move) <= in_play, "only seats in play may move, and none after `forfeit`")
        views = [state.view(seat) for seat in to_move]
        seen.append(views_of(game, state))
        moves = []
        for view, (seat, text) in zip(views, seen[-1].items(), strict=True):
            copy = game.view_from_json(json.loads(text))
            expect(view_text(game, copy) == text, "a view must survive JSON")
            moves.append(move := game.random_move(view, rng))
            check_move(game, move)
            state.why_discarded(seat, move)
        expect(views_of(game, state) == seen[-1], "`why_discarded` must change nothing")
        state.play(moves)
        steps.append([through_json(game.move_to_json(move)) for move in moves])
        after = [view_text(game, view) for view in views]
        expect(after == list(seen[-1].values()), "a view must not change as the game goes on")
    if state.outcome is None:
        raise ConformanceError("there must be an outcome once nobody is to move")
    record = Record(
        game=game.name,
        rules_version=game.rules_version,
        position=position,
        steps=steps,
        forfeits=[(0, seat) for seat in quitters],
        outcome=state.outcome,
    )
    return record, [*seen, {}]


def _check_outcome(
    game: Game[Any, Any], outcome: Outcome, players: int, quitters: list[int]
) -> None:
    scores, places, sides = outcome.scores, outcome.places, game.sides(players)
    expect(outcome.reason, "an outcome must have a reason")
    expect(
        len(scores) == len(places) == len(outcome.stats) == players,
        "an outcome needs an entry a seat",
    )
    expect(set(scores) <= {0, 0.5, 1} and min(places) == 1, "scores or places are out of range")
    for a in range(players):
        expect(not game.measure or game.measure in outcome.stats[a], "`measure` must be a stat")
        for b in range(players):
            expect(sides[a] != sides[b] or places[a] == places[b], "teammates must share a place")
            expect(scores[a] <= scores[b] or places[a] < places[b], "places must follow scores")
    if quitters == [0] and list(sides).count(sides[0]) == 1:
        expect(scores[0] == 0, "a seat that forfeits alone must lose")


def _outline(title: str, value: Json, depth: int = 0) -> Iterator[str]:
    if not isinstance(value, dict):
        yield f"{'  ' * depth}{title}: {json.dumps(value)}"
        return
    yield f"{'  ' * depth}{title}:"
    for key, item in value.items():
        yield from _outline(key, item, depth + 1)
