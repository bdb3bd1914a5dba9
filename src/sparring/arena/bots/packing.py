"""Packed bots: a copy of an entry's files, which only the bot's own process ever looks into."""

import contextlib
import os
import secrets
import shlex
import shutil
import tempfile
import time
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import platformdirs

from sparring.arena.bots import folders
from sparring.arena.bots.entries import Entry, entry_suffixes, read_entry
from sparring.arena.bots.specs import (
    BotSpec,
    Packing,
    default_protocol,
    parse_bot,
    parse_bots,
    read_options,
    split_file,
    split_name,
    with_distinct_names,
)
from sparring.arena.sandbox.limits import Sandbox
from sparring.arena.versions.fingerprints import digest, package_imports
from sparring.core.contract import Game
from sparring.core.errors import SparringError, UsageError
from sparring.core.files import read_file
from sparring.core.paths import expanded
from sparring.core.registry import is_bot_name
from sparring.core.text import one_line

_KEPT_UNUSED = 30 * 24 * 3600
"""Seconds for which a copy stays in the cache after its last use."""


def named_bots(
    game: Game[Any, Any], bots: Iterable[object], sandbox: Sandbox | None
) -> list[BotSpec]:
    """As `parse_bots`. For a sandbox, all but the built-in bots are packed."""
    if sandbox is None:
        return parse_bots(game, bots)
    return with_distinct_names(pack_bot(game, bot, sandbox) for bot in bots)


def pack_bot(game: Game[Any, Any], bot: object, sandbox: Sandbox | None) -> BotSpec:
    """A file gets nothing that lies beside it, but for a model's encoder."""
    if not isinstance(bot, str | os.PathLike):
        spec = parse_bot(game, bot)
        return replace(spec, kind="packed", packing=Packing("", version_of({}), sandbox=sandbox))
    name, text = split_name(os.fspath(bot))
    head, colon, rest = text.partition(":")
    if colon and head in ("cmd", *game.bot_protocols):
        return _packed_program(parse_bot(game, bot), game, head, sandbox)
    if is_bot_name(game, head):
        if read_options(rest, text).keys() & {"file", "encoder"}:
            raise UsageError(f"For a sandbox, give the file itself as the BOT, not {text}.")
        return parse_bot(game, bot)
    path, options = expanded(text), ""
    if not os.path.exists(path) and (found := split_file(text, entry_suffixes(game))):  # noqa: PTH110
        path, options = found[0], f":{found[1]}" * bool(found[1])
    if not os.path.exists(path):  # noqa: PTH110 (pathlib raises for a long name.)
        if path.suffix.lower() in entry_suffixes(game):
            read_file(path, "bot file")
        parse_bot(game, bot)  # It says what is wrong.
        raise UsageError(f"There is no bot {text}.")
    path = path.resolve()
    path = path.parent if path.name == folders.SCRIPT and path.is_file() else path
    if not (path.is_dir() or path.suffix.lower() in entry_suffixes(game)):
        raise UsageError(f"{text} is not a bot. Name a Python file, a model, a folder or a zip.")
    entry = _entry(game, path, text)
    entry = replace(entry, bot=entry.bot + options)
    spec = packed(game, one_line(name or text), entry, sandbox and sandbox.hiding([path.parent]))
    return replace(spec, text=text)


def packed(game: Game[Any, Any], name: str, entry: Entry, sandbox: Sandbox | None) -> BotSpec:
    identity = {file: digest(content) for file, content in entry.files.items()}
    protocol = default_protocol(game) if entry.bot == "./" else ""
    ours = {name for name in package_imports(entry.files) if "sparring." in name}
    packing = Packing(entry.bot, version_of(identity), imports=(*sorted(ours),), sandbox=sandbox)
    return BotSpec(
        name, "packed", target=protocol, files=entry.files, identity=identity, packing=packing
    )


def version_of(identity: Mapping[str, str]) -> str:
    return digest(repr(sorted(identity.items())).encode())


def unpacked(version: str, files: Mapping[str, bytes], *, writable: bool = False) -> Path:
    """A folder in the cache with these files. If it is there already, `files` is not needed.

    Bots that may write to theirs get another, so that a sandbox always shows the true version.
    """
    root = platformdirs.user_cache_path("sparring") / "entries"
    folder = root / (version[:32] + "-writable" * writable)
    with contextlib.suppress(OSError):
        os.utime(folder)  # Or it would be pruned.
    if folder.is_dir():
        return folder
    if not files and version != version_of({}):
        raise SparringError(f"{folder} was removed while it was in use. Try again.")
    try:
        root.mkdir(0o700, parents=True, exist_ok=True)
        _prune(root)
        draft = Path(tempfile.mkdtemp(dir=root))
        try:
            for name, content in files.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_bytes(content)
            for path in (draft, *draft.rglob("*")):  # A sandbox may run as another user.
                path.chmod(0o755)
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        if not folder.is_dir():  # Unless another process was faster.
            raise SparringError(f"Cannot copy a bot to {root}: {error.strerror}.") from None
    return folder


def _prune(root: Path) -> None:
    for folder in list(root.iterdir()):
        with contextlib.suppress(OSError):  # Another process may be at it too.
            if folder.stat().st_mtime < time.time() - _KEPT_UNUSED:
                # Renamed first, since half of a folder would pass for all of it.
                shutil.rmtree(folder.rename(root / f"{secrets.token_hex(8)}-pruned"))


def _entry(game: Game[Any, Any], path: Path, text: str) -> Entry:
    try:
        return read_entry(game, path, with_encoder=True)
    except SparringError as error:
        raise SparringError(f"Bot {text} is refused. {error}") from None


def _packed_program(
    spec: BotSpec, game: Game[Any, Any], prefix: str, sandbox: Sandbox | None
) -> BotSpec:
    """A command gets the files that it is found to use, at the same places from its folder."""
    if spec.path:
        entry, start = replace(_entry(game, spec.path, spec.text), bot=f"{prefix}:./"), ""
    else:
        paths = [spec.path_of(name) for name in spec.identity]
        root = Path(os.path.commonpath([spec.folder, *(path.parent for path in paths)]))
        start = spec.folder.relative_to(root).as_posix()
        moved = {str(path): os.path.relpath(path, spec.folder) for path in paths}
        words = [os.path.join(".", moved[w]) if w in moved else w for w in spec.command]  # noqa: PTH118
        files = {path.relative_to(root).as_posix(): read_file(path) for path in paths}
        entry = Entry(f"{prefix}:{shlex.join(words)}", {f"{start}/.keep": b"", **files})
    made = packed(game, spec.name, entry, sandbox)
    assert made.packing
    packing = replace(made.packing, start=start)
    return replace(made, text=spec.text, target=spec.target, packing=packing)
