"""Reading a bot as people hand it in: a file, a folder or a zip archive. None of it is run."""

import contextlib
import functools
import os
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any, TypeAlias

from sparring.arena.bots.folders import SCRIPT
from sparring.core.contract import Game
from sparring.core.errors import SparringError
from sparring.core.registry import bot_suffixes

MAX_BYTES, MAX_FILES = 256 << 20, 10_000
MAIN, MODEL, ARCHIVE = "bot.py", "model.onnx", ".zip"

_DEEPEST, _LONGEST, _ENCODER = 40, 1000, "encoder"
_CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini"}
_NO_MODELS = {"checkpoint", "curves", "package", "package-lock", "pyproject"}
"""Files that only share a suffix with a game's models."""

_Listing: TypeAlias = Mapping[PurePosixPath, Callable[[], IO[bytes]]]
"""How to open each file."""


@dataclass(frozen=True, slots=True)
class Entry:
    bot: str
    """The BOT, as it would be typed among its files."""
    files: dict[str, bytes]


def is_clutter(name: str) -> bool:
    """Whether a file or folder is one that systems and editors leave about."""
    return name.startswith((".", "~$")) or name.endswith("~") or name.lower() in _CLUTTER


def entry_suffixes(game: Game[Any, Any]) -> set[str]:
    return {".py", ARCHIVE, *bot_suffixes(game)}


def read_entry(game: Game[Any, Any], path: Path, *, with_encoder: bool = False) -> Entry:
    """Raises `SparringError` with a sentence about "it", which names no path outside it.

    `with_encoder` lets a model's file have the folder that a trainer left beside it.
    """
    try:
        if path.is_dir():
            return _chosen(game, dict(_in_folder(path.resolve())))
        if path.suffix.lower() == ARCHIVE:
            with _opened(path, path.parent.resolve()) as file, zipfile.ZipFile(file) as archive:
                return _chosen(game, dict(_in_archive(archive)))
        name = PurePosixPath(path.name.replace(":", "_"))  # In a BOT, options follow a colon.
        listing: _Listing = {name: lambda: _opened(path, path.parent.resolve())}
        if with_encoder and path.suffix.lower() == ".onnx" and (path.parent / _ENCODER).is_dir():
            beside = _in_folder((path.parent / _ENCODER).resolve())
            listing = {**listing, **{_ENCODER / own: opener for own, opener in beside}}
        return Entry(_composed(f"./{name}"), _read(listing))
    except OSError as error:
        name = PurePosixPath(Path(error.filename or path).name)
        raise SparringError(f"Cannot read {name}: {error.strerror or error}.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise SparringError(f"{path.name} is damaged, encrypted or no zip archive.") from None


def _in_folder(root: Path) -> Iterator[tuple[PurePosixPath, Callable[[], IO[bytes]]]]:
    waiting, seen = [root], 0
    while waiting:
        for path in waiting.pop().iterdir():
            name = PurePosixPath(path.relative_to(root).as_posix())
            if is_clutter(path.name) or (path / "pyvenv.cfg").exists():
                continue
            if (seen := seen + 1) > MAX_FILES:
                raise _too_many()
            if path.is_symlink() and not (path.is_file() and root in path.resolve().parents):
                raise SparringError(f"{name} is a link, but not to another of its own files.")
            if path.is_dir():
                waiting.append(path)
            elif path.is_file():
                yield name, functools.partial(_opened, path, root)


def _opened(path: Path, root: Path) -> IO[bytes]:
    """Its author may swap it for a link or a pipe at any time, so what was opened is checked."""
    with contextlib.ExitStack() as unless_sound:
        flags = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
        file = unless_sound.enter_context(os.fdopen(os.open(path, flags), "rb"))
        handle = Path(f"/proc/self/fd/{file.fileno()}")
        real = (handle if handle.exists() else path).resolve()
        if not stat.S_ISREG(os.fstat(file.fileno()).st_mode) or root not in real.parents:
            raise SparringError(f"{path.name} is not a plain file.")
        unless_sound.pop_all()
    return file


def _in_archive(
    archive: zipfile.ZipFile,
) -> Iterator[tuple[PurePosixPath, Callable[[], IO[bytes]]]]:
    if len(archive.infolist()) > 10 * MAX_FILES:  # Much of it may be clutter.
        raise _too_many()
    names = {_checked(_name_in_archive(each)): each for each in archive.infolist()}
    environments = {name.parent for name in names if name.name == "pyvenv.cfg" and name.parent.name}
    folders = {folder for name in names for folder in name.parents}
    for name, member in names.items():
        if name.is_absolute() or ".." in name.parts:
            raise SparringError(f"Its archive has a path that leads out of it: {name}.")
        is_folder = member.filename.endswith(("/", "\\")) or name in folders
        if is_folder or any(map(is_clutter, name.parts)) or environments & {*name.parents}:
            continue
        if stat.S_ISLNK(member.external_attr >> 16):
            raise SparringError(f"{name} is a link, which an archive may not hold.")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # Python unpacks the others with no bound on their size.
            raise SparringError("Its archive is not compressed in the usual way, by deflate.")
        yield name, functools.partial(archive.open, member)


def _name_in_archive(member: zipfile.ZipInfo) -> str:
    name = member.filename.replace("\\", "/")
    with contextlib.suppress(UnicodeError):  # macOS writes UTF-8 without saying so.
        return name.encode("cp437").decode()
    return name


def _checked(name: str) -> PurePosixPath:
    """A name that any file system takes."""
    if name != name.encode(errors="replace").decode():
        raise SparringError(f"The name {name!a} is not valid Unicode.")
    parts = name.encode().split(b"/")
    if len(parts) > _DEEPEST or len(name.encode()) > _LONGEST or max(map(len, parts)) > 250:
        raise SparringError(f"The path {name[:60]}... is too long.")
    return PurePosixPath(name)


def _chosen(game: Game[Any, Any], listing: _Listing) -> Entry:
    """The bot may lie below extra top folders, as it does when an archive was unpacked."""
    if len(listing) > MAX_FILES:
        raise _too_many()
    if mains := [name for name in listing if name.name.lower() in (SCRIPT, MAIN)]:
        main = _topmost(mains, SCRIPT)
        own = {name: name for name in listing if main.parent in name.parents}
        if main.name.lower() == SCRIPT:
            own.pop(main.with_name(SCRIPT), None)
            own[main] = main.with_name(SCRIPT)
    else:
        suffixes = bot_suffixes(game)
        models = [n for n in listing if n.suffix.lower() in suffixes and n.stem not in _NO_MODELS]
        if not models:
            raise _no_bot(listing)
        main = _topmost(models, MODEL)
        own = {name: name for name in listing if main.parent / _ENCODER in name.parents}
        own[main] = main.with_name(main.name.replace(":", "_"))
    files = _read({new.relative_to(main.parent): listing[old] for old, new in own.items()})
    return Entry("./" if own[main].name == SCRIPT else _composed(f"./{own[main].name}"), files)


def _topmost(names: Collection[PurePosixPath], preferred: str) -> PurePosixPath:
    depth = min(len(name.parts) for name in names)
    found = sorted(name for name in names if len(name.parts) == depth)
    if len({name.parent for name in found}) == 1:
        found = [name for name in found if name.name.lower() == preferred] or found
    if len(found) > 1:
        raise SparringError(f"It holds several bots: {_some(found)}. An entry is one.")
    return found[0]


def _read(listing: _Listing) -> dict[str, bytes]:
    files, room = {}, MAX_BYTES
    for name, open_file in sorted(listing.items()):
        spelt = str(_checked(str(name)))
        with open_file() as file:
            content = file.read(room + 1)
        if (room := room - len(content)) < 0:
            raise SparringError(f"It is larger than {MAX_BYTES >> 20} MB.")
        files[_composed(spelt)] = content
    if clashes := files.keys() & {str(up) for name in files for up in PurePosixPath(name).parents}:
        raise SparringError(f"{min(clashes)} is both a file and a folder.")
    return files


def _composed(name: str) -> str:
    """macOS splits accents off in names, and code that opens the file spells them whole."""
    return unicodedata.normalize("NFC", name)


def _no_bot(listing: _Listing) -> SparringError:
    code = sorted(listing, key=lambda name: (name.suffix.lower() != ".py", len(name.parts), name))
    held = f", only {_some(code)}" if code else ""
    return SparringError(f"It has no {MAIN}, {SCRIPT} or model{held}.")


def _too_many() -> SparringError:
    return SparringError(f"It has more than {MAX_FILES:,} files.")


def _some(names: Collection[PurePosixPath]) -> str:
    return ", ".join(map(str, [*names][:3])) + ", ..." * (len(names) > 3)
