"""Drills in answering a check: an enemy stack that takes the general unless the player acts.

Checks are too rare in a net's own games to learn from. So they are taken from a dataset's training
games, and the net plays each one out. The search that proves the puzzles labels its best moves.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sparring.core.kernels import kernel
from sparring.games.generals.board import Board
from sparring.games.generals.engine.layout import NOWHERE, Buffer, Ints, open_board
from sparring.games.generals.game import Generals
from sparring.games.generals.learn.datasets.games import Game, play_turn, replayed
from sparring.games.generals.learn.policy import action_probabilities, sample_index
from sparring.games.generals.puzzles.mining import CHECK_RANGE, SIEGE_TURNS, checking_stack, plain
from sparring.games.generals.puzzles.puzzle import under_current_rules
from sparring.games.generals.puzzles.sieges import Siege
from sparring.learn.play.examples import Examples
from sparring.learn.play.runtime import load_once
from sparring.learn.play.task import Task

ANSWERS = 6
"""The most right answers that a position keeps."""
_TRIED, _LIKELIEST = 12, 3
_APART = 2
"""Half-turns between two drills of one game."""


class Drilled(NamedTuple):
    """One position."""

    example: Examples
    """It has `ANSWERS` actions. A short list is filled up with repeats."""
    is_right: bool
    """Whether the net's first choice is among them."""


@dataclass(frozen=True)
class Drill:
    """The function that workers map over a game, its actions and a seed."""

    model: bytes
    task: Task

    def __call__(self, job: tuple[Game, Ints, int]) -> list[Drilled]:
        game, played, seed = job
        rng, found, self.task.game = np.random.default_rng(seed), list[Drilled](), Generals()
        for siege in _checks(game, played, rng):
            encoder = self.task.encoder(self.task.game, siege.defender)
            for board in itertools.islice(replayed(game, played), siege.board.turn):
                encoder.skip(board.view(siege.defender))
            found += self._play_out(siege, encoder, rng)
        return found

    def _play_out(self, siege: Siege, encoder: Any, rng: np.random.Generator) -> Iterator[Drilled]:
        while not siege.lost and (steps := siege.steps()):
            seen = self.task.observe([encoder], [view := siege.board.view(siege.defender)])
            [logits], _ = self.task.evaluate(load_once(self.model), seen.observations)
            legal, probabilities = action_probabilities(
                logits, np.append(seen.masks[0, :-1], False)
            )
            likeliest = legal[np.argsort(-probabilities)[:_LIKELIEST]].tolist()
            options = [move for each in likeliest if (move := encoder.move(view, each))]
            if not options or not (good := siege.quickest(options)):
                return
            answers = [encoder.action(view, move) for move in good]
            answers = [each for each in answers if each >= 0 and seen.masks[0, each]]
            if not answers or (siege.safe and likeliest[0] in answers and rng.random() < 0.5):
                return
            if not siege.safe or likeliest[0] not in answers:
                unused: Any = np.zeros((1, 0))
                columns = *seen.packed, np.resize(answers, (1, ANSWERS)), unused, unused
                example = Examples(seen.observations.shape[1:], *columns)
                yield Drilled(example, likeliest[0] in answers)
            # Mostly a right move, as a wrong one often leaves nothing more to learn.
            is_right = rng.random() < 0.8
            move = (
                good[0] if is_right else encoder.move(view, legal[sample_index(probabilities, rng)])
            )
            futures = (siege.after(move, step) for step in steps)
            siege = max(futures, key=lambda then: (then.lost, then.threat.margin))


def _checks(game: Game, played: Ints, rng: np.random.Generator) -> Iterator[Siege]:
    if not plain(game.scenario):
        return
    afks = np.array(game.afks, np.int32).reshape(-1, 2)
    threatened = np.zeros(played.shape, np.bool_)
    _replay(Board(game.scenario)._buffer, afks, played, threatened)
    used: list[int] = []
    for turn, player in rng.permutation(np.argwhere(threatened))[:_TRIED].tolist():
        if all(abs(turn - other) >= _APART for other in used):
            board = Board(game.scenario)
            _replay(board._buffer, afks, played[:turn], threatened[:0])
            view = board.view(player)
            if (stack := checking_stack(view)) is not None:
                used.append(turn)
                field = view.visible.ravel()
                yield Siege(under_current_rules(board), player, stack, field, (), SIEGE_TURNS)


@kernel
def _replay(buffer: Buffer, afks: Ints, played: Ints, threatened: Ints) -> None:
    """Play the actions. If `threatened` has rows, note when a large stack is in sight near home."""
    applied = 0
    for turn in range(len(played)):
        for player in range(2 if len(threatened) else 0):
            threatened[turn, player] = _is_threatened(buffer, player)
        applied = play_turn(buffer, afks, played[turn], applied)


@kernel
def _is_threatened(buffer: Buffer, player: int) -> bool:
    board = open_board(buffer)
    home, width, tiles = board.head.general[player], board.head.width, len(board.owner)
    if home == NOWHERE or not (board.head.alive[0] and board.head.alive[1]):
        return False
    for tile in range(tiles):
        if board.army[tile] > board.army[home] and board.owner[tile] == 1 - player:
            steps = abs(tile // width - home // width) + abs(tile % width - home % width)
            spare = board.army[tile] - board.army[home] - 2 * steps
            if steps <= CHECK_RANGE and spare > 0 and board.sight[player * tiles + tile]:
                return True
    return False
