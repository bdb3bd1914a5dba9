"""Bots that are other programs, spoken to in lines over their standard input and output."""

import contextlib
from collections.abc import Mapping, Sequence
from io import BufferedReader
from pathlib import Path
from time import perf_counter
from typing import Any, ClassVar, cast

import msgspec

from sparring.arena.faults import FaultError, cannot_start
from sparring.arena.workers import watchdog
from sparring.arena.workers.subprocesses import FLOOD, Child, Echo, program
from sparring.core.contract import Bot, Game, Seat
from sparring.core.errors import MalformedMoveError
from sparring.core.outcome import Json, Outcome
from sparring.core.records import encode

PROTOCOL = 1


class Program(Bot[Any, Any]):
    """The plumbing that protocols share. Any fault ends the process."""

    has_handshake: ClassVar[bool] = False
    """Without one, nothing shows that a process is up, so its first move counts as start-up."""
    exit_time: ClassVar[float] = 1
    """The seconds that a process has to leave, once its input has ended."""
    server: ClassVar[str | None] = None
    """The other side, for `sparring stdio`: the `module:name` of a function of a `ServedBot`."""

    def __init__(self, game: Game[Any, Any], name: str, command: Sequence[str]) -> None:
        self.game, self.name, self.command = game, name, command
        self._folder = Path.cwd()
        self.move_time: float | None = None
        self._child: Child | None = None
        self._cells, self._echo = watchdog.blank(), Echo()

    @property
    def running(self) -> bool:
        return self._child is not None

    @property
    def patience(self) -> float:
        """How long to wait for a move."""
        return watchdog.PATIENCE if self.move_time is None else self.move_time + watchdog.GRACE

    def launch(self, variables: Mapping[str, str] | None = None) -> None:
        """Start a process, with `variables` added to its environment."""
        self.close()
        launch = program(self.command, variables or {}, cwd=self._folder)
        try:
            self._child = Child(launch, self._cells, self._echo)
        except OSError as error:
            raise cannot_start(self.name, f"{self.command[0]}: {error.strerror}.") from None

    def ask(self, text: bytes, seconds: float) -> bytes:
        """Send `text`, and return the next line that is not blank."""
        assert self._child is not None
        self._cells[watchdog.DEADLINE] = perf_counter() + seconds
        try:
            with contextlib.suppress(OSError):  # If it has gone, reading finds that out.
                self._child.input.write(text)
                self._child.input.flush()
            room, output = FLOOD, cast(BufferedReader, self._child.output)
            while line := output.readline(room):
                if not (room := room - len(line)):
                    raise self.fail("flood", f"sent over {FLOOD >> 20} MB without an answer")
                if not line.isspace() and (answer := line.decode("utf-8-sig", "replace").strip()):
                    return answer.encode()
                ahead = output.peek()  # A million blank lines would take a second, one by one.
                room -= len(output.read(min(len(ahead) - len(ahead.lstrip()), room - 1)))
            raise self.fail()
        finally:
            self._cells[watchdog.DEADLINE] = 0

    def tell(self, text: bytes) -> None:
        """Send `text`, which takes no answer. If the program has gone, the next `ask` says so."""
        assert self._child is not None
        self._cells[watchdog.DEADLINE] = perf_counter() + watchdog.PATIENCE
        with contextlib.suppress(OSError):
            self._child.input.write(text)
            self._child.input.flush()
        self._cells[watchdog.DEADLINE] = 0

    def fail(self, *reason: Any) -> FaultError:
        """End the process, and return the error to raise. See `Child.fault`."""
        assert self._child is not None
        child, self._child = self._child, None
        return child.fault(*reason)

    def nonsense(self, line: bytes, expected: str) -> FaultError:
        shown = line[:80].decode(errors="replace") + "..." * (len(line) > 80)
        return self.fail("malformed", f"sent {shown!r}, not {expected}")

    def hints(self) -> Sequence[str]:
        """What its latest game suggests is amiss, with the remedy. A run counts equal texts."""
        return ()

    def close(self) -> None:
        if self._child:
            child, self._child = self._child, None
            child.close(wait=self.exit_time)


class JsonLines(Program):
    """`cmd:COMMAND`. One process plays many games. See docs/reference/bot-protocols.md."""

    has_handshake = True
    server = "sparring.arena.bots.serving:serve_json_lines"

    def __init__(self, game: Game[Any, Any], name: str, command: Sequence[str]) -> None:
        super().__init__(game, name, command)
        self._greet()

    def _greet(self) -> None:
        self.launch()
        hello = _line(
            type="hello",
            protocol=PROTOCOL,
            game=self.game.name,
            rules_version=self.game.rules_version,
            options=self.game.options.model_dump(mode="json"),
        )
        try:
            line = self.ask(hello, watchdog.STARTUP)
            version = _fields(line).get("protocol")
            if type(version) is not int:
                raise self.nonsense(line, f'{{"protocol": {PROTOCOL}}}')
            if version != PROTOCOL:
                raise self.fail("malformed", f"asked for protocol {version}; ours is {PROTOCOL}")
        except FaultError as error:
            raise cannot_start(self.name, f"in the handshake it {error}.", error.detail) from None

    def start(self, seat: Seat) -> None:
        if not self.running:
            self._greet()
        self.move_time = seat.move_time
        # JSON numbers are doubles to many readers, which hold 53 bits.
        seeds = {"seed": seat.seed >> 10, "full_seed": str(seat.seed)}
        place = {"seat": seat.index, "players": seat.players}
        self.tell(_line(type="start", **place, **seeds, move_time=seat.move_time))

    def act(self, view: Any) -> Any:
        step = int(watchdog.cells[watchdog.STEP])
        request = _line(
            type="view", step=step, time_left=self.move_time, view=self.game.view_to_json(view)
        )
        line = self.ask(request, self.patience)
        answer = _fields(line)
        if "move" not in answer or answer.get("step") != step:
            raise self.nonsense(line, f'{{"step": {step}, "move": ...}}')
        try:
            return self.game.move_from_json(answer["move"])
        except MalformedMoveError as error:
            raise self.fail("malformed", str(error)) from None

    def finish(self, outcome: Outcome) -> None:
        if self.running:
            ranking = {"scores": outcome.scores, "places": outcome.places}
            self.tell(_line(type="end", reason=outcome.reason, **ranking, stats=outcome.stats))


def _line(**fields: Json) -> bytes:
    return encode(fields) + b"\n"


def _fields(line: bytes) -> dict[str, Json]:
    try:
        return msgspec.json.decode(line, type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return {}
