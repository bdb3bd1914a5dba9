"""Stored games as examples to clone. They are replayed through the encoder as they are needed."""

import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple, Protocol

import numpy as np

from sparring.arena.runs.named import StorePath
from sparring.arena.runs.store import Run, Store
from sparring.core.encoder import Mask
from sparring.core.errors import SparringError, unknown
from sparring.core.records import Record
from sparring.core.text import counted
from sparring.learn.harness.inputs import Input, digest_of
from sparring.learn.harness.training import Training
from sparring.learn.play import user_code
from sparring.learn.play.episodes import Decisions, NetSeat
from sparring.learn.play.examples import MOST_BYTES, NO_LABEL, Examples, by_shape
from sparring.learn.play.task import Task

_DISCOUNT = 0.99
"""Of a one-player game's rewards. With rivals the value is the result."""
_ONE_IN = 20
"""Games that are held out."""
_PROBED, _PROBED_SAMPLES = 20, 2000
"""The games from which the samples of all are estimated."""


class Source(Protocol):
    """Its batches are unpacked."""

    identity: Input
    about: str
    """For the card, with the credit."""
    samples: int
    """In the train split, roughly."""

    def has(self, split: str) -> bool: ...
    def stream(self, step: int) -> Iterator[Examples]: ...
    def held_out(self, split: str, most: int) -> Iterator[Examples]: ...
    def remark(self, run: Training) -> str:
        """Whether the net may have seen the test split."""


class Recorded(NamedTuple):
    record: Callable[[], Record]
    seats: Collection[int]
    """Those whose moves are examples."""
    steps: Callable[[int], Mask] | None = None
    """For a seat, at which of its moves. By default all."""


class RecordedGames:
    """As many games as fit in memory are shuffled together."""

    def __init__(
        self,
        task: Task,
        splits: Mapping[str, Sequence[Recorded]],
        identity: Input,
        about: str,
        batch: int,
        seed: int,
    ) -> None:
        self.identity, self.about = identity, about
        self._task, self._splits, self._batch, self._seed = task, splits, batch, seed
        self._held_out: dict[str, list[Examples]] = {}
        if not self.has("train"):
            raise SparringError(f"{identity.name} has no game to learn from.")
        task.check_labels()
        counts: list[int] = []
        for game in splits["train"][:: math.ceil(len(splits["train"]) / _PROBED)]:
            if sum(counts) < _PROBED_SAMPLES:
                counts.append(sum(map(len, self._examples(game))))
        self.samples = round(fmean(counts) * len(splits["train"]))
        if not self.samples:
            raise SparringError(f"{task.name}.mask forbids the moves of {identity.name}.")

    def has(self, split: str) -> bool:
        """Held-out games count only if they have a move to learn."""
        games = self._splits.get(split)
        return bool(games) and (split == "train" or any(map(len, self._groups(split))))

    def stream(self, step: int) -> Iterator[Examples]:
        rng, games = np.random.default_rng([self._seed, step]), self._splits["train"]
        while True:
            order = iter(rng.permutation(len(games)).tolist())
            while chunk := list(
                _up_to(MOST_BYTES // 4, (self._examples(games[at]) for at in order))
            ):
                groups = list(by_shape([each for game in chunk for each in game]).values())
                yield from self._shuffled(groups, rng)
                while len(chunk) == len(games):  # All fit, so none is replayed again.
                    yield from self._shuffled(groups, rng)

    def _groups(self, split: str) -> list[Examples]:
        if split not in self._held_out:
            games = _up_to(MOST_BYTES // 16, map(self._examples, self._splits[split]))
            self._held_out[split] = [*by_shape([each for own in games for each in own]).values()]
        return self._held_out[split]

    def held_out(self, split: str, most: int) -> Iterator[Examples]:
        groups = self._groups(split)
        stride = math.ceil(sum(map(len, groups)) / max(1, most))
        for group in (each[::stride] for each in groups):
            yield from (self._task.unpack(group[at : at + 256]) for at in range(0, len(group), 256))

    def remark(self, run: Training) -> str:
        return ""

    def _shuffled(self, groups: list[Examples], rng: np.random.Generator) -> Iterator[Examples]:
        batches = [
            (group, rows)
            for group in groups
            for rows in np.resize(
                rng.permutation(len(group)), (math.ceil(len(group) / self._batch), self._batch)
            )
        ]
        for at in rng.permutation(len(batches)):
            yield self._task.unpack(batches[at][0][batches[at][1]], rng)

    def _examples(self, game: Recorded) -> list[Examples]:
        try:
            return list(_replayed(self._task, game))
        except Exception as error:
            what = f"The encoder {self._task.name} failed on a game of {self.identity.name}"
            raise user_code.failure(what, error) from None


def _up_to(size: int, games: Iterator[list[Examples]]) -> Iterator[list[Examples]]:
    for game in games:
        yield game
        if (size := size - sum(each.nbytes for each in game)) <= 0:
            return


def _replayed(task: Task, recorded: Recorded) -> Iterator[Examples]:
    """Each seat's encoder gets the views that the seat's bot got."""
    record, wanted = recorded.record(), recorded.seats
    game, decisions, seats = task.game, Decisions(), dict[int, NetSeat]()
    decided = defaultdict[int, list[bool]](list)
    for state, moves in itertools.zip_longest(record.replay(game), record.steps):
        seats = seats or {
            index: NetSeat(task, game, index, state, critic=False) for index in wanted
        }
        for index, made in zip(state.to_move, moves or (), strict=False):
            if not (seat := seats.get(index)):
                continue
            move = game.move_from_json(made)
            decided[index].append(seat.look())
            if not decided[index][-1]:
                seat.encoder.skip(seat.view)
                seat.encoder.follow(seat.view, move)
                continue
            seen = task.observe([seat.encoder], [seat.view])
            seat.collect_reward()
            label = np.full((1, len(task.parts) or 1), seat.label(move, seen.masks[0]))
            nothing = np.zeros(1, np.float32)
            decisions.add([seat], seen, label, nothing, nothing[:, None][:, :0], nothing, label)
    for seat in (seat for seat in seats.values() if seat.rows):
        decisions.close(seat, record.outcome, lambda _: 0)
        episode = decisions.episode(seat, record.outcome)
        is_solo = len(record.outcome.scores) == 1
        examples = (episode if is_solo else episode.by_result()).with_returns(_DISCOUNT**is_solo, 1)
        kept = episode.labels[:, 0] != NO_LABEL
        if recorded.steps:
            steps = np.flatnonzero(decided[seat.index])
            kept &= np.isin(steps, np.flatnonzero(recorded.steps(seat.index)))
        yield examples[kept]


def of_run(
    task: Task, run: Run, db: StorePath, bot: str | None, batch: int, seed: int
) -> RecordedGames:
    """The moves of `bot`, or else of the bot that did best, under any of its names."""
    entrants, figures = run.plan.bots, defaultdict[int, list[float]](list)
    with Store(db, create=False) as store:
        games = [(result, record.pack()) for result, record in store.games(run.id)]
    if not games:
        raise SparringError(f"Run {run.id} has no stored games.")
    for result, _ in games:
        outcome, measure = result.outcome, run.plan.measure
        for seat, index in enumerate(result.bots):
            is_measured = measure and len(result.bots) == 1
            figures[index].append(
                outcome.stats[0][measure or ""] if is_measured else outcome.scores[seat]
            )
    if bot is not None and bot not in run.plan.names:
        raise unknown(f"bot of run {run.id}:", bot, run.plan.names)
    chosen = entrants[
        run.plan.names.index(bot) if bot else max(figures, key=lambda i: fmean(figures[i]))
    ]
    alike = {
        i
        for i, each in enumerate(entrants)
        if each is chosen or (each.text and each.text == chosen.text)
    }

    splits: dict[str, list[Recorded]] = {"train": [], "validation": []}
    for result, packed in games:
        if seats := [seat for seat, index in enumerate(result.bots) if index in alike]:
            # By content, so that a game and its repeats are on one side.
            is_held = len(games) >= _ONE_IN and int(result.digest, 16) % _ONE_IN == 0
            game = Recorded(functools.partial(Record.unpack, packed), seats)
            splits["validation" if is_held else "train"].append(game)
    digest = digest_of([chosen.name, [result.digest for result, _ in games]])
    about = (
        f"The moves of `{chosen.name}` in {counted(len(splits['train']), 'game')} of a stored run."
    )
    return RecordedGames(task, splits, Input(f"run:{run.id}", digest), about, batch, seed)
