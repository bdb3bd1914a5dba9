"""Training a net to play any game that has an encoder, and playing the result."""

from typing import TYPE_CHECKING

from sparring.core.lazy import lazy_names

if TYPE_CHECKING:
    from sparring.learn.api import train
    from sparring.learn.bot import model_bot
else:
    __getattr__ = lazy_names(__name__, {"api": "train", "bot": "model_bot"})

__all__ = ["model_bot", "train"]
