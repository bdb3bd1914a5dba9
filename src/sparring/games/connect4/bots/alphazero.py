"""The shipped model of `sparring connect4 train alphazero`."""

from pathlib import Path

from pydantic import Field

from sparring.core.errors import UsageError
from sparring.core.options import Options
from sparring.games.connect4.game import Connect4
from sparring.learn.bot import NetBot, NetOptions

MODEL = Path(__file__).with_name("weights") / "alphazero.onnx"


class AlphaZeroOptions(Options):
    simulations: int = Field(
        256, ge=0, le=1_000_000, description="Simulations for each move. 0 plays the net alone."
    )
    temperature: float = Field(
        0, ge=0, description="0 plays the most visited move; 1 samples moves by their visits."
    )


class AlphaZero(NetBot):
    """A tree search, guided by a net that learned from nothing but its own games."""

    Options = AlphaZeroOptions

    def __init__(self, options: AlphaZeroOptions, game: Connect4) -> None:
        if (game.options.width, game.options.height) != (7, 6):
            raise UsageError(
                "The bot alphazero knows only the 7×6 board. "
                "For another, run `sparring connect4 train alphazero` with the same --set."
            )
        super().__init__(NetOptions(file=MODEL, **options.model_dump()), game)
