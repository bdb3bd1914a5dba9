"""The kit, for plain Python."""

import itertools
import math
from collections.abc import Iterable
from functools import cached_property
from operator import index
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from sparring.core.errors import UsageError
from sparring.core.overlay import Overlay
from sparring.games.generals.engine.layout import NOWHERE, Ints
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.kit import calls
from sparring.games.generals.kit.knowledge import Knowledge
from sparring.games.generals.kit.plans import Plan, Threat
from sparring.games.generals.kit.state import ALLY, CITY, ENEMY, FAR, HORIZON, PLAIN, ROOM, WALL
from sparring.games.generals.moves import Move
from sparring.games.generals.view import Mask

Tiles: TypeAlias = int | Iterable[int] | Mask
"""A tile, several, or a mask."""


class Kit(Knowledge):
    """One player's tools for one game. It knows only the views that it is given.

    Tiles are flat indexes, as in a `Move`. Searches go by the remembered map: through plain fog,
    round obstacles, and across the edges of a torus. One that finds nothing gives None.
    """

    def neighbours(self, tile: int) -> list[int]:
        """Return the tiles beside `tile` that an army could move to."""
        state = self._state
        near = dict.fromkeys(state["near"][self._checked(tile)].tolist())
        return [other for other in near if state["side"][other] != WALL]

    def distances(self, to: Tiles) -> Ints:
        """The steps from each tile to the nearest of `to`, or FAR if there is no way."""
        steps = np.full(self._size + 1, FAR, np.int16)
        steps[self._tiles(to)] = 0
        calls.distances(self._shared, steps)
        return steps[:-1].reshape(self._shape).astype(np.int64)

    def path(self, source: int, target: int) -> Plan | None:
        """The cheapest walk of our stack: it prefers our land and armies, and avoids garrisons.

        It ends early where the stack would be spent.
        """
        source, target = self._checked(source), self._checked(target)
        if self._state["side"][target] == WALL:
            return None
        count = calls.path(self._shared, source, target, self._rows)
        while count and not (plan := self._plan(count)):
            count -= 1
        return plan if count else None

    def gather(
        self, target: int, moves: int, *, need: float = math.inf, keep: Tiles = ()
    ) -> Plan | None:
        """The tree of at most `moves` moves, up to 47, that brings the most army onto `target`.

        With `need`, it is the shortest after which we hold that many there: `need=1` takes a city.
        If none does, it is the largest; `Plan.army` tells. The tiles in `keep` are left alone.
        """
        target, moves = self._checked(target), min(index(moves), HORIZON)
        if moves < 1 or self._state["side"][target] == WALL or not self._playing:
            return None
        kept = self._tiles(keep)
        return self._plan(calls.gather(self._shared, target, moves, float(need), kept, self._rows))

    def opening(self) -> Move | None:
        """This half-turn's move of the line that holds the most land at half-turn 50, or a wait."""
        if self.view.turn >= CYCLE or not self._playing:
            return None
        source, target = calls.opening(self._shared)
        return None if source == NOWHERE else Move(source, target)

    def captures(self) -> list[Move]:
        """Every move that takes a tile: an enemy's first, then by the smallest stack first.

        Swamps, deserts and neutral cities are left out.
        """
        if not self._playing:
            return []
        state = self._state
        rows = self._rows[: calls.captures(self._shared, self._rows), :2]
        theirs = state["side"][rows[:, 1]] == ENEMY
        order = np.lexsort((state["army"][rows[:, 0]], ~theirs))
        wanted = theirs | (state["ground"][rows[:, 1]] == PLAIN)
        return list(itertools.starmap(Move, rows[order[wanted[order]]].tolist()))

    def expand(self, worth: ArrayLike | None = None, *, keep: Tiles = ()) -> Plan | None:
        """The walk of one stack that takes the most for each move, before the next bonus if it can.

        `worth` has a number for each tile. By default neutral land is worth 1, and an enemy's 3.
        """
        if not self._playing:
            return None
        state, tiles = self._state, self._size
        if worth is None:
            worth = (1 + 2 * state["enemy_chance"][:tiles]) * (state["ground"][:tiles] <= CITY)
        if np.size(worth) != tiles:
            raise UsageError(f"worth is shaped {self._shape}, not {np.shape(worth)}.")
        prizes = np.zeros(tiles + 1, np.float32)
        prizes[:tiles] = np.ravel(worth) * (state["side"][:tiles] > ALLY)
        return self._plan(calls.expand(self._shared, prizes, self._tiles(keep), self._rows))

    def threat(self) -> Threat | None:
        """The worst attack of up to 16 moves that would take our general, and what stops it.

        It counts the enemy's stacks in sight, which may merge, and one that has just left it.
        """
        if not self._playing:
            return None
        count, holds = calls.threat(self._shared, self._rows)
        attack = self._state["threat"]
        if attack["tile"] == NOWHERE:
            return None
        route = tuple(attack["route"][: attack["length"]].tolist())
        excess = math.ceil(attack["excess"])
        return Threat(route, int(attack["moves"]), excess, self._plan(count), holds)

    def peril(self, move: Move | None = None) -> float:
        """Estimate the chance that a `threat` kills us if we play `move` now, and defend after.

        A move that cannot be made counts as a wait.
        """
        if not self._playing:
            return 0.0
        spent = 0
        if move and move.builds and move in self.view.legal_moves():
            spent = int(self.view.build_prices().flat[move.source])
        elif move is None or self.outcome([move]) is None:
            move = Move(home := self._state["home"], home)
        return calls.peril(self._shared, int(move.source), int(move.target), bool(move.half), spent)

    def kill(self, within: int = 20, *, margin: float = 1, certain: bool = False) -> Plan | None:
        """The shortest gather that takes a general whom we have seen.

        For each move after its first, it has `margin` to spare against their help. A `certain`
        one beats all the army, seen or hidden, that could get to the general in time.
        """
        within = min(index(within), HORIZON)
        if within < 1 or not self._playing:
            return None
        return self._plan(
            calls.kill(self._shared, within, float(margin), bool(certain), self._rows)
        )

    def outcome(self, moves: Iterable[Move]) -> int | None:
        """What we would hold on the last target if nobody else moved. None if a move would fail."""
        rows = np.array([*moves], np.int32).reshape(-1, 3)
        if not len(rows) or rows.min() < 0 or rows[:, :2].max() >= self._state["tiles"]:
            return None
        army = calls.outcome(self._shared, rows)
        return math.floor(army) if math.isfinite(army) else None

    def overlay(self, text: str = "", plan: Plan | None = None) -> Overlay:
        """For a bot's `overlay`: the beliefs, what the enemy has seen, the threat and `plan`."""
        threat = self.threat()
        return Overlay(
            text=text,
            winning=self.winning,
            heat={
                "enemy general": self.general_chance,
                "enemy land": self.land_chance,
                "seen by the enemy": self.exposed.astype(np.float32),
            },
            paths={"plan": plan.route if plan else (), "threat": threat.route if threat else ()},
        )

    @cached_property
    def _rows(self) -> Ints:
        return np.zeros((4 * ROOM, 3), np.int32)

    @property
    def _playing(self) -> bool:
        return self.home != NOWHERE and bool(self._state["stats"]["alive"][self._state["me"]])

    def _plan(self, count: int) -> Plan | None:
        """From the moves that a kernel has left in `_rows`."""
        army = calls.outcome(self._shared, self._rows[:count]) if count else -math.inf
        if not math.isfinite(army):
            return None
        onward = dict(self._rows[:count, :2].tolist())
        route = [int(self._rows[self._state["gain"][self._rows[:count, 0]].argmax(), 0])]
        while route[-1] in onward:
            route.append(onward[route[-1]])
        behind = {target: source for source, target in onward.items()}
        while route[0] in behind:
            route.insert(0, behind[route[0]])
        return Plan(tuple(itertools.starmap(Move, onward.items())), math.floor(army), tuple(route))

    def _checked(self, tile: int) -> int:
        tiles = self._size
        if not (isinstance(tile, int | np.integer) and 0 <= tile < tiles):
            raise UsageError(
                f"A tile is row * width + column, here from 0 to {tiles - 1}, not {tile!r:.40}."
            )
        return int(tile)

    def _tiles(self, tiles: Tiles) -> Ints:
        if isinstance(tiles, np.ndarray) and tiles.dtype == np.bool_:
            if tiles.size != self._size:
                raise UsageError(f"A mask is shaped {self._shape}, not {tiles.shape}.")
            return np.flatnonzero(tiles)
        listed = tiles if isinstance(tiles, Iterable) else [tiles]
        return np.array([*{self._checked(tile) for tile in listed}], np.int64)
