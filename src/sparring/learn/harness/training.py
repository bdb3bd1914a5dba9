"""The loop around a trainer's algorithm.

with Training(run_config, ModelInfo(kind="resnet"), net, optimizer, settings={"width": 32}) as run:
    for _ in run.steps():
        loss = ...
        run.descend(loss)
        run.log(loss=loss)
        if run.due(10):
            run.record(val_loss=...)
    run.export(...)
"""

import contextlib
import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, Self

import msgspec
import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from sparring.arena.ratings.estimates import Estimate
from sparring.core.errors import SparringError, UsageError
from sparring.core.files import replacing
from sparring.core.text import counted
from sparring.learn.harness import card, checkpoint, curves, descent, exporting, folder
from sparring.learn.harness.checkpoint import Header, prefixed, section
from sparring.learn.harness.config import RunConfig, Trained, autocast
from sparring.learn.harness.curves import Curves
from sparring.learn.harness.inputs import Input, TrackedBots, check
from sparring.learn.harness.logger import Logger
from sparring.learn.harness.process import cpu_clock, deferred_interrupt, run_lock
from sparring.learn.play.runtime import UNRECORDED, ModelInfo

SAVE_SECONDS = 30.0
_AVERAGE = "others/average"
_POINTS = 100  # Of a logged figure, in a whole run.
_PICTURES = 5


class Training:
    """A run in its folder. Entering it goes on from the checkpoint there, if there is one.

    `settings`, `inputs` and the files of `bots` cannot change as a run goes on. A checkpoint that
    records no inputs has only a name or a count for them among its settings, which must equal
    `hints`. The modules of `others`, `rng`, PyTorch's generator, `notes` (JSON) and `arrays`
    (tensors) are all part of the checkpoint. `files` are copied into the folder, by their paths.
    """

    def __init__(
        self,
        run_config: RunConfig,
        info: ModelInfo,
        net: nn.Module,
        optimizer: Optimizer,
        *,
        settings: Mapping[str, Any] | None = None,
        inputs: Mapping[str, Input] | None = None,
        bots: TrackedBots | None = None,
        hints: Mapping[str, Any] | None = None,
        default_steps: int = 1000,
        others: Mapping[str, nn.Module] | None = None,
        files: Mapping[str, bytes] | None = None,
        schedule: Callable[[float], float] = descent.schedule,
    ) -> None:
        self.run_config, self.net, self.optimizer = run_config, net, optimizer
        self.device = run_config.open_device()
        self.rng = np.random.default_rng(run_config.seed)
        self.arrays: dict[str, Tensor] = {}
        self._modules = {"net": net} | {f"others/{k}": v for k, v in (others or {}).items()}
        self._schedule, self._rates = schedule, [group["lr"] for group in optimizer.param_groups]
        self._steps = run_config.steps or (math.inf if run_config.minutes else default_steps)
        stored = msgspec.json.encode({**(settings or {}), "seed": run_config.seed})
        self._header = Header(
            settings=msgspec.json.decode(stored),
            curves=Curves(kind=info.kind),
            inputs=dict(inputs or {}),
            info=info,
        )
        self.info, self._bots, self._hints = info, bots, dict(hints or {})
        self._files = files or {}
        self._logged: dict[str, list[float]] = {}
        self._saved_step: int | None = None
        self._before = 0.0

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            stack.enter_context(run_lock(self.run_config.out))
            for module in self._modules.values():
                module.to(self.device)
            resumed = folder.claim(self.run_config, self.info.kind, self._resume, self._files)
            self._began = time.monotonic() - self._header.curves.seconds
            self._cpu_began = cpu_clock() - self._header.cpu_seconds
            self._header.curves.progress = self._spent(self.step)
            if self.progress < 1 and self.run_config.command not in ("", *self._header.commands):
                self._header.commands.append(self.run_config.command)
            self._logger = Logger(self.run_config.out, self._header.curves)
            stack.callback(self._logger.close)
            if self.progress == 1:
                self.note(f"The run is done, at step {self.step:,}. Raise its budget to go on.")
            elif resumed:
                self.note(f"Going on from step {self.step:,}, on {self.device}.")
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @property
    def seed(self) -> int:
        return self.run_config.seed

    @property
    def step(self) -> int:
        """Steps begun so far, with those before it was resumed: 1 within the first."""
        return self._header.curves.step

    @property
    def progress(self) -> float:
        """The share of the budget that is spent, with the present step: 1 within the last."""
        return self._header.curves.progress

    @property
    def notes(self) -> dict[str, Any]:
        return self._header.notes

    @property
    def unrecorded_steps(self) -> int:
        """Those taken before its checkpoint said what it learned from."""
        return self._header.unrecorded_steps

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    @property
    def cpu_seconds(self) -> float:
        return max(cpu_clock() - self._cpu_began, self._header.cpu_seconds)

    def charge(self, seconds: float) -> None:
        """Add CPU time that was spent on another machine."""
        self._cpu_began -= seconds

    def steps(self) -> Iterator[int]:
        """Counts from 0 until the budget is spent, sets the learning rate, and saves as it goes."""
        history, saved_at = self._header.curves, time.monotonic()
        with deferred_interrupt(lambda: self.note("Stopping after this step.")) as pressed:
            while self.progress < 1:
                history.step += 1
                self._before, history.progress = self.progress, self._spent(self.step)
                share = self._schedule((self._before + self.progress) / 2)
                for group, rate in zip(self.optimizer.param_groups, self._rates, strict=True):
                    group["lr"] = rate * share
                yield self.step - 1
                if self.due(_POINTS):
                    self._logger.record({name: fmean(each) for name, each in self._logged.items()})
                    self._logged.clear()
                self._logger.show()
                ends = pressed.is_set() or self.progress == 1
                if ends or self.due(_PICTURES) or time.monotonic() >= saved_at + SAVE_SECONDS:
                    self.save()
                    self._logger.write(picture=ends or (self.due(_PICTURES) and self._is_long()))
                    saved_at = time.monotonic()
                if pressed.is_set():
                    stop = KeyboardInterrupt()
                    stop.add_note(f"Saved at step {self.step:,}. The same command goes on.")
                    raise stop

    def _is_long(self) -> bool:
        return self._header.curves.seconds > SAVE_SECONDS

    def _spent(self, step: int) -> float:
        minutes = self.run_config.minutes or math.inf
        return min(1.0, max(step / self._steps, self.seconds / 60 / minutes))

    def due(self, times: int) -> bool:
        """True in `times` evenly spaced steps of a run, of which its last step is one."""
        return int(self.progress * times + 1e-9) > int(self._before * times + 1e-9)

    def autocast(self) -> contextlib.AbstractContextManager[Any]:
        return autocast(self.device)

    def descend(self, loss: Tensor, clip: float = 1.0) -> None:
        try:
            self.log(gradient=descent.descend(self.optimizer, loss, clip))
        except descent.DivergedError as error:
            raise self._diverged(str(error)) from None

    def _diverged(self, what: str) -> SparringError:
        kept = "No checkpoint had been saved."
        if self._saved_step is not None:
            kept = f"The checkpoint of step {self._saved_step:,} is kept."
        return descent.DivergedError(
            f"{what.removesuffix('.')} in step {self.step:,}. {kept} Try a lower --rate."
        )

    def log(self, **figures: Tensor | float) -> None:
        """Figures of every step. Their curves show the mean over each hundredth of the run."""
        for name, value in figures.items():
            number = value.item() if isinstance(value, Tensor) else value
            self._logged.setdefault(name, []).append(number)

    def record(self, **figures: float) -> None:
        """Figures that are measured now and then. Each is a point of its curve."""
        self._logger.record({name: float(value) for name, value in figures.items()})

    def record_interval(self, name: str, estimate: Estimate) -> None:
        """The picture shows it as a band."""
        ends = {f"{name}{curves.LOW}": estimate.low, f"{name}{curves.HIGH}": estimate.high}
        self.record(**{name: estimate.value}, **ends)

    def note(self, text: str) -> None:
        self._logger.note(text)

    def save(self) -> None:
        tensors = {"generator": torch.get_rng_state()}
        for name, module in self._modules.items():
            tensors |= prefixed(name, module.state_dict())
        if not all(each.isfinite().all() for each in tensors.values()):
            raise self._diverged("The weights turned NaN.")
        for index, state in self.optimizer.state_dict()["state"].items():
            tensors |= prefixed(f"optimizer/{index}", state)
        tensors |= prefixed("arrays", self.arrays)
        header = self._header
        header.curves.seconds = self.seconds
        header.cpu_seconds, header.rng = self.cpu_seconds, dict(self.rng.bit_generator.state)
        header.bot_files = self._bots.files() if self._bots else {}
        checkpoint.save(self.run_config.out, header, tensors)
        self._saved_step = self.step

    def _resume(self, path: Path) -> None:
        header, tensors = checkpoint.load(path)
        was = {"kind": header.curves.kind, **header.settings}
        now = {"kind": self._header.curves.kind, **self._header.settings}
        if header.inputs is None:
            now |= self._hints
        for name in was | now:
            if was.get(name) != now.get(name):
                raise UsageError(
                    f"{self.run_config.out} holds a run with {name} {was.get(name)}, not "
                    f"{now.get(name)}. Give the same settings to go on, or name a new folder."
                )
        if header.inputs is None:
            header.settings, header.inputs = self._header.settings, self._header.inputs
            header.unrecorded_steps = header.curves.step if header.inputs else 0
        else:
            check(self.run_config.out, header.inputs, self._header.inputs or {})
        header.info = self.info
        if self._bots:
            self._bots.restore(header.bot_files)
        try:
            for name, module in self._modules.items():
                if name != _AVERAGE or section(name, tensors):  # A run may take up averaging.
                    module.load_state_dict(section(name, tensors))
        except RuntimeError:
            raise SparringError(f"{path} holds a net of another shape than this one.") from None
        state = self.optimizer.state_dict()
        for name, value in section("optimizer", tensors).items():
            index, _, key = name.partition("/")
            state["state"].setdefault(int(index), {})[key] = value
        self.optimizer.load_state_dict(state)
        torch.set_rng_state(tensors["generator"])
        self.rng.bit_generator.state = header.rng
        self.arrays = section("arrays", tensors)
        self._header, self._saved_step = header, header.curves.step

    def export(
        self,
        module: nn.Module,
        *,
        inputs: Mapping[str, Tensor],
        outputs: Sequence[str],
        dynamic: exporting.Axes | None = None,
        samples: int,
        data: str,
        figures: Mapping[str, float | str] | None = None,
    ) -> Trained:
        """Write `model.onnx` and its card. `data` says what it learned from, with the credit."""
        facts = self.info.facts | ({UNRECORDED: True} if self.unrecorded_steps else {})
        info = msgspec.structs.replace(self.info, facts=facts)
        if steps := self.unrecorded_steps:
            data += f" What it learned from in its first {counted(steps, 'step')} is not on record."
        path = self.run_config.out / folder.MODEL
        model = exporting.to_onnx(module, info, inputs, outputs, dynamic)
        with replacing(path) as file:
            file.write(model)
        card.write(
            path.with_name(folder.CARD),
            info,
            self._header,
            weights=sum(each.numel() for each in module.parameters()),
            device=self.device.type,
            data=data,
            figures=figures or {},
        )
        return Trained(path, self.step, samples, self._header.curves.seconds)
