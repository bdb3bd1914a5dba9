"""From replays to a dataset: filtering, dropping what cannot be learned from, and splitting."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import msgspec
import numpy as np

from sparring.core.errors import SparringError
from sparring.games.generals.engine.layout import Ints
from sparring.games.generals.learn.actions import HALF, PER_TILE, WAIT
from sparring.games.generals.learn.datasets import dataset
from sparring.games.generals.learn.datasets.games import Game, sampled
from sparring.games.generals.puzzles import suite
from sparring.games.generals.replays import Playback, Replay
from sparring.games.generals.replays.playback import transcribe
from sparring.games.generals.replays.replay import PLAYER, SOURCE, TARGET


class Filters(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The first three choose whose moves are samples, and the others choose games."""

    min_stars: float | None = None
    winners_only: bool = False
    names: tuple[str, ...] = ()
    players: int | None = None
    min_length: int | None = None
    max_length: int | None = None
    without_puzzles: bool = False
    """Leave out the games that the held-out puzzles come from, which are otherwise in `test`."""


def build(
    replays: Iterable[Replay],
    path: Path,
    filters: Filters | None = None,
    *,
    seed: int = 0,
    credit: str = "",
) -> dataset.Dataset:
    """Write the dataset, unless no sample is left for it."""
    selector = _Selector(filters or Filters(), seed)
    kept = [found for found in map(selector.take, replays) if found]
    if not kept:
        causes = ", ".join(f"{count:,} {cause}" for cause, count in selector.games.items())
        raise SparringError(
            "The dataset would be empty, so none was written. "
            + (f"Games dropped: {causes}." if causes else "No game was read.")
        )
    header = dataset.Header(
        seed=seed,
        credit=credit,
        filters=msgspec.to_builtins(selector.filters),
        dropped_games=dict(selector.games),
        dropped_moves=dict(selector.moves),
    )
    dataset.save(path, header, [game for game, _ in kept], [actions for _, actions in kept])
    return dataset.Dataset(path)


class _Selector:
    def __init__(self, filters: Filters, seed: int) -> None:
        self.filters, self._seed = filters, seed
        self.games, self.moves = Counter[str](), Counter(null=0, rejected=0)
        self._seen: set[str] = set()
        self._rules = ""
        self._names = {_plain(name) for name in filters.names}

    def take(self, replay: Replay) -> tuple[Game, Ints] | None:
        playback, seats = Playback(replay), range(replay.scenario.players)
        actions, winners = _actions(playback), playback.board.winners
        outcomes = [float(seat in winners) if winners else 0.5 for seat in seats]
        selected = [self._selects(replay, seat, outcomes[seat]) for seat in seats]
        moves = int(sampled(actions, selected, False).sum())
        digest = dataset.game_digest(replay.scenario, actions)
        if cause := self._drop_cause(replay, len(actions), selected, moves, digest):
            self.games[cause] += 1
            return None
        self._seen.add(digest)
        self._check_rules(replay)
        theirs = replay.moves[np.array(selected)[replay.moves[:, PLAYER]]]
        in_place = theirs[:, SOURCE] == theirs[:, TARGET]
        null = int(np.count_nonzero(in_place)) if replay.scenario.rules == "classic" else 0
        self.moves.update(null=null, rejected=len(theirs) - null - moves)
        game = Game(
            id=replay.id,
            split=dataset.split_of(self._seed, digest),
            scenario=replay.scenario,
            afks=[(player, max(0, turn)) for player, turn in replay.afks.tolist()],
            names=list(replay.names),
            outcomes=outcomes,
            selected=selected,
            turns=len(actions),
            moves=moves,
            waits=int(sampled(actions, selected, True).sum()) - moves,
        )
        return game, actions

    def _check_rules(self, replay: Replay) -> None:
        rules = replay.scenario.rules
        self._rules = self._rules or rules
        if rules != self._rules:
            raise SparringError(
                f"{replay.file or 'A game'} is under the {rules} rules, and those before it under "
                f"the {self._rules} rules. Their actions differ: make a dataset for each."
            )

    def _selects(self, replay: Replay, seat: int, outcome: float) -> bool:
        least, stars = self.filters.min_stars, replay.stars[seat] if replay.stars else None
        return (
            (least is None or (stars is not None and stars >= least))
            and (outcome == 1 or not self.filters.winners_only)
            and (not self._names or _plain(replay.names[seat]) in self._names)
        )

    def _drop_cause(
        self, replay: Replay, length: int, selected: list[bool], moves: int, digest: str
    ) -> str | None:
        filters = self.filters
        causes = {
            "duplicate": digest in self._seen,
            "puzzle": filters.without_puzzles and suite.is_held_out(replay.id, replay.scenario),
            "player count": filters.players not in (None, len(selected)),
            "too short": length < (filters.min_length or 0),
            "too long": filters.max_length is not None and length > filters.max_length,
            "no player chosen": not any(selected),
            "no moves": moves == 0,
        }
        return next((cause for cause, holds in causes.items() if holds), None)


def _plain(name: str) -> str:
    return name.strip().casefold()


def _actions(playback: Playback) -> Ints:
    """Play to the end, and list the moves that the engine accepted, by half-turn and player."""
    rows, turns = transcribe(playback)
    scenario = playback.replay.scenario
    player, source, target, half, _ = playback.replay.moves[rows].T
    down = target // scenario.width - source // scenario.width
    right = target % scenario.width - source % scenario.width
    onward = (down + right > 0) ^ (abs(down + right) > 1)  # A long step went round a torus.
    actions = np.full((playback.board.turn, scenario.players), WAIT, np.int32)
    steps = PER_TILE * source + HALF * (half != 0) + 2 * (down == 0) + onward
    builds = PER_TILE * scenario.width * scenario.height + source
    actions[turns, player] = np.where(source == target, builds, steps)
    return actions
