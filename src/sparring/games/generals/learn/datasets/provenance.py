"""Which recorded games a bot learned from, and so whether a figure is held out."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import msgspec

from sparring.arena.bots.specs import BotSpec
from sparring.core.paths import expanded
from sparring.core.text import counted
from sparring.games.generals.learn.datasets.dataset import Dataset, split_of
from sparring.games.generals.learn.shipped import SHIPPED
from sparring.games.generals.puzzles import suite
from sparring.games.generals.puzzles.puzzle import Puzzle, half_of, reserved_id
from sparring.learn.play.runtime import UNRECORDED, Model, ModelInfo

FACT = "provenance"
"""Its key among the facts of a model."""
_NETS = "net", "mlp", "resnet", "neural", "transformer"


class Provenance(msgspec.Struct, frozen=True, kw_only=True):
    """The default is that of a bot that learned from no recorded game."""

    complete: bool = True
    """False if some of its training left no record."""
    seeds: frozenset[int] = frozenset()
    """Of its datasets. A seed and a game's content decide whether that game can be in `train`."""
    ids: frozenset[str] = frozenset()
    """Of its games that a suite mined later could take held-out puzzles from."""
    ladder: bool = False
    """Whether it learned from the ladder set, as `mlp` did. Those ids are not listed."""
    beliefs: bool = False
    """Whether it reads the kit's beliefs, which were learned from ladder games."""

    def __or__(self, other: "Provenance") -> "Provenance":
        return Provenance(
            complete=self.complete and other.complete,
            seeds=self.seeds | other.seeds,
            ids=self.ids | other.ids,
            ladder=self.ladder or other.ladder,
            beliefs=self.beliefs or other.beliefs,
        )

    @classmethod
    def of_dataset(cls, data: Dataset | None) -> Self:
        if data is None:
            return cls()
        ids = (data.stored(number)[0].id for number in data.games("train"))
        minable = (each for each in ids if reserved_id(each) and half_of(each) == "held-out")
        return cls(seeds=frozenset({data.header.seed}), ids=frozenset(minable))

    def as_facts(self) -> dict[str, object]:
        return {FACT: msgspec.to_builtins(self, order="sorted")}

    @classmethod
    def of_info(cls, info: ModelInfo | None, *, unrecorded: bool = False) -> "Provenance":
        if info is None or FACT not in info.facts:
            return UNKNOWN
        is_complete = not (unrecorded or UNRECORDED in info.facts)
        return msgspec.convert(info.facts[FACT], cls) | cls(complete=is_complete)

    @classmethod
    def of_model(cls, path: Path) -> "Provenance":
        info = Model(path).info
        if FACT in info.facts:
            return cls.of_info(info)
        if expanded(path).read_bytes() == (SHIPPED / "mlp.onnx").read_bytes():
            return cls(seeds=frozenset({0}), ladder=True)
        return cls(complete=info.kind == "value")  # That trainer reads no recorded game.


UNKNOWN = Provenance(complete=False)


class Verdict(NamedTuple):
    held_out: bool
    """True only where that is known."""
    remark: str


_NOT_ON_RECORD = Verdict(
    False, "Its training data are not on record, so it may have seen these games."
)
_HELD_OUT = Verdict(True, "Held out: it learned from none of these games.")


def of_bot(bot: BotSpec) -> Provenance:
    if bot.kind != "built-in":
        return UNKNOWN
    if bot.target not in _NETS:
        return Provenance(beliefs=bot.target == "planner")
    shipped = SHIPPED / f"{'neural' if bot.target == 'net' else bot.target}.onnx"
    return Provenance.of_model(Path(bot.options.get("file", shipped)))


def on_puzzles(bot: BotSpec, puzzles: Sequence[Puzzle]) -> Verdict:
    """For puzzles of the held-out half."""
    known, games = of_bot(bot), {puzzle.game.id: puzzle.game for puzzle in puzzles}
    if seen := len(known.ids & games.keys()):
        return Verdict(False, f"Not held out: it learned from {_some(seen, len(games))}.")
    if known.ladder and (
        others := sum(not suite.is_held_out(name, game.scenario) for name, game in games.items())
    ):
        return _maybe_seen(others, len(games))
    return _HELD_OUT if known.complete else _NOT_ON_RECORD


def on_split(bot: BotSpec | Provenance, data: Dataset, split: str) -> Verdict:
    known = bot if isinstance(bot, Provenance) else of_bot(bot)

    def maybe_seen(number: int) -> bool:
        game, _ = data.stored(number)
        if suite.is_held_out(game.id, game.scenario):
            return False
        if known.beliefs and not (game.id and reserved_id(game.id)):
            return True
        return any(split_of(seed, data.game_digest(number)) == "train" for seed in known.seeds)

    numbers = data.games(split)
    if doubtful := sum(map(maybe_seen, numbers)):
        return _maybe_seen(doubtful, len(numbers))
    return _HELD_OUT if known.complete else _NOT_ON_RECORD


def _maybe_seen(count: int, games: int) -> Verdict:
    return Verdict(False, f"It may have learned from {_some(count, games)}.")


def _some(count: int, games: int) -> str:
    return f"{count:,} of {counted(games, 'game')} here"
