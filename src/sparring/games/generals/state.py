"""A game as the referee plays it: a board, a length cap, and figures for the outcome."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sparring.core.contract import State
from sparring.core.errors import UsageError
from sparring.core.outcome import Outcome
from sparring.games.generals.board import Board, offer_move
from sparring.games.generals.engine.fog import look
from sparring.games.generals.engine.layout import NEUTRAL, view_bytes
from sparring.games.generals.engine.players import LEAVING_DELAY
from sparring.games.generals.engine.turn import advance
from sparring.games.generals.moves import Move
from sparring.games.generals.scenario import DRAW_TURN, Scenario
from sparring.games.generals.view import View

MILESTONES = (50, 100, 200)
_BYTE = np.dtype(np.uint8)


class GeneralsState(State[View, Move | None]):
    """It calls the kernels itself: the referee has checked the moves, and this is its hot path."""

    def __init__(self, scenario: Scenario, max_turns: int, leaving: Mapping[int, int] = {}) -> None:
        self.board, self._leaving = Board(scenario), leaving
        self._buffer, self._head = self.board._buffer, self.board._planes.head
        self._view_bytes = view_bytes(scenario.width * scenario.height)
        limit = DRAW_TURN if scenario.rules == "competition" else max_turns
        self._turn, self._max_turns = 0, min(max_turns, limit)
        self._living: Sequence[int] = range(scenario.players)
        self._lasted = [math.inf] * scenario.players
        self._discarded = [0] * scenario.players
        self._discarded_builds = [0] * scenario.players
        self._land_at: dict[int, list[int]] = {}
        self._deaths, self._cause = 0, ""
        self._count_the_dead(0, "surrender")

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copy reads the header of its own board."""
        vars(self).update(state, _head=state["board"]._planes.head)

    @property
    def to_move(self) -> Sequence[int]:
        return self._living

    @property
    def outcome(self) -> Outcome | None:
        if self._living:
            return None
        discarded = self._discarded, self._discarded_builds
        return final_outcome(self.board, self._cause, self._lasted, *discarded, self._land_at)

    def view(self, seat: int) -> View:
        if not 0 <= seat < len(self._lasted):
            raise UsageError(f"There is no player {seat} in a game of {len(self._lasted)}.")
        out = np.zeros(self._view_bytes, _BYTE)
        look(self._buffer, seat, out)
        return View(out)

    def play(self, moves: Sequence[Move | None]) -> None:
        buffer = self._buffer
        for seat, move in zip(self._living, moves, strict=True):
            if move is not None and not offer_move(buffer, seat, move[0], move[1], move[2]):
                self._discarded[seat] += 1
                self._discarded_builds[seat] += 0 <= move[0] == move[1] < self.board._tiles
        advance(buffer)
        self._turn = turn = self._turn + 1
        if self._head["deaths"] != self._deaths:
            self._count_the_dead(turn, self.board._cause)
        if turn in MILESTONES:
            self._land_at[turn] = self.board.total_land.tolist()
        if turn == self._max_turns:
            self._living = ()

    def why_discarded(self, seat: int, move: Move | None) -> str:
        board = self.board
        if move is None or board.copy().offer(seat, move):
            return ""
        source, target, _ = move
        if not 0 <= min(source, target) <= max(source, target) < board.owner.size:
            return f"the tiles of this map are 0 to {board.owner.size - 1}"
        if source == target and board.rules == "classic":
            return (
                "a move from a tile to itself builds a castle, which only the competition's rules "
                "allow (--set rules=competition)"
            )
        if board.owner.flat[source] != seat:
            return f"tile {source} is not the bot's own (a tile is row * width + column)"
        if source == target:
            if board.cities.flat[source] or source in board.generals:
                return f"tile {source} is a general or a castle already"
            price, army = board.view(seat).build_prices().flat[source], board.army.flat[source]
            return f"a castle on tile {source} costs {price}, and it holds {army}"
        if board.owner.flat[target] < NEUTRAL:
            return f"tile {target} is a mountain or another obstacle"
        if board.army.flat[source] < 2:
            return f"tile {source} has no army to spare"
        return f"tile {target} is not next to tile {source}"

    def forfeit(self, seat: int) -> None:
        self.board.surrender(seat, delay=self._leaving.get(seat, LEAVING_DELAY))
        self._count_the_dead(self._turn + 0.5, "surrender")

    def _count_the_dead(self, moment: float, cause: str) -> None:
        dead = self.board.deaths
        for seat in dead[self._deaths :]:
            self._lasted[seat], self._cause = moment, cause
        self._deaths = len(dead)
        self._living = () if self.board.over else tuple(s for s in self._living if s not in dead)


def survival_outcome(
    reason: str,
    teams: Sequence[int],
    lasted: Sequence[float],
    stats: Iterable[Mapping[str, float]] = (),
) -> Outcome:
    """A team lasts as long as its last member. Those that last longest win, or draw."""
    ends = dict.fromkeys(teams, 0.0)
    for team, moment in zip(teams, lasted, strict=True):
        ends[team] = max(ends[team], moment)
    points = [ends.pop(team, 0.0) for team in teams]  # Once a team, as teammates add theirs up.
    return replace(Outcome.ranking(reason, points, teams), stats=tuple(stats))


def final_outcome(
    board: Board,
    cause: str,
    lasted: Sequence[float],
    discarded: Sequence[int],
    discarded_builds: Sequence[int],
    land_at: Mapping[int, Sequence[int]],
) -> Outcome:
    """`cause` is that of the last death, if any.

    The rest is by seat: when it died, its discarded moves, the builds among those, and its land at
    each of the `MILESTONES` that the game reached.
    """
    seats = range(board.players)
    city_owners = board.owner[board.cities].tolist()
    captors = [captor for _, captor, _ in board.captures]
    figures = {
        "land": board.total_land.tolist(),
        "army": board.total_army.tolist(),
        "cities": [city_owners.count(seat) for seat in seats],
        "captures": [captors.count(seat) for seat in seats],
        "discarded": discarded,
        **{f"land_at_{turn}": land for turn, land in land_at.items()},
    }
    if board.rules == "competition":
        figures["builds"] = board._planes.head["builds"].tolist()
    elif any(discarded_builds):
        figures["discarded_builds"] = discarded_builds
    return survival_outcome(
        (cause or "limit") if board.over else "length cap",
        board.teams.tolist(),
        lasted,
        ({name: values[seat] for name, values in figures.items()} for seat in seats),
    )
