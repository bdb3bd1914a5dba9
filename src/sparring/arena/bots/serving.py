"""Any of our bots as a program: the other side of the protocols in `programs`."""

import contextlib
import io
import random
import sys
from collections.abc import Iterator, Mapping
from typing import IO, Any

import msgspec

from sparring.arena.bots.players import Player, build_player
from sparring.arena.bots.process import BotProcess, isolated_player
from sparring.arena.bots.programs import PROTOCOL
from sparring.arena.bots.specs import parse_bot
from sparring.arena.faults import explain
from sparring.arena.workers import watchdog
from sparring.core.contract import Game, Seat
from sparring.core.errors import SparringError, UsageError
from sparring.core.outcome import Json, Outcome
from sparring.core.records import encode
from sparring.core.registry import load_game
from sparring.core.text import printable


class Lines:
    """The conversation with an arena."""

    def __init__(self, source: IO[bytes], sink: IO[bytes]) -> None:
        self._source = io.TextIOWrapper(source, "utf-8-sig", "replace", newline="\n")
        self._sink, self._number, self._latest = sink, 0, ""

    def __iter__(self) -> Iterator[str]:
        return iter(self.read, "")

    def read(self) -> str:
        """The next line that is not blank. Empty once the input has ended."""
        for line in self._source:
            self._number, self._latest = self._number + 1, line.strip()
            if self._latest:
                return self._latest
        return ""

    def write(self, line: bytes) -> None:
        self._sink.write(line + b"\n")
        self._sink.flush()

    def refusal(self, cause: str) -> SparringError:
        shown = self._latest[:60] + "..." * (len(self._latest) > 60)
        return SparringError(f"Cannot read line {self._number} of the input, {shown!r}: {cause}")


class ServedBot:
    """A BOT that runs as it would in a match. A fault that would lose a game is raised."""

    game: Game[Any, Any]

    def __init__(
        self,
        rules: type[Game[Any, Any]],
        bot: str,
        options: Mapping[str, object],
        move_time: float | None,
    ) -> None:
        """`options` and `move_time` are the user's, and outweigh what an arena says."""
        self.rules, self._options, self._move_time = rules, options, move_time
        self._spec = parse_bot(load_game(rules, options), bot)
        self._player: Player | None = None

    def load(self, options: Mapping[str, object]) -> None:
        self.close()
        self.game = load_game(self.rules, {**options, **self._options})
        if self._spec.is_users_python:
            self._player = isolated_player(BotProcess(self.game, self._spec))
        else:
            self._player = build_player(self.game, self._spec)

    def warm_up(self) -> None:
        """Give a built-in bot a practice move, so that no real one waits for its kernels."""
        if self._spec.kind != "built-in":
            return
        for players in self.game.players:
            with contextlib.suppress(SparringError):  # The options may not allow so many.
                self.game.sides(players)
                state = self.game.start(self.game.setup(0, players))
                self.start(Seat(seat := state.to_move[0], players, 0))
                self.game.random_move(view := state.view(seat), random.Random(0))
                self.act(view, 0)
                return

    def start(self, seat: Seat) -> None:
        with self._playing() as player:
            player.start(
                Seat(seat.index, seat.players, seat.seed, self._move_time or seat.move_time)
            )

    def act(self, view: Any, step: int) -> Any:
        watchdog.cells[watchdog.STEP] = step
        with self._playing() as player:
            move, player.fresh = player.act(view), False
        return move

    def finish(self, outcome: Outcome) -> None:
        """The result stands, so a fault here is only shown."""
        try:
            with self._playing() as player:
                player.finish(outcome)
        except SparringError as error:
            print(printable(str(error)), file=sys.stderr)

    def close(self) -> None:
        if player := self._player:
            self._player = None
            player.close()

    @contextlib.contextmanager
    def _playing(self) -> Iterator[Player]:
        assert self._player
        try:
            yield self._player
        except UsageError:
            raise
        except Exception as error:
            kind, message, detail = explain(error)
            cause = f"Bot {self._spec.name} faulted ({kind}): {message}\n{detail}"
            raise SparringError(cause.rstrip()) from None


class _Message(msgspec.Struct, tag_field="type", tag=lambda name: name[1:].lower()):
    pass


class _Hello(_Message):
    protocol: int
    game: str
    rules_version: int
    options: dict[str, Json] = {}


class _Start(_Message):
    seat: int
    players: int
    seed: int
    full_seed: str | None = None
    move_time: float | None = None


class _View(_Message):
    step: int
    view: Json


class _End(_Message):
    reason: str
    scores: tuple[float, ...]
    places: tuple[int, ...]
    stats: tuple[dict[str, Json], ...] = ()


_decode = msgspec.json.Decoder(_Hello | _Start | _View | _End).decode


def serve_json_lines(bot: ServedBot, lines: Lines) -> None:
    greeted = playing = False
    for line in lines:
        try:
            message = _decode(line)
        except (msgspec.DecodeError, RecursionError) as error:
            other = " For lines of integers, add --grid." * line[0].isdigit()
            raise lines.refusal(f"{error}.{other}") from None
        match message:
            case _Hello():
                _check_hello(bot.rules, message)
                bot.load(message.options)
                bot.warm_up()
                lines.write(encode({"protocol": PROTOCOL}))
                greeted, playing = True, False
            case _Start() if greeted:
                bot.start(_seat(message, lines))
                playing = True
            case _View(step, data) if playing:
                move = bot.act(_view(bot.game, data, lines), step)
                lines.write(encode({"step": step, "move": bot.game.move_to_json(move)}))
            case _End(reason, scores, places, stats) if playing:
                bot.finish(Outcome(reason, scores, places, stats or tuple({} for _ in scores)))
                playing = False
            case _:
                raise lines.refusal(f"a {'start' if greeted else 'hello'} must come first.")


def _check_hello(rules: type[Game[Any, Any]], hello: _Hello) -> None:
    if hello.protocol != PROTOCOL:
        raise SparringError(f"The arena speaks protocol {hello.protocol}; ours is {PROTOCOL}.")
    if (hello.game, hello.rules_version) != (rules.name, rules.rules_version):
        raise SparringError(
            f"The arena plays {hello.game} rules version {hello.rules_version}, "
            f"not {rules.name} rules version {rules.rules_version}."
        )


def _seat(start: _Start, lines: Lines) -> Seat:
    seed = start.full_seed or str(start.seed)
    if not (seed.isdecimal() and len(seed) < 100):
        raise lines.refusal("a seed is a whole number, 0 or more.")
    if start.seat not in range(start.players):
        raise lines.refusal(f"there is no seat {start.seat} in a game of {start.players}.")
    return Seat(start.seat, start.players, int(seed), start.move_time)


def _view(game: Game[Any, Any], data: Json, lines: Lines) -> Any:
    try:
        return game.view_from_json(data)
    except SparringError as error:
        raise lines.refusal(str(error)) from None
    except Exception as error:
        raise lines.refusal(f"this is no view of {game.name} ({explain(error)[1]}).") from None
