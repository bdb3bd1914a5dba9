"""The options of a bot that a page may set: switches, numbers and fixed choices.

Text is never among them, so no file, path or command can be named this way.
"""

import contextlib
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

from pydantic import TypeAdapter, ValidationError

from sparring.core.errors import UsageError
from sparring.core.outcome import Json

_TYPES = {"boolean": bool, "integer": int, "number": float}


@dataclass(frozen=True, slots=True)
class Bound:
    value: float
    exclusive: bool


@dataclass(frozen=True, slots=True)
class BotOption:
    name: str
    about: str
    kind: Literal["boolean", "integer", "number", "choice"]
    value: Json
    """What the bot plays with. None where it decides that for itself."""
    least: Bound | None = None
    most: Bound | None = None
    choices: Sequence[Json] = ()

    def as_text(self, value: Json) -> str:
        """As it would be typed in a BOT. Raises `UsageError` for a value that is not allowed."""
        if cause := self._objection(value):
            raise UsageError(f"The option {self.name} must be {cause}, not {value!r:.40}.")
        return str(value).lower() if isinstance(value, bool) else str(value)

    def set_to(self, text: str) -> Self:
        """With the value that `text` stands for, if it stands for one."""
        if self.kind == "choice":
            return replace(self, value=next((c for c in self.choices if str(c) == text), None))
        with contextlib.suppress(ValidationError):
            return replace(self, value=TypeAdapter(_TYPES[self.kind]).validate_python(text))
        return self

    def _objection(self, value: Json) -> str:
        if self.kind == "choice":
            known = any(type(each) is type(value) and each == value for each in self.choices)
            return "" if known else f"one of {', '.join(map(str, self.choices))}"
        if self.kind == "boolean":
            return "" if isinstance(value, bool) else "true or false"
        if type(value) is not int:
            if self.kind == "integer":
                return "a whole number"
            if type(value) is not float or not math.isfinite(value):
                return "a number"
        if (low := self.least) and (value <= low.value if low.exclusive else value < low.value):
            return f"{'more than' if low.exclusive else 'at least'} {low.value:g}"
        if (top := self.most) and (value >= top.value if top.exclusive else value > top.value):
            return f"{'less than' if top.exclusive else 'at most'} {top.value:g}"
        return ""


def from_schema(schema: Json) -> Iterator[BotOption]:
    """Those that a page may set, of the JSON schema of a bot's options."""
    for name, field in schema.get("properties", {}).items():
        forms = [each for each in field.get("anyOf", [field]) if each.get("type") != "null"]
        if len(forms) != 1:
            continue
        form = schema["$defs"][ref.split("/")[-1]] if (ref := forms[0].get("$ref")) else forms[0]
        about, value = field.get("description", ""), field.get("default")
        if "enum" in form:
            choices = [each for each in form["enum"] if each is not None]
            yield BotOption(name, about, "choice", value, choices=choices)
        elif form.get("type") in _TYPES:
            bounds = _bound(form, "minimum"), _bound(form, "maximum")
            yield BotOption(name, about, form["type"], value, *bounds)


def as_texts(options: Iterable[BotOption], values: Mapping[str, Json]) -> dict[str, str]:
    """What a page asks for, checked. Raises `UsageError`."""
    known = {option.name: option for option in options}
    for name in values.keys() - known.keys():
        raise UsageError(f"This bot has no option {name[:40]!r} that can be set here.")
    return {name: option.as_text(values[name]) for name, option in known.items() if name in values}


def _bound(form: Json, end: str) -> Bound | None:
    if end in form:
        return Bound(form[end], False)
    exclusive = form.get(f"exclusive{end.title()}")
    return None if exclusive is None else Bound(exclusive, True)
