"""Digests of files, and the files of Python code, as far as they show without running it."""

import ast
import functools
import hashlib
import os
import re
import site
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from pathlib import Path

from sparring.core.files import read_file
from sparring.core.imports import imported_modules, imported_names

_SPARRING = Path(__file__).parents[2]
_LIBRARIES = tuple(
    f"{place}{os.sep}"
    for place in (
        _SPARRING,
        *map(sysconfig.get_path, ("stdlib", "platstdlib")),
        site.getusersitepackages(),
        *("/dev", "/etc", "/proc", "/sys", "/usr/lib", "/usr/share"),
    )
)
_INSTALLED = re.compile(r"[/\\](site|dist)-packages[/\\]|\.(dist|egg)-info[/\\]|\.nb[ic](\.|$)")
_HEAD = 16 << 10


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def file_digest(path: str | Path) -> str | None:
    """None unless it is a plain file that can be read. Each version of it is read once."""
    try:
        status = os.stat(path)  # noqa: PTH116
        return _digest_once(path, status.st_ino, status.st_size, status.st_ctime_ns)
    except (OSError, ValueError):
        return None


@functools.lru_cache(maxsize=2**16)
def _digest_once(path: str | Path, *version: int) -> str | None:
    if not Path(path).is_file():
        return None
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_library(path: str) -> bool:
    """Whether a file comes with Python, an installed package or the system."""
    return path.startswith(_LIBRARIES) or bool(_INSTALLED.search(path))


def script_files(script: Path, source: bytes) -> dict[str, bytes]:
    """A Python file, and what it imports from its folder as it loads, by relative path."""
    files: dict[str, bytes] = {}
    pending = [script]
    while pending:
        path = pending.pop()
        if (name := path.relative_to(script.parent).as_posix()) not in files:
            files[name] = source if path == script else read_file(path)
            pending += _imported_files(files[name], path, script.parent)
    return files


def _imported_files(source: bytes, path: Path, root: Path) -> Iterator[Path]:
    try:
        statements = ast.parse(source).body
    except (SyntaxError, ValueError):  # That is reported when it is loaded.
        return
    package = path.relative_to(root).parts[:-1]
    for statement in statements:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            parent: list[str] = []
            if isinstance(statement, ast.ImportFrom):
                parent += package[: len(package) + 1 - statement.level] if statement.level else ()
                parent += statement.module.split(".") if statement.module else ()
            for alias in statement.names:
                parts = [*parent, *alias.name.split(".")]
                for length in range(1, len(parts) + 1):
                    yield from _module_file(root.joinpath(*parts[:length]))


def _module_file(stem: Path) -> list[Path]:
    return [path for path in (stem / "__init__.py", Path(f"{stem}.py")) if path.is_file()][:1]


def package_imports(files: Mapping[str, bytes]) -> set[str]:
    """The modules of packages, and their members, that the heads of the Python files import."""
    heads = (text[:_HEAD] for name, text in files.items() if name.lower().endswith(".py"))
    names = (name for head in heads for name in imported_names(head))
    return {name for name in names if "." in name and "._" not in name}


@functools.cache
def code_digest(module: str) -> str:
    """Of a built-in bot: its module, what that imports from its package, and the data there."""
    top = module.partition(".")[0]
    package = sys.modules.get(top) or __import__(top)
    root = Path(str(package.__file__)).parents[hasattr(package, "__path__")]
    sources: dict[Path, bytes] = {}
    pending = [module]
    while pending:
        name = pending.pop()
        if name.partition(".")[0] == top and not name.startswith("sparring.core"):
            for path in _module_file(root.joinpath(*name.split("."))):
                if path not in sources:
                    sources[path] = path.read_bytes().replace(b"\r\n", b"\n")
                    pending += imported_modules(sources[path])
    folders = {path.parent for path in sources} - {root}
    data = [file_digest(path) or "" for folder in folders for path in _package_data(folder)]
    return digest(" ".join(sorted([*map(digest, sources.values()), *data])).encode())


def _package_data(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.is_file() and path.suffix not in (".py", ".md") and not path.name.startswith("."):
            yield path
        elif path.is_dir() and path.name != "__pycache__" and not any(path.glob("*.py")):
            yield from _package_data(path)
