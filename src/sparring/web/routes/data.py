"""The datasets, models and trainings of the command line. A page names one by its place."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from fastapi import APIRouter, Response

from sparring.core.errors import SparringError, UsageError
from sparring.core.registry import resolve
from sparring.learn.harness import curves
from sparring.web.adapter import DataFiles, Dataset, adapter_class
from sparring.web.menu import installed_games
from sparring.web.settings import RefusalError
from sparring.web.state import ServerState, reply

T = TypeVar("T")


def router_for(server: ServerState) -> APIRouter:
    """Opens the files, and raises `SparringError` for one that cannot be used."""
    router, settings = APIRouter(prefix="/api/data"), server.settings
    datasets: Sequence[Dataset] = ()
    models: Sequence[tuple[str, Path]] = ()
    if settings.datasets or settings.models:
        files = _open(server)
        datasets, models = files.datasets, files.models
    trainings = [path.expanduser() for path in settings.trainings]
    for given, path in zip(settings.trainings, trainings, strict=True):
        if not path.exists():
            raise SparringError(f"There is no folder {given}. --training takes a training's --out.")
        if not path.is_dir():
            _curves(path)
    game = next((name for name, menu in server.menus.items() if menu.adapter.data), None)

    @router.get("")
    def catalogue() -> Response:
        return reply(
            {
                "game": game,
                "datasets": [each.to_json() for each in datasets],
                "models": [name for name, _ in models],
                "trainings": list(map(str, settings.trainings)),
            }
        )

    @router.get("/datasets/{index}/samples/{number}")
    def sample(index: int, number: int, model: int | None = None) -> Response:
        file = None if model is None else _nth(models, model, "model")[1]
        return reply(_nth(datasets, index, "dataset").sample(number, file))

    @router.get("/datasets/{index}/audit")
    def check(index: int) -> Response:
        return reply(_nth(datasets, index, "dataset").audit_more())

    @router.get("/trainings/{index}")
    def training(index: int) -> Response:
        path = _nth(trainings, index, "training")
        return reply(_curves(path))

    return router


def _curves(training: Path) -> curves.Curves | None:
    """Of a training's folder or file. None if it has written none yet."""
    file = training / "curves.json" if training.is_dir() else training
    return curves.read(file) if file.exists() else None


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
