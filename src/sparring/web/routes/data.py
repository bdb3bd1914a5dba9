"""The datasets, models and trainings of the command line. A page names one by its place."""

import contextlib
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from fastapi import APIRouter, Response

from sparring.core.errors import SparringError, UsageError
from sparring.core.outcome import Json
from sparring.core.paths import expanded
from sparring.core.registry import resolve
from sparring.learn.harness import curves
from sparring.web.adapter import DataFiles, Dataset, adapter_class
from sparring.web.menu import installed_games
from sparring.web.settings import RefusalError
from sparring.web.state import ServerState, reply

T = TypeVar("T")


class _Files:
    """The datasets and models, which are opened again once one has changed."""

    def __init__(self, server: ServerState) -> None:
        self._server, self._lock, self.edition = server, threading.Lock(), 0
        self._stamps: list[object] = []
        self._files: DataFiles | None = None
        self.current()

    def current(self) -> tuple[Sequence[Dataset], Sequence[tuple[str, Path]]]:
        settings = self._server.settings
        with self._lock:
            stamps = list(map(_stamp, (*settings.datasets, *settings.models)))
            if stamps != self._stamps:
                self._files, self._stamps = _open(self._server), stamps
                self.edition += 1
            return (self._files.datasets, self._files.models) if self._files else ((), ())


def _stamp(path: Path) -> object:
    with contextlib.suppress(OSError):
        status = expanded(path).stat()
        return status.st_ino, status.st_size, status.st_mtime_ns
    return None


def router_for(server: ServerState) -> APIRouter:
    """Opens the files, and raises `SparringError` for one that cannot be used."""
    router, settings = APIRouter(prefix="/api/data"), server.settings
    files = _Files(server)
    trainings = [expanded(path) for path in settings.trainings]
    for given, path in zip(settings.trainings, trainings, strict=True):
        if not path.exists():
            raise SparringError(f"There is no folder {given}. --training takes a training's --out.")
        if not path.is_dir():
            curves.read(path)
    game = next((name for name, menu in server.menus.items() if menu.adapter.data), None)

    @router.get("")
    def catalogue() -> Response:
        datasets, models = files.current()
        return reply(
            {
                "game": game,
                "edition": files.edition,
                "datasets": [each.to_json() for each in datasets],
                "models": [name for name, _ in models],
                "trainings": list(map(str, settings.trainings)),
            }
        )

    @router.get("/datasets/{index}/samples/{number}")
    def sample(index: int, number: int, model: int | None = None) -> Response:
        datasets, models = files.current()
        file = None if model is None else _nth(models, model, "model")[1]
        return reply(_nth(datasets, index, "dataset").sample(number, file))

    @router.get("/datasets/{index}/audit")
    def check(index: int) -> Response:
        return reply(_nth(files.current()[0], index, "dataset").audit_more())

    @router.get("/trainings/{index}")
    def training(index: int) -> Response:
        return reply(_stages(_nth(trainings, index, "training")))

    return router


def _stages(training: Path) -> list[Json]:
    """The curves in a file; or in a folder, then those of the stages in its subfolders."""
    if not training.is_dir():
        return [{"stage": "", "curves": curves.read(training)}] if training.exists() else []
    files = *training.glob("curves.json"), *sorted(training.glob("*/curves.json"))
    return [
        {"stage": file.parent.name * (file.parent != training), "curves": curves.read(file)}
        for file in files
    ]


def _open(server: ServerState) -> DataFiles:
    """By the first game that has such files. Those on offer go before the others."""
    offered = [type(menu.game) for menu in server.menus.values()]
    for rules in (*offered, *installed_games()):
        if part := adapter_class(rules).data:
            files: DataFiles = resolve(part)(server.settings.datasets, server.settings.models)
            return files
    raise UsageError("No installed game has datasets or models to show.")


def _nth(among: Sequence[T], index: int, kind: str) -> T:
    if not 0 <= index < len(among):
        raise RefusalError(404, f"There is no {kind} {index} on this server.")
    return among[index]
