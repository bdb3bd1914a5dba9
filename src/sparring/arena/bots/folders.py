"""A folder with a `run.sh` as a bot, which is how contests take their entries."""

import codecs
import os
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from sparring.core.errors import UsageError
from sparring.core.files import read_file
from sparring.core.paths import expanded
from sparring.core.text import decoded

SCRIPT = "run.sh"
COMMAND = "bash", SCRIPT
_MARKS = codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE


def named_folder(text: str) -> Path | None:
    """The folder that `text` names, by its own path or by that of its script."""
    path = expanded(text)
    folder = path.parent if path.name == SCRIPT and not os.path.isdir(path) else path  # noqa: PTH112
    return folder.resolve() if text and _has_script(folder) else None


def no_script(folder: str) -> UsageError:
    """The error for a folder that is no bot, with what may have been meant."""
    inside = sorted(Path(folder).glob("*"))
    meant = [path for path in inside if _has_script(path) or path.name == "bot.py"]
    hint = f" Did you mean {' or '.join(map(str, meant[:3]))}?" if meant else ""
    return UsageError(f"The folder {folder} is not a bot: it has no {SCRIPT}.{hint}")


def launch_command(folder: Path) -> list[str]:
    """What runs the script, from within its folder.

    Our own `python` and `sparring` come last on its path, for a machine that has no others.
    """
    path = os.pathsep.join([*os.get_exec_path(), str(Path(sys.executable).parent)])
    script = read_file(folder / SCRIPT, "bot file")
    if not script.startswith(_MARKS) and (b"\r" not in script or b"\0" in script):
        return ["env", f"PATH={path}", *COMMAND]
    # Bash cannot read what Windows saved. It is given the text, and told the file's name.
    text = f"export -n BASH_SOURCE; {decoded(script)}"
    return ["env", f"PATH={path}", f"BASH_SOURCE={SCRIPT}", "bash", "-c", text, SCRIPT]


def script_folder(command: Sequence[str]) -> str | None:
    """The other folder whose script a command names, as it would be typed for a BOT."""
    for script in map(Path, command):
        if script.name == SCRIPT and script.parent.name and _has_script(script.parent):
            return shlex.quote(f"{script.parent}/")
    return None


def _has_script(folder: Path) -> bool:
    return os.path.isfile(folder / SCRIPT)  # noqa: PTH113 (pathlib raises for a long name.)
