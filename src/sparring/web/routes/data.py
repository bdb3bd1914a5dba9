"""The datasets, models and trainings of the command line. A page picks one by its place."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from fastapi import APIRouter, Response

from sparring.core.errors import SparringError
from sparring.games.generals.learn import curves
from sparring.web.hub import reply
from sparring.web.settings import RefusalError, Settings

T = TypeVar("T")


def router_for(settings: Settings) -> APIRouter:
    """Opens the files, and raises `SparringError` for one that cannot be used."""
    router = APIRouter(prefix="/api/data")
    datasets, models = [], []
    if settings.datasets or settings.models:
        from sparring.games.generals.web import samples

        datasets = list(map(samples.Samples, settings.datasets))
        models = samples.models(list(settings.models))
    trainings = list(map(_curves_file, settings.trainings))

    @router.get("")
    def catalogue() -> Response:
        return reply(
            {
                "datasets": [each.to_json() for each in datasets],
                "models": [name for name, _ in models],
                "trainings": list(map(str, settings.trainings)),
            }
        )

    @router.get("/datasets/{index}/samples/{number}")
    def sample(index: int, number: int, model: int | None = None) -> Response:
        file = None if model is None else _pick(models, model, "model")[1]
        return reply(_pick(datasets, index, "dataset").sample(number, file))

    @router.get("/datasets/{index}/audit")
    def check(index: int) -> Response:
        return reply(_pick(datasets, index, "dataset").check_on())

    @router.get("/trainings/{index}")
    def training(index: int) -> Response:
        file = _pick(trainings, index, "training")
        return reply(curves.read(file) if file.exists() else None)

    return router


def _curves_file(given: Path) -> Path:
    """A run that has only just begun has written none yet."""
    path = given.expanduser()
    if path.is_dir():
        return path / "curves.json"
    if not path.exists():
        raise SparringError(f"There is no folder {given}. --training takes a training's --out.")
    curves.read(path)
    return path


def _pick(among: Sequence[T], index: int, kind: str) -> T:
    if not 0 <= index < len(among):
        raise RefusalError(404, f"There is no {kind} {index} on this server.")
    return among[index]
