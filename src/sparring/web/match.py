"""A game in progress, to which moves come one by one: from a page, a terminal or a bot."""

import copy
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Self

from sparring.core.contract import Game
from sparring.core.errors import IllegalMoveError, MalformedMoveError
from sparring.core.outcome import Json
from sparring.core.picture import move_json
from sparring.core.records import Record, compact


class Match:
    """It plays a step whenever everybody has moved, through the core contract alone."""

    shows_everything: ClassVar[bool] = False
    """Whether `frame(None)` is the whole game, and not just the first seat's view."""

    def __init__(self, game: Game[Any, Any], position: Json) -> None:
        self.game, self._position, self._state = game, position, game.start(position)
        self._steps: list[list[Json]] = []
        self._forfeits: list[tuple[int, int]] = []
        self._moves: dict[int, Any] = {}

    @property
    def step(self) -> int:
        return len(self._steps)

    @property
    def to_move(self) -> Sequence[int]:
        """Empty once the game is over."""
        return self._state.to_move

    @property
    def awaited(self) -> list[int]:
        """The seats whose moves for this step are yet to come."""
        return [seat for seat in self.to_move if seat not in self._moves]

    @property
    def ready(self) -> bool:
        """Whether the next step can be played."""
        return not self.awaited

    def is_out(self, seat: int) -> bool:
        return any(seat == gone for _, gone in self._forfeits)

    def is_spectator(self, seat: int) -> bool:
        """Whether nothing need be hidden from `seat` any more."""
        return not self.to_move

    def view(self, seat: int) -> Any:
        return self._state.view(seat)

    def frame(self, seat: int | None) -> Json:
        """What the renderer draws: all that `seat` may know. Raises `SparringError`."""
        return self.draw(self.game, self._state, seat or 0)

    @staticmethod
    def draw(game: Game[Any, Any], state: Any, seat: int) -> Json:
        """The frame of any state, be it of a live game or of a replay."""
        return game.view_to_json(state.view(seat))

    def submit(self, seat: int, move: Any) -> None:
        """A bot's move."""
        if seat in self.to_move:
            self._moves[seat] = move

    def command(self, seat: int, data: Json) -> None:
        """What a person sent. Raises `SparringError`, and then nothing has changed."""
        game = self.game
        if not game.has("legal_moves"):
            self.submit(seat, self._read(data))
        elif seat in self.to_move:  # A game's `play` may trust its moves, so they are checked here.
            legal = game.legal_moves(self.view(seat))
            known = [move_json(game, move) for move in legal]
            if data not in known:
                data = move_json(game, self._read(data))
            if data not in known:
                raise IllegalMoveError(seat, "it is not among the legal moves")
            self.submit(seat, legal[known.index(data)])

    def advance(self) -> None:
        """Raises `IllegalMoveError`, and forgets that move."""
        try:
            self._play([self._moves[seat] for seat in self.to_move])
        except IllegalMoveError as error:
            del self._moves[error.seat]
            raise
        self._moves.clear()

    def forfeit(self, seat: int) -> None:
        self._state.forfeit(seat)
        self._forfeits.append((self.step, seat))

    def replay_steps(
        self, steps: Iterable[Sequence[Json]], forfeits: Sequence[tuple[int, int]]
    ) -> None:
        """Play these steps of a record, one at a time."""
        for moves in steps:
            for when, seat in forfeits:
                if when == self.step:
                    self.forfeit(seat)
            self._play(list(map(self.game.move_from_json, moves)))

    def snapshot(self) -> Self:
        """A copy that another thread may read while this game goes on."""
        kept = {id(self.game): self.game, id(self._steps): self._steps.copy()}
        return copy.deepcopy(self, kept | {id(self._state): self._state.copy()})

    def record(self) -> Record:
        """Call it on a snapshot: a game that is not over is ended here."""
        while self.to_move:
            self.forfeit(self.to_move[0])
        assert self._state.outcome is not None
        return Record(
            game=self.game.name,
            rules_version=self.game.rules_version,
            position=self._position,
            steps=compact(self._steps),
            forfeits=self._forfeits,
            outcome=self._state.outcome,
        )

    def _read(self, data: Json) -> Any:
        """A person types what a game's author never thought of."""
        try:
            return self.game.move_from_json(data)
        except (TypeError, ValueError, LookupError, AttributeError):
            raise MalformedMoveError(f"{data!r:.40} is not a move.") from None

    def _play(self, moves: Sequence[Any]) -> None:
        self._state.play(moves)
        self._steps.append(list(map(self.game.move_to_json, moves)))
