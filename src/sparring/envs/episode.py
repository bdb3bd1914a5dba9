"""One game in which some seats are learners, and bots play the rest."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.core.contract import Seat
from sparring.core.errors import IllegalMoveError, UsageError
from sparring.core.seeds import derive
from sparring.envs.opponent import Opponent
from sparring.envs.task import Task


class Episode:
    """Between calls it stands at a learner's decision, or at the end.

    An illegal move forfeits, as in the arena. A bot's exception is not caught, because a learner
    would take the win for its own work.
    """

    def __init__(self, task: Task, seed: int, players: int, bots: Mapping[int, Opponent]) -> None:
        self._task, self._bots = task, bots
        self._state = task.game.start(task.game.setup(derive(seed, "position"), players))
        self.codecs = {seat: task.codec(seat) for seat in range(players) if seat not in bots}
        self.waiting: list[int] = []
        """The learners that decide now. Empty once the game is over."""
        for seat, bot in bots.items():
            bot.start(Seat(seat, players, derive(seed, "bot", seat)))
        self._show()
        self._run({})

    def play(self, actions: Mapping[int, Any]) -> None:
        """Take an action for each seat of `waiting`, and play on to the next decision."""
        if not self.waiting:
            raise UsageError("The episode is over. Call reset().")
        checked = {seat: self._task.check_action(actions[seat]) for seat in self.waiting}
        self._run({seat: self.codecs[seat].move(action) for seat, action in checked.items()})

    def reward(self, seat: int) -> float:
        return float(self.codecs[seat].reward(self._state.outcome))

    def ending(self) -> tuple[bool, bool]:
        """Whether it is terminated, and whether it is truncated."""
        if (outcome := self._state.outcome) is None:
            return False, False
        cut_short = outcome.reason == self._task.kind.cut_short
        return not cut_short, cut_short

    def info(self, seat: int) -> dict[str, Any]:
        info: dict[str, Any] = {"action_mask": self._task.for_sampling(self.codecs[seat].mask())}
        if outcome := self._state.outcome:
            info |= {"reason": outcome.reason, "stats": dict(outcome.stats[seat])}
        return info

    def picture(self, seat: int) -> NDArray[np.uint8]:
        return np.array(self.codecs[seat].picture())

    def _run(self, decided: dict[int, Any]) -> None:
        state, codecs = self._state, self.codecs
        while to_move := state.to_move:
            if not decided:
                routines = {seat: codecs[seat].routine() for seat in to_move if seat in codecs}
                self.waiting = [seat for seat, move in routines.items() if move is None]
                if self.waiting:
                    return
            try:
                state.play([self._move(seat, decided) for seat in to_move])
            except IllegalMoveError as error:
                state.forfeit(error.seat)
            decided = {}
            self._show()
        self.waiting, outcome = [], state.outcome
        assert outcome
        for bot in self._bots.values():
            bot.finish(outcome)

    def _move(self, seat: int, decided: Mapping[int, Any]) -> Any:
        if bot := self._bots.get(seat):
            return bot.act(self._state.view(seat))
        return decided[seat] if seat in decided else self.codecs[seat].routine()

    def _show(self) -> None:
        for seat, codec in self.codecs.items():
            codec.see(self._state.view(seat))


def begun(episode: Episode | None) -> Episode:
    if episode is None:
        raise UsageError("Call reset() first.")
    return episode
