"""What a player remembers and believes, as arrays and numbers."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.core.errors import UsageError
from sparring.games.generals.engine.layout import NOWHERE, Ints
from sparring.games.generals.kit.belief import model
from sparring.games.generals.kit.belief.update import update
from sparring.games.generals.kit.state import CITY, MOUNTAIN, STATE, State
from sparring.games.generals.view import Mask, View

_NO_VIEW = "The kit has seen no view yet. Call kit.update(view) first."


class Knowledge:
    """The half of `Kit` that takes in views. Arrays are copies, shaped (height, width)."""

    def __init__(
        self,
        seed: int = 0,
        *,
        beliefs: str | Path | None = None,
        record: np.dtype[np.void] = STATE,
        values: Mapping[str, Any] | None = None,
    ) -> None:
        """`seed` varies the opening, and `beliefs` is a file from `train-planner`.

        For a bot with kernels of its own, `record` is from `kit.state.extended`, and `values` are
        what its fields hold when a game begins.
        """
        self._models = None if beliefs is None else model.load(Path(beliefs))
        self._record, self._values = record, {"rng": seed % 2**63, **(values or {})}
        self._forget()

    def _forget(self) -> None:
        self.states = np.zeros(1, self._record)
        """An array of the one record that the kernels work on."""
        for name, value in self._values.items():
            self.states[name] = value
        self._beliefs = model.new_belief(self._models)
        self._view: View | None = None
        self._point_into_states()

    def _point_into_states(self) -> None:
        self._shared = self.states.view(np.uint8)[: STATE.itemsize].view(STATE)
        """`states` without a bot's own fields, so that all bots share the compiled kernels."""
        self._fields = self._shared[0]

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        """Copying gives each view of the record memory of its own, so they are made anew."""
        vars(self).update(attributes)
        self._point_into_states()

    def update(self, view: View) -> None:
        """Take in the next view, before anything else. One of another game starts afresh."""
        if not isinstance(view, View):
            raise UsageError(f"The kit takes a view of generals.io, not {view!r:.60}.")
        if not update(self._shared, self._beliefs, view._buffer):
            self._forget()
            update(self._shared, self._beliefs, view._buffer)
        if self._view is None:
            self._height, self._width = view.height, view.width
        self._view = view

    @property
    def view(self) -> View:
        """The latest view that `update` was given."""
        if self._view is None:
            raise UsageError(_NO_VIEW)
        return self._view

    @property
    def _state(self) -> State:
        if self._view is None:
            raise UsageError(_NO_VIEW)
        return self._fields

    @property
    def _shape(self) -> tuple[int, int]:
        if self._view is None:
            raise UsageError(_NO_VIEW)
        return self._height, self._width

    @property
    def _size(self) -> int:
        height, width = self._shape
        return height * width

    def _plane(self, name: str) -> Ints:
        plane: Ints = self._state[name][: self._size].reshape(self._shape)
        return plane

    def _of_rival(self, name: str) -> int:
        return int(self._state["stats"][name][self._state["rival"]])

    # Memory.

    @property
    def home(self) -> int:
        """Our general's tile."""
        return int(self._state["home"])

    @property
    def owner(self) -> Ints:
        """Who held each tile when it was last seen; -1 for nobody, and where it never was."""
        return self._plane("owner").copy()

    @property
    def army(self) -> Ints:
        """The army to expect on each tile: exact in sight, and a guess in the fog."""
        return self._plane("force").round().astype(np.int64)

    @property
    def enemy(self) -> Mask:
        """The tiles that an enemy held when they were last seen."""
        owner, teams = self._plane("owner"), self.view.teams
        mask: Mask = (owner >= 0) & (teams[owner] != teams[self.view.player])
        return mask

    @property
    def mountains(self) -> Mask:
        """The mask of mountains, with the obstacles seen only through fog, which may be cities."""
        mask: Mask = self._plane("ground") >= MOUNTAIN
        return mask

    @property
    def cities(self) -> Mask:
        """The mask of all cities that have been seen, whoever holds them."""
        mask: Mask = self._plane("ground") == CITY
        return mask

    @property
    def generals(self) -> dict[int, int]:
        """By player, the tile of each general that has been seen and has not fallen."""
        tiles = self._state["stats"]["general"][: self.view.players].tolist()
        return {player: tile for player, tile in enumerate(tiles) if tile != NOWHERE}

    @property
    def last_seen(self) -> Ints:
        """The half-turn in which each tile was last in sight, or -1."""
        return self._plane("seen_at").copy()

    @property
    def exposed(self) -> Mask:
        """The tiles that we know an enemy to have seen."""
        mask: Mask = self._plane("exposed") != 0
        return mask

    # Beliefs.

    @property
    def rival(self) -> int:
        """The enemy whom the beliefs are about: the nearest, weakest and best known."""
        return int(self._state["rival"])

    @property
    def general_chance(self) -> NDArray[np.float32]:
        """The chance that the rival's general is on each tile."""
        return self._plane("chance").copy()

    @property
    def likely_general(self) -> int:
        """The rival's general if it has been seen, or else the best place to look for it."""
        return int(self._state["aim"])

    @property
    def land_chance(self) -> NDArray[np.float32]:
        """The chance that each tile is an enemy's."""
        return self._plane("enemy_chance").copy()

    @property
    def rival_cities(self) -> int:
        """How many cities the rival holds, seen or not, going by the growth of their army."""
        return max(0, self._of_rival("producers") - 1)

    @property
    def hidden_army(self) -> int:
        """The rival's army in the fog that could move: all but one on each tile."""
        return self._of_rival("hidden_army")

    @property
    def hidden_stack(self) -> float:
        """How much of `hidden_army` is thought to be in the rival's two largest stacks."""
        return float(self._state["hidden_stack"])

    @property
    def winning(self) -> float:
        """The chance of beating the rival, from the balance of forces."""
        return float(self._state["winning"])
