"""A tuning run: each generation plays its candidates, tells the search, and is saved."""

import functools
import math
import secrets
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from sparring.arena.pairings import Pairing, play_pairings
from sparring.arena.pool import Pool
from sparring.arena.specs import parse_bot
from sparring.arena.tuning.knobs import bot_with, choose, find_knobs
from sparring.arena.tuning.search import Point, Search, average
from sparring.arena.tuning.state import Faults, Generation, Settings, State, changes, load
from sparring.core.errors import SparringError, UsageError
from sparring.core.registry import load_game
from sparring.core.seeds import derive

SELF = "self"
"""The opponent that stands for the current mean."""

_PAIRS = 4
"""For each candidate, by default. With fewer, so many scores tie that their ranks say little."""


class Tuner:
    """Goes on from the file at `path` if there is one. Without a path nothing is kept."""

    def __init__(self, settings: Settings, path: Path | None = None) -> None:
        self.settings, self.path = settings, path
        self.state = load(path) if path else None
        if self.state:
            self._refuse(changes(self.state.settings, settings))
        self._game = load_game(settings.game, settings.options)
        self._spec = parse_bot(self._game, settings.bot)

    @property
    def generations(self) -> list[Generation]:
        return self.state.generations if self.state else []

    @property
    def bot(self) -> str:
        """The best guess so far, as a BOT."""
        return bot_with(self._spec, self.state.tuned) if self.state else self.settings.bot

    def run(self, pool: Pool) -> Iterator[Generation]:
        """Generations without end. Each is saved before it is yielded."""
        state = self._open(pool)
        search = Search(len(state.knobs), self.settings.sigma, self.settings.population)
        for generation in state.generations:
            search.tell(generation.points, generation.scores)
        if self.path:
            state.save(self.path)  # A path that cannot be written shows before any game.
        while True:
            generation = self._play(state, search, pool)
            if edited := self._edited(state):
                raise SparringError(f"{edited[0]} changed during the run, so it has stopped.")
            state.generations.append(generation)
            self.state = state
            if self.path:
                state.save(self.path)
            yield generation

    def _open(self, pool: Pool) -> State:
        given = self.settings
        identity = self._identity()
        [found] = pool.map(functools.partial(find_knobs, given.game), [self._spec])
        knobs = choose(found, given.only, given.without)
        if self.state is None:
            seed = secrets.randbelow(2**31) if given.seed is None else given.seed
            pairs = given.pairs or math.ceil(_PAIRS / len(given.against))
            settings = replace(given, seed=seed, pairs=pairs)
            return State(settings=settings, identity=identity, knobs=knobs)
        moved = sorted({f"option {knob.name}" for knob in {*knobs} ^ {*self.state.knobs}})
        self._refuse([f"{name} changed" for name in self._edited(self.state) + moved])
        return self.state

    def _identity(self) -> dict[str, str]:
        identity = {f"the rules of {self._game.name}": str(self._game.rules_version)}
        for bot in {self.settings.bot, *self.settings.against} - {SELF}:
            parts = parse_bot(self._game, bot).identity
            identity |= {f"{bot} ({part})": value for part, value in parts.items()}
        return dict(sorted(identity.items()))

    def _edited(self, state: State) -> list[str]:
        old, new = state.identity, self._identity()
        return [name for name in old | new if old.get(name) != new.get(name)]

    def _refuse(self, differences: Sequence[str]) -> None:
        if differences:
            raise UsageError(
                f"{self.path} holds another run: {'; '.join(differences)}. "
                "Change it back, or name a new --state."
            )

    def _play(self, state: State, search: Search, pool: Pool) -> Generation:
        def as_bot(point: Point) -> str:
            return bot_with(self._spec, average(state.knobs, [point]))

        settings = state.settings
        assert settings.seed is not None
        assert settings.pairs is not None
        seed = derive(settings.seed, "tuning", len(state.generations))
        points = search.ask(seed)
        candidates = [as_bot(point) for point in points]
        played: dict[str, list[Pairing]] = {}
        for name, weight in Counter(settings.against).items():
            opponent = as_bot(search.mean) if name == SELF else name
            played[name] = play_pairings(
                settings.game,
                [(candidate, opponent) for candidate in candidates],
                games=2 * settings.pairs * weight,
                seed=derive(seed, "against", len(played)),
                pool=pool,
                options=settings.options,
            )
        each = 2 * settings.pairs * len(settings.against)
        rows = zip(*played.values(), strict=True)
        scores = [sum(sum(pairing.scores) for pairing in row) / each for row in rows]
        search.tell(points, scores)
        against = {name: sum(p.score for p in row) / len(row) for name, row in played.items()}
        faults = _faults(candidates, played)
        return Generation(points, scores, search.mean, each * len(points), against, faults)


def _faults(candidates: Sequence[str], played: dict[str, list[Pairing]]) -> list[Faults]:
    found: dict[str | None, Faults] = {}
    for name, pairings in played.items():
        for candidate, pairing in zip(candidates, pairings, strict=True):
            for result in pairing.results:
                for fault in result.faults:
                    who = name if result.bots[fault.seat] else None
                    cause = f"{fault.message} ({fault.kind} {fault.moment})"
                    known = found.get(who, Faults(who, 0, who or candidate, cause, fault.detail))
                    found[who] = replace(known, games=known.games + 1)
    return list(found.values())
