"""One player's kit, as the planes `kit` are made from it."""

import numpy as np
from numpy.typing import NDArray

from sparring.games.generals.engine.layout import NOWHERE, Ints
from sparring.games.generals.kit.knowledge import Knowledge
from sparring.games.generals.kit.memory import memory_bytes
from sparring.games.generals.learn import actions
from sparring.games.generals.learn.actions import PER_TILE, WAIT
from sparring.games.generals.learn.features import stack_table
from sparring.games.generals.learn.features.kit_planes import write_planes
from sparring.games.generals.learn.features.survey import SURVEY, plan_opening, survey
from sparring.games.generals.moves import Move
from sparring.games.generals.view import Mask, View


class Surveyor(Knowledge):
    """Show it every view, in order. Its opening has a fixed seed: the views decide everything."""

    def __init__(self) -> None:
        super().__init__(record=SURVEY)
        self._stacks = np.full(stack_table.STACKS, NOWHERE)
        """The tile of each stack in the latest table."""

    def see(self, view: View) -> None:
        self.update(view)
        plan_opening(self.states)

    def pack(self, out: NDArray[np.uint8]) -> None:
        """Fill one row for `observer.render`: the memory, and then the kit's planes."""
        size = memory_bytes(self._size)
        out[:size], out[size:] = self._state["memory"][:size], 0
        survey(self.states)
        write_planes(self.states, out[size:].view(np.int8))

    def tabulate(self, table: NDArray[np.int8], mask: Mask) -> None:
        """Fill a zeroed `stack_table` and its mask, but for waiting."""
        survey(self.states)
        stack_table.write_table(self.states, table, mask, self._stacks)

    def move(self, action: int) -> Move | None:
        """Of an action of the latest table."""
        (stack, kind), (height, width) = divmod(action, PER_TILE), self._shape
        if not 0 <= stack < stack_table.STACKS:
            return None
        return actions.to_move(PER_TILE * self._stacks.item(stack) + kind, width, height)

    def action(self, move: Move | None) -> int:
        """In the latest table, or -1 if it does not list that stack."""
        height, width = self._shape
        tile, kind = divmod(actions.from_move(move, width, height), PER_TILE)
        if tile == height * width:
            return stack_table.ACTIONS - 1
        stacks = self._stacks.tolist()
        return PER_TILE * stacks.index(tile) + kind if tile in stacks else -1

    def on_map(self, values: Ints, missing: float) -> Ints:
        """From a value for each action of the latest table to one for each action of the map."""
        spread = np.full(actions.count(*self._shape), missing, values.dtype)
        listed, by_tile = self._stacks != NOWHERE, spread[:WAIT].reshape(-1, PER_TILE)
        by_tile[self._stacks[listed]] = values[:WAIT].reshape(-1, PER_TILE)[listed]
        spread[WAIT] = values[WAIT]
        return spread
