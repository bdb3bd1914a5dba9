"""A BOT in an environment. It plays in this process, and is copied with the environment."""

import contextlib
import pickle
from typing import Any

from sparring.arena.bots.players import Player, build_player, seed_global_generators
from sparring.arena.bots.shared_interpreter import Globals
from sparring.arena.bots.specs import parse_bot
from sparring.arena.versions.snapshots import unpack
from sparring.core.contract import Game, Seat
from sparring.core.errors import SparringError
from sparring.core.outcome import Outcome
from sparring.envs import pickling


class Opponent:
    """A copy has all of the bot's state, the globals of its files included.

    A program cannot be copied, nor can a bot that holds an open file or the like. Such a bot is
    started again, and shown the game so far.
    """

    _player: Player

    def __init__(self, game: Game[Any, Any], bot: object) -> None:
        self._game, self._spec = game, parse_bot(game, bot)
        self._seat: Seat | None = None
        self._history: list[tuple[Any, Any]] = []
        self._build()

    def start(self, seat: Seat) -> None:
        self._seat, self._history = seat, []
        with self._globals:
            if self._spec.is_users_python:
                seed_global_generators(seat.seed)
            self._player.start(seat)

    def act(self, view: Any) -> Any:
        with self._globals:
            answer = self._player.act(view)
        move = self._game.check_move(answer) if self._player.foreign else answer
        if self._spec.kind != "built-in":
            self._history.append((view, move))
        return move

    def finish(self, outcome: Outcome) -> None:
        self._seat, self._history = None, []
        with self._globals:
            self._player.finish(outcome)

    def close(self) -> None:
        self._player.close()

    def __getstate__(self) -> dict[str, Any]:
        state = {**vars(self), "_player": None, "_globals": None}
        if self._spec.kind != "program":
            own = self._globals.modules if isinstance(self._globals, Globals) else {}
            try:
                with self._globals:
                    player = pickling.dumps((self._player, own), list(own.values()))
            except (TypeError, ValueError, pickle.PicklingError):
                if self._spec.kind == "built-in":
                    raise
            else:
                state |= {"_player": player, "_globals": self._globals}
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if state["_player"] is None:
            self._build()
            self._replay()
            return
        self._player, modules = pickle.loads(state["_player"])
        if isinstance(self._globals, Globals):
            self._globals.modules = modules

    def _build(self) -> None:
        spec = unpack(self._spec)[0]
        self._globals: Globals | contextlib.nullcontext[None] = (
            Globals(self._game, spec) if spec.is_users_python else contextlib.nullcontext()
        )
        with self._globals:
            self._player = build_player(self._game, spec)

    def _replay(self) -> None:
        if self._seat is None:
            return
        history = self._history
        self.start(self._seat)
        if any(self.act(view) != move for view, move in history):
            self.close()
            raise SparringError(
                f"The opponent {self._spec.name} cannot be copied, and when it was shown this "
                "game again it chose other moves. Seed its randomness with its seat's seed."
            )
