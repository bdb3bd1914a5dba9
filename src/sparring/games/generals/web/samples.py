"""Datasets, models and trainings, as the Data page shows them."""

import threading
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sparring.arena.bots.overlays import read_overlay
from sparring.core.errors import SparringError
from sparring.core.outcome import Json
from sparring.games.generals.game import Generals
from sparring.games.generals.learn import policy
from sparring.games.generals.learn.datasets import audit
from sparring.games.generals.learn.datasets.dataset import Dataset, Sample
from sparring.games.generals.learn.datasets.games import sampled
from sparring.games.generals.learn.features.names import first_scalar
from sparring.games.generals.learn.shipped import locate
from sparring.games.generals.web import frames

_SHIPPED = "neural", "resnet", "mlp"
_LISTED = 1000
_SLICE = 0.5
"""Seconds of checking for each request, so that it stops when the page goes."""


class DataFiles:
    def __init__(self, datasets: Sequence[Path], models: Sequence[Path]) -> None:
        """The user's models, which are checked, come before ours."""
        self.datasets = list(map(Samples, datasets))
        for path in models:
            policy.check_predicts(path)
        ours = [(name, locate(name)) for name in _SHIPPED if datasets or models]
        self.models = [(str(path), path) for path in models]
        self.models += [(name, path) for name, path in ours if path.is_file()]


class Samples:
    """Any thread may use it."""

    def __init__(self, path: Path) -> None:
        self._dataset = dataset = Dataset(path)
        self._name, self._games = str(path), len(dataset.games())
        self._firsts = np.cumsum([0] + [dataset.stored(game)[0].moves for game in dataset.games()])
        self._lock, self._checking = threading.Lock(), audit.check(dataset)
        self._checked = self._count = 0
        self._invalid: list[int] = []
        self.sample(0, None)  # Compiling later would make the games stutter.

    def to_json(self) -> Json:
        size = len(self._dataset)
        return {"name": self._name, "game": Generals.name, "games": self._games, "samples": size}

    def sample(self, number: int, model: Path | None) -> Json:
        sample = self._dataset.sample(number)
        own = self._numbers(sample.game, sample.player)
        place = int(np.searchsorted(own, number))
        return {
            **{key: getattr(sample, key) for key in ("game", "id", "split", "player", "turn")},
            "number": number,
            "name": self._dataset.stored(sample.game)[0].names[sample.player],
            "outcome": sample.outcome,
            "move": sample.move,
            "valid": sample.valid,
            "frame": frames.frame(sample.view, [sample.move]),
            "width": sample.view.width,
            "height": sample.view.height,
            "planes": _planes(sample),
            "earlier": int(own[place - 1]) if place else None,
            "later": int(own[place + 1]) if place + 1 < len(own) else None,
            **self._prediction(number, model),
        }

    def audit_more(self) -> Json:
        """Check some more games, and say what has been found so far."""
        with self._lock:
            deadline = time.monotonic() + _SLICE
            while self._checked < self._games and time.monotonic() < deadline:
                _, invalid = next(self._checking)
                if invalid and len(self._invalid) < _LISTED:
                    self._invalid += self._invalid_in(self._checked)
                self._checked += 1
                self._count += invalid
            share = self._checked / self._games
            return {"checked": share, "count": self._count, "invalid": self._invalid[:_LISTED]}

    def _prediction(self, number: int, model: Path | None) -> dict[str, Json]:
        try:
            overlay = model and policy.predict(model, self._dataset, number)
        except SparringError as error:
            return {"prediction": None, "problem": str(error)}
        return {"prediction": read_overlay(Generals(), lambda: overlay), "problem": None}

    def _numbers(self, game: int, player: int) -> np.ndarray:
        """Of one player's samples, in order of time."""
        stored, actions = self._dataset.stored(game)
        players = np.nonzero(sampled(actions, stored.selected, False))[1]
        numbers: np.ndarray = self._firsts[game] + np.flatnonzero(players == player)
        return numbers

    def _invalid_in(self, game: int) -> list[int]:
        found = []
        for player in np.flatnonzero(self._dataset.stored(game)[0].selected).tolist():
            if len(numbers := self._numbers(game, player)):
                moves = self._dataset.trajectory(game, player, "basic")
                found += numbers[~moves.mask[np.arange(len(numbers)), moves.action]].tolist()
        return sorted(found)


def _planes(sample: Sample) -> list[Json]:
    planes, scalars = [], first_scalar(sample.plane_names)
    for index, (name, plane) in enumerate(zip(sample.plane_names, sample.planes, strict=True)):
        values = plane.astype(np.float64).round(3).ravel()
        values = values[:1] if (values == values[0]).all() else values
        planes.append({"name": name, "values": values.tolist(), "scalar": index >= scalars})
    return planes
