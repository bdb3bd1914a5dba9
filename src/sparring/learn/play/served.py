"""An actor's side of the trainer's `InferenceServer`. It needs no PyTorch."""

import contextlib
import functools
import hashlib
from collections.abc import Callable, Iterator
from multiprocessing.connection import Client
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparring.core.errors import SparringError
from sparring.learn.play.runtime import Net


def key_of(model: bytes) -> bytes:
    return hashlib.blake2b(model, digest_size=16).digest()


class Server(NamedTuple):
    """Where it listens: a socket file or a pipe, which no other machine can reach."""

    address: str
    secret: bytes
    observation_type: type[np.generic]

    @contextlib.contextmanager
    def connected(self) -> Iterator[Callable[[bytes], Net]]:
        """Gives the function from a model to its net on the server."""
        with Client(self.address, authkey=self.secret) as connection:

            def ask(key: bytes, observations: NDArray[Any]) -> list[NDArray[Any]]:
                connection.send((key, observations.astype(self.observation_type, copy=False)))
                answer: list[NDArray[Any]] | str = connection.recv()
                if isinstance(answer, str):
                    raise SparringError(answer)
                return answer

            yield lambda model: functools.partial(ask, key_of(model))
