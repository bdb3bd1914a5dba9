"""How often a bot would have made the move that a recorded player made.

The arena's referee shows the bot each view of the game in order, so any BOT works and none can
hang. What the bot answers is scored and then dropped: the game goes on as it was recorded.
"""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sparring.arena.bots.players import Player
from sparring.arena.workers.pools import Pool
from sparring.core.contract import State
from sparring.core.errors import SparringError
from sparring.core.outcome import Json, Outcome
from sparring.core.overlay import Overlay
from sparring.core.seeds import derive
from sparring.games.generals.engine.layout import Ints
from sparring.games.generals.learn import actions
from sparring.games.generals.learn.actions import HALF, PER_TILE, WAIT
from sparring.games.generals.learn.datasets.dataset import Dataset
from sparring.games.generals.moves import Move, as_move
from sparring.games.generals.puzzles.runner import SoloRunner
from sparring.games.generals.replays import Playback, Replay
from sparring.games.generals.view import View

_TOP = 5


class Side(NamedTuple):
    """One player's side of a recorded game."""

    replay: Replay
    player: int
    actions: Ints
    """By half-turn."""


def recorded_sides(dataset: Dataset, split: str, games: int | None, seed: int) -> Iterator[Side]:
    """Those of `games` games that the seed draws from the split, or of all."""
    if not (numbers := dataset.games(split)):
        raise SparringError(f"{dataset.path} has no game in its {split} split. Add more.")
    for number in np.random.default_rng(derive(seed)).permutation(numbers)[:games].tolist():
        (game, taken), replay = dataset.stored(number), dataset.replay(number)
        for player in np.flatnonzero(game.selected).tolist():
            yield Side(replay, player, np.trim_zeros(taken[:, player] - WAIT, "b") + WAIT)


def agreement(bot: object, sides: Iterator[Side], pool: Pool, seed: int = 0) -> dict[str, Json]:
    """Shares of the recorded moves. One that the bot has no means to tell is None."""
    first = next(sides)
    runner = _AgreementRunner(bot, seed, first.replay.scenario.rules)
    counts = sum(runner.map(itertools.chain([first], sides), pool), Counter[str]())

    def share(name: str, of: str) -> float | None:
        return counts[name] / counts["moves"] if counts[of] else None

    return {
        "moves": counts["moves"],
        "top1": share("top1", "moves"),
        "top5": share("top5", "ranked"),
        "straight_on": share("straight_on", "moves"),
        "unmasked_own": share("own", "unmasked"),
        "unmasked_legal": share("legal", "unmasked"),
        "faults": counts["faults"],
    }


class _Rerun(State[View, Move | None]):
    """A recorded game with one seat, whose answers change nothing."""

    def __init__(self, side: Side, player: Player) -> None:
        self._side, self._player, self._playback = side, player, Playback(side.replay)
        self._turn = 0
        self._last: Move | None = None
        self.counts = Counter[str]()

    @property
    def to_move(self) -> Sequence[int]:
        return [self._side.player] if self._turn < len(self._side.actions) else []

    @property
    def outcome(self) -> Outcome | None:
        seats = self._side.replay.scenario.players
        draw = Outcome("length cap", (0.5,) * seats, (1,) * seats, ({},) * seats)
        return None if self.to_move else draw

    def view(self, seat: int) -> View:
        return self._playback.board.view(seat)

    def act(self, view: View) -> Any:
        """The bot's own `act`, scored while the referee's clock still covers its hooks."""
        answer = self._player.act(view)
        if (action := int(self._side.actions[self._turn])) != WAIT:
            self._score(view, as_move(answer), action)
        return answer

    def play(self, moves: Sequence[Move | None]) -> None:
        self._playback.step()
        self._turn += 1

    def forfeit(self, seat: int) -> None:
        self._turn = len(self._side.actions)

    def _score(self, view: View, answer: Move | None, action: int) -> None:
        width, height, counts = view.width, view.height, self.counts
        builds = view.rules == "competition"
        ranking = [actions.from_move(answer, width, height, builds)]
        if (scores := self._player.logits()) is not None:
            logits = np.asarray(scores)[:WAIT]
            legal = np.tile(view.legal_mask(), PER_TILE // HALF).ravel()
            legal = np.append(legal, view.build_mask())[: len(logits)]  # Not every net builds.
            choice = int(logits.argmax())
            chosen = actions.to_move(choice, width, height, builds)
            own = chosen is not None and view.mine.flat[chosen.source]
            counts.update(unmasked=1, own=int(own), legal=int(legal[choice]), ranked=1)
            allowed = np.flatnonzero(legal)
            ranking = allowed[np.argsort(-logits[allowed], kind="stable")[:_TOP]].tolist()
        elif isinstance(overlay := self._player.overlay(), Overlay) and overlay.moves:
            counts["ranked"] += 1
            for move, _ in sorted(overlay.moves, key=lambda each: -each[1]):
                if (other := actions.from_move(as_move(move), width, height, builds)) != ranking[0]:
                    ranking.append(other)
        move, last = actions.to_move(action, width, height, builds), self._last
        straight = last and Move(last.target, 2 * last.target - last.source)
        counts.update(
            moves=1,
            top1=int(action in ranking[:1]),
            top5=int(action in ranking[:_TOP]),
            straight_on=int(move == straight),
        )
        self._last = move


class _AgreementRunner(SoloRunner):
    def run(self, side: Any) -> Counter[str]:
        if self.crashed(side):
            return Counter(faults=1)
        [bot], replay = self.players.seat([0]), side.replay
        rerun = _Rerun(side, bot)
        scored = replace(bot, act=rerun.act)
        faults = self.faults(rerun, scored, side.player, replay.scenario.players, replay.id)
        return rerun.counts + Counter(faults=len(faults))
