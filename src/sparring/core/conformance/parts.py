"""A test for each optional part of the contract, along one random game."""

import copy
import inspect
import json
import re
from collections.abc import Iterator, Sequence
from numbers import Real
from random import Random
from typing import Any

import numpy as np

from sparring.core.conformance.playthrough import (
    ConformanceError,
    Playthrough,
    check_move,
    expect,
    move_text,
    rebuilt,
    view_text,
    views_of,
)
from sparring.core.contract import Game, State
from sparring.core.encoder import Encoder
from sparring.core.errors import IllegalMoveError
from sparring.core.grid import Cell
from sparring.core.registry import resolve
from sparring.core.sampling import WatchedRandom

_FEW, _MANY = 12, 60
"""How many steps of a game a slow test looks at, and a quick one."""
_FUTURE_STEPS = 200


def check_legal_moves(played: Playthrough) -> None:
    game, rng = played.game, Random(played.seed)
    for step, seat, view in played.views(_MANY):
        moves, texts = list(game.legal_moves(view)), _legal_texts(game, view)
        expect(texts == _legal_texts(game, _as_sent(game, view)), "must depend on the view alone")
        for move in (game.random_move(view, rng) for _ in range(10)):
            if (text := move_text(game, move)) not in texts:
                is_ignored = played.state_at(step).why_discarded(seat, move)
                expect(is_ignored, f"lacks {text:.80}, which `random_move` gives at step {step}")
        # Each move needs the game replayed, so late in a long game only some are tried.
        for move in rng.sample(moves, min(len(moves), max(4, 2000 // (step + 1)))):
            check_move(game, move)
            state = played.state_at(step)
            answers = dict(zip(state.to_move, played.steps[step], strict=True)) | {seat: move}
            refusal = state.why_discarded(seat, move)
            try:
                state.play(list(answers.values()))
            except IllegalMoveError as error:
                refusal = str(error) or "illegal"
            expect(not refusal, f"`play` refuses {move!r:.80} at step {step}: {refusal}")


def check_copy(played: Playthrough) -> None:
    for step, _ in played.states(_FEW):
        future, state = _future(played, played.state_at(step)), played.state_at(step)
        twin, other_twin = state.copy(), state.copy()
        expect(isinstance(twin, State) and twin is not state, "must give a new State")
        expect(_future(played, twin) == future, f"must play on as the state does, from step {step}")
        other_twin.forfeit(0)
        expect(_future(played, state) == future, "must share nothing that changes with the state")


def check_sample_state(played: Playthrough) -> None:
    game, twin = played.game, rebuilt(played.game)
    for step, seat, view in played.views(_FEW):
        real, rng, at = played.state_at(step), WatchedRandom(step), f"at step {step}"
        text, sent = view_text(game, view := real.view(seat)), _as_sent(game, view)
        sample, sibling = game.sample_state(view, rng), game.sample_state(view, Random(step))
        expect(isinstance(sample, State), f"must give a State, not {type(sample).__name__}")
        # Where views do not tell the seat, as in Nim, a sample may number the seats otherwise.
        stand_in = seat if seat in sample.to_move else next(iter(sample.to_move), None)
        if stand_in is None or view_text(game, sample.view(stand_in)) != text:
            raise ConformanceError(f"must have seat {seat} to move, with the same view, {at}")

        before, future = views_of(game, real), _future(played, sample, stand_in)
        expect(view_text(game, view) == text, "must share nothing that changes with the view")
        expect(views_of(game, real) == before, "must give a new state, not the real one")
        expect(views_of(game, sibling), "must share nothing that changes with other samples")
        twin.start(twin.setup(played.seed + 1, played.players))  # Whatever was noted is now wrong.
        expect(
            future == _future(played, sibling, stand_in)
            and future == _future(played, twin.sample_state(sent, Random(step)), stand_in),
            f"must depend on the view and `rng` alone, but gave two different states {at}",
        )
        expect(
            rng.used or future == _future(played, real, seat),
            f"draws nothing from `rng`, so must be exact, but {at} it plays on unlike the real "
            "state. Draw what is hidden, or put into the view what is not",
        )


def check_evaluate(played: Playthrough) -> None:
    for step, view, _ in _all_views(played):
        value = played.game.evaluate(view)
        expect(
            isinstance(value, Real) and -1 <= float(value) <= 1,
            f"must give a number from -1 to 1, not {value!r:.80} at step {step}",
        )


def check_grid(played: Playthrough) -> None:
    game, end = played.game, len(played.steps)
    last_views = [(end, played.state_at(end).view(seat), False) for seat in range(played.players)]
    for step, view, is_to_move in (*_all_views(played), *last_views):
        rows = game.grid(view)
        is_grid = isinstance(rows, Sequence) and all(isinstance(row, Sequence) for row in rows)
        expect(is_grid and any(rows), "must give a list of rows, each a list of cells")
        legal = _legal_texts(game, view) if is_to_move and game.has("legal_moves") else None
        for cell in (cell for row in rows for cell in row):
            expect(isinstance(cell, Cell), f"must hold `Cell`s, not {cell!r:.80}")
            expect(isinstance(cell.text, str), f"a cell's text is a string, not {cell.text!r:.80}")
            for color in {cell.color, cell.background} - {None}:
                expect(_is_color(str(color)), f"{color!r:.80} is no CSS name or #rrggbb")
            if cell.move is not None and is_to_move:
                text = move_text(game, game.check_move(cell.move))
                rule = f"a click plays {text:.80}, which is not legal at step {step}"
                expect(legal is None or text in legal, rule)


def _is_color(text: str) -> bool:
    from PIL import ImageColor

    return text.lower() in ImageColor.colormap or bool(re.fullmatch("#[0-9a-fA-F]{6}", text))


def check_encoder(played: Playthrough) -> None:
    game, make = played.game, resolve(played.game.encoder)
    expect(inspect.isclass(make) and issubclass(make, Encoder), "must be a subclass of `Encoder`")
    check_encoders(game, [make(game, seat) for seat in range(played.players)], played.seed)


def check_encoders(
    game: Game[Any, Any], encoders: Sequence[Encoder[Any, Any]], seed: int, *, casts: bool = False
) -> list[Any]:
    """Along the start of a random game, whose observations it returns.

    If the caller `casts` them, the arrays may have any type.
    """
    state, rng, seen = game.start(game.setup(seed, len(encoders))), Random(seed), []
    for _ in range(_FUTURE_STEPS):
        views = {seat: state.view(seat) for seat in state.to_move}
        for encoder, view in ((encoders[seat], view) for seat, view in views.items()):
            if not encoder.decides(view):
                game.check_move(encoder.skip(view))
                continue
            observation, mask = encoder.observe(view), encoder.mask(view)
            if casts:
                observation, mask = np.array(observation, np.float32), np.array(mask, np.bool_)
            _check_observation(encoder, observation)
            _check_actions(encoder, view, mask, rng)
            seen.append(observation)
        if not views:
            break
        state.play([game.random_move(view, rng) for view in views.values()])
    if seen:
        _check_symmetries(encoders[0], seen[-1])
    return seen


def _check_observation(encoder: Encoder[Any, Any], observation: Any) -> None:
    _expect_array("observe", observation, np.float32, tuple(encoder.shape))
    expect(np.isfinite(observation).all(), "`observe` must give finite numbers, not NaN or inf")
    low, high = encoder.bounds
    is_inside = ((low <= observation) & (observation <= high)).all()
    expect(is_inside, "`observe` must give numbers within `bounds`")


def _check_symmetries(encoder: Encoder[Any, Any], observation: Any) -> None:
    numbers = np.arange(encoder.actions)
    for turned, order in encoder.symmetries(observation, numbers):
        keeps = np.shape(turned) == observation.shape and np.array_equal(np.sort(order), numbers)
        expect(keeps, "`symmetries` must keep the observation's shape, and only reorder a policy")


def _check_actions(encoder: Encoder[Any, Any], view: Any, mask: Any, rng: Random) -> None:
    game = encoder.game
    _expect_array("mask", mask, np.bool_, (encoder.actions,))
    sizes = encoder.action_parts or (encoder.actions,)
    expect(sum(sizes) == encoder.actions, "`action_parts` must add up to `actions`")
    choices = [np.flatnonzero(part).tolist() for part in np.split(mask, np.cumsum(sizes)[:-1])]
    expect(all(choices), "`mask` must allow an action")
    if encoder.action_parts:  # `action` gives only the nearest, so there is no round trip.
        game.check_move(encoder.move(view, [rng.choice(part) for part in choices]))
        return

    legal = _legal_texts(game, view) if game.has("legal_moves") else None
    has_action = type(encoder).action is not Encoder.action
    for action in rng.sample(choices[0], min(len(choices[0]), _MANY)):
        text = move_text(game, move := game.check_move(encoder.move(view, action)))
        if has_action and (back := encoder.action(view, move)) != action:
            raise ConformanceError(
                f"action {action} is the move {text:.80}, whose action is {back}"
            )
        expect(legal is None or text in legal, f"`mask` allows {text:.80}, which is not legal")
    moves = list(game.legal_moves(view)) if legal and has_action else []
    for move in rng.sample(moves, min(len(moves), _MANY)):
        if (action := encoder.action(view, move)) not in choices[0]:
            raise ConformanceError(
                f"`action` gives {action} for the legal move {move_text(game, move):.80}, which "
                "`mask` forbids. Allow it, or have `action` give the nearest that is allowed"
            )
    if type(encoder).mask is Encoder.mask:
        expect(len(choices[0]) == len(set(legal or ())), "each legal move needs its own action")


def _expect_array(method: str, array: Any, dtype: type, shape: tuple[int, ...]) -> None:
    wanted = f"`{method}` must give an array of {np.dtype(dtype)} with the shape {shape}"
    expect(isinstance(array, np.ndarray), f"{wanted}, not a {type(array).__name__}")
    is_right = (array.dtype, array.shape) == (dtype, shape)
    expect(is_right, f"{wanted}, not of {array.dtype} with {array.shape}")


def _all_views(played: Playthrough) -> Iterator[tuple[int, Any, bool]]:
    """Of every seat: the step, the view, and whether it is to move."""
    for step, state in played.states(_MANY):
        for seat in range(played.players):
            yield step, state.view(seat), seat in state.to_move


def _legal_texts(game: Game[Any, Any], view: Any) -> list[str]:
    return [move_text(game, move) for move in game.legal_moves(view)]


def _as_sent(game: Game[Any, Any], view: Any) -> Any:
    """The view with no tie to the state that it came from."""
    if game.has("view_from_json"):
        return game.view_from_json(json.loads(view_text(game, view)))
    return copy.deepcopy(view)


def _future(played: Playthrough, state: State[Any, Any], first: int = 0) -> list[object]:
    """The views and the outcome, if it is played on with fixed luck. Seats count from `first`."""
    game, rng, seen = played.game, Random(0), list[object]()
    seats = [(first + offset) % played.players for offset in range(played.players)]
    while state.to_move and len(seen) < _FUTURE_STEPS:
        seen.append(list(map(views_of(game, state).get, seats)))
        state.play([played.random_move(state.view(seat), rng) for seat in state.to_move])
    if outcome := state.outcome:
        measure = outcome.stats[0].get(game.measure or "")
        seen.append([measure, *((outcome.scores[s], outcome.places[s]) for s in seats)])
    return seen
