"""The settings of an evolution."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, field_validator

from sparring.core.errors import SparringError, UsageError
from sparring.core.files import read_file
from sparring.core.options import Options
from sparring.core.text import decoded
from sparring.neat.genes import Activation

Share = Annotated[float, Field(ge=0, le=1)]
Size = Annotated[float, Field(gt=0, le=1e6)]
Count = Annotated[int, Field(ge=1, le=10**6)]


class Settings(Options):
    """The hyperparameters of an evolution. A chance is for each child, unless it says otherwise."""

    population: int = Field(150, ge=2, le=10**6, description="Genomes in a generation.")

    output_activation: Activation = Field(
        "tanh", description="The activation of the output nodes. It does not evolve."
    )
    activations: tuple[Activation, ...] = Field(
        ("tanh", "relu", "gauss"), min_length=1, description="The activations for hidden nodes."
    )
    weight_spread: Size = Field(1.0, description="The standard deviation of a new weight or bias.")
    weight_limit: Size = Field(30.0, description="No weight or bias grows beyond this.")

    perturb: Share = Field(0.8, description="The chance that weights and biases mutate.")
    power: Size = Field(1.0, description="The largest standard deviation of a mutation.")
    power_range: float = Field(
        10.0, ge=1, le=1e6, description="A child's mutations may be this many times smaller."
    )
    replace: Share = Field(0.02, description="The chance that a mutating value is drawn anew.")
    add_node: Share = Field(0.1, description="The chance of splitting a link with a new node.")
    remove_node: Share = Field(0.02, description="The chance of losing a hidden node.")
    add_link: Share = Field(0.3, description="The chance of gaining a link, or re-enabling one.")
    remove_link: Share = Field(0.05, description="The chance of losing a link.")
    change_activation: Share = Field(
        0.05, description="The chance that a hidden node draws another activation."
    )
    recurrent: Share = Field(
        0.0, description="The share of new links that are recurrent. Above 0, nets can remember."
    )

    crossover: Share = Field(0.75, description="The chance of having two parents.")
    blend: Share = Field(
        0.5, description="The chance that two parents' values are blended instead of picked."
    )
    interspecies: Share = Field(0.01, description="The chance that a mate is of any species.")
    survival: float = Field(0.2, gt=0, le=1, description="The share of a species that breeds.")
    elites: Count = Field(1, description="How many of a species' best go on unchanged.")

    species: Count = Field(8, description="The number of species to aim for.")
    weight_distance: float = Field(
        0.4, ge=0, le=1e6, description="How much weights count in the compatibility distance."
    )
    stagnation: Count = Field(20, description="Generations with no gain that end a species.")
    protected: Count = Field(2, description="How many top species survive stagnation.")

    @field_validator("activations", mode="before")
    @classmethod
    def _split(cls, value: Any) -> Any:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    def changed(self, values: Mapping[str, object]) -> Self:
        """A copy with these values, which may be text as typed. Raises `UsageError`."""
        return self.parse(self.model_dump() | dict(values), "NEAT")

    @classmethod
    def load(cls, path: str | os.PathLike[str], base: Self | None = None) -> Self:
        """Read a TOML file of `name = value` lines. Those left out are as in `base`, or default."""
        content = read_file(Path(path))
        try:
            values = tomllib.loads(decoded(content))
            return (base or cls()).changed(values)
        except UsageError as error:
            raise UsageError(f"{path}: {error}") from None
        except (SparringError, ValueError, RecursionError) as error:
            raise SparringError(f"{path} is not TOML: {str(error).rstrip('.')}.") from None
