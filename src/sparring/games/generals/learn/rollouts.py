"""The games that a policy net plays in order to learn. Workers need no PyTorch.

A task is a few duels on maps of one size, played in step so that the net sees them as one batch.
"""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sparring.arena.bots.seating import Players
from sparring.arena.bots.specs import BotSpec
from sparring.arena.faults import explain
from sparring.core.contract import Seat
from sparring.core.errors import SparringError
from sparring.core.seeds import derive
from sparring.games.generals import maps
from sparring.games.generals.board import Board
from sparring.games.generals.engine.layout import Ints
from sparring.games.generals.game import Generals
from sparring.games.generals.learn import actions, standing
from sparring.games.generals.learn.games import new_memories
from sparring.games.generals.learn.memory import observe
from sparring.games.generals.learn.observer import Floats, render
from sparring.games.generals.learn.planes import plane_names
from sparring.games.generals.learn.policy import chances, draw
from sparring.games.generals.learn.runtime import Model
from sparring.games.generals.moves import Move, as_move
from sparring.games.generals.view import View

TOGETHER = 8
"""Duels in a task."""


class Duels(NamedTuple):
    seed: int
    games: int
    shape: tuple[int, int]
    rival: Model | BotSpec | None
    """With None the net plays itself, and both sides are episodes."""


class Episode(NamedTuple):
    """One side of one game. Each array has a row a half-turn."""

    shape: tuple[int, int]
    memories: Ints
    actions: Ints
    chances: Floats
    """Of those actions, as they were drawn."""
    advice: Ints
    """The teacher's actions, if there is one. `WAIT` where the rules or the net do not allow it."""
    standings: Floats
    """With one more row, for the last board."""
    outcome: float | None
    """1 for a win and 0 for a loss. None if the game was cut short."""


def plan(
    rng: np.random.Generator, games: int, rivals: Callable[[], Any], side: int | None = None
) -> list[Duels]:
    """A round's tasks. They share a size of map, drawn as on the ladder unless `side` is given."""
    usual = maps.generate(int(rng.integers(2**62)), width=side, height=side)
    counts = (min(TOGETHER, games - done) for done in range(0, games, TOGETHER))
    shape = usual.height, usual.width
    return [Duels(int(rng.integers(2**62)), count, shape, rivals()) for count in counts]


@dataclass(frozen=True)
class Rollout:
    """The function that workers map over `Duels`."""

    model: Model
    temperature: float
    max_turns: int
    teacher: BotSpec | None = None

    def __call__(self, duels: Duels) -> list[Episode]:
        with contextlib.ExitStack() as stack:
            return list(self._play(duels, stack))

    def _play(self, duels: Duels, stack: contextlib.ExitStack) -> Iterator[Episode]:
        rng, (height, width), rival = np.random.default_rng(duels.seed), duels.shape, duels.rival
        seeds = [derive(duels.seed, game) for game in range(duels.games)]
        boards = [Board(maps.generate(seed, width=width, height=height)) for seed in seeds]
        # A seat is numbered `2 * game + player`.
        seats = range(2 * duels.games)
        ours = [seat for seat in seats if rival is None or seat % 2 == seeds[seat // 2] % 2]
        theirs = [seat for seat in seats if seat not in ours]
        nets = [(self.model, ours), *([(rival, theirs)] if isinstance(rival, Model) else [])]
        bots = _seat(rival, theirs, duels.seed, stack) if isinstance(rival, BotSpec) else {}
        teachers = _seat(self.teacher, ours, duels.seed, stack) if self.teacher else {}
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
                    due, think(model, memories, due, duels.shape), strict=True
                ):
                    legal, odds = chances(logits, mask, self.temperature)
                    drawn, advice = draw(odds, rng), actions.WAIT
                    moves[seat] = actions.to_move(legal[drawn], width, height)
                    if seat in teachers:
                        advice = _allowed(teachers[seat](views[seat]), mask, width, height)
                    if seat in rows:
                        facts = standing.of(boards[seat // 2], seat % 2, memories, seat)
                        memory = memories[seat].copy()
                        rows[seat].append((memory, legal[drawn], odds[drawn], advice, facts))
            for first in playing[::2]:
                board = boards[first // 2]
                if not board.step((moves[first], moves[first + 1])) or board.turn == self.max_turns:
                    playing.remove(first)
                    playing.remove(first + 1)

        for seat in ours:
            board = boards[seat // 2]
            seen, taken, likelihoods, advised, stood = zip(*rows.pop(seat), strict=True)
            yield Episode(
                duels.shape,
                np.array(seen),
                np.array(taken),
                np.array(likelihoods, np.float32),
                np.array(advised),
                np.array([*stood, standing.of(board, seat % 2, memories, seat)]),
                float(seat % 2 in board.winners) if board.winners else None,
            )


def think(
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


def _seat(
    spec: BotSpec, seats: Sequence[int], seed: int, stack: contextlib.ExitStack
) -> dict[int, Callable[[View], Move | None]]:
    @contextlib.contextmanager
    def blamed() -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise SparringError(f"Bot {spec.name} failed: {explain(error)[1]}.") from None

    loaded = stack.enter_context(contextlib.closing(Players(Generals(), [spec])))
    players = dict(zip(seats, loaded.seat([0] * len(seats)), strict=True))

    def build(seat: int) -> Callable[[View], Move | None]:
        player = players[seat]
        with blamed():
            player.start(Seat(seat % 2, 2, derive(seed, "bot", seat)))
        return blamed()(lambda view: as_move(player.act(view)))

    return {seat: build(seat) for seat in seats}
