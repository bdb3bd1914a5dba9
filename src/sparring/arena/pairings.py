"""Paired games without a store, for tuning, evolution and self-play."""

import time
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from sparring.arena.bots.specs import parse_bot
from sparring.arena.dispatch import Dispatcher
from sparring.arena.runner import MatchRunner, Result
from sparring.arena.schedule import group_schedule
from sparring.arena.versions.tracking import Versions
from sparring.arena.workers.pools import Pool
from sparring.core.errors import UsageError
from sparring.core.records import Record
from sparring.core.registry import GameName, load_game


class Pairing:
    """The games of one group of bots. In its results, bots are numbered as in the group."""

    def __init__(self, identities: Sequence[Mapping[str, str]]) -> None:
        self.identities = identities
        """Of each bot, and then of the game if it is a file: the digests of the files used."""
        self.results: list[Result] = []
        self.records: list[Record] = []

    @property
    def scores(self) -> list[float]:
        """Of the group's first bot, game by game."""
        return [result.outcome.scores[result.bots.index(0)] for result in self.results]

    @property
    def score(self) -> float:
        """The first bot's mean score, from 0 to 1."""
        return sum(self.scores) / len(self.results)


def play_pairings(
    game: GameName,
    groups: Sequence[Sequence[object]],
    *,
    games: int,
    seed: int,
    pool: Pool,
    options: Mapping[str, object] | None = None,
    players: int | None = None,
    move_time: float | None = None,
    records: bool = False,
    run: str = "",
) -> list[Pairing]:
    """Have each group of bots, such as (candidate, opponent), play `games` games.

    Seats rotate on each map. Every group gets the same maps and the same seeds for its bots, so
    that differences between groups come from the bots. Keep one pool open across calls.
    A group has a bot for each side; where sides are teams, `players` is the number of seats.
    Calls that are parts of one longer run give it a name, as `run`.
    """
    if len({len(group) for group in groups}) != 1 or games < 1:
        raise UsageError("Pairings need groups of one size, and at least one game.")
    rules, size = load_game(game, options), len(groups[0])
    keys = [[bot if isinstance(bot, str) else id(bot) for bot in group] for group in groups]
    bots = {
        key: bot
        for row, group in zip(keys, groups, strict=True)
        for key, bot in zip(row, group, strict=True)
    }
    index = {key: number for number, key in enumerate(bots)}
    schedule = group_schedule(rules, [[index[key] for key in row] for row in keys], players or size)
    own = group_schedule(rules, [range(size)], players or size).groups[0]
    specs = [parse_bot(rules, bot) for bot in bots.values()]
    runner = MatchRunner(rules, specs, move_time, keep_records=records)
    fixtures = [schedule.fixture(seed, n, same_maps=True) for n in range(games * len(groups))]
    versions = Versions(runner.specs, time.time(), is_local=pool.is_local, name=run)
    dispatcher = Dispatcher(runner, pool, versions)
    dispatcher.prepare(fixtures[: 1 if pool.is_local else len(groups)])

    of_game = [spec.identity for spec in runner.specs[len(specs) :]]
    pairings = [Pairing([specs[index[key]].identity for key in row] + of_game) for row in keys]
    for result, record in dispatcher.map(fixtures):
        _, group, turn = schedule.place(result.number)
        pairing = pairings[group]
        pairing.results.append(replace(result, number=len(pairing.results), bots=own[turn]))
        if records:
            pairing.records.append(Record.unpack(record))
    if not run:
        versions.forget_outputs()
    return pairings
