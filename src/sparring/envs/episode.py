"""One game in which some seats are learners, and bots play the rest."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.core.contract import Seat
from sparring.core.encoder import Encoder, Floats, Mask
from sparring.core.errors import IllegalMoveError, UsageError
from sparring.core.seeds import derive
from sparring.envs.opponent import Opponent
from sparring.envs.task import Task


class Episode:
    """Between calls it stands at a learner's decision, or at the end.

    An encoder gets the views that a bot would get, and the last one, so that one with a memory
    gives the same arrays in a match. What a learner sees out of turn comes from a copy of it.

    An illegal move forfeits, as in the arena. A bot's exception is not caught, because a learner
    would take the win for its own work.
    """

    def __init__(self, task: Task, seed: int, players: int, bots: Mapping[int, Opponent]) -> None:
        self._task, self._bots, self._players = task, bots, players
        self._state = task.game.start(task.game.setup(derive(seed, "position"), players))
        self._encoders = {seat: task.encoder(seat) for seat in range(players) if seat not in bots}
        self._seen: dict[int, tuple[Encoder[Any, Any], Any, Floats]] = {}
        """Of this step: the encoder that has observed it, the view and the observation."""
        self.waiting: list[int] = []
        """The learners that decide now. Empty once the game is over."""
        for seat, bot in bots.items():
            bot.start(Seat(seat, players, derive(seed, "bot", seat)))
        self._run()

    def play(self, actions: Mapping[int, Any]) -> None:
        """Take an action for each seat of `waiting`, and play on to the next decision."""
        if not self.waiting:
            raise UsageError("The episode is over. Call reset().")
        self._step({seat: self._task.check_action(actions[seat]) for seat in self.waiting})
        self._run()

    def observation(self, seat: int) -> Floats:
        return self._sight(seat)[2].copy()

    def mask(self, seat: int) -> Mask:
        encoder, view, _ = self._sight(seat)
        if seat not in self.waiting and type(encoder).mask is Encoder.mask:
            return np.zeros(encoder.actions, np.bool_)  # `legal_moves` is for a seat to move.
        return _checked(encoder, "mask", np.array(encoder.mask(view), np.bool_), (encoder.actions,))

    def reward(self, seat: int) -> float:
        view = self._seen[seat][1] if seat in self._seen else self._state.view(seat)
        return float(self._encoders[seat].reward(view, self._state.outcome))

    def ending(self) -> tuple[bool, bool]:
        """Whether it is terminated, and whether it is truncated."""
        if (outcome := self._state.outcome) is None:
            return False, False
        truncated = outcome.reason in self._task.encoder_class.truncations
        return not truncated, truncated

    def info(self, seat: int) -> dict[str, Any]:
        info: dict[str, Any] = {"action_mask": self._task.for_sampling(self.mask(seat))}
        if outcome := self._state.outcome:
            info |= {"reason": outcome.reason, "stats": dict(outcome.stats[seat])}
        return info

    def frame(self, seat: int) -> NDArray[np.uint8]:
        return self._task.frame(*self._sight(seat)[:2])

    def _run(self) -> None:
        """On to the next step in which a learner decides, or to the end."""
        while True:
            to_move, self._seen, self.waiting = self._state.to_move, {}, []
            for seat, encoder in self._encoders.items():
                if seat in to_move:
                    if encoder.decides(view := self._state.view(seat)):
                        self.waiting.append(seat)
                        self._observe(seat, encoder, view)
                elif not to_move or self._task.is_simultaneous(self._players):
                    self._observe(seat, encoder, self._state.view(seat))
            if self.waiting:
                return
            if not to_move:
                break
            self._step({})
        outcome = self._state.outcome
        assert outcome
        for bot in self._bots.values():
            bot.finish(outcome)

    def _step(self, actions: Mapping[int, Any]) -> None:
        state = self._state
        try:
            state.play([self._move(seat, actions) for seat in state.to_move])
        except IllegalMoveError as error:
            state.forfeit(error.seat)

    def _move(self, seat: int, actions: Mapping[int, Any]) -> Any:
        if bot := self._bots.get(seat):
            return bot.act(self._state.view(seat))
        if seat not in actions:
            return self._encoders[seat].skip(self._state.view(seat))
        (encoder, view, _), action = self._seen[seat], actions[seat]
        try:
            return encoder.move(view, action)
        except Exception:
            if encoder.action_parts or self.mask(seat)[action]:
                raise
            raise IllegalMoveError(seat, f"The action {action} stands for no move.") from None

    def _sight(self, seat: int) -> tuple[Encoder[Any, Any], Any, Floats]:
        if seat not in self._seen:
            self._observe(seat, self._encoders[seat].copy(), self._state.view(seat))
        return self._seen[seat]

    def _observe(self, seat: int, encoder: Encoder[Any, Any], view: Any) -> None:
        observation = np.asarray(encoder.observe(view), np.float32)
        shape = self._task.observation_space.shape
        self._seen[seat] = encoder, view, _checked(encoder, "observe", observation, shape)


def _checked(encoder: object, method: str, array: NDArray[Any], shape: object) -> NDArray[Any]:
    if array.shape != shape:
        raise UsageError(
            f"{type(encoder).__name__}.{method} gave the shape {array.shape}, "
            f"where {shape} is declared."
        )
    return array


def begun(episode: Episode | None) -> Episode:
    if episode is None:
        raise UsageError("Call reset() first.")
    return episode
