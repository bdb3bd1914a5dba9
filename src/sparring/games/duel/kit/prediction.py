"""Predicting the shots that the bot knows of."""

import math
from collections.abc import Sequence

import numpy as np

from sparring.core.kernels import kernel
from sparring.games.duel.engine import body
from sparring.games.duel.engine.flight import BARRIER, SHOT, barrier_row, centre, shot_row
from sparring.games.duel.engine.geometry import Records, between, dot, get, length, minus, put
from sparring.games.duel.kit.dodge.grid import Array, Paths, new_paths
from sparring.games.duel.messages import Fired, Placed

_RAY_SECONDS = 0.04
"""The seconds of one ray, along a path that curves."""
_RIM = 0.01
"""A ray must pass this far inside a barrier's rim, which covers what the rays cut off a curve."""


class Predictor:
    def __init__(self) -> None:
        self._rows: dict[int, bytes] = {}
        self.shots: list[Fired] = []
        self.stops = np.empty(0)
        """For each shot, when a barrier will stop it, or infinity."""

    def paths(self, shots: Sequence[Fired], barriers: Sequence[Placed], edges: Array) -> Paths:
        """Where each shot is at the times `edges`. One that a barrier will stop ends there."""
        old = self._rows
        self._rows = {
            shot.id: old.get(shot.id) or np.array(shot_row(shot), SHOT).tobytes() for shot in shots
        }
        rows = np.frombuffer(b"".join(self._rows.values()), SHOT)
        self.shots, self.stops = list(shots), np.full(len(shots), math.inf)
        if barriers:
            _cast(rows, np.array(list(map(barrier_row, barriers)), BARRIER), self.stops)
        paths = new_paths(len(shots), len(edges) - 1)
        _sample(rows, self.stops, edges, paths)
        return paths


@kernel
def _cast(shots: Records, barriers: Records, stops: Array) -> None:
    for index in range(len(shots)):
        shot = shots[index]
        time, end = shot.born, shot.born + shot.life
        straight = not shot.turns and get(shot.acceleration) == (0.0, 0.0, 0.0)
        while time < end and stops[index] == math.inf:
            later = end if straight else min(time + _RAY_SECONDS, end)
            a, b = centre(shot, time), centre(shot, later)
            for barrier in barriers:
                middle, normal = get(barrier.position), get(barrier.normal)
                before, after = dot(minus(a, middle), normal), dot(minus(b, middle), normal)
                if before * after <= 0 and before != after:
                    share = before / (before - after)
                    when = time + share * (later - time)
                    within = length(minus(between(a, b, share), middle)) < barrier.radius - _RIM
                    if within and barrier.born <= when < barrier.until - _RAY_SECONDS:
                        stops[index] = min(stops[index], when)
            time = later


@kernel
def _sample(shots: Records, stops: Array, edges: Array, paths: Paths) -> None:
    for index in range(len(shots)):
        shot = shots[index]
        end = shot.born + shot.life
        gone = min(end + (body.BLAST_SECONDS if shot.blast else 0.0), stops[index])
        put(paths.spans[index], get(shot.span))
        paths.damages[index] = shot.damage
        for edge in range(len(edges)):
            time = min(edges[edge], gone)
            front = centre(shot, time)
            put(paths.fronts[index, edge], front)
            put(paths.backs[index, edge], centre(shot, time - shot.trail) if shot.trail else front)
            if edge:
                flying = edges[edge - 1] <= gone and edges[edge] >= shot.born
                bursts = shot.blast > 0 and time >= end
                if bursts and edges[edge - 1] < end:  # The burst is where it ends, not on the way.
                    put(paths.backs[index, edge - 1], front)
                radius = shot.blast if bursts else shot.radius
                paths.radii[index, edge - 1] = radius if flying else -1
