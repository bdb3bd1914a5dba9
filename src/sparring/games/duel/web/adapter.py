"""The duel, which goes on at its own pace, and turning a recorded movement into an emote."""

import copy
import dataclasses
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from fastapi import APIRouter, Body
from msgspec.structs import replace

from sparring.arena.bots.specs import BotSpec
from sparring.core.contract import Game
from sparring.core.outcome import Json
from sparring.core.records import encode
from sparring.core.registry import bot_class
from sparring.games.duel.bots import clips, profile
from sparring.games.duel.bots.characters import ProfileBot
from sparring.games.duel.engine import body
from sparring.games.duel.engine.state import DuelState
from sparring.games.duel.messages import MAX_COMMANDS, Command, Event, Fired, Move, View
from sparring.web.adapter import Character, Choice, WebAdapter
from sparring.web.match import Match
from sparring.web.replay_source import ReplaySource

_STEPS_PER_TICK, _KEYFRAME = 3, 6
_BACKLOG = 4096
_LONGEST_DELAY = 0.5


def _setting(state: DuelState, seat: int | None) -> dict[str, Json]:
    """What stays the same through a match. With no seat, it is seen from outside."""
    looks = {each.name: (each.kind, each.colour, each.radius) for each in state.began.weapons}
    distance, health = state.began.distance, state.began.health
    return {"seat": seat, "distance": distance, "health": health, "looks": looks}


class DuelMatch(Match):
    """Events wait here for a bot that is busy, and commands for the next step, so none is lost."""

    shows_everything = True
    _state: DuelState

    def __init__(self, game: Game[Any, Any], position: Json) -> None:
        super().__init__(game, position)
        self._commands = [deque[Command](maxlen=_BACKLOG) for _ in range(2)]
        self._delayed = deque[tuple[int, int, Command]](maxlen=_BACKLOG)
        """A person's commands, each with the step at which it is due and its seat."""
        self._events = [deque[Event](self._state.view(seat).events, _BACKLOG) for seat in range(2)]

    @property
    def ready(self) -> bool:
        return True

    def view(self, seat: int) -> View:
        """All that has happened since the last call."""
        events = tuple(self._events[seat])
        self._events[seat].clear()
        return View(self._state.view(seat).time, events)

    def frame(self, seat: int | None) -> Json:
        return {"setting": _setting(self._state, seat), "scene": self._state.scene(seat or 0)}

    def command(self, seat: int, data: Json) -> None:
        """One that is dated ahead waits that long, so a throw can let go in mid-swing."""
        move = self._read(data)
        sent = min((command.time for command in move), default=0.0)
        for command in move:
            if steps := round(min(command.time - sent, _LONGEST_DELAY) * body.STEPS_PER_SECOND):
                self._delayed.append((self.step + steps, seat, command))
            else:
                self._commands[seat].append(command)

    def submit(self, seat: int, move: Move) -> None:
        self._commands[seat] += move

    def advance(self) -> None:
        for _ in range(_STEPS_PER_TICK):
            while self._delayed and self._delayed[0][0] <= self.step:
                _, seat, command = self._delayed.popleft()
                self._commands[seat].append(command)
            if self.to_move:
                self._play([_some(commands) for commands in self._commands])
                for seat, events in enumerate(self._events):
                    events += self._state.view(seat).events

    def replay_steps(
        self, steps: Iterable[Sequence[Json]], forfeits: Sequence[tuple[int, int]]
    ) -> None:
        super().replay_steps(steps, forfeits)
        self._events = [deque(self._state.view(seat).events, _BACKLOG) for seat in range(2)]

    def snapshot(self) -> Self:
        """Ending a match leaves its world alone, so that is shared."""
        twin = copy.copy(self)
        twin._state, twin._steps = copy.copy(self._state), self._steps.copy()
        twin._forfeits = self._forfeits.copy()
        return twin


def _some(commands: deque[Command]) -> Move:
    return tuple(commands.popleft() for _ in range(min(len(commands), MAX_COMMANDS)))


class DuelReplay(ReplaySource):
    def frames(self, seat: int | None) -> bytes:
        """A scene every few steps. Each names its shots by id, as a shot never changes."""
        shots, scenes = dict[int, Fired](), []
        for step, state in enumerate(self._record.replay(self.game)):
            assert isinstance(state, DuelState)
            if step % _KEYFRAME == 0 or step == self.length:
                scene = state.scene(seat or 0)
                shots |= {shot.id: shot for shot in scene.shots}
                ids: Any = tuple(shot.id for shot in scene.shots)
                scenes.append((step, replace(scene, shots=ids)))
        assert isinstance(state, DuelState)
        return encode({"setting": _setting(state, seat), "shots": shots, "scenes": scenes})


class DuelAdapter(WebAdapter):
    renderer, match = "duel", DuelMatch
    step_seconds, real_time = 1 / body.STEPS_PER_SECOND, True
    steps_per_tick, allowed_lag, overlay_interval, reveals_overlay = _STEPS_PER_TICK, 15, 9, True
    replay_source, default_bot = DuelReplay, "novice"
    hidden_options, live_options = ("watch",), tuple(profile.NUMBERS)

    def choices(self) -> Mapping[str, Sequence[Choice]]:
        return {"Match": (Choice("Standard"), Choice("One round", {"rounds": 1}))}

    def warm_up(self) -> None:
        self.begin(self.game, self.game.setup(0, 2)).advance()

    def live_spec(self, spec: BotSpec) -> BotSpec:
        """Its profile is read again whenever the designer saves it."""
        if not self._profile(spec):
            return spec
        return dataclasses.replace(spec, options={"watch": "true", **spec.options})

    def character(self, spec: BotSpec) -> Character | None:
        if not (found := self._profile(spec)):
            return None
        written = profile.load_profile(found[0])
        numbers = {key: getattr(written, key) for key in profile.NUMBERS}
        return Character(written.name, written.description, written.colour, numbers)

    def export_bot(self, spec: BotSpec) -> tuple[str, bytes] | None:
        if not (found := self._profile(spec)):
            return None
        path, changes = found
        return f"{path.stem}.toml", profile.as_toml(path, changes).encode()

    def _profile(self, spec: BotSpec) -> tuple[Path, dict[str, float]] | None:
        """Of one of our characters: its file, and the numbers that its options overrule."""
        bot = bot_class(self.game, spec.target) if spec.kind == "built-in" else None
        if not (isinstance(bot, type) and issubclass(bot, ProfileBot)):
            return None
        options = bot.Options.parse(spec.options, spec.target)
        return bot.profile_file(options), options.numbers()

    def routes(self, public: bool) -> APIRouter:
        router = APIRouter()

        @router.post("/emote")
        async def emote(recording: Annotated[dict[str, Any], Body()]) -> Json:
            return {"toml": clips.as_toml(recording)}

        return router
