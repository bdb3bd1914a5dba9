"""Drills in answering a check: an enemy stack that takes the general unless the player acts.

Checks are too rare in a net's own games to learn from. So they are taken from a dataset's training
games, and the net plays each one out. The search that proves the puzzles labels its best moves.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sparring.core.kernels import kernel
from sparring.games.generals.board import Board
from sparring.games.generals.engine.layout import NOWHERE, Buffer, Ints, open_board
from sparring.games.generals.kit.memory import observe
from sparring.games.generals.learn import actions
from sparring.games.generals.learn.datasets.games import Game, new_memories, play_turn, recall
from sparring.games.generals.learn.features.planes import plane_names
from sparring.games.generals.learn.observer import render
from sparring.games.generals.learn.policy import action_probabilities, sample_index
from sparring.games.generals.moves import Move
from sparring.games.generals.puzzles.mining import CHECK_RANGE, SIEGE_TURNS, checking_stack, plain
from sparring.games.generals.puzzles.puzzle import under_current_rules
from sparring.games.generals.puzzles.sieges import Siege
from sparring.learn.play.examples import Examples
from sparring.learn.play.runtime import load_once

ANSWERS = 6
"""The most right answers that a position keeps."""
_TRIED, _LIKELIEST = 12, 3
_ONLY = np.zeros(1, np.int64)
_APART = 2
"""Half-turns between two drills of one game."""


class Drilled(NamedTuple):
    """The positions from one game."""

    examples: Examples
    """Each has `ANSWERS` actions. A short list is filled up with repeats."""
    right: int
    """In how many the net's first choice was among them."""


@dataclass(frozen=True)
class Drill:
    """The function that workers map over a game, its actions and a seed."""

    model: bytes
    planes: str

    def __call__(self, task: tuple[Game, Ints, int]) -> Drilled:
        game, played, seed = task
        rng, found = np.random.default_rng(seed), list[tuple[Ints, Ints, bool]]()
        for siege in _checks(game, played, rng):
            memories = new_memories(1, game.shape)
            recall(game, played, np.array([siege.board.turn]), np.array([siege.defender]), memories)
            found += self._play_out(siege, memories, game.shape, rng)
        memories = np.array([memory for memory, _, _ in found], np.uint8)
        answers = np.array([np.resize(good, ANSWERS) for _, good, _ in found], np.int64)
        shape = len(plane_names(self.planes)), *game.shape
        unused: Any = np.zeros((len(found), 0))
        examples = Examples(shape, memories, unused, answers, unused, unused)
        return Drilled(examples, sum(right for _, _, right in found))

    def _play_out(
        self, siege: Siege, memories: Ints, shape: tuple[int, int], rng: np.random.Generator
    ) -> Iterator[tuple[Ints, Ints, bool]]:
        height, width = shape
        while not siege.lost and (steps := siege.steps()):
            planes, [mask] = render(memories, _ONLY, _ONLY, shape, len(plane_names(self.planes)))
            [logits], _ = load_once(self.model)(np.ascontiguousarray(planes))
            legal, probabilities = action_probabilities(logits, mask)
            likeliest = legal[np.argsort(-probabilities)[:_LIKELIEST]].tolist()
            options = [move for each in likeliest if (move := actions.to_move(each, width, height))]
            if not options or not (good := siege.quickest(options)):
                return
            answers = [actions.from_move(move, width, height) for move in good]
            if not siege.safe or likeliest[0] not in answers:
                yield memories[0].copy(), np.array(answers), likeliest[0] in answers
            elif rng.random() < 0.5:
                return
            # Mostly a right move, as a wrong one often leaves nothing more to learn.
            move = good[0] if rng.random() < 0.8 else _drawn(legal, probabilities, shape, rng)
            futures = (siege.after(move, step) for step in steps)
            siege = max(futures, key=lambda then: (then.lost, then.threat.margin))
            observe(memories[0], siege.board.view(siege.defender)._buffer)


def _drawn(
    legal: Ints, probabilities: Ints, shape: tuple[int, int], rng: np.random.Generator
) -> Move | None:
    return actions.to_move(legal[sample_index(probabilities, rng)], shape[1], shape[0])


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
