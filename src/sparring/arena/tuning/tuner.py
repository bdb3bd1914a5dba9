"""A tuning run: each generation plays its candidates, tells the search, and is saved."""

import functools
import math
import secrets
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from sparring.arena.bots.specs import OPTIONS, BotSpec, game_file, parse_bot
from sparring.arena.pairings import Pairing, play_pairings
from sparring.arena.pool import open_pool
from sparring.arena.tuning.parameters import bot_with, choose, find_parameters
from sparring.arena.tuning.search import Point, Search, average
from sparring.arena.tuning.state import (
    Faults,
    Generation,
    Settings,
    State,
    changes,
    load,
    rename_options,
)
from sparring.arena.versions.audit import OUTPUT
from sparring.arena.versions.tracking import Versions
from sparring.arena.workers.pools import Pool
from sparring.core.errors import SparringError, UsageError
from sparring.core.registry import load_game
from sparring.core.seeds import derive

SELF = "self"
"""The opponent that stands for the current mean."""

_PAIRS = 4
"""For each candidate, by default. With fewer, so many scores tie that their ranks say little."""


class Tuner:
    """Goes on from the file at `path` if there is one. Without a path nothing is kept."""

    def __init__(
        self, settings: Settings, path: Path | None = None, *, force: bool = False
    ) -> None:
        """With `force`, a run whose bots have changed begins anew."""
        self.settings, self.path, self._force = settings, path, force
        self.state = load(path) if path else None
        if self.state:
            if self.state.settings.game == settings.game:
                rename_options(self.state, load_game(settings.game))
            self._refuse(changes(self.state.settings, settings))
        self._began = path.stat().st_mtime if path and self.state else time.time()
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
        self._is_local = pool.is_local
        state = self._open()
        search = Search(len(state.parameters), self.settings.sigma, self.settings.population)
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

    def _open(self) -> State:
        given = self.settings
        identity = self._identity()
        # A user's file runs where it cannot reach the games.
        with open_pool(1 if self._spec.is_users_python else 0) as apart:
            [found] = apart.map(functools.partial(find_parameters, given.game), [self._spec])
        parameters = choose(found, given.only, given.without)
        if self.state:
            moved = sorted(
                {
                    f"option {parameter.name}"
                    for parameter in {*parameters} ^ {*self.state.parameters}
                }
            )
            differences = [f"{name} changed" for name in self._edited(self.state) + moved]
            if not (differences and self._force):
                self._refuse(differences)
                return self.state
        self.state, self._began = None, time.time()
        seed = secrets.randbelow(2**31) if given.seed is None else given.seed
        pairs = given.pairs or math.ceil(_PAIRS / len(given.against))
        settings = replace(given, seed=seed, pairs=pairs)
        return State(settings=settings, identity=identity, parameters=parameters)

    def _specs(self) -> dict[str, BotSpec]:
        """The bots as they are now, and the game if it is a file."""
        bots = sorted({self.settings.bot, *self.settings.against} - {SELF})
        specs, file = {bot: parse_bot(self._game, bot) for bot in bots}, game_file(self._game)
        return specs | ({self.settings.game: file} if file else {})

    def _identity(self) -> dict[str, str]:
        identity = {f"the rules of {self._game.name}": str(self._game.rules_version)}
        for name, spec in self._specs().items():
            identity |= {f"{name} ({part})": value for part, value in spec.identity.items()}
        return dict(sorted(identity.items()))

    def _edited(self, state: State) -> list[str]:
        rules = f"the rules of {self._game.name}"
        edited = [rules] * (state.identity.get(rules) != str(self._game.rules_version))
        for bot, spec in self._specs().items():
            head = f"{bot} ("
            own = {k[len(head) : -1]: v for k, v in state.identity.items() if k.startswith(head)}
            versions = Versions([spec], self._began, is_local=self._is_local, name=_name(state))
            parts = versions.restore(0, own)
            parts = parts or [spec.name_of(path) for _, path in versions.edited_data()]
            edited += [f"{bot} ({part})" for part in parts]
        return edited

    def _remember(self, state: State, bot: str, identity: Mapping[str, str]) -> None:
        """Add the files that a bot was seen to use."""
        for part, version in identity.items():
            key = f"{bot} ({part})"
            if version == OUTPUT:
                state.identity[key] = version
            elif part != OPTIONS and key not in state.identity:
                file = self._specs()[bot].path_of(part)
                if file.is_file() and self._began < file.stat().st_mtime <= time.time():
                    raise SparringError(f"{key} changed during the run, so it has stopped.")
                state.identity[key] = version

    def _refuse(self, differences: Sequence[str]) -> None:
        if differences:
            raise UsageError(
                f"{self.path} holds another run: {'; '.join(differences)}. "
                "Change it back, or name a new --state."
            )

    def _play(self, state: State, search: Search, pool: Pool) -> Generation:
        def as_bot(point: Point) -> str:
            return bot_with(self._spec, average(state.parameters, [point]))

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
                run=_name(state),
            )
            names = settings.bot, settings.bot if name == SELF else name, settings.game
            for pairing in played[name]:
                for whose, identity in zip(names, pairing.identities, strict=False):
                    self._remember(state, whose, identity)
        each = 2 * settings.pairs * len(settings.against)
        rows = zip(*played.values(), strict=True)
        scores = [sum(sum(pairing.scores) for pairing in row) / each for row in rows]
        search.tell(points, scores)
        against = {name: sum(p.score for p in row) / len(row) for name, row in played.items()}
        faults = _faults(candidates, played)
        return Generation(points, scores, search.mean, each * len(points), against, faults)


def _name(state: State) -> str:
    return repr(state.settings)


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
