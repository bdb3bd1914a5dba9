"""How Snake is trained by default."""

from collections.abc import Mapping
from typing import Any, ClassVar

from pydantic import Field

from sparring.arena.bots.specs import BotSpec
from sparring.core.contract import Game
from sparring.learn.agent import Agent

_SIGHT = 5


class SnakeAgent(Agent):
    """An MLP on a window round the head. It learns many times as fast as a ResNet on the whole
    board, and plays on any size.
    """

    class Options(Agent.Options):
        channels: int = Field(0, ge=0, le=1024, description="Channels of a ResNet. 0 gives an MLP.")
        hidden: int = Field(128, ge=1, le=8192, description="Units in a layer of the MLP.")

    defaults: ClassVar[Mapping[str, Mapping[str, object]]] = {
        "ppo": {"samples": 16384, "batch": 512, "parallel": 128, "discount": 0.98, "rate": 0.002},
    }

    def encoder_defaults(
        self, game: Game[Any, Any], encoder: BotSpec | None, net: BotSpec | None
    ) -> Mapping[str, object]:
        return {} if encoder or net else {"sight": _SIGHT}

    def teacher(self) -> str:
        return "safe"
