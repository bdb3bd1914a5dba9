"""Boards and views as text, a word for each tile.

| word       | tile                                    | suffix | makes it a |
|------------|-----------------------------------------|--------|------------|
| `.`  `7`   | neutral: empty, with an army            | `c`    | city       |
| `a5` `b12` | player 0's with 5, player 1's with 12   | `~`    | swamp      |
| `A5`       | player 0's general                      | `:`    | desert     |
| `#` `^` `@`| mountain, lookout, observatory          | `*`    | light      |
| `?` `%`    | fog, an obstacle in fog (views only)    | `=3`   | tunnel for 3 |
"""

import re
from typing import Any

import numpy as np

from sparring.core.errors import SparringError
from sparring.games.generals.board import Board, board_from_planes
from sparring.games.generals.engine import layout
from sparring.games.generals.snapshot import SUFFIXES, SYMBOLS
from sparring.games.generals.view import View

_OWNERS = {symbol: owner for owner, symbol in SYMBOLS.items()}
_WORD = re.compile(
    r"(?:(?P<symbol>[.#^@])|(?P<player>[a-pA-P])?(?P<army>-?[0-9]{1,9}))"
    r"(?P<suffixes>[c~:*]*)(?:=(?P<limit>[0-9]{1,9}))?"
)


def parse(text: str, *, turn: int = 0, **rules: Any) -> Board:
    """The board that `text` draws. Keywords are `teams`, `modifiers`, `version` and `rules`.

    A player with no general is dead.
    """
    rows = [line.split() for line in text.splitlines() if line.strip()]
    if not rows or any(len(row) != len(rows[0]) for row in rows):
        raise SparringError("A board needs at least one row, and the same number of tiles in each.")
    owner = np.full((len(rows), len(rows[0])), layout.NEUTRAL)
    army = np.zeros_like(owner)
    generals: dict[int, int] = {}
    tunnels: dict[int, int] = {}
    labelled: dict[str, Any] = {name: [] for name, _ in SUFFIXES.values()}
    for tile, word in enumerate(word for row in rows for word in row):
        if not (parts := _WORD.fullmatch(word)):
            row, column = divmod(tile, len(rows[0]))
            raise SparringError(f"{word!r:.40} (row {row}, column {column}) is not a board's tile.")
        army.flat[tile] = int(parts["army"] or 0)
        if letter := parts["player"]:
            owner.flat[tile] = player = ord(letter.lower()) - ord("a")
            if letter.isupper() and generals.setdefault(player, tile) != tile:
                raise SparringError(f"Player {letter} has two generals.")
        elif parts["symbol"]:
            owner.flat[tile] = _OWNERS[parts["symbol"]]
        for suffix in set(parts["suffixes"]):
            labelled[SUFFIXES[suffix][0]].append(tile)
        if parts["limit"]:
            tunnels[tile] = int(parts["limit"])
    players = max(2, owner.max() + 1, len(rules.get("teams") or ()))
    return board_from_planes(
        owner,
        army,
        generals=[generals.get(player) for player in range(players)],
        turn=turn,
        tunnels=list(tunnels),
        tunnel_limits=list(tunnels.values()),
        **labelled,
        **rules,
    )


def render(position: Board | View) -> str:
    """Return a board or a view as text: a line for each row, in aligned columns."""
    return str(position)
