"""Environments for the packages that we measure against, whose pins may clash with ours."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import msgspec
import platformdirs


def peer_python(requirement: str) -> Path:
    """The Python of an environment that holds `NAME==VERSION`. It is made on first use."""
    venv = platformdirs.user_cache_path("sparring") / "peers" / requirement.replace("==", "-")
    python = venv / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not (venv / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", requirement], check=True)
        (venv / "ready").touch()
    return python


def ask_peer(requirement: str, script: str, task: str, **job: object) -> Any:
    """Run a script of this folder there. It reads the job as JSON, and answers in JSON."""
    command = [peer_python(requirement), Path(__file__).with_name(script), task]
    return json.loads(subprocess.check_output(command, input=msgspec.json.encode(job)))
