"""Checkpoints: safetensors files that hold all of a run, and open on any device."""

import os
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import safetensors
import safetensors.torch
import torch
from torch import Tensor

from sparring.core.errors import SparringError
from sparring.core.files import replacing
from sparring.core.formats import check_version
from sparring.learn.harness.curves import Curves
from sparring.learn.harness.inputs import Input
from sparring.learn.play.runtime import ModelInfo

LATEST, PREVIOUS = "checkpoint.safetensors", "checkpoint.previous.safetensors"
_KEY, VERSION = "sparring-checkpoint", 1


class Header(msgspec.Struct, kw_only=True):
    """All of a run that is not a tensor."""

    settings: dict[str, Any]
    curves: Curves
    """With the kind, the step and the seconds spent."""
    cpu_seconds: float = 0
    rng: dict[str, Any] = {}
    notes: dict[str, Any] = {}
    commands: list[str] = []
    inputs: dict[str, Input] | None = None
    """By role. None in a checkpoint that does not say what it learned from."""
    bot_files: dict[str, dict[str, str]] = {}
    """See `TrackedBots.files`."""
    info: ModelInfo | None = None
    """What its model is to say of itself. None in a checkpoint that records no inputs."""
    unrecorded_steps: int = 0
    """Those that were taken before `inputs` was filled in."""


class DamagedError(SparringError):
    pass


def save(folder: Path, header: Header, tensors: Mapping[str, Tensor]) -> None:
    """Write `LATEST`, and keep the one before as `PREVIOUS`."""
    plain = {name: each.detach().cpu().contiguous().clone() for name, each in tensors.items()}
    text = msgspec.json.encode(header).decode()
    metadata = {_KEY: str(VERSION), "header": text, "crc32": _checksum(text, plain)}
    with replacing(folder / LATEST) as file:
        file.write(safetensors.torch.save(plain, metadata))
        file.flush()
        os.fsync(file.fileno())
        if (folder / LATEST).is_symlink() and (folder / LATEST).exists():  # It stays a link.
            with replacing(folder / PREVIOUS) as previous:
                previous.write((folder / LATEST).read_bytes())
        elif (folder / LATEST).exists():
            (folder / LATEST).replace(folder / PREVIOUS)


def find(folder: Path) -> Path | None:
    return next((folder / name for name in (LATEST, PREVIOUS) if (folder / name).exists()), None)


def load(path: Path) -> tuple[Header, dict[str, Tensor]]:
    """A damaged file is left as it is, and the error names the way on."""
    try:
        return _read(path)
    except DamagedError as error:
        try:
            step = _read(path.with_name(PREVIOUS))[0].curves.step
        except SparringError:
            raise error from None
        raise DamagedError(
            f"{error} Delete it to go on from {PREVIOUS}, which is whole, at step {step:,}."
        ) from None


def _read(path: Path) -> tuple[Header, dict[str, Tensor]]:
    damaged = DamagedError(f"The checkpoint {path} is damaged.")
    try:
        with safetensors.safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
        if _KEY not in metadata:
            raise SparringError(f"{path} is not a checkpoint of `sparring GAME train`.")
        check_version(path, int(metadata[_KEY]), VERSION)
        if metadata["crc32"] != _checksum(metadata["header"], tensors):
            raise damaged
        return msgspec.json.decode(metadata["header"], type=Header), tensors
    except OSError as error:
        raise SparringError(f"Cannot read the checkpoint {path}: {error}.") from None
    except (safetensors.SafetensorError, msgspec.DecodeError, KeyError, ValueError):
        raise damaged from None


def _checksum(text: str, tensors: Mapping[str, Tensor]) -> str:
    crc = zlib.crc32(text.encode())
    for name in sorted(tensors):
        crc = zlib.crc32(name.encode(), crc)
        if tensors[name].numel():
            crc = zlib.crc32(tensors[name].reshape(-1).view(torch.uint8).numpy().data, crc)
    return str(crc)


def prefixed(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {f"{prefix}/{name}": each for name, each in tensors.items()}


def section(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The inverse of `prefixed`."""
    start = f"{prefix}/"
    return {name[len(start) :]: each for name, each in tensors.items() if name.startswith(start)}


def read_weights(path: Path, *kinds: str) -> tuple[dict[str, Tensor], Header]:
    """A net's weights and its header. `path` may be the folder."""
    found = find(path) if path.is_dir() else path
    if found is None:
        raise SparringError(f"{path} holds no checkpoint.")
    header, tensors = load(found)
    if kinds and header.curves.kind not in kinds:
        raise SparringError(
            f"{found} is from a {header.curves.kind} run, where {' or '.join(kinds)} is needed."
        )
    return section("net", tensors), header
