"""Fading Smog: a team keeps seeing what nobody has in plain sight, and that creeps outward.

Plain sight is all that a team sees without smog and lights, and a tile that no team has in plain
sight is dark. A team's cleared tiles last while they connect to its land.
"""

from sparring.core.kernels import kernel
from sparring.games.generals.engine.fog import plain_sight
from sparring.games.generals.engine.layout import (
    NEUTRAL,
    NOWHERE,
    Buffer,
    Ints,
    Planes,
    open_board,
    smog_parts,
)
from sparring.games.generals.engine.tiles import neighbour, team_sight

SPREAD_EVERY = 25
"""Half-turns."""
# The bits of the scratch plane. The first holds for all teams, and the others for the current one.
_LIT, _REACHED, _CLEARED = 1, 2, 4


@kernel
def begin_smog(buffer: Buffer) -> None:
    """At first, each team has cleared what it has in plain sight."""
    board = open_board(buffer)
    for team in range(board.head.teams):
        plain, cleared = team_sight(board, plain_sight(board, team)), smog_parts(board, team)[0]
        for tile in range(len(plain)):
            cleared[tile] = plain[tile] != 0


@kernel
def update_smog(board: Planes) -> None:
    marks = smog_parts(board, 0)[1]
    for tile in range(len(marks)):
        marks[tile] = 0
    for team in range(board.head.teams):
        plain = team_sight(board, plain_sight(board, team))
        for tile in range(len(marks)):
            marks[tile] |= _LIT * (plain[tile] != 0)
    for team in range(board.head.teams):
        _update_team(board, team, team_sight(board, plain_sight(board, team)))


@kernel
def _update_team(board: Planes, team: int, plain: Ints) -> None:
    """Flood outward from the team's land, over the tiles that it keeps and no other team owns."""
    head = board.head
    cleared, marks, queue = smog_parts(board, team)
    done = queued = 0
    for tile in range(len(marks)):
        if board.owner[tile] >= 0 and head.team[board.owner[tile]] == team:
            marks[tile] |= _REACHED
            queue[queued] = tile
            queued += 1
    while done < queued:
        tile = queue[done]
        done += 1
        spreads = head.turn % SPREAD_EVERY == 0 and cleared[tile] and board.owner[tile] >= NEUTRAL
        for direction in range(4):
            near = neighbour(head, tile, direction)
            if near == NOWHERE:
                continue
            dark = not marks[near] & _LIT
            kept = plain[near] != 0 or (dark and cleared[near] != 0)
            if kept or (dark and spreads):
                marks[near] |= _CLEARED
            if kept and board.owner[near] < 0 and not marks[near] & _REACHED:
                marks[near] |= _REACHED
                queue[queued] = near
                queued += 1
    for tile in range(len(marks)):
        cleared[tile] = marks[tile] & _CLEARED != 0
        marks[tile] &= _LIT
