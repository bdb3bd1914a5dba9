"""Where a bot's files are on this machine: in their place, or in a copy of those sent along."""

import contextlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import platformdirs

from sparring.arena.bots.specs import BotSpec
from sparring.arena.versions.fingerprints import digest
from sparring.core.files import make_folder, replacing


@dataclass(frozen=True, slots=True)
class Snapshot:
    """A copy repeats the files' whole paths under `root`, so that relative paths still hold."""

    root: Path | None = None

    @classmethod
    def named(cls, name: str) -> Self:
        return cls(platformdirs.user_cache_path("sparring") / "bots" / Path(name).name)

    def here(self, original: Path) -> Path:
        return self.root.joinpath(*original.parts[1:]) if self.root else original

    def original(self, path: Path) -> Path:
        if self.root and path.is_relative_to(self.root):
            return Path(path.anchor, path.relative_to(self.root))
        return path

    def fill(self, path: Path) -> None:
        """Let a file that was not sent along be found, if this machine has it."""
        if (original := self.original(path)) != path and original.exists():
            with contextlib.suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                if original.is_dir():
                    path.mkdir()
                else:
                    path.symlink_to(original)


def unpack(spec: BotSpec) -> tuple[BotSpec, Snapshot]:
    """The bot as it runs on this machine. Of `files`, it keeps only its Python file."""
    snapshot, main = (
        Snapshot(),
        spec.path.name if spec.kind in ("python", "game") and spec.path else None,
    )
    if not all(_holds(spec.path_of(name), content) for name, content in spec.files.items()):
        snapshot = copy(spec)
    moved = {str(path := spec.path_of(name)): str(snapshot.here(path)) for name in spec.files}
    local = replace(
        spec,
        path=spec.path and snapshot.here(spec.path),
        folder=snapshot.here(spec.folder),
        command=tuple(moved.get(word, word) for word in spec.command),
        options={key: moved.get(value, value) for key, value in spec.options.items()},
        files={name: content for name, content in spec.files.items() if name == main},
    )
    return local, snapshot


def copy(spec: BotSpec) -> Snapshot:
    """Of its `files`, in the cache."""
    version = sorted((name, digest(content)) for name, content in spec.files.items())
    signature = digest(repr((spec.home, version)).encode())[:16]
    snapshot = Snapshot.named(signature)
    make_folder(snapshot.here(spec.folder))
    for name, content in spec.files.items():
        if not _holds(path := snapshot.here(spec.path_of(name)), content):
            make_folder(path.parent)
            with replacing(path) as file:
                file.write(content)
        if spec.kind == "program":
            path.chmod(0o700)
    return snapshot


def _holds(path: Path, content: bytes) -> bool:
    try:
        return path.read_bytes() == content
    except OSError:
        return False
