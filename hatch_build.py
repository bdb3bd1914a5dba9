"""Builds the browser app into the package, so that a wheel needs no Node.js.

A source archive carries the built app too. Without Node.js the rest is installed all the same, and
`sparring ui` says what is missing.
"""

import hashlib
import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_STATIC = "src/sparring/web/static"
_STAMP = "sources.sha256"


class BrowserApp(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        frontend, static = Path(self.root, "frontend"), Path(self.root, _STATIC)
        stamp, digest = static / _STAMP, _digest(frontend)
        if not (stamp.is_file() and stamp.read_text() == digest):
            if problem := _build(frontend):
                self.app.display_warning(f"The browser app was not built: {problem}")
                return  # What an older build left would not fit this server.
            stamp.write_text(digest)
        build_data["artifacts"].append(f"/{_STATIC}")


def _digest(frontend: Path) -> str:
    digest = hashlib.sha256()
    files = [*frontend.glob("[!.]*"), *frontend.glob("src/**/*"), *frontend.glob("public/*")]
    for file in sorted(filter(Path.is_file, files)):
        digest.update(file.relative_to(frontend).as_posix().encode() + file.read_bytes())
    return digest.hexdigest()


def _build(frontend: Path) -> str | None:
    """What went wrong, if anything."""
    if (npm := shutil.which("npm")) is None:
        return "Node.js and npm are not installed."
    installed, lock = frontend / "node_modules/.package-lock.json", frontend / "package-lock.json"
    fresh = installed.is_file() and installed.stat().st_mtime >= lock.stat().st_mtime
    for command in [*([] if fresh else [["ci", "--include=dev"]]), ["run", "build"]]:
        done = subprocess.run(
            [npm, *command], cwd=frontend, capture_output=True, text=True, errors="replace"
        )
        if done.returncode:
            return f"npm {' '.join(command)} failed.\n{done.stdout}{done.stderr}"
    return None
