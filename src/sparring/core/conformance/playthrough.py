"""A random game that can be rebuilt at any step, and the means to say what is wrong with it."""

import json
from collections.abc import Iterator
from random import Random
from typing import Any

from sparring.core.contract import Game, State
from sparring.core.errors import IllegalMoveError
from sparring.core.outcome import Json
from sparring.core.records import encode

MAX_STEPS = 200_000


class ConformanceError(AssertionError):
    """A game breaks the contract."""

    def __init__(self, rule: str, part: str = "") -> None:
        super().__init__(rule)
        self.part = part
        """The part at fault, if it is not the one under test."""


def expect(condition: object, rule: str, part: str = "") -> None:
    if not condition:
        raise ConformanceError(rule, part)


def through_json(value: object) -> Json:
    return json.loads(encode(value))


def rebuilt(game: Game[Any, Any]) -> Game[Any, Any]:
    """As a worker has it."""
    return type(game)(game.Options.parse(game.options.model_dump(mode="json"), game.name))


def view_text(game: Game[Any, Any], view: Any) -> bytes:
    return encode(game.view_to_json(view))


def move_text(game: Game[Any, Any], move: Any) -> str:
    return encode(game.move_to_json(move)).decode()


def views_of(game: Game[Any, Any], state: State[Any, Any]) -> dict[int, bytes]:
    return {seat: view_text(game, state.view(seat)) for seat in state.to_move}


def check_move(game: Game[Any, Any], move: Any) -> None:
    expect(_equal(game.check_move(move), move), "`check_move` must accept a move as it is")
    described = json.loads(move_text(game, move))
    expect(_equal(game.move_from_json(described), move), f"a move must survive JSON: {move!r:.80}")


def _equal(a: Any, b: Any) -> bool:
    same = a == b
    return bool(same.all() if hasattr(same, "all") else same)  # Arrays compare entry by entry.


class Playthrough:
    """One game of random moves, played to its end."""

    def __init__(self, game: Game[Any, Any], players: int, seed: int) -> None:
        self.game, self.players, self.seed = game, players, seed
        self.position = through_json(game.setup(seed, players))
        self.steps: list[list[Any]] = []
        state, rng = self.start(), Random(seed)
        source = "random_move" if game.has("random_move") else "legal_moves"
        while to_move := state.to_move:
            step = len(self.steps)
            expect(step < MAX_STEPS, f"a random game must end, but goes on for {step:,} steps")
            moves = [self.random_move(state.view(seat), rng) for seat in to_move]
            try:
                state.play(moves)
            except IllegalMoveError as error:
                rule = f"`play` refuses its move at step {step}: {error}"
                raise ConformanceError(rule, source) from None
            self.steps.append(moves)

    def random_move(self, view: Any, rng: Random) -> Any:
        if self.game.has("legal_moves"):
            moves = self.game.legal_moves(view)
            is_sequence = hasattr(moves, "__getitem__") and hasattr(moves, "__len__")
            expect(is_sequence, f"must be a sequence, not a {type(moves).__name__}", "legal_moves")
            if not len(moves):
                rule = f"must not be empty for a seat to move, as it is for {view!r:.200}"
                raise ConformanceError(rule, "legal_moves")
        return self.game.random_move(view, rng)

    def start(self) -> State[Any, Any]:
        return self.game.start(through_json(self.position))

    def state_at(self, step: int) -> State[Any, Any]:
        """A new one, which owes nothing to `State.copy`."""
        state = self.start()
        for moves in self.steps[:step]:
            state.play(moves)
        return state

    def states(self, most: int) -> Iterator[tuple[int, State[Any, Any]]]:
        """About `most` steps from the first to the last. It is one state, played on in place."""
        state, stride = self.start(), len(self.steps) // most | 1  # Odd, to meet both of two seats.
        for step, moves in enumerate(self.steps):
            if step % stride == 0 or step == len(self.steps) - 1:
                yield step, state
            state.play(moves)

    def views(self, most: int) -> Iterator[tuple[int, int, Any]]:
        """The step, seat and view of those to move. Whoever takes a view must leave it as it is."""
        for step, state in self.states(most):
            for seat in state.to_move:
                text = view_text(self.game, view := state.view(seat))
                yield step, seat, view
                expect(view_text(self.game, view) == text, "must not change the view")
