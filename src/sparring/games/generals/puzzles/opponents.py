"""The other side of a puzzle. It has no fog, and is told the bot's move before it chooses."""

import math

import numpy as np

from sparring.games.generals.board import Board
from sparring.games.generals.engine.layout import NEUTRAL, NOWHERE
from sparring.games.generals.moves import Move
from sparring.games.generals.puzzles.marches import HOPELESS, Ground
from sparring.games.generals.puzzles.sieges import Siege

_LOST, _IN_CHECK, _SAFE, _RACING, _ESCAPED = range(5)
_SIGHT = 9
"""How many moves ahead the defender weighs a march."""


class Attacker:
    """Marches one stack. It takes a step that leaves no defence, if there is one."""

    def __init__(self, siege: Siege) -> None:
        self.siege = siege

    def reply(self, board: Board, move: Move | None) -> Move | None:
        futures = {step: self.siege.after(move, step) for step in self.siege.steps()}
        checks = [step for step, then in futures.items() if not then.safe]

        def promise(step: Move) -> tuple[float, ...]:
            then = futures[step]
            if then.lost:
                return (math.inf,)
            rescue = then.rescue() if step in checks and len(checks) > 1 else None
            return (rescue[1] if rescue else 99) * (step in checks), then.threat.margin

        step = max(futures, key=promise, default=None)
        self.siege = futures[step] if step else self.siege.after(move, None)
        return step


class Defender:
    """Wins a race if it can, or else looks for a defence against the bot's best march."""

    def __init__(self, player: int, deadline: int) -> None:
        self._player, self._deadline = player, deadline

    def reply(self, board: Board, move: Move | None) -> Move | None:
        siege = self._siege(board, self._player)
        counter = self._siege(board, 1 - self._player)
        options = [
            *siege.defences(),
            *self._onto(board, [siege.home, *(move[:2] if move else ())]),
            *(Move(path[0], path[1]) for path in [_quickest(counter)] if path),
            None,
        ]
        outlooks = {reply: self._outlook(siege, reply, move) for reply in dict.fromkeys(options)}
        best = max(outlooks, key=lambda reply: outlooks[reply][0])
        if outlooks[best][0] > _IN_CHECK:
            return best
        rescued = (reply for reply, (_, then) in outlooks.items() if then and then.rescue())
        return next(rescued, best)

    def _outlook(
        self, siege: Siege, reply: Move | None, move: Move | None
    ) -> tuple[int, Siege | None]:
        then = siege.after(reply, move)
        if then.lost or then.board.over or then.home != siege.home:
            return _LOST if then.lost else _ESCAPED, None
        ours, theirs = (self._siege(then.board, side) for side in (self._player, 1 - self._player))
        if 0 < len(_quickest(theirs)) < (len(_quickest(ours)) or _SIGHT + 2):
            return _RACING, None
        return (_SAFE, None) if ours.safe else (_IN_CHECK, ours)

    def _siege(self, board: Board, defender: int) -> Siege:
        """By the stack that can do the most."""
        ground, left = Ground.of(board), min(_SIGHT, self._deadline - board.turn)
        field = np.ones(len(ground.army), np.bool_)
        stacks = ground.stacks(1 - defender, int(board.generals[defender]), left)[:3] or [NOWHERE]
        sieges = (Siege(board, defender, stack, field, (), left, fogged=False) for stack in stacks)
        return max(sieges, key=lambda siege: siege.threat.margin if siege.threat.path else HOPELESS)

    def _onto(self, board: Board, targets: list[int]) -> list[Move]:
        ground = Ground.of(board)
        army, owner = ground[:2]
        return [
            Move(source, target)
            for target in targets
            if 0 <= target < len(army) and owner[target] >= NEUTRAL
            for source in ground.near[target].tolist()
            if source != target and owner[source] == self._player and army[source] > 1
        ]


def _quickest(siege: Siege) -> list[int]:
    """The path of the stack's shortest march that kills. Empty if there is none."""
    path: list[int] = []
    march = siege.threat
    while march.margin > 0:
        path = march.path
        march = siege.ground.march(siege.field, siege.stack, siege.home, len(path) - 2)
    return path
