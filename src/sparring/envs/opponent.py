"""A BOT in an environment. It plays in this process, and is copied with the environment."""

import contextlib
import pickle
import random
import sys
from types import ModuleType
from typing import Any

import numpy as np

from sparring.arena.players import Player, build_player
from sparring.arena.scripts import local_path
from sparring.arena.specs import parse_bot
from sparring.core.contract import Game, Outcome, Seat
from sparring.core.errors import SparringError
from sparring.envs import pickling


class Opponent:
    """A copy has all of the bot's state, the globals of its files included.

    A program cannot be copied, nor can a bot that holds an open file or the like. Such a bot is
    started again, and shown the game so far.
    """

    def __init__(self, game: Game[Any, Any], bot: object) -> None:
        self._game, self._spec = game, parse_bot(game, bot)
        self._generators: contextlib.AbstractContextManager[None] = contextlib.nullcontext()
        if self._spec.kind in ("python", "object"):
            self._generators = _GlobalGenerators()
        self._seat: Seat | None = None
        self._history: list[tuple[Any, Any]] = []
        self._player = self._build()

    def start(self, seat: Seat) -> None:
        self._seat, self._history = seat, []
        if isinstance(self._generators, _GlobalGenerators):
            self._generators.seed(seat.seed)
        with self._generators:
            self._player.start(seat)

    def act(self, view: Any) -> Any:
        with self._generators:
            answer = self._player.act(view)
        move = self._game.check_move(answer) if self._player.foreign else answer
        if self._spec.kind != "built-in":
            self._history.append((view, move))
        return move

    def finish(self, outcome: Outcome) -> None:
        self._seat, self._history = None, []
        with self._generators:
            self._player.finish(outcome)

    def close(self) -> None:
        self._player.close()

    def __getstate__(self) -> dict[str, Any]:
        saved = None
        if self._spec.kind == "built-in":
            saved = pickling.dumps(self._player, [])
        elif self._spec.kind != "program":
            with contextlib.suppress(TypeError, ValueError, pickle.PicklingError):
                saved = pickling.dumps(self._player, self._modules())
        return {**vars(self), "_player": saved}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if state["_player"] is None:
            self._player = self._build()
            self._replay()
            return
        if self._spec.kind == "python" and not self._modules():
            with _GlobalGenerators():  # In a new process, this lets its late imports be found.
                build_player(self._game, self._spec).close()
        self._player = pickle.loads(state["_player"])

    def _build(self) -> Player:
        with self._generators:
            return build_player(self._game, self._spec)

    def _modules(self) -> list[ModuleType]:
        """Those that came from the bot's own files."""
        if self._spec.kind != "python":
            return []
        folder = local_path(self._spec).parent
        files = {str(folder / name) for name in self._spec.files}
        modules = (each for each in list(sys.modules.values()) if type(each) is ModuleType)
        return [module for module in modules if vars(module).get("__file__") in files]

    def _replay(self) -> None:
        if self._seat is None:
            return
        history = self._history
        self.start(self._seat)
        if any(self.act(view) != move for view, move in history):
            self.close()
            raise SparringError(
                f"The opponent {self._spec.name} cannot be copied, and when it was shown this "
                "game again it chose other moves. Have it draw its luck from its seat's seed."
            )


class _GlobalGenerators:
    """Inside `with`, `random` and `np.random` are a bot's own, and not the learner's."""

    def __init__(self) -> None:
        self.seed(random.SystemRandom().getrandbits(63))

    def seed(self, seed: int) -> None:
        self._python: Any = random.Random(seed).getstate()
        self._numpy: Any = np.random.MT19937(seed)

    def __enter__(self) -> None:
        python, numpy = random.getstate(), np.random.get_bit_generator()  # type: ignore[attr-defined]
        random.setstate(self._python)
        np.random.set_bit_generator(self._numpy)  # type: ignore[attr-defined]
        self._python, self._numpy = python, numpy

    def __exit__(self, *_: object) -> None:
        self.__enter__()
