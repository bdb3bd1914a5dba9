"""Running the actors' nets on the trainer's device, in batches across all actors."""

import contextlib
import copy
import queue
import secrets
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Listener
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.utils.flop_counter import FlopCounterMode

from sparring.learn.harness.config import autocast
from sparring.learn.harness.exporting import weights_from_onnx
from sparring.learn.play.served import Server, key_of

_WORTH_SERVING = 5e6
"""Operations for one observation. A smaller net runs on a worker in the time of a round trip."""
_WAITING_ACTORS = 256


def is_worth_serving(net: nn.Module, observations: NDArray[Any]) -> bool:
    with torch.no_grad(), FlopCounterMode(display=False) as counter:
        copy.deepcopy(net).cpu().eval()(torch.from_numpy(observations))
    return bool(counter.get_total_flops() >= _WORTH_SERVING * len(observations))


def to_device(observations: Tensor, kind: type[np.generic], device: torch.device) -> Tensor:
    """They are copied as `kind`. Floats then become float32, and integers stay as they are."""
    there = observations.to(torch.from_numpy(np.zeros(0, kind)).dtype).to(device)
    return there.float() if there.is_floating_point() else there


class _Request(NamedTuple):
    key: bytes
    observations: NDArray[Any]
    answer: Future[list[NDArray[Any]] | str]


_Requests: TypeAlias = queue.SimpleQueue[_Request | None]


class InferenceServer:
    """`net` gives the shape of all the models that it serves."""

    def __init__(self, net: nn.Module, device: torch.device, kind: type[np.generic]) -> None:
        self._net, self._device, self._kind = net, device, kind
        self.requests = self.batches = 0

    @contextlib.contextmanager
    def serving(self, models: Iterable[bytes]) -> Iterator[Server]:
        """Meanwhile the caller must leave the device alone."""
        nets = {key_of(model): self._loaded(model) for model in set(models)}
        requests, secret = _Requests(), secrets.token_bytes(32)
        with Listener(backlog=_WAITING_ACTORS, authkey=secret) as listener:
            stopping = threading.Event()
            threads = [
                _started(_accept, listener, requests, stopping),
                _started(self._run, nets, requests),
            ]
            try:
                yield Server(str(listener.address), secret, self._kind)
            finally:
                stopping.set()
                requests.put(None)
                Client(listener.address).close()  # It ends the wait for the next actor.
                for thread in threads:
                    thread.join()

    def _loaded(self, model: bytes) -> nn.Module:
        net = copy.deepcopy(self._net).to(self._device).eval()
        net.load_state_dict(weights_from_onnx(model), strict=False)
        return net

    def _run(self, nets: dict[bytes, nn.Module], requests: _Requests) -> None:
        """Requests pile up while the device works, so the busier it is, the larger its batches."""
        waiting: list[_Request | None] = []
        while None not in waiting:
            waiting = [requests.get(), *(requests.get() for _ in range(requests.qsize()))]
            groups = defaultdict(list)
            for each in filter(None, waiting):
                groups[each.key, each.observations.shape[1:]].append(each)
            for (key, _), group in groups.items():
                self._answer(nets[key], group)

    def _answer(self, net: nn.Module, group: list[_Request]) -> None:
        self.requests, self.batches = self.requests + len(group), self.batches + 1
        batch = torch.from_numpy(np.concatenate([each.observations for each in group]))
        ends = np.cumsum([len(each.observations) for each in group])[:-1]
        answers: Iterable[list[NDArray[Any]] | str]
        try:
            with torch.inference_mode(), autocast(self._device):
                outputs = net(to_device(batch, self._kind, self._device))
            parts = [np.split(each.cpu().float().numpy(), ends) for each in outputs]
            answers = map(list, zip(*parts, strict=True))
        except Exception as error:  # Such as a lack of memory. No actor may be left waiting.
            answers = [f"The net failed on {self._device}: {error}"] * len(group)
        for request, answer in zip(group, answers, strict=True):
            request.answer.set_result(answer)


def _started(work: Any, *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, name="inference", daemon=True)
    thread.start()
    return thread


def _accept(listener: Listener, requests: _Requests, stopping: threading.Event) -> None:
    while not stopping.is_set():
        with contextlib.suppress(AuthenticationError, EOFError, OSError):
            _started(_relay, listener.accept(), requests, stopping)


def _relay(connection: Any, requests: _Requests, stopping: threading.Event) -> None:
    with connection, contextlib.suppress(EOFError, OSError):
        while (received := connection.recv()) and not stopping.is_set():
            requests.put(request := _Request(received[0], received[1], Future()))
            connection.send(request.answer.result())
