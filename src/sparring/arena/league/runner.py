"""A league on the workers' side: an entrant that cannot start stops nobody else."""

from typing import Any

import msgspec

from sparring.arena.faults import CannotStartError
from sparring.arena.runner import MatchRunner, WarmUp
from sparring.arena.schedule import Fixture
from sparring.core.errors import SparringError

_TRIAL = -1


class Unplayed(msgspec.Struct, frozen=True):
    fixture: Fixture
    bot: int
    """The one that cannot start."""
    reason: str
    detail: str


def trial(bot: int) -> Fixture:
    """A task that only loads a bot. Its result is None, or `Unplayed`."""
    return Fixture(_TRIAL, (bot,), 0, 0)


class LeagueRunner(MatchRunner):
    def __call__(self, task: Any) -> Any:
        result, uses = super().__call__(task)
        if isinstance(result, SparringError) and isinstance(task, Fixture) and task.number >= 0:
            names = dict.fromkeys(self.bots[bot].name for bot in task.bots)
            result.add_note(f"That was in a game of {' against '.join(names)}.")
        return result, uses

    def run(self, fixture: Any) -> Any:
        try:
            if fixture.number != _TRIAL:
                return super().run(fixture)
            self._seat(fixture)
        except CannotStartError as error:
            if not (blamed := [bot for bot in fixture.bots if self.bots[bot].name == error.bot]):
                raise
            text = str(error).removeprefix(f"Bot {error.bot} cannot start: ")
            reason, _, detail = text.partition("\n")
            return Unplayed(fixture, blamed[0], reason, detail)
        return None

    def _to_warm_up(self, task: WarmUp) -> list[Any]:
        """Only the game, so that the sandboxes find its kernels compiled."""
        return []
