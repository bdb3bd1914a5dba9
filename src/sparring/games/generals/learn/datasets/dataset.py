"""A dataset: one file of games. Planes are never stored, but made as they are needed.

The file is a NumPy `.npz` with no pickle in it: a JSON header, the games as MessagePack, and every
player's action at every half-turn.
"""

import hashlib
import os
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from sparring.core.errors import SparringError, UsageError, unknown
from sparring.core.files import replacing
from sparring.core.formats import check_json_version
from sparring.core.paths import expanded
from sparring.core.seeds import derive
from sparring.games.generals.engine.layout import Ints
from sparring.games.generals.learn import actions as coding
from sparring.games.generals.learn.datasets.games import (
    SPLITS,
    Game,
    Split,
    recall,
    sampled,
)
from sparring.games.generals.learn.features.names import plane_names
from sparring.games.generals.learn.observer import Floats, new_memories, render
from sparring.games.generals.moves import Move
from sparring.games.generals.puzzles import suite
from sparring.games.generals.replays import Playback, Replay
from sparring.games.generals.scenario import Rules, Scenario
from sparring.games.generals.view import Mask, View

FORMAT, VERSION = "sparring-generals-dataset", 1
_TRAIN, _VALIDATION = 85, 10
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, KeyError, msgspec.DecodeError)


class Header(msgspec.Struct, kw_only=True):
    format: str = FORMAT
    version: int = VERSION
    seed: int = 0
    credit: str = ""
    """Whose games they are. It is copied to the cards of models."""
    filters: dict[str, Any] = {}
    dropped_games: dict[str, int] = {}
    dropped_moves: dict[str, int] = {}
    """Of the games and players that were kept. Both count by cause."""


class Samples(NamedTuple):
    """Samples of one size of map. Each array has a row a sample."""

    planes: Floats
    """Shaped (samples, planes, height, width)."""
    mask: Mask
    """Shaped (samples, 8 * height * width + 1): the legal actions, of which the last is to wait.

    Under the competition's rules there are `height * width` more before the last, which build.
    """
    action: Ints
    outcome: Floats
    """1 if the player went on to win, 0 if they lost, and 0.5 for a draw."""
    game: Ints
    player: Ints
    turn: Ints


@dataclass(frozen=True, kw_only=True)
class Sample:
    """One move, with all that a person needs to check it."""

    game: int
    id: str
    split: Split
    player: int
    turn: int
    view: View
    planes: Floats
    plane_names: tuple[str, ...]
    mask: Mask
    action: int
    move: Move
    valid: bool
    """Whether the mask allows the action."""
    outcome: float


class Dataset:
    """Its length is its number of moves, which are numbered by game, half-turn and player."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = expanded(path)
        try:
            self.header, self._games, self._actions = _load(self.path)
        except OSError as error:
            raise SparringError(f"Cannot read the dataset {path}: {error.strerror}.") from None
        except _DAMAGE:
            raise SparringError(
                f"{path} is damaged, or is not a dataset. `sparring generals dataset` makes one."
            ) from None
        self.rules: Rules = self._games[0].scenario.rules
        self.builds = self._games[0].builds
        self.puzzle_games = [
            number
            for number, game in enumerate(self._games)
            if game.split == "train" and suite.is_held_out(game.id, game.scenario)
        ]
        """Those that are in `test`, not `train`, because held-out puzzles come from them."""
        for number in self.puzzle_games:
            self._games[number] = msgspec.structs.replace(self._games[number], split="test")
        self._starts = np.cumsum([0] + [game.turns * len(game.names) for game in self._games])
        self._firsts = np.cumsum([0] + [game.moves for game in self._games])

    def __len__(self) -> int:
        return int(self._firsts[-1])

    def games(self, split: str | None = None) -> list[int]:
        """The numbers of the games of `train`, `validation` or `test`, or of all."""
        if split is not None and split not in SPLITS:
            raise unknown("split", split, SPLITS)
        return [number for number, game in enumerate(self._games) if split in (None, game.split)]

    def stored(self, game: int) -> tuple[Game, Ints]:
        """A game and its actions, shaped (half-turns, players)."""
        if not 0 <= game < len(self._games):
            raise UsageError(f"There is no game {game}: they run from 0 to {len(self._games) - 1}.")
        found, start, stop = self._games[game], self._starts[game], self._starts[game + 1]
        return found, self._actions[start:stop].reshape(found.turns, len(found.names))

    def game_digest(self, game: int) -> str:
        stored, actions = self.stored(game)
        return game_digest(stored.scenario, actions)

    def digest(self) -> str:
        """Of its games in any order, with the split of each and whose moves are samples."""
        rows = ((self.game_digest(n), g.split, g.selected) for n, g in enumerate(self._games))
        return hashlib.sha256(msgspec.msgpack.encode(sorted(rows))).hexdigest()

    def replay(self, game: int) -> Replay:
        stored, actions = self.stored(game)
        height, width = stored.shape
        moves = [
            (player, *move, turn)
            for (turn, player), action in np.ndenumerate(actions)
            if (move := coding.to_move(action, width, height, self.builds))
        ]
        return Replay(
            scenario=stored.scenario,
            names=stored.names,
            moves=np.array(moves, np.int32),
            afks=np.array(stored.afks, np.int32),
            id=stored.id,
        )

    def trajectory(
        self,
        game: int,
        player: int,
        planes: str = "full",
        wait: bool = False,
        start: int = 0,
        stop: int | None = None,
        late_waits: bool = False,
    ) -> Samples:
        """A player's samples in order of time, from the `start`-th up to the `stop`-th."""
        stored, actions = self.stored(game)
        if not 0 <= player < len(stored.names):
            raise UsageError(f"There is no player {player} in a game of {len(stored.names)}.")
        is_sample = sampled(actions, stored.selected, wait, late_waits)[:, player]
        turns = np.flatnonzero(is_sample)[start:stop].copy()
        players, count = np.full_like(turns, player), len(plane_names(planes))
        memories = new_memories(len(turns), stored.shape, count)
        recall(stored, actions, turns, players, memories)
        rows, upright = np.arange(len(turns)), np.zeros_like(turns)
        inputs, mask = render(memories, rows, upright, stored.shape, count, self.builds)
        mask[:, coding.WAIT] = wait
        chosen = actions[turns, player].astype(np.int64) % mask.shape[1]
        outcome = np.full(len(turns), stored.outcomes[player], np.float32)
        return Samples(inputs, mask, chosen, outcome, np.full_like(turns, game), players, turns)

    def sample(self, number: int, planes: str = "full") -> Sample:
        if not 0 <= number < len(self):
            raise UsageError(f"There is no sample {number}: they run from 0 to {len(self) - 1}.")
        game = int(np.searchsorted(self._firsts, number, "right")) - 1
        stored, actions = self.stored(game)
        chosen = sampled(actions, stored.selected, False)
        turn, player = np.argwhere(chosen)[number - self._firsts[game]].tolist()
        place = int(chosen[:turn, player].sum())
        one = self.trajectory(game, player, planes, start=place, stop=place + 1)
        action = int(one.action[0])
        move = coding.to_move(action, stored.scenario.width, stored.scenario.height, self.builds)
        assert move is not None
        return Sample(
            game=game,
            id=stored.id,
            split=stored.split,
            player=player,
            turn=turn,
            view=Playback(self.replay(game)).run(turn).board.view(player),
            planes=one.planes[0],
            plane_names=plane_names(planes),
            mask=one.mask[0],
            action=action,
            move=move,
            valid=bool(one.mask[0, action]),
            outcome=stored.outcomes[player],
        )

    def summary(self) -> dict[str, Any]:
        """Counts, as JSON."""

        def counts(games: Sequence[Game]) -> dict[str, int]:
            moves, waits = sum(game.moves for game in games), sum(game.waits for game in games)
            return {"games": len(games), "moves": moves, "waits": waits}

        sides = [side for game in self._games for side in game.shape]
        return {
            **counts(self._games),
            "splits": {s: counts([g for g in self._games if g.split == s]) for s in SPLITS},
            "rules": self.rules,
            "sides": [min(sides), max(sides)],
            "bytes": self.path.stat().st_size,
            **msgspec.to_builtins(self.header),
        }


def game_digest(scenario: Scenario, actions: Ints) -> str:
    """A game is known by what happened in it, as ids may be missing or used twice."""
    content = msgspec.msgpack.encode(scenario) + actions.astype("<i4").tobytes()
    return hashlib.blake2b(content, digest_size=16).hexdigest()


def split_of(seed: int, digest: str) -> Split:
    """It depends on the game and the seed alone, so other games can come and go."""
    share = derive(seed, digest) % 100
    return "train" if share < _TRAIN else "validation" if share < _TRAIN + _VALIDATION else "test"


def save(path: Path, header: Header, games: Sequence[Game], actions: Sequence[Ints]) -> None:
    with replacing(path) as file:
        np.savez_compressed(
            file,
            header=np.frombuffer(msgspec.json.encode(header), np.uint8),
            games=np.frombuffer(msgspec.msgpack.encode(games), np.uint8),
            actions=np.concatenate([each.ravel() for each in actions], dtype=np.int32),
        )


def _load(path: Path) -> tuple[Header, list[Game], Ints]:
    with path.open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
        text = arrays["header"].tobytes()
        check_json_version(path, text, VERSION)
        if (header := msgspec.json.decode(text, type=Header)).format != FORMAT:
            raise ValueError
        games = msgspec.msgpack.decode(arrays["games"].tobytes(), type=list[Game])
        actions = arrays["actions"].astype(np.int32, casting="equiv", copy=False)
    # Kernels check no bounds.
    sizes = [game.turns * len(game.names) for game in games]
    if not games or min(sizes) == 0 or actions.shape != (sum(sizes),) or actions.min() < -1:
        raise ValueError
    highest = np.maximum.reduceat(actions, np.cumsum([0, *sizes[:-1]]))
    waits = [coding.count(*game.shape, game.builds) - 1 for game in games]
    if (highest >= waits).any() or len({game.builds for game in games}) > 1:
        raise ValueError
    return header, games, actions
