"""What a run learns from, known by content, so that it cannot go on with something else."""

import hashlib
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
from torch import nn

from sparring.arena.bots.specs import CODE, BotSpec
from sparring.arena.versions.tracking import Versions
from sparring.core.errors import UsageError
from sparring.core.files import read_file
from sparring.core.paths import expanded

START = "starting net"


class Input(msgspec.Struct, frozen=True):
    name: str
    """Only for messages."""
    digest: str


def start(name: str, net: nn.Module) -> dict[str, Input]:
    weights = [each.detach().cpu().numpy().tobytes() for each in net.parameters()]
    return {START: Input(Path(name).name, digest_of(weights))}


def code(role: str, spec: BotSpec) -> dict[str, Input]:
    """A net or an encoder. A class with no file is known by its name: its pickle is not stable."""
    return {
        role: Input(Path(spec.name).name, digest_of(sorted(spec.identity.values()) or spec.name))
    }


def bots(role: str, specs: Sequence[BotSpec]) -> dict[str, Input]:
    """In any order."""
    return {role: Input(", ".join(s.name for s in specs), digest_of(sorted(map(_bot, specs))))}


def _bot(spec: BotSpec) -> str:
    options, contents = (
        dict(spec.options),
        sorted(version for part, version in spec.identity.items() if not part.startswith(CODE)),
    )
    if spec.kind == "built-in":  # Its identity holds the path of its file.
        file = options.pop("file", None)
        contents = [digest_of(read_file(expanded(file), "bot file"))] if file else []
    words = [word for word in spec.command if spec.name_of(word) not in spec.identity]
    return digest_of([spec.kind, spec.target, options, words, contents, spec.pickled])


def digest_of(value: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(value, order="sorted")).hexdigest()


def check(folder: Path, was: Mapping[str, Input], now: Mapping[str, Input]) -> None:
    for role in {**was, **now}:
        old, new = was.get(role), now.get(role)
        if old and new and old.digest == new.digest:
            continue
        if old and new and old.name == new.name:
            cause = f"whose {role} ({old.name}) had other content when it began"
        else:
            had = f"the {role} {old.name}" if old else f"no {role}"
            cause = f"with {had}, not {new.name if new else 'none'}"
        raise UsageError(
            f"{folder} holds a run {cause}. Give the same to go on, or name a new folder."
        )


class TrackedBots:
    """A run's bots, held to one version of the files that they read or import as they play."""

    def __init__(self, folder: Path, specs: Sequence[BotSpec], *, is_local: bool) -> None:
        self._folder, self._specs, self._is_local = folder, specs, is_local
        copies, self._keys = Counter[str](), []
        for digest in map(_bot, specs):
            copies[digest] += 1
            self._keys.append(f"{digest}-{copies[digest]}")
        self.versions = self._new_versions()

    def files(self) -> dict[str, dict[str, str]]:
        """For each bot, the digests of those files that only play has shown it to use."""
        return {
            key: {name: found for name, found in now.identity.items() if name not in spec.identity}
            for key, spec, now in zip(self._keys, self._specs, self.versions.specs, strict=False)
        }

    def restore(self, files: Mapping[str, Mapping[str, str]]) -> None:
        """Go on from what `files` gave. After a refusal nothing of it is kept."""
        versions = self._new_versions()
        for bot, key in enumerate(self._keys):
            if changed := versions.restore(bot, files.get(key, {})):
                raise UsageError(
                    f"{self._folder} holds a run whose bot {self._specs[bot].name} had another "
                    f"{', '.join(changed)} when it began. Restore it, or name a new folder."
                )
        self.versions = versions

    def _new_versions(self) -> Versions:
        # A program's files are all known beforehand, and are part of the run's inputs.
        copies = [
            replace(s, files={**s.files}, identity={} if s.kind == "program" else {**s.identity})
            for s in self._specs
        ]
        name = str(self._folder.resolve())
        return Versions(copies, time.time(), is_local=self._is_local, name=name)
