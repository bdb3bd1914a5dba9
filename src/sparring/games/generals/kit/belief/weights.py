"""Storing a record of networks as a versioned `.npz` file of plain arrays."""

import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from sparring.core.errors import SparringError
from sparring.core.files import replacing
from sparring.core.formats import check_version


def _arrays(models: Any) -> dict[str, Any]:
    return {
        f"{model}.{part}": models[model][part]
        for model in models.dtype.names
        for part in models[model].dtype.names
    }


def write_weights(models: Any, path: Path, version: int) -> None:
    with replacing(path) as file:
        np.savez_compressed(file, version=version, **_arrays(models))


def read_weights(path: Path, layout: np.dtype[np.void], version: int) -> Any:
    """Arrays that `layout` does not name are ignored."""
    models = np.zeros(1, layout)[0]
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as stored:
            check_version(path, int(stored["version"]), version)
            for name, array in _arrays(models).items():
                if stored[name].shape != array.shape or not np.isfinite(stored[name]).all():
                    raise ValueError(f"{name} is not {array.shape} finite numbers")
                array[...] = stored[name]
    except (OSError, EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile) as error:
        cause = getattr(error, "strerror", None) or str(error).strip("'.")
        raise SparringError(f"Cannot read the networks from {path}: {cause}.") from None
    return models
