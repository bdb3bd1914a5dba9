"""The files of a run's folder, and whether a run may write them."""

from collections.abc import Callable, Mapping
from pathlib import Path

from sparring.core.errors import UsageError
from sparring.core.files import make_folder, replacing
from sparring.core.outputs import IsOwn, Outputs, has_near_start, holds, is_plot
from sparring.learn.harness import checkpoint, curves
from sparring.learn.harness.config import RunConfig
from sparring.learn.play.runtime import Model

MODEL, CARD = "model.onnx", "card.md"


def claim(
    run_config: RunConfig, kind: str, resume: Callable[[Path], object], files: Mapping[str, bytes]
) -> bool:
    """True if the run goes on. `resume` loads the checkpoint, or raises if it is another run's."""
    folder, outputs = run_config.out, Outputs(run_config.force, run_config.inputs)

    def resumes(path: Path) -> bool:
        resume(path)
        return True

    def beside_checkpoint(is_own: IsOwn) -> IsOwn:
        def check(path: Path) -> object:
            if not resumed:
                raise UsageError(f"{path} exists, with no checkpoint. Name a new folder.")
            return is_own(path)

        return check

    found = checkpoint.find(folder)
    if found and not found.stat().st_size and not run_config.force:
        resume(found)  # Empty after a power cut: its error names the way on.
    resumed = found is not None and outputs.claim(found, resumes)
    others: dict[str, IsOwn] = {
        MODEL: lambda path: Model(path).info.kind == kind,
        CARD: has_near_start(f"# {kind}\n".encode()),
        "curves.json": lambda path: curves.read(path).kind == kind,
        "curves.png": is_plot,
        checkpoint.PREVIOUS: lambda _: True,
    }
    for name, is_own in others.items():
        outputs.claim(folder / name, beside_checkpoint(is_own))
    copies = {folder / name: content for name, content in files.items()}
    missing = [path for path in copies if not (path.is_file() and holds(copies[path])(path))]
    for path in missing:
        outputs.claim_in(path.parent, path.name, lambda _: False)
    for path in missing:
        make_folder(path.parent)
        with replacing(path) as file:
            file.write(copies[path])
    if not resumed:  # Or a run that is stopped early would leave another's model as its own.
        for path in (folder / name for name in (checkpoint.LATEST, *others)):
            if path.is_file() and not path.is_symlink():
                path.unlink()
    return resumed
