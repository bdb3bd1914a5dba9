"""What a run learns from, known by content, so that it cannot go on with something else."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
from torch import nn

from sparring.arena.bots.specs import CODE, BotSpec
from sparring.core.errors import UsageError
from sparring.core.files import read_file
from sparring.games.generals.learn.dataset import Dataset


class Input(msgspec.Struct, frozen=True):
    name: str
    """Only for messages."""
    digest: str


def dataset(data: Dataset | None) -> dict[str, Input]:
    return {"dataset": Input(data.path.name, data.digest())} if data else {}


def start(name: str, net: nn.Module) -> dict[str, Input]:
    weights = [each.detach().cpu().numpy().tobytes() for each in net.parameters()]
    return {"starting net": Input(Path(name).name, _digest(weights))}


def bots(role: str, specs: Sequence[BotSpec]) -> dict[str, Input]:
    """In any order."""
    return {role: Input(", ".join(s.name for s in specs), _digest(sorted(map(_bot, specs))))}


def _bot(spec: BotSpec) -> str:
    options, contents = (
        dict(spec.options),
        sorted(version for part, version in spec.identity.items() if not part.startswith(CODE)),
    )
    if spec.kind == "built-in":  # Its identity holds the path of its file.
        file = options.pop("file", None)
        contents = [_digest(read_file(Path(file).expanduser(), "bot file"))] if file else []
    words = [word for word in spec.command if spec.name_of(word) not in spec.identity]
    return _digest([spec.kind, spec.target, options, words, contents, spec.pickled])


def _digest(value: object) -> str:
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
