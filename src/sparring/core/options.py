"""Typed settings of games and bots."""

from collections.abc import Mapping
from typing import ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from sparring.core.errors import UsageError, unknown


class Options(BaseModel):
    """The typed settings of a game, a bot or an encoder, as a Pydantic model.

    Subclass it with one field for each option, and give each a default and a description.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)
    renamed: ClassVar[Mapping[str, str]] = {}
    """From an option's former name to its present one, so that stored runs and tuning go on."""

    @classmethod
    def parse(cls, values: Mapping[str, object], owner: str) -> Self:
        """Check `values`, which may be text as typed. `owner` names the game or bot in errors."""
        for key in values:
            if key in cls.renamed and key not in cls.model_fields:
                raise UsageError(f"The {owner} option {key} is now called {cls.renamed[key]}.")
            if key not in cls.model_fields:
                raise unknown(f"{owner} option", key, cls.model_fields)
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            first = error.errors()[0]
            cause = first["msg"].removeprefix("Value error, ")
            key = str(first["loc"][0]) if first["loc"] else ""
            where = f"option {key}={values[key]}" if key in values else "options"
            raise UsageError(f"Bad {owner} {where}: {cause}.") from None
