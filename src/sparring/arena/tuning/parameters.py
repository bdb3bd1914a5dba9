"""The numeric options of a bot: finding them, choosing among them, and writing them as a BOT."""

import inspect
import math
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from pydantic import Field
from pydantic.fields import FieldInfo

from sparring.arena.bots.players import options_class, parameter_types
from sparring.arena.bots.scripts import load_script
from sparring.arena.bots.specs import BotSpec
from sparring.arena.faults import cannot_start, explain
from sparring.core.errors import UsageError, unknown
from sparring.core.registry import bot_class, game_class

_STEPS = 10_000
"""A float is rounded to about this many values across its range."""


class Parameter(msgspec.Struct, frozen=True):
    """One numeric option. Its bounds are inclusive."""

    name: str
    start: float
    low: float | None = None
    high: float | None = None
    whole: bool = False

    @property
    def span(self) -> float:
        """Its range. Without both bounds, the size of its starting value stands in."""
        if self.low is not None and self.high is not None:
            return self.high - self.low
        return max(2 * abs(self.start) or 1.0, 4.0 * self.whole)

    def at(self, offset: float) -> float:
        """The value `offset` spans from the start. Bounds reflect, so no direction is flat."""
        value = self.start + offset * self.span
        if self.low is not None and self.high is not None:
            return self.high - abs((value - self.low) % (2 * self.span) - self.span)
        if self.low is not None:
            return self.low + abs(value - self.low)
        return value if self.high is None else self.high - abs(self.high - value)

    def rounded(self, value: float) -> float:
        if self.whole:
            return round(value)
        value = round(value, math.ceil(math.log10(_STEPS / self.span)))
        value = value if self.low is None else max(value, self.low)
        return value if self.high is None else min(value, self.high)


def find_parameters(game: str, spec: BotSpec) -> list[Parameter]:
    """Every option that is a number with room to move. This runs the file of a Python bot."""
    if spec.kind not in ("built-in", "python"):
        raise UsageError(f"{spec.name} has no options. Tune a built-in bot or a Python file.")
    rules = game_class(game)
    source = bot_class(rules, spec.target) if spec.kind == "built-in" else _load(spec)
    values: Mapping[str, Any]
    if schema := options_class(source):
        fields = schema.model_fields
        values = dict(schema.parse(spec.options, spec.name))
    else:
        fields = _keyword_fields(source)
        values = {name: spec.options.get(name, field.default) for name, field in fields.items()}
    parameters = [
        _parameter(name, field, values[name])
        for name, field in fields.items()
        if field.annotation in (int, float) and isinstance(values[name], int | float | str)
    ]
    return [parameter for parameter in parameters if parameter.span > 0]


def choose(
    parameters: Sequence[Parameter], only: Sequence[str], without: Sequence[str]
) -> list[Parameter]:
    """Those named in `only`, or else the floats; less those named in `without`."""
    names = [parameter.name for parameter in parameters]
    for name in (*only, *without):
        if name not in names:
            raise unknown("numeric option", name, names)
    wanted = only or [parameter.name for parameter in parameters if not parameter.whole]
    if chosen := [
        parameter
        for parameter in parameters
        if parameter.name in wanted and parameter.name not in without
    ]:
        return chosen
    hint = (
        f"Name some with --only: {', '.join(names)}."
        if names
        else "The bot has no numeric options."
    )
    raise UsageError(f"There is nothing to tune. {hint}")


def bot_with(spec: BotSpec, values: Mapping[str, float]) -> str:
    """The BOT as it was typed, with these options set."""
    typed = dict(spec.options)
    if spec.path and spec.kind == "built-in" and spec.text.partition(":")[0] != spec.target:
        del typed["file"]  # It is the BOT itself.
    head = spec.text.removesuffix(":")
    if typed:
        first = next(iter(typed))
        cuts = (at for at, letter in enumerate(head) if letter == ":")
        head = next(head[:at] for at in cuts if head[at + 1 :].partition("=")[0].strip() == first)
    return f"{head}:" + ",".join(f"{key}={value}" for key, value in {**typed, **values}.items())


def _load(spec: BotSpec) -> Any:
    try:
        return load_script(spec)
    except UsageError:
        raise
    except (Exception, SystemExit) as error:
        raise cannot_start(spec.name, *explain(error)[1:]) from None


def _keyword_fields(source: Any) -> dict[str, FieldInfo]:
    """The parameters of a class, or those of a function after the view."""
    is_class, hints = inspect.isclass(source), parameter_types(source)
    parameters = list(inspect.signature(source).parameters.values())[0 if is_class else 1 :]
    return {
        each.name: FieldInfo.from_annotated_attribute(
            hints.get(each.name, type(each.default)), Field(each.default)
        )
        for each in parameters
    }


def _parameter(name: str, field: FieldInfo, value: float | str) -> Parameter:
    whole = field.annotation is int

    def bound(closed: str, strict: str, inwards: float) -> float | None:
        for rule in field.metadata:
            if (limit := getattr(rule, closed, None)) is not None:
                return float(limit)
            if (limit := getattr(rule, strict, None)) is not None:
                return float(limit + inwards * (1 if whole else 1e-9 * max(1, abs(limit))))
        return None

    try:
        start = float(value)
    except ValueError:
        raise UsageError(f"Option {name} needs a number, not {value!r}.") from None
    return Parameter(name, start, bound("ge", "gt", 1), bound("le", "lt", -1), whole)
