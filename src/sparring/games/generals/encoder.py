"""generals.io, with the planes and the actions of our datasets."""

from collections.abc import Mapping
from typing import ClassVar, Literal

import numpy as np
from gymnasium import spaces
from PIL import Image
from pydantic import Field

from sparring.core.errors import UsageError
from sparring.core.options import Options
from sparring.envs.codec import Actions, Codec, Floats, Mask
from sparring.games.generals import picture
from sparring.games.generals.game import GeneralsOptions
from sparring.games.generals.learn import actions
from sparring.games.generals.learn.observer import Observer
from sparring.games.generals.moves import Move
from sparring.games.generals.view import View

SIDE = 20
_BOUND = 6.0
"""No plane exceeds the scaled logarithm of the largest army that fits 32 bits."""


class GeneralsCodec(Codec[View, Move | None]):
    class Options(Options):
        planes: Literal["basic", "full"] = Field("basic", description="`full` adds a memory.")

    defaults: ClassVar[Mapping[str, object]] = {"width": SIDE, "height": SIDE}
    opponent = "metrics"
    frames_a_second = 8
    cut_short = "length cap"
    in_matches = "sparring.games.generals.window:WindowCodec"

    def __init__(self, options: Options, seat: int = 0) -> None:
        super().__init__(options, seat)
        self._observer = Observer(options.planes)

    def spaces(self, rules: GeneralsOptions) -> tuple[spaces.Box, Actions]:
        if not (rules.height and rules.width):
            raise UsageError("An environment needs generated maps of one width and height.")
        shape = len(self._observer.plane_names), rules.height, rules.width
        count = actions.count(rules.height, rules.width)
        return spaces.Box(-_BOUND, _BOUND, shape, np.float32), spaces.Discrete(count)

    def see(self, view: View) -> None:
        self.view = view
        self._observer.see(view)

    def observation(self) -> Floats:
        return self._observer.planes()

    def mask(self) -> Mask:
        return self._observer.mask(wait=True)

    def move(self, action: int) -> Move | None:
        return actions.to_move(action, self.view.width, self.view.height)

    def picture(self) -> Image.Image:
        return picture.draw(self.view)
