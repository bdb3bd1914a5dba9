"""`sparring stdio generals BOT --grid`: any of our bots, behind the competition's protocol."""

import os
from typing import cast

import msgspec
import numpy as np

from sparring.arena.bots.serving import Lines, ServedBot
from sparring.core.contract import Seat
from sparring.core.errors import SparringError
from sparring.games.generals import wire
from sparring.games.generals.bots import grid
from sparring.games.generals.engine.layout import NOWHERE, Ints
from sparring.games.generals.game import GeneralsOptions
from sparring.games.generals.moves import Move
from sparring.games.generals.scenario import MAX_SIDE
from sparring.games.generals.view import View

_AMOUNTS = range(-(2**31) + 1, 2**31)
_OWNER_OF_KIND = np.full(grid.FOG_OBSTACLE + 1, View.NEUTRAL)
_OWNER_OF_KIND[[grid.FOG, grid.MOUNTAIN, grid.FOG_OBSTACLE]] = (
    View.FOG,
    View.MOUNTAIN,
    View.FOG_OBSTACLE,
)


def serve(bot: ServedBot, lines: Lines) -> None:
    """Play one game. The protocol does not tell how it ended, so `finish` is not called."""
    start = _start()
    bot.load(start.options)
    options = cast(GeneralsOptions, bot.game.options)
    if not (line := lines.read()):
        return
    if line.startswith("{"):
        raise lines.refusal("for JSON lines, leave out --grid.")
    player, height, width = _numbers(lines, line, 3, range(MAX_SIDE + 1))
    if player > 1 or not (height and width):
        raise lines.refusal("expected the player, 0 or 1, and the height and width of the map.")
    bot.start(Seat(player, 2, int(start.full_seed), start.move_time))
    for step, line in enumerate(lines):
        scores = _numbers(lines, line, 5, _AMOUNTS)
        kind, side, army = (
            np.array([_numbers(lines, lines.read(), width, allowed) for _ in range(height)])
            for allowed in (range(len(_OWNER_OF_KIND)), range(3), _AMOUNTS)
        )
        view = read_view(options, player, scores, kind, side, army)
        lines.write(" ".join(map(str, spell(view, bot.act(view, step)))).encode())


def read_view(
    options: GeneralsOptions, player: int, scores: list[int], kind: Ints, side: Ints, army: Ints
) -> View:
    """Undo `describe`, which has no words for swamps, deserts, lights or lookouts."""
    owner = np.select([side == 1, side == 2], [player, 1 - player], _OWNER_OF_KIND[kind])
    generals = [np.flatnonzero((kind == grid.GENERAL) & (owner == seat)) for seat in range(2)]
    turn, *totals = scores
    land, armies = zip(*[totals[:2], totals[2:]][:: 1 if player == 0 else -1], strict=True)
    return wire.from_json(
        {
            "turn": turn,
            "player": player,
            "width": kind.shape[1],
            "height": kind.shape[0],
            "army": army.ravel().tolist(),
            "owner": owner.ravel().tolist(),
            "cities": np.flatnonzero(kind == grid.CITY).tolist(),
            "generals": [int(tiles[0]) if len(tiles) else NOWHERE for tiles in generals],
            "total_land": land,
            "total_army": armies,
            "alive": [True, True],
            "teams": [0, 1],
            "modifiers": list(map(int, options.modifiers)),
            "rules": options.rules,
        }
    )


def spell(view: View, move: Move | None) -> tuple[int, int, int, int, int]:
    """Undo `interpret`. A move with no direction is sent from off the board, to be discarded."""
    if move is None:
        return grid.PASS, 0, 0, 0, 0
    row, column = divmod(move.source, view.width)
    if move.builds:
        return grid.BUILD, row, column, 0, 0
    for direction in range(len(grid.STEPS)):
        answer = grid.MOVE, row, column, direction, int(move.half)
        if grid.interpret(view, *answer) == move:
            return answer
    return grid.MOVE, -1, -1, 0, 0


def _start() -> grid.Start:
    """As our arena gives it. Any other is taken to play by the competition's rules."""
    try:
        if text := os.environ.get(variable := grid.START_VARIABLE):
            start = msgspec.json.decode(text, type=grid.Start)
        else:
            seed = os.environ.get(variable := grid.SEED_VARIABLE) or "0"
            start = grid.Start(seed, None, {"rules": "competition"})
        if int(start.full_seed) < 0:
            raise ValueError("a seed is 0 or more")
    except (ValueError, msgspec.DecodeError) as error:
        raise SparringError(f"Cannot read the variable {variable}: {error}.") from None
    return start


def _numbers(lines: Lines, line: str, count: int, allowed: range) -> list[int]:
    if not line:
        raise SparringError("The input ended in the middle of a turn.")
    try:
        numbers = list(map(int, line.split()))
    except ValueError:
        numbers = []
    if len(numbers) != count:
        raise lines.refusal(f"expected {count} whole numbers.")
    if min(numbers) not in allowed or max(numbers) not in allowed:
        raise lines.refusal(f"expected numbers from {allowed[0]:,} to {allowed[-1]:,}.")
    return numbers
