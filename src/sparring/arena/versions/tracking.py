"""Holding a run to one version of each bot. This is the caller's side: workers only report."""

import contextlib
import time
from collections.abc import Iterable, Mapping, Sequence, Set
from pathlib import Path

from sparring.arena.bots.specs import CODE, OPTIONS, BotSpec
from sparring.arena.versions import audit
from sparring.arena.versions.audit import ABSENT, NO_MODULE, OUTPUT, Use
from sparring.arena.versions.fingerprints import digest, file_digest
from sparring.arena.versions.program_files import is_code
from sparring.core.errors import SparringError

_KEPT_BYTES, _SENT_BYTES = 16 << 20, 1 << 30
"""The largest file that is kept in case it is edited, and the largest that is sent to a worker."""


def changed(spec: BotSpec, parts: Iterable[str]) -> SparringError:
    return SparringError(
        f"{spec.title[0].upper()}{spec.title[1:]} has changed since the run began "
        f"({', '.join(parts)}). Restore it, or start a new run."
    )


class Versions:
    """Keeps the `identity` and `files` of each spec up to date with what it is seen to use.

    The content that a file had when the run began is its version. A game in which a worker saw
    another is played again, from a copy of the right one; if that fails, the run stops.
    """

    def __init__(
        self, specs: Sequence[BotSpec], began: float, *, is_local: bool = True, name: str = ""
    ) -> None:
        """`began` is the time at which the run did. On a cluster, it is not `is_local`.

        A run that does not keep that time needs a `name`, by which its bots' outputs are known.
        """
        self.specs, self.began, self._is_local = specs, began, is_local
        self._name = name
        self._settled: set[tuple[int, Use]] = set()
        self._retried: set[tuple[int, str]] = set()
        self._contents: dict[str, bytes] = {}

    @property
    def key(self) -> str:
        return digest(repr(self._name or self.began).encode())[:16]

    def restore(self, bot: int, identity: Mapping[str, str]) -> list[str]:
        """Go on with a stored identity. Returns the parts that have changed since.

        A program's data files are left to `edited_data`, as it may have written them itself.
        """
        spec, written, parts = self.specs[bot], self._written(), []
        if spec.packing:
            return sorted({part for part, _ in identity.items() ^ spec.identity.items()})
        for part, was in identity.items():
            if part == OPTIONS or part.startswith(CODE):
                parts += [part] * (spec.identity.get(part) != was)
                continue
            name = spec.name_of(path := spec.path_of(part))
            if was == OUTPUT or (str(path) in written and path != spec.path):
                _mark_as_output(spec, name)
                continue
            now, spec.identity[name] = file_digest(path), was
            is_data = spec.kind == "program" and not is_code(path)
            on_workers_alone = not now and not self._is_local
            parts += [name] * ((now or ABSENT) != was and not is_data and not on_workers_alone)
            self._keep(spec, name, _KEPT_BYTES)
        return sorted(parts)

    def pack(self) -> None:
        """Have every file that is known travel with its bot."""
        for spec in self.specs:
            for name in spec.identity:
                self._keep(spec, name, _SENT_BYTES)

    def accept(self, uses: Set[tuple[int, Use]]) -> bool:
        """Whether games in which the bots used these files count. If not, play them again."""
        if not (new_uses := sorted(uses - self._settled)):
            return True
        written = self._written() | {path for _, (path, seen) in new_uses if seen == OUTPUT}
        wrong = set[tuple[int, str]]()
        for bot, (path, seen) in new_uses:
            spec = self.specs[bot]
            files = _module_files(spec, Path(path)) if seen == NO_MODULE else [Path(path)]
            names = [
                (bot, spec.name_of(file))
                for file in files
                if not self._is_right(spec, file, ABSENT if seen == NO_MODULE else seen, written)
            ]
            wrong.update(names)
            if not names:
                self._settled.add((bot, (path, seen)))
        for bot, name in sorted(wrong):
            self._prepare_retry(bot, name)
        return not wrong

    def edited_data(self) -> list[tuple[int, Path]]:
        """The data files of programs that have changed. Raises if their code has."""
        found = []
        for bot, spec in enumerate(self.specs):
            for name, was in spec.identity.items() if spec.kind == "program" else ():
                if was != OUTPUT and file_digest(path := spec.path_of(name)) != was:
                    if is_code(path):
                        raise changed(spec, [name])
                    found.append((bot, path))
        return found

    def settle_data(self, bot: int, path: Path, *, rewritten: bool) -> None:
        """A file of `edited_data` is output if a program has `rewritten` it."""
        if not rewritten:
            raise changed(self.specs[bot], [self.specs[bot].name_of(path)])
        for spec in self.specs:
            if spec.kind == "program" and spec.name_of(path) in spec.identity:
                _mark_as_output(spec, spec.name_of(path))

    def forget_outputs(self) -> None:
        """Call it once the run is over for good."""
        with contextlib.suppress(OSError):
            audit.outputs_file(self.key).unlink()

    def _written(self) -> set[str]:
        return audit.written_files(audit.outputs_file(self.key))

    def _is_right(self, spec: BotSpec, path: Path, seen: str, written: Set[str]) -> bool:
        name = spec.name_of(path)
        if str(path) in written or spec.identity.get(name) == OUTPUT:
            if name in spec.identity and path != spec.path:
                _mark_as_output(spec, name)
            return True
        if name not in spec.identity:
            here = file_digest(path)
            if here and self.began < path.stat().st_mtime <= time.time():
                raise changed(spec, [name])
            if not here and seen == ABSENT and not _is_near(spec, path):
                return True
            spec.identity[name] = here or seen
            self._keep(spec, name, _KEPT_BYTES)
        return seen == spec.identity[name]

    def _prepare_retry(self, bot: int, name: str) -> None:
        spec = self.specs[bot]
        if (bot, name) in self._retried or not self._keep(spec, name, _SENT_BYTES):
            if self._is_local or (file_digest(spec.path_of(name)) or ABSENT) != spec.identity[name]:
                raise changed(spec, [name])
            raise SparringError(
                f"A worker lacks {spec.path_of(name)}, which {spec.title} reads, or has another "
                "version of it. Put it on every worker."
            )
        self._retried.add((bot, name))

    def _keep(self, spec: BotSpec, name: str, room: int) -> bool:
        """Whether the run's version of a file travels with the bot, now that it was asked to."""
        path, version = spec.path_of(name), spec.identity[name]
        is_local_program = spec.kind == "program" and self._is_local
        travels = spec.kind not in ("object", "packed") and not is_local_program
        if travels and name not in spec.files and file_digest(path) == version:
            if version not in self._contents and path.stat().st_size <= room:
                content = path.read_bytes()
                self._contents[digest(content)] = content
            if version in self._contents:
                spec.files[name] = self._contents[version]
        return name in spec.files


def _mark_as_output(spec: BotSpec, name: str) -> None:
    spec.identity[name] = OUTPUT
    spec.files.pop(name, None)


def _module_files(spec: BotSpec, stem: Path) -> set[Path]:
    """Those of a module that a worker did not find, if it is here or was."""
    known = (Path(f"{stem}.py"), stem / "__init__.py")
    return {*audit.module_files(stem), *(p for p in known if spec.name_of(p) in spec.identity)}


def _is_near(spec: BotSpec, path: Path) -> bool:
    """Libraries look for settings all over the disk. A bot looks for its own files near itself."""
    return path.is_relative_to(spec.home) or path.is_relative_to(spec.folder)
