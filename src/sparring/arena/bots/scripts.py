"""Loading a user's Python file, and finding the bot in it."""

import inspect
import sys
from types import ModuleType
from typing import Any

from sparring.arena.bots.specs import BotSpec
from sparring.arena.versions.fingerprints import digest
from sparring.core.errors import UsageError, unknown
from sparring.core.scripts import run_script


def load_script(spec: BotSpec) -> Any:
    """Run the file, and return its bot. The interpreter must be this bot's own by now."""
    path = spec.path
    assert path is not None
    sys.path.insert(0, str(path.parent))
    content = spec.files[path.name]
    module = run_script(f"sparring_bot_{digest(content)[:16]}", path, content)
    return find_bot(module, spec.target, path.name)


def find_bot(module: ModuleType, wanted: str, file: str) -> Any:
    names = vars(module)
    own = {
        name: value
        for name, value in names.items()
        if callable(value) and getattr(value, "__module__", None) == module.__name__
    }
    if wanted:
        if wanted not in names:
            raise unknown(f"name in {file}:", wanted, own)
        return names[wanted]
    public = {name: value for name, value in own.items() if not name.startswith("_")}
    classes = {
        name: value
        for name, value in public.items()
        if inspect.isclass(value) and hasattr(value, "act") and not inspect.isabstract(value)
    }
    functions = {name: value for name, value in public.items() if not inspect.isclass(value)}
    candidates = classes or ({"act": names["act"]} if "act" in names else functions)
    if len(set(candidates.values())) == 1:
        return next(iter(candidates.values()))
    if not candidates:
        raise UsageError(f"{file} has no class with an `act` method, and no function `act(view)`.")
    choices = " or ".join(f"{file}:{name}" for name in candidates)
    raise UsageError(f"{file} could hold several bots. Name one: {choices}.")
