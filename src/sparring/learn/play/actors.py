"""The games that a net plays in order to learn, or to be tested.

A job's games are played a few at a time and in step, so that the net sees them as one batch. As one
ends, the next takes its place. Actors run behind the pool that matches use. They play with
onnxruntime, or ask the trainer's device.
"""

import contextlib
import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NoReturn

import numpy as np

from sparring.arena.bots.players import Player
from sparring.arena.bots.specs import BotSpec
from sparring.arena.faults import Fault, explain
from sparring.arena.runner import MatchRunner
from sparring.core.contract import Game, Seat
from sparring.core.encoder import Floats, Mask
from sparring.core.errors import IllegalMoveError, SparringError
from sparring.core.outcome import Outcome
from sparring.core.seeds import derive
from sparring.learn.play import user_code
from sparring.learn.play.episodes import CUT_SHORT, Decisions, Episode, NetSeat
from sparring.learn.play.examples import NO_LABEL
from sparring.learn.play.runtime import Net, load_once
from sparring.learn.play.served import Server
from sparring.learn.play.task import Task
from sparring.search.puct import PuctSettings, Root

FEWEST = 8
"""Games of a job. A user's bot has a process for each, so it gets no more at a time."""
_REFILLS = 4
"""The most games that follow each other in one place of a batch."""
_STRAGGLERS = 1 / 8


@dataclass(frozen=True, kw_only=True)
class Job:
    seed: int
    games: int
    """Where there is a rival, they come in pairs on one map, with the sides changed."""
    parallel: int | None = None
    """The most that are played at a time. By default all."""
    model: bytes
    server: Server | None = None
    """Where the models are run, if not by the actor itself."""
    temperature: float = 1.0
    rival: bytes | int | None = None
    """Another model, or the index of a bot. With None, the net takes every seat."""
    options: Mapping[str, object] = field(default_factory=dict)
    """Those of the game that differ from the task's."""
    search: PuctSettings | None = None
    sampled_moves: int = 0
    """With a search, a seat's first moves are drawn by their visits. Later ones have the most."""
    teacher: int | None = None
    """The index of a bot that labels the net's decisions."""
    teacher_share: float = 0.0
    """Of the moves, those in which its label is played."""
    critic: bool = False
    """Whether to note its features."""
    cuts_short: bool = False
    """In a one-player game, whether to end the last few games if they drag on. One of them, such
    as a snake going in circles, could take longer than all the rest."""
    keeps_episodes: bool = True


class Played(NamedTuple):
    """One game."""

    outcome: Outcome
    seat: int
    """The net's first."""
    digest: int
    """Games with the same start and the same moves by the net have the same."""
    episodes: list[Episode]


class Actor(MatchRunner):
    """Plays jobs. `bots` are those that a job may name."""

    def __init__(self, task: Task, bots: Sequence[BotSpec] = ()) -> None:
        super().__init__(task.game, bots)
        self.task = task.for_workers()

    def run(self, job: Any) -> list[Played]:
        self.task.game = self.game
        try:
            with (
                job.server.connected() if job.server else contextlib.nullcontext(load_once) as load
            ):
                return _Games(self, job, load).play()
        except Exception as error:
            is_ours = not (self.task.source or self.game_file)
            if is_ours and type(self.game).__module__.startswith("sparring."):
                raise
            what = f"The game {self.game.name} or its encoder {self.task.name} failed"
            raise user_code.failure(what, error) from None


def job_sizes(
    games: int, parallel: int, bots: Sequence[BotSpec], fewest: int = FEWEST
) -> list[int]:
    """Four or more where there are enough. They do not depend on the workers, nor does a run."""
    size = min(_REFILLS * parallel, max(fewest, 2 * math.ceil(games / 8)))
    if not all(bot.is_ours for bot in bots):
        size = min(size, FEWEST)
    return [min(size, games - done) for done in range(0, games, size)]


def after_crash(job: Job, fault: Fault) -> NoReturn:
    raise SparringError(f"A teacher or rival {fault.message}.\n{fault.detail}".strip())


class _Bot(NamedTuple):
    """A rival or a teacher. It must not fail: the net would take that win for its own work."""

    name: str
    player: Player
    game: Game[Any, Any]

    @contextlib.contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise SparringError(f"Bot {self.name} failed: {explain(error)[1]}.") from None

    def act(self, view: Any) -> Any:
        try:
            move = self.player.act(view)
            return self.game.check_move(move) if self.player.foreign else move
        except Exception:
            with self.blamed():
                raise


class _Game:
    """Between calls it stands at a net's decision, or at the end."""

    def __init__(self, task: Task, game: Game[Any, Any], job: Job, number: int) -> None:
        self.seed = derive(job.seed, number if job.rival is None else number // 2)
        self.position = game.setup(derive(self.seed, "position"), task.players)
        self.state, sides = game.start(self.position), game.sides(task.players)
        own_side = sorted(set(sides))[(self.seed + number) % len(set(sides))]
        self.own = [s for s, side in enumerate(sides) if side == own_side or job.rival is None]
        self.others = [seat for seat in range(task.players) if seat not in self.own]
        netted = range(task.players) if isinstance(job.rival, bytes) else self.own
        self.seats = {seat: NetSeat(task, game, seat, self.state, job.critic) for seat in netted}
        self.rivals: dict[int, _Bot] = {}
        self.teachers: dict[int, _Bot] = {}
        self.waiting: list[NetSeat] = []

    def advance(self) -> None:
        """Make the moves that were decided, and play on to the next decision."""
        if self.waiting:
            self._step()
        while to_move := self.state.to_move:
            due = (self.seats[seat] for seat in to_move if seat in self.seats)
            self.waiting = [seat for seat in due if seat.look()]
            if self.waiting:
                return
            self._step()
        self.waiting = []

    def _step(self) -> None:
        try:
            self.state.play([self._move(seat) for seat in self.state.to_move])
        except IllegalMoveError as error:
            if rival := self.rivals.get(error.seat):
                raise SparringError(f"Bot {rival.name} made an illegal move: {error}.") from None
            name = type(self.seats[error.seat].encoder).__name__
            raise SparringError(f"{name}.mask allowed an illegal move: {error}.") from None

    def _move(self, index: int) -> Any:
        if index in self.rivals:
            return self.rivals[index].act(self.state.view(index))
        if (seat := self.seats[index]) in self.waiting:
            return seat.move
        move = seat.encoder.skip(seat.view)
        if index in self.teachers:
            seat.encoder.follow(seat.view, self.teachers[index].act(seat.view))
        return move


class _Games:
    def __init__(self, actor: Actor, job: Job, load: Callable[[bytes], Net]) -> None:
        self.actor, self.task, self.job = actor, actor.task, job
        self.game, self.rng = self.task.game_with(job.options), np.random.default_rng(job.seed)
        self.model = load(job.model)
        self.rival_model = load(job.rival) if isinstance(job.rival, bytes) else None
        self.search = job.search and self.task.search(self.game, self.model, job.search)
        self.decisions, self.bot_seeds, self.seated = Decisions(), itertools.count(), Counter[int]()

    def play(self) -> list[Played]:
        job, games, places = self.job, list[_Game](), self.job.parallel or self.job.games
        playing, refilled_at, last_step = list[_Game](), 0, math.inf
        for step in itertools.count():
            playing = self._advanced(playing)
            while count := min(places - len(playing), job.games - len(games)):
                numbers = range(len(games), len(games) + count)
                new = [_Game(self.task, self.game, job, number) for number in numbers]
                self._seat_bots(new, playing)
                games, playing, refilled_at = games + new, playing + self._advanced(new), step
            if not playing or step > last_step:
                break
            if job.cuts_short and len(playing) <= _STRAGGLERS * min(places, job.games):
                last_step = min(last_step, step + (step - refilled_at) / 2)
            waiting = [(game, seat) for game in playing for seat in game.waiting]
            if own := [(game, seat) for game, seat in waiting if seat.index in game.own]:
                self._decide([seat for _, seat in own], [game.teachers for game, _ in own])
            if len(own) < len(waiting):
                self._answer([seat for game, seat in waiting if seat.index not in game.own])
        for game in playing:
            self._end(game)
        return [self._played(game) for game in games]

    def _advanced(self, games: list[_Game]) -> list[_Game]:
        """Those that go on."""
        for game in games:
            game.advance()
            if not game.waiting:
                self._end(game)
        return [game for game in games if game.waiting]

    def _places(self, games: list[_Game]) -> Iterator[tuple[dict[int, _Bot], int, int]]:
        """For each bot that they need: its role, its seat and its index."""
        for game in games:
            if isinstance(self.job.rival, int):
                yield from ((game.rivals, seat, self.job.rival) for seat in game.others)
            if self.job.teacher is not None:
                yield from ((game.teachers, seat, self.job.teacher) for seat in game.own)

    def _seat_bots(self, new: list[_Game], playing: list[_Game]) -> None:
        """Players are kept by the actor, which gives the same ones each time."""
        taken, wanted = list(self._places(playing)), list(self._places(new))
        self.seated |= Counter(index for *_, index in taken + wanted)
        busy, indices = (
            {id(role[seat].player) for role, seat, _ in taken},
            [*self.seated.elements()],
        )
        seated = zip(indices, self.actor.players.seat(indices), strict=True)
        idle = [(index, player) for index, player in seated if id(player) not in busy]
        for role, seat, index in wanted:
            _, player = idle.pop(next(at for at, each in enumerate(idle) if each[0] == index))
            role[seat] = bot = _Bot(self.actor.bots[index].name, player, self.game)
            seed = derive(self.job.seed, "bot", next(self.bot_seeds))
            with bot.blamed():
                player.start(Seat(seat, self.task.players, seed))

    def _end(self, game: _Game) -> None:
        outcome = game.state.outcome or CUT_SHORT
        for bot in (*game.rivals.values(), *game.teachers.values()):
            with bot.blamed():
                bot.player.finish(outcome)
        for seat in game.seats.values():
            if seat.rows:
                self.decisions.close(seat, outcome, self._value)
            del seat.encoder, seat.read_features  # They may hold megabytes.

    def _decide(self, seats: list[NetSeat], teachers: list[dict[int, _Bot]]) -> None:
        task, job = self.task, self.job
        seen = task.observe([seat.encoder for seat in seats], [seat.view for seat in seats])
        self._check(seen.masks)
        for seat in seats:
            seat.collect_reward()
        if self.search:
            rows = zip(seats, seen.observations, seen.masks, strict=True)
            roots = [Root(seat.encoder, seat.view, *arrays) for seat, *arrays in rows]
            visits, values = self.search.search(roots, self.rng)
            policies = visits / visits.sum(1, keepdims=True)
            is_early = np.array([[len(seat.rows) < job.sampled_moves] for seat in seats])
            odds = np.where(is_early, policies, visits == visits.max(1, keepdims=True))
        else:
            logits, values = task.evaluate(self.model, seen.observations)
            odds, policies = task.probabilities(logits, seen.masks, job.temperature), logits[:, :0]
        actions = task.draw(odds, self.rng)
        log_probs = np.log(np.take_along_axis(odds, actions, 1)).sum(1)

        labels = np.full_like(actions, NO_LABEL)
        for row, seat in enumerate(seats if job.teacher is not None else ()):
            labels[row] = seat.label(teachers[row][seat.index].act(seat.view), seen.masks[row])
            if labels[row, 0] != NO_LABEL and self.rng.random() < job.teacher_share:
                actions[row] = labels[row]
        for seat, action in zip(seats, task.as_actions(actions), strict=True):
            seat.act(action)
        if job.keeps_episodes:
            self.decisions.add(seats, seen, actions, values, policies, log_probs, labels)

    def _answer(self, seats: list[NetSeat]) -> None:
        """For a rival that is a model."""
        assert self.rival_model
        seen = self.task.observe([seat.encoder for seat in seats], [seat.view for seat in seats])
        self._check(seen.masks)
        logits, _ = self.task.evaluate(self.rival_model, seen.observations)
        odds = self.task.probabilities(logits, seen.masks, self.job.temperature)
        actions = self.task.as_actions(self.task.draw(odds, self.rng))
        for seat, action in zip(seats, actions, strict=True):
            seat.act(action)

    def _value(self, observations: Floats) -> float:
        return float(self.task.evaluate(self.model, observations)[1][0])

    def _check(self, masks: Mask) -> None:
        if not masks.any(1).all():
            raise SparringError(f"{self.task.name}.mask allowed no action to a seat that moves.")

    def _played(self, game: _Game) -> Played:
        outcome = game.state.outcome or CUT_SHORT
        seats = [game.seats[seat] for seat in game.own]
        episodes = [self.decisions.episode(seat, outcome) for seat in seats if seat.rows]
        digest = derive(0, repr((game.position, [(seat.index, seat.actions) for seat in seats])))
        return Played(outcome, game.own[0], digest, episodes)
