"""What a league keeps in the store, besides its games. Each season is a run."""

import time
from collections.abc import Mapping
from typing import Literal, Self

import msgspec
from msgspec.json import decode

from sparring.arena.bots.specs import distinct
from sparring.arena.runs.plan import Entrant, Plan
from sparring.arena.runs.store import Store
from sparring.arena.schedule import Schedule
from sparring.core.errors import SparringError, UsageError
from sparring.core.records import encode


class Version(msgspec.Struct, frozen=True):
    name: str
    number: int
    """From 1, for each name."""
    digest: str
    manifest: str
    """What the store calls the list of its files. Empty for an anchor."""
    submitted: float
    """When the league first saw it, in seconds since the epoch."""

    @property
    def is_anchor(self) -> bool:
        return not self.manifest


class Problem(msgspec.Struct, frozen=True):
    """Why an entrant does not play. Only `kind` is fit to publish."""

    kind: Literal["refused", "cannot start", "retired"]
    reason: str
    detail: str = ""


class Member(msgspec.Struct):
    """A version in a season. Its place in the season's list is its number in the run."""

    version: int
    """Its place in the league's list."""
    problem: Problem | None = None
    settled: int = 0
    """The largest `Season.games` for which it has had all its games."""
    forgiven: int = 0
    """Its faults before the game with this number do not retire it."""


class Season(msgspec.Struct):
    run: int
    players: int
    map_seed: int
    """A secret, unlike the run's seed, which reports show and which gives only the bots' seeds."""
    games: int = 0
    """For each pairing, as last asked for."""
    members: list[Member] = []
    present: dict[str, int] = {}
    """The members that were in the folder or were anchors when it was last read, by name."""
    refused: dict[str, str] = {}
    """The entrants that could not be read then, with the reasons."""
    anchor: int | None = None

    @property
    def field(self) -> list[int]:
        """The members that play."""
        return [member for member in self.present.values() if not self.members[member].problem]


class League(msgspec.Struct):
    game: str
    folder: str
    id: int = 0
    versions: list[Version] = []
    seasons: list[Season] = []
    current: int = 0
    """The season that was played last."""

    @classmethod
    def all_in(cls, store: Store) -> list[Self]:
        try:
            states = store.leagues().items()
            return [msgspec.structs.replace(decode(text, type=cls), id=id) for id, text in states]
        except msgspec.DecodeError as error:
            raise SparringError(f"The store {store.path} is damaged: {error}.") from None

    @classmethod
    def numbered(cls, store: Store, id: int) -> Self:
        for league in cls.all_in(store):
            if league.id == id:
                return league
        raise UsageError(f"There is no league {id} in {store.path}.")

    @classmethod
    def of(cls, store: Store, game: str, folder: str) -> Self:
        """A new one, if this folder has not been played with this game."""
        known = (each for each in cls.all_in(store) if (each.game, each.folder) == (game, folder))
        return next(known, cls(game, folder))

    @property
    def season(self) -> Season:
        return self.seasons[self.current]

    def admit(self, name: str, digest: str, manifest: str) -> int:
        """Its number in the season. It is a new version, unless it is the same as its last."""
        own = [
            index
            for index, known in enumerate(self.versions)
            if known.name == name and known.is_anchor == (not manifest)
        ]
        if not own or self.versions[own[-1]].digest != digest:
            self.versions.append(Version(name, len(own) + 1, digest, manifest, time.time()))
            own.append(len(self.versions) - 1)
        members = self.season.members
        if all(member.version != own[-1] for member in members):
            members.append(Member(own[-1]))
        return [member.version for member in members].index(own[-1])

    def save(self, store: Store, plan: Plan) -> None:
        """The run gets the season's members as its bots. Those present go by their bare names."""
        season = self.season
        names = {member: name for name, member in season.present.items()}
        versions = [self.versions[member.version] for member in season.members]
        former = [index for index in range(len(versions)) if index not in names]
        titles = [f"{versions[index].name} (v{versions[index].number})" for index in former]
        names = dict(zip([*names, *former], distinct([*names.values(), *titles]), strict=True))
        plan = msgspec.structs.replace(
            plan,
            bots=tuple(
                Entrant(names[index], "", {f"version {version.number}": version.digest})
                for index, version in enumerate(versions)
            ),
            schedule=Schedule(plan.schedule.groups, tuple((bot,) for bot in range(len(versions)))),
            anchor=season.anchor,
        )
        with store.writing():
            if not season.run:  # As a live run, it has no end, and so nothing to resume.
                season.run = store.begin(plan)
                store.finish(season.run, 0)
            store.update(season.run, plan)
            self.id = store.save_league(self.id, encode(self).decode())


def keep_files(store: Store, files: Mapping[str, bytes]) -> str:
    """Returns the manifest, by which `kept_files` finds them."""
    with store.writing():
        return store.keep(encode({name: store.keep(files[name]) for name in sorted(files)}))


def kept_files(store: Store, manifest: str) -> dict[str, bytes]:
    digests = decode(store.kept(manifest), type=dict[str, str])
    return {name: store.kept(digest) for name, digest in digests.items()}
