"""The part of this machine that a sandbox shows: programs and libraries, read-only."""

import functools
import hashlib
import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeAlias

import platformdirs

Mounts: TypeAlias = Mapping[Path, Path]
"""From each place in the sandbox to the file or folder that shows there."""

ENTRY, GAME, KERNELS, SCRATCH = Path("/bot"), Path("/game"), Path("/kernels"), Path("/tmp")

_SYSTEM = "usr", "bin", "sbin", "lib", "lib32", "lib64"
_SETTINGS = "alternatives", "ld.so.*", "localtime", "java*", "mono", "R"
"""Of /etc, only what interpreters need to start."""
_OF_PYTHON = "bin", "lib", "lib64", "pyvenv.cfg"


@functools.cache
def installed(*packages: str) -> Mounts:
    """The system, this Python with its libraries, and `packages` wherever they were found.

    The rest of `sys.path` is left out, as it may hold the folder that the user works in.
    """
    executables = Path(sys.executable).resolve(), Path(vars(sys)["_base_executable"])
    prefixes = {Path(sys.prefix), Path(sys.base_prefix), *(p.parent.parent for p in executables)}
    places = {
        *(Path("/", name) for name in _SYSTEM),
        *(path for pattern in _SETTINGS for path in Path("/etc").glob(pattern)),
        *(prefix / name for prefix in prefixes for name in _OF_PYTHON),
        *(Path(place) for place in sys.path if place.endswith(("site-packages", "dist-packages"))),
        *map(_home_of, packages),
    }
    there = {place for place in places if place.exists()}
    return {place: place for place in sorted(there) if there.isdisjoint(place.parents)}


def python_path(*packages: str) -> list[str]:
    """`sys.path` in a sandbox that shows those `installed`."""
    shown = installed(*packages)
    path = [Path(place).absolute() for place in sys.path]
    kept = [place for place in path if any(map(place.is_relative_to, shown))]
    return list(map(str, dict.fromkeys([*kept, *(_home_of(name).parent for name in packages)])))


def kernels(*packages: str) -> Mounts:
    """The compiled kernels of `packages`, where Numba does not keep them beside their source."""
    cache = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_path("numba"))
    names = (kernel_folder(folder) for package in packages for folder in _folders(package))
    return {KERNELS / name: cache.absolute() / name for name in names if (cache / name).is_dir()}


def kernel_folder(source_folder: Path) -> str:
    """As Numba names it."""
    return f"{source_folder.name}_{hashlib.sha1(os.fsencode(source_folder)).hexdigest()}"


def to_cover(mounts: Mounts, hidden: Iterable[Path]) -> set[Path]:
    """The places at which `mounts` would show those folders."""
    folders = [folder.resolve() for folder in hidden if folder.is_dir()]
    return {
        place / folder.relative_to(real)
        for place, source in mounts.items()
        for real in [source.resolve()]
        for folder in folders
        if real in folder.parents
    }


def _home_of(package: str) -> Path:
    module = sys.modules[package]
    return Path(next(iter(getattr(module, "__path__", ())), None) or str(module.__file__))


@functools.cache
def _folders(package: str) -> set[Path]:
    home = _home_of(package)
    return {file.parent for file in home.rglob("*.py")} if home.is_dir() else {home.parent}
