"""The game, which waits for a bot but not for a person."""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any

from sparring.core.contract import Game
from sparring.core.outcome import Json
from sparring.core.records import encode
from sparring.games.snake.moves import Move
from sparring.games.snake.steering import steer
from sparring.games.snake.view import View
from sparring.web.adapter import Choice, WebAdapter
from sparring.web.match import Match
from sparring.web.replay_source import ReplaySource

_SIZES = {"Small": 6, "Large": 20}


class SnakeMatch(Match):
    def __init__(self, game: Game[Any, Any], position: Json) -> None:
        super().__init__(game, position)
        self._turns: deque[Move] | None = None
        """A person's, from their first key on."""

    @property
    def ready(self) -> bool:
        return self._turns is not None or super().ready

    def frame(self, seat: int | None) -> Json:
        view: View = self.view(0)
        place = {"body": view.body, "heading": view.heading, "fruit": view.fruit}
        return {"width": view.width, "height": view.height, **place}

    def command(self, seat: int, data: Json) -> None:
        self._turns = deque() if self._turns is None else self._turns
        steer(self._turns, self.game.move_from_json(data), self.view(0).heading)

    def advance(self) -> None:
        if self._turns is not None:
            self.submit(0, self._turns.popleft() if self._turns else self.view(0).heading)
        super().advance()


class SnakeReplay(ReplaySource):
    def frames(self, seat: int | None) -> bytes:
        """Every cell that the head entered, and for each step which stretch of them is the body."""
        trail, steps = list[int](), []
        for state in self._record.replay(self.game):
            view: View = state.view(0)
            if not trail:
                trail = view.body[::-1]
            elif view.head != trail[-1]:
                trail.append(view.head)
            steps.append((len(trail), view.length, view.heading, view.fruit))
        return encode({"width": view.width, "height": view.height, "trail": trail, "steps": steps})


class SnakeAdapter(WebAdapter):
    renderer, match, replay_source = "snake", SnakeMatch, SnakeReplay
    step_seconds, default_bot = 0.16, "neat"

    def choices(self) -> Mapping[str, Sequence[Choice]]:
        sizes = (Choice(label, {"width": side, "height": side}) for label, side in _SIZES.items())
        return {"Board": (Choice("Standard"), *sizes)}
