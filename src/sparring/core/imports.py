"""What Python source imports, read from its text, which is many times quicker than parsing it."""

import re

_IMPORT = re.compile(rb"^( *)(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", re.MULTILINE)


def imported_names(source: bytes) -> set[str]:
    """Modules, and their members as `module.member`."""
    return _find(source, rb"\w+", nested=True)


def imported_modules(source: bytes, nested: bool = True) -> set[str]:
    """The names that may be modules. `nested` are those imported inside a block."""
    return _find(source, rb"\b[a-z_]\w*", nested)


def _find(source: bytes, member: bytes, nested: bool) -> set[str]:
    names = set()
    for indent, parent, members, module in _IMPORT.findall(source):
        if nested or not indent:
            names.add(parent or module)
            names.update(parent + b"." + each for each in re.findall(member, members))
    return {name.decode() for name in names}
