"""Lets Numba in a sandbox load the kernels that were compiled outside it."""

from pathlib import Path
from typing import Any

from numba.core.caching import InTreeCacheLocator

from sparring.arena.sandbox import mounts


class ReadOnlyLocator(InTreeCacheLocator):  # type: ignore[misc]
    """For Sparring's kernels, which can do without saving. Numba's own need a folder to write."""

    def __init__(self, function: Any, file: str) -> None:
        super().__init__(function, file)
        elsewhere = mounts.KERNELS / mounts.kernel_folder(Path(file).parent)
        self._folder = str(elsewhere) if elsewhere.is_dir() else super().get_cache_path()

    @classmethod
    def from_function(cls, function: Any, file: str) -> Any:
        is_ours = function.__module__.startswith("sparring.")
        return super().from_function(function, file) if is_ours else None

    def get_cache_path(self) -> str:
        return self._folder

    def ensure_cache_path(self) -> None:
        pass
