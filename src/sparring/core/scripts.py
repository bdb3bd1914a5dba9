"""Running a user's Python file as a module."""

import linecache
import sys
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType

from sparring.core.text import decoded


def run_script(name: str, path: Path, content: bytes) -> ModuleType:
    """`content` stands for the file, in tracebacks too, whatever becomes of it."""
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    try:
        source = decode_source(content)
    except (SyntaxError, UnicodeDecodeError):  # As Windows editors save it, which Python refuses.
        source = decoded(content)
    linecache.cache[str(path)] = len(source), None, source.splitlines(keepends=True), str(path)
    exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    return module
