"""Filling minimax's memo by letting it play itself."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random

from sparring.arena.workers.pools import Pool
from sparring.core.seeds import derive
from sparring.games.connect4.bots.minimax import Search
from sparring.games.connect4.game import Connect4
from sparring.games.connect4.score_table import ScoreTable

_ROUND = 20
"""The games that start from one state of the memo, whatever the number of workers."""


def fill(
    path: Path,
    game: Connect4,
    games: int,
    depth: int,
    seed: int,
    pool: Pool,
    progress: Callable[[int, int], object],
) -> ScoreTable:
    """Add to the memo at `path` what that many games prove. It is saved after each round."""
    memo = ScoreTable.open(path, "memo", game.options.width, game.options.height)
    memo.save(path)
    for first in range(0, games, _ROUND):
        seeds = [derive(seed, number) for number in range(first, min(games, first + _ROUND))]
        play = partial(_proven_in_a_game, game, depth, memo)
        for done, proven in enumerate(pool.map(play, seeds), first + 1):
            memo = memo.joined(proven)
            progress(done, games)
        memo.save(path)
    return memo


def _proven_in_a_game(game: Connect4, depth: int, memo: ScoreTable, seed: int) -> dict[int, int]:
    position, rng = game.start(game.setup(seed, 2)).position, Random(seed)
    search = Search(position._shape, memo)
    while not position.is_over:
        values = search.values(position, depth)
        position = position.play(max(values, key=lambda move: (values[move], rng.random())))
    return search.proven
