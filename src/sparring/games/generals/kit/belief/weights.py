"""Storing a record of networks as a versioned `.npz` file of plain arrays."""

import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from sparring.core.errors import SparringError
from sparring.core.files import replacing
from sparring.core.formats import check_version

Arrays: TypeAlias = dict[str, Any]
"""By `network.part`."""


def _arrays(models: Any) -> Arrays:
    return {
        f"{model}.{part}": models[model][part]
        for model in models.dtype.names
        for part in models[model].dtype.names
    }


def write_weights(models: Any, path: Path, version: int) -> None:
    with replacing(path) as file:
        np.savez_compressed(file, version=version, **_arrays(models))


def read_weights(
    path: Path, layout: np.dtype[np.void], version: int, from_version_1: Callable[[Arrays], None]
) -> Any:
    """Arrays that `layout` does not name are ignored."""
    models = np.zeros(1, layout)[0]
    wanted = _arrays(models)
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            check_version(path, found := int(archive["version"]), version)
            stored = {name: archive[name] for name in wanted}
        if found == 1:
            from_version_1(stored)
        for name, array in wanted.items():
            if stored[name].shape != array.shape or not np.isfinite(stored[name]).all():
                raise ValueError(f"{name} is not {array.shape} finite numbers")
            array[...] = stored[name]
    except (OSError, EOFError, LookupError, TypeError, ValueError, zipfile.BadZipFile) as error:
        cause = getattr(error, "strerror", None) or str(error).strip("'.")
        raise SparringError(f"Cannot read the networks from {path}: {cause}.") from None
    return models


def add_inputs(arrays: Arrays, net: str, added: Mapping[int, int], limit: float) -> None:
    """Before each index of `added`, so many inputs that change nothing until they are trained."""
    places = np.repeat(list(added), list(added.values()))
    for part, value in (("low", -limit), ("high", limit), ("weights1", 0)):
        arrays[f"{net}.{part}"] = np.insert(arrays[f"{net}.{part}"], places, value, axis=-1)


def add_units(arrays: Arrays, net: str, first: int, second: int) -> None:
    """Widen the hidden layers, with units that nothing listens to until they are trained."""
    rng = np.random.default_rng(0)
    for layer, units in ((1, first), (2, second)):
        incoming, outgoing = f"{net}.weights{layer}", f"{net}.weights{layer + 1}"
        had, inputs = arrays[incoming].shape
        fresh = rng.normal(0, inputs**-0.5, (units - had, inputs))
        arrays[incoming] = np.vstack([arrays[incoming], fresh])
        arrays[f"{net}.biases{layer}"] = np.pad(arrays[f"{net}.biases{layer}"], (0, units - had))
        arrays[outgoing] = np.pad(arrays[outgoing], ((0, 0), (0, units - had)))
