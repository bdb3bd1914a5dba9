"""Whether a tuning run goes on from a file, or takes its place."""

from pathlib import Path

from sparring.arena.tuning.state import Settings
from sparring.arena.tuning.tuner import Tuner
from sparring.core.outputs import Outputs


def tuner_at(path: Path, settings: Settings, outputs: Outputs) -> Tuner:
    """The file is left as it is until the run begins."""
    new = Tuner(settings)  # A slip in the settings must not pass for another run.
    if outputs.claim(path, lambda old: Tuner(settings, old).state):
        return Tuner(settings, path, force=outputs.force)
    new.path = path
    return new
