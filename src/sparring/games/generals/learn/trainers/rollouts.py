"""The games that a policy net plays in order to learn. Workers need no PyTorch.

A task is a few duels on maps of one size, played in step so that the net sees them as one batch.
"""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np

from sparring.arena.bots.players import Player
from sparring.arena.bots.specs import BotSpec
from sparring.arena.dispatch import Dispatcher
from sparring.arena.faults import Fault, explain
from sparring.arena.runner import MatchRunner
from sparring.arena.versions.tracking import Versions
from sparring.arena.workers.pools import Pool, Serial
from sparring.core.contract import Seat
from sparring.core.errors import SparringError
from sparring.core.seeds import derive
from sparring.games.generals import maps
from sparring.games.generals.board import Board
from sparring.games.generals.engine.layout import Ints
from sparring.games.generals.game import Generals
from sparring.games.generals.learn import actions
from sparring.games.generals.learn.datasets.games import new_memories
from sparring.games.generals.learn.features.memory import observe
from sparring.games.generals.learn.features.planes import plane_names
from sparring.games.generals.learn.observer import Floats, render
from sparring.games.generals.learn.policy import action_probabilities, sample_index
from sparring.games.generals.learn.runtime import Model
from sparring.games.generals.learn.trainers import critic_features
from sparring.games.generals.moves import Move, as_move
from sparring.games.generals.view import View

DUELS_PER_TASK = 8


class Duels(NamedTuple):
    seed: int
    games: int
    shape: tuple[int, int]
    rival: Model | int | None
    """A number is a bot's index. With None the net plays itself, and both sides are episodes."""


class Episode(NamedTuple):
    """One side of one game. Each array has a row a half-turn."""

    shape: tuple[int, int]
    memories: Ints
    actions: Ints
    probabilities: Floats
    """Of those actions, as they were drawn."""
    teacher_actions: Ints
    """`WAIT` without a teacher, and where the rules or the net do not allow it."""
    critic_inputs: Floats
    """With one more row, for the last board."""
    outcome: float | None
    """1 for a win and 0 for a loss. None if the game was cut short."""


def plan(
    rng: np.random.Generator, games: int, rivals: Callable[[], Any], side: int | None = None
) -> list[Duels]:
    """A round's tasks. They share a size of map, drawn as on the ladder unless `side` is given."""
    usual = maps.generate(int(rng.integers(2**62)), width=side, height=side)
    counts = (min(DUELS_PER_TASK, games - done) for done in range(0, games, DUELS_PER_TASK))
    shape = usual.height, usual.width
    return [Duels(int(rng.integers(2**62)), count, shape, rivals()) for count in counts]


class Rollout(MatchRunner):
    """Plays `Duels`. `bots` are those that a task or `teacher` may name, by their index."""

    def __init__(
        self,
        model: Model,
        temperature: float,
        max_turns: int,
        bots: Sequence[BotSpec] = (),
        teacher: int | None = None,
    ) -> None:
        super().__init__(Generals(), bots)
        self.model, self.temperature = model, temperature
        self.max_turns, self.teacher = max_turns, teacher

    def play(
        self, tasks: Sequence[Duels], pool: Pool, versions: Versions | None = None
    ) -> list[list[Episode]]:
        return list(Dispatcher(self, pool, versions).map(tasks, _after_crash))

    def play_here(self, task: Duels) -> list[Episode]:
        with Serial() as pool:
            return self.play([task], pool)[0]

    def run(self, duels: Any) -> list[Episode]:
        return list(self._episodes(duels))

    def _episodes(self, duels: Duels) -> Iterator[Episode]:
        rng, (height, width), rival = np.random.default_rng(duels.seed), duels.shape, duels.rival
        seeds = [derive(duels.seed, game) for game in range(duels.games)]
        boards = [Board(maps.generate(seed, width=width, height=height)) for seed in seeds]
        # A seat is numbered `2 * game + player`.
        seats = range(2 * duels.games)
        ours = [seat for seat in seats if rival is None or seat % 2 == seeds[seat // 2] % 2]
        theirs = [seat for seat in seats if seat not in ours]
        nets = [(self.model, ours), *([(rival, theirs)] if isinstance(rival, Model) else [])]
        seated = dict.fromkeys(theirs, rival) if isinstance(rival, int) else {}
        seated |= {} if self.teacher is None else dict.fromkeys(ours, self.teacher)
        players = self._start(seated, duels.seed)
        bots, teachers = ({s: players[s] for s in side if s in players} for side in (theirs, ours))
        memories = np.zeros_like(new_memories(len(seats), duels.shape))
        rows: dict[int, list[tuple[Any, ...]]] = {seat: [] for seat in ours}

        playing = list(seats)
        while playing:
            views = {seat: boards[seat // 2].view(seat % 2) for seat in playing}
            for seat, view in views.items():
                observe(memories[seat], view._buffer)
            moves = {seat: bots[seat](views[seat]) for seat in playing if seat in bots}
            for model, own in nets:
                due = [seat for seat in own if seat in views]
                for seat, (logits, mask) in zip(
                    due, infer(model, memories, due, duels.shape), strict=True
                ):
                    legal, odds = action_probabilities(logits, mask, self.temperature)
                    drawn, teacher_action = sample_index(odds, rng), actions.WAIT
                    moves[seat] = actions.to_move(legal[drawn], width, height)
                    if seat in teachers:
                        teacher_action = _allowed(teachers[seat](views[seat]), mask, width, height)
                    if seat in rows:
                        features = critic_features.of(boards[seat // 2], seat % 2, memories, seat)
                        memory = memories[seat].copy()
                        rows[seat].append(
                            (memory, legal[drawn], odds[drawn], teacher_action, features)
                        )
            for first in playing[::2]:
                board = boards[first // 2]
                if not board.step((moves[first], moves[first + 1])) or board.turn == self.max_turns:
                    playing.remove(first)
                    playing.remove(first + 1)

        for seat in ours:
            board = boards[seat // 2]
            seen, taken, likelihoods, labels, critic_inputs = zip(*rows.pop(seat), strict=True)
            yield Episode(
                duels.shape,
                np.array(seen),
                np.array(taken),
                np.array(likelihoods, np.float32),
                np.array(labels),
                np.array([*critic_inputs, critic_features.of(board, seat % 2, memories, seat)]),
                float(seat % 2 in board.winners) if board.winners else None,
            )

    def _start(self, bots: dict[int, int], seed: int) -> dict[int, Callable[[View], Move | None]]:
        """From each seat's bot to the function that gives its move."""

        def start(seat: int, player: Player) -> Callable[[View], Move | None]:
            spec = self.bots[bots[seat]]
            with _blaming(spec):
                player.start(Seat(seat % 2, 2, derive(seed, "bot", seat)))
            return _blaming(spec)(lambda view: as_move(player.act(view)))

        players = self.players.seat(list(bots.values()))
        return {seat: start(seat, player) for seat, player in zip(bots, players, strict=True)}


def infer(
    model: Model, memories: Ints, rows: Sequence[int], shape: tuple[int, int]
) -> Iterator[tuple[Floats, Ints]]:
    """The logits and the mask for each of these rows of `memories`."""
    if not rows:
        return iter(())
    count, planes = len(rows), len(plane_names(model.info.planes))
    inputs, masks = render(memories, np.array(rows), np.zeros(count, np.int64), shape, planes)
    masks[:, actions.WAIT] = bool(model.info.facts.get("wait"))
    return zip(model.run(planes=np.ascontiguousarray(inputs))[0], masks, strict=True)


def _allowed(move: Move | None, mask: Ints, width: int, height: int) -> int:
    action = actions.from_move(move, width, height)
    return action if 0 <= action < len(mask) and mask[action] else actions.WAIT


@contextlib.contextmanager
def _blaming(spec: BotSpec) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise SparringError(f"Bot {spec.name} failed: {explain(error)[1]}.") from None


def _after_crash(task: Duels, fault: Fault) -> NoReturn:
    raise SparringError(f"A teacher or rival {fault.message}.\n{fault.detail}".strip())
