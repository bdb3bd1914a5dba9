"""The game in real time, with its move queues and its replay files."""

import contextlib
import copy
import itertools
import math
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self

import msgspec

from sparring.arena.runs.recorder import adjudicated
from sparring.core.contract import Game
from sparring.core.errors import SparringError
from sparring.core.outcome import Json, Outcome
from sparring.core.records import Record
from sparring.games.generals import replays
from sparring.games.generals.board import Board
from sparring.games.generals.engine.players import LEAVING_DELAY
from sparring.games.generals.export import as_replay
from sparring.games.generals.game import Generals, GeneralsOptions
from sparring.games.generals.live import LiveGame
from sparring.games.generals.moves import Move, as_move
from sparring.games.generals.position import Position
from sparring.games.generals.recording import as_record, relive
from sparring.games.generals.replays.formats import MAX_BYTES
from sparring.games.generals.scenario import Scenario
from sparring.games.generals.state import survival_outcome
from sparring.games.generals.web import frames
from sparring.web.adapter import Choice, WebAdapter, checked
from sparring.web.match import Match
from sparring.web.replay_source import ReplaySource

MAX_QUEUE = 500
_MAX_TURNS = 10_000
"""A person's game is longer than a match's, unless the command line says otherwise."""
_REASONS = {
    "afk": "surrender",
    "idle": "stall",
    "all_dead": "surrender",
    "double_kill": "double kill",
}
"""For those values of `Playback.end` that an outcome calls otherwise."""
_DRAWN = {"maps": None}
_CHOICES: dict[str, Sequence[Choice]] = {
    "Map": (
        Choice("Standard"),
        *(
            Choice(label, {"width": side, "height": side, **_DRAWN})
            for label, side in (("Small", 14), ("Large", 28), ("Huge", 40))
        ),
    ),
    "Terrain": (
        Choice("Plains"),
        Choice("Swamps", {"swamps": 0.08, **_DRAWN}),
        Choice("Deserts", {"deserts": 0.15, **_DRAWN}),
    ),
    "Rules": (
        Choice("Classic"),
        Choice("Competition", {"rules": "competition"}),
        Choice("No fog", {"modifiers": "crystal_clear"}),
        Choice("City State", {"modifiers": "city_state", **_DRAWN}),
        *(
            Choice(label, {"modifiers": label})
            for label in (
                "Leapfrog",
                "Misty Veil",
                "Silent War",
                "Watchtower",
                "Torus",
                "Fading Smog",
            )
        ),
    ),
}


class Command(msgspec.Struct):
    """What the renderer sends, to a game of ours or to a room."""

    do: Literal["move", "undo", "clear"]
    move: Any = None


class GeneralsMatch(Match):
    shows_everything = True

    def __init__(self, game: Game[Any, Any], scenario: Scenario, live: LiveGame, end: int) -> None:
        """`end` is the half-turn at which it is a draw."""
        self.game, self._scenario, self._live, self._end = game, scenario, live, end

    @property
    def step(self) -> int:
        return len(self._live.history)

    @property
    def to_move(self) -> Sequence[int]:
        board = self._live.board
        if board.over or self.step >= self._end:
            return ()
        return [seat for seat, alive in enumerate(board.alive.tolist()) if alive]

    @property
    def ready(self) -> bool:
        return True

    def is_out(self, seat: int) -> bool:
        return not self._live.board.alive[seat]

    def is_spectator(self, seat: int) -> bool:
        teams = self._live.board.teams
        return all(teams[other] != teams[seat] for other in self.to_move)

    def view(self, seat: int) -> Any:
        return self._live.board.view(seat)

    def frame(self, seat: int | None) -> Json:
        if seat is None:
            return frames.frame(self._live.board)
        queue = (move for move, _ in self._live.queues[seat])
        return frames.frame(self.view(seat), queue, self._scenario)

    def submit(self, seat: int, move: Move | None) -> None:
        """It takes the place of a late move that has not been played yet, unless it is a wait."""
        if move is not None:
            self._live.queues[seat].clear()
            self._live.queues[seat].append(move)

    def command(self, seat: int, data: Json) -> None:
        command, queue = checked(data, Command), self._live.queues[seat]
        if command.do == "undo":
            queue.undo()
        elif command.do == "clear":
            queue.clear()
        elif (move := as_move(command.move)) and len(queue) < MAX_QUEUE:
            queue.append(move)

    def advance(self) -> None:
        self._live.step()

    def forfeit(self, seat: int) -> None:
        self._live.put_out(seat, LEAVING_DELAY)

    def snapshot(self) -> Self:
        live = copy.copy(self._live)
        live.board, live.history = live.board.copy(), live.history.copy()
        live.departures = live.departures.copy()
        return type(self)(self.game, self._scenario, live, self._end)

    def record(self) -> Record:
        return as_record(self._scenario, self._live)


class GeneralsReplay(ReplaySource):
    def __init__(self, replay: replays.Replay, length: int, outcome: Outcome) -> None:
        self.game = Generals(GeneralsOptions(rules=replay.scenario.rules))
        self._replay, self.names = replay, replay.names
        self.length, self.outcome = length, outcome
        self.sides = [team - 1 for team in replay.scenario.teams or ()] or range(len(self.names))

    def frames(self, seat: int | None) -> bytes:
        boards = self._boards()
        shown = boards if seat is None else (board.view(seat) for board in boards)
        return frames.pack(shown, self._replay.scenario)

    def views(self, seat: int) -> Iterator[tuple[int, Any]]:
        for step, board in enumerate(self._boards()):
            if board.over or not board.alive[seat]:
                return
            yield step, board.view(seat)

    def resume(self, step: int) -> Match:
        live = relive(self._replay, step)
        return GeneralsMatch(self.game, self._replay.scenario, live, step + _MAX_TURNS)

    def export(self, stem: Path) -> None:
        replays.write(self._replay, stem.with_suffix(".gior"))

    def _boards(self) -> Iterator[Board]:
        return itertools.islice(replays.boards(self._replay), self.length + 1)


class GeneralsAdapter(WebAdapter):
    renderer, order = "generals", 0
    rooms = "sparring.games.generals.web.room:GameServer"
    data = "sparring.games.generals.web.samples:DataFiles"
    step_seconds, real_time, has_teams = 0.5, True, True
    default_bot, upload_limit = "planner:level=2", MAX_BYTES
    game: Generals

    def __init__(self, rules: type[Game[Any, Any]], options: Mapping[str, object]) -> None:
        super().__init__(rules, {"max_turns": str(_MAX_TURNS), **options})

    def choices(self) -> Mapping[str, Sequence[Choice]]:
        choices = dict(_CHOICES)
        if "maps" in self.options:
            choices["Map"] = (Choice("Your replays"), *choices["Map"][1:])
        if self.game.options.rules == "competition":
            classic = (each for each in choices["Rules"] if "rules" not in each.options)
            choices["Rules"] = (
                Choice("Competition"),
                *(Choice(each.label, {**each.options, "rules": "classic"}) for each in classic),
            )
        return choices

    def for_preview(self, game: Game[Any, Any]) -> Game[Any, Any]:
        """The maps of replays come up again."""
        return Generals(game.options.model_copy(update=_DRAWN))

    def warm_up(self) -> None:
        """Loads the kernels, and shows that the command line's options give a map."""
        players = len(self.game.options.teams) or 2
        match = self.begin(self.game, self.game.setup(0, players))
        match.submit(0, Move(0, 1))
        match.advance()
        match.forfeit(0)
        self.replay(self.game, match.record(), ["?"] * players).frames(0)

    def begin(self, game: Game[Any, Any], position: Json) -> Match:
        start = msgspec.convert(position, Position)
        return GeneralsMatch(game, start.map, LiveGame(Board(start.map)), start.max_turns)

    def replay(self, game: Game[Any, Any], record: Record, names: Sequence[str]) -> ReplaySource:
        return GeneralsReplay(as_replay(game, record, names), len(record.steps), record.outcome)

    def read(self, file: Path) -> ReplaySource:
        """Of an archive, the first game that can be read."""
        refusals = deque[replays.ReplayError](maxlen=1)
        found: Any = replays.read(file, on_error=refusals.append)
        with contextlib.closing(found):
            if (replay := next(found, None)) is None:
                raise SparringError(refusals[0].cause)
        played = replays.Playback(replay).run()
        board, seats = played.board, range(replay.scenario.players)
        end = played.end or "afk"
        died = {seat: 0 if end == "double_kill" else at for at, seat in enumerate(board.deaths)}
        lasted = [died.get(seat, math.inf) for seat in seats]
        outcome = survival_outcome(_REASONS.get(end, end), board.teams.tolist(), lasted)
        leaving = [player for player, turn in replay.afks.tolist() if turn >= board.turn - 1]
        if end in ("afk", "all_dead") and leaving and {*board.winners} <= {*leaving}:
            # A replay has no other way to say that a game was broken off.
            gave_up = [player for player in board.deaths if player not in leaving]
            outcome = adjudicated(outcome, gave_up, finished=False)
            return GeneralsReplay(replay, int(replay.afks[-1, 1]), outcome)
        return GeneralsReplay(replay, board.turn, outcome)
