"""Where a dataset's games come from: replay files, Parquet tables, stored runs and self-play."""

import dataclasses
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from sparring.arena.bots.specs import parse_bot
from sparring.arena.dispatch import Dispatcher
from sparring.arena.pool import open_pool
from sparring.arena.runner import MatchRunner
from sparring.arena.runs.named import named_run, names_a_run
from sparring.arena.runs.store import Store
from sparring.arena.schedule import Fixture
from sparring.core.errors import SparringError, from_extra
from sparring.core.records import Record
from sparring.core.seeds import derive
from sparring.games.generals.export import as_replay
from sparring.games.generals.game import Generals
from sparring.games.generals.replays import Replay, ReplayError, read
from sparring.games.generals.replays.formats import decode

_PARQUET = b"PAR1"
_TEXTS = {"id", "map_title"}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Sources:
    """Reads a SOURCE: `run:N`, `selfplay:BOT`, or a path. A bad file goes to `on_error`."""

    on_error: Callable[[ReplayError], object]
    db: Path | None = None
    game: Generals | None = None
    """The rest are for self-play."""
    games: int = 100
    players: int = 2
    seed: int = 0
    workers: int | None = None
    cluster: str | None = None

    def read(self, source: str) -> Iterator[Replay]:
        """A mistake in `source` is raised at once, before any game is read."""
        kind, colon, rest = source.partition(":")
        if colon and kind == "selfplay":
            return self._self_play(rest)
        if names_a_run(source):
            return read_run(source, self.db)
        return self._files(os.path.expanduser(source))  # noqa: PTH111 (it keeps the path as typed.)

    def _files(self, path: str) -> Iterator[Replay]:
        tables: list[str] = []

        def refused(error: ReplayError) -> None:
            if _is_parquet(error.file):
                tables.append(error.file)
            else:
                self.on_error(error)

        if _is_parquet(path):
            tables.append(path)
        else:
            yield from read(path, on_error=refused)
        for table in tables:
            yield from self._parquet(table)

    def _parquet(self, path: str) -> Iterator[Replay]:
        with from_extra("train", path):
            import pyarrow
            from pyarrow import parquet
        number = 0
        try:
            with Path(path).open("rb") as file:
                for batch in parquet.ParquetFile(file).iter_batches(256):
                    for row in batch.to_pylist():
                        number += 1
                        try:
                            yield decode(_as_json(row), f"{path}, row {number}")
                        except SparringError as error:
                            self.on_error(ReplayError(f"{path}, row {number}", str(error)))
        except (OSError, pyarrow.ArrowException) as error:
            self.on_error(ReplayError(path, f"It is cut off or damaged ({error})."))

    def _self_play(self, bot: str) -> Iterator[Replay]:
        game = self.game or Generals()
        spec = parse_bot(game, bot)
        runner = MatchRunner(game, [spec])
        fixtures = [
            Fixture(
                number,
                (0,) * self.players,
                derive(self.seed, "map", bot, number),
                derive(self.seed, "bots", bot, number),
            )
            for number in range(self.games)
        ]

        def play() -> Iterator[Replay]:
            with open_pool(self.workers, self.cluster) as pool:
                dispatcher = Dispatcher(runner, pool)
                dispatcher.prepare(fixtures[:1])
                for result, packed in dispatcher.map(fixtures):
                    if result.faults:
                        cause = f"The bot {result.faults[0].message}."
                        self.on_error(ReplayError(f"selfplay:{bot}, game {result.number}", cause))
                    else:
                        yield as_replay(game, Record.unpack(packed), [spec.name] * self.players)

        return play()


def read_run(source: str, db: Path | None) -> Iterator[Replay]:
    """The games of `run:N`. A mistake in it is raised at once, before any game is read."""
    run = named_run(source, db, Generals)
    digits = len(str(run.plan.games or run.games))

    def games() -> Iterator[Replay]:
        with Store(db, create=False) as store:
            for result, record in store.games(run.id):
                replay = as_replay(Generals(), record, [run.plan.names[bot] for bot in result.bots])
                name = f"run-{run.id}-game-{result.number + 1:0{digits}}"
                yield dataclasses.replace(replay, file=name)

    return games()


def _is_parquet(path: str) -> bool:
    try:
        if not Path(path).is_file():  # Looking into a pipe would eat its start.
            return False
        with Path(path).open("rb") as file:
            return file.read(len(_PARQUET)) == _PARQUET
    except OSError:
        return False


def _as_json(row: dict[str, Any]) -> bytes:
    """Some tables keep their lists as JSON text."""
    for key, value in row.items():
        if isinstance(value, str) and value.lstrip().startswith("[") and key not in _TEXTS:
            row[key] = msgspec.Raw(value)
    return msgspec.json.encode(row, enc_hook=str)
