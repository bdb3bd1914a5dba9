"""Runs and their games, in one SQLite file. No total is stored, so none can drift."""

import contextlib
import itertools
import os
import shlex
import shutil
import sqlite3
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

import msgspec
import platformdirs

from sparring.arena.runner import Result
from sparring.arena.runs.plan import Plan
from sparring.arena.versions.fingerprints import digest
from sparring.core.errors import SparringError, UsageError
from sparring.core.formats import check_version
from sparring.core.paths import expanded
from sparring.core.records import Record, encode, packed_digest

VERSION = 2
_APPLICATION_ID = int.from_bytes(b"Spar")
_BUSY_SECONDS = 60
_SCHEMA = (
    f"PRAGMA application_id = {_APPLICATION_ID}",
    """CREATE TABLE runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        started TEXT NOT NULL,
        finished INTEGER NOT NULL DEFAULT 0,
        plan TEXT NOT NULL
    )""",
    """CREATE TABLE games (
        run INTEGER NOT NULL REFERENCES runs,
        number INTEGER NOT NULL,
        result TEXT NOT NULL,
        record BLOB NOT NULL,
        PRIMARY KEY (run, number)
    )""",
)
_LEAGUES = (
    "CREATE TABLE leagues (id INTEGER PRIMARY KEY AUTOINCREMENT, state TEXT NOT NULL)",
    "CREATE TABLE files (digest TEXT PRIMARY KEY, content BLOB NOT NULL)",
)
_UPGRADES = _SCHEMA, _LEAGUES
"""What takes a store from each version to the next. A blank one is at version 0."""
_decode_result = msgspec.json.Decoder(Result).decode


@dataclass(frozen=True, slots=True)
class Run:
    id: int
    started: datetime
    finished: bool
    plan: Plan
    games: int

    def to_json(self) -> dict[str, object]:
        return {
            "run": self.id,
            "started": self.started.isoformat(),
            "kind": self.plan.kind,
            "game": self.plan.game,
            "bots": self.plan.names,
            "seed": self.plan.seed,
            "games": self.games,
            "planned": self.plan.games,
            "finished": self.finished,
        }


def default_path() -> Path:
    return Path(
        os.environ.get("SPARRING_DB") or platformdirs.user_data_path("sparring") / "runs.db"
    )


def store_path(path: str | os.PathLike[str] | None) -> Path:
    return expanded(path or default_path()).absolute()


def _for_reading(file: Path, opened: contextlib.ExitStack) -> str:
    """The URI by which SQLite reads a store without making any file beside it.

    Even a reader needs the write-ahead log and its index, and makes those that are missing.
    """
    log, index = Path(f"{file}-wal"), Path(f"{file}-shm")
    if not log.exists():
        return f"{file.as_uri()}?immutable=1"
    if not index.exists():  # The newest games are in the log, so read copies of both.
        folder = Path(opened.enter_context(tempfile.TemporaryDirectory()))
        shutil.copyfile(log, folder / log.name)
        file = shutil.copyfile(file, folder / file.name)
    return f"{file.as_uri()}?mode=ro"


class Store:
    """Any number of processes may read and write one store at once."""

    def __init__(self, path: str | os.PathLike[str] | None = None, *, create: bool = True) -> None:
        """Without `create`, a missing file reads as empty, and a read-only one can be read."""
        self.path = store_path(path)
        with self._explained(), contextlib.ExitStack() as opened:
            if self.path.is_dir():
                raise SparringError(f"{self.path} is a folder. Name a file for the store.")
            if create:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            real = create or (self.path.exists() and self.path.stat().st_size > 0)
            # SQLite takes a file shorter than its header for an empty database.
            if self.path.exists() and 0 < self.path.stat().st_size < 100:
                raise self._foreign()
            file = Path(os.path.realpath(self.path))
            self._read_only = file.exists() and not all(
                os.access(each, os.W_OK) for each in (file, file.parent)
            )
            if create:
                self._refuse_if_read_only()
            address = _for_reading(file, opened) if self._read_only else file.as_uri()
            self._db = sqlite3.connect(
                address if real else ":memory:",
                timeout=_BUSY_SECONDS,
                isolation_level=None,
                uri=True,
            )
            opened.callback(self._db.close)
            self._set_up()
            self._opened = opened.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def command(self, name: str, run: int) -> str:
        """The command line that does `name` with a run of this store."""
        usual = self.path == store_path(None)
        return shlex.join(
            ["sparring", name, str(run), *(() if usual else ("--db", str(self.path)))]
        )

    @contextlib.contextmanager
    def playing(self, run: int) -> Iterator[None]:
        """While this is entered, any process finds that the run `is_being_played`."""
        import filelock

        with contextlib.ExitStack() as held:
            with contextlib.suppress(OSError):  # Such as a timeout: another process plays it too.
                held.enter_context(filelock.FileLock(self._lock_file(run), timeout=0.2))
                held.callback(self._forget_lock, run)
            yield

    def is_being_played(self, run: int) -> bool:
        import filelock

        try:
            if self._lock_file(run).exists():
                with filelock.FileLock(self._lock_file(run), blocking=False):
                    self._forget_lock(run)  # Its process was killed.
        except OSError as error:
            return isinstance(error, filelock.Timeout)
        return False

    def _lock_file(self, run: int) -> Path:
        return Path(f"{os.path.realpath(self.path)}-run{run}.lock")

    def _forget_lock(self, run: int) -> None:
        with contextlib.suppress(OSError):
            self._lock_file(run).unlink()

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """All that is written within is kept, or none of it. An older store is upgraded first."""
        if self._db.in_transaction:
            yield
            return
        self._refuse_if_read_only()
        with self._transaction():
            self._upgrade()
            yield

    def begin(self, plan: Plan) -> int:
        with self.writing():
            return self._begin(plan)

    def update(self, run: int, plan: Plan) -> None:
        with self.writing():
            self._db.execute("UPDATE runs SET plan = ? WHERE id = ?", (encode(plan).decode(), run))

    def append(self, run: int | None, plan: Plan, result: Result, record: bytes) -> int:
        """Add a game to a run that has no schedule, or to a new one, and bring its plan up to date.

        `record` is empty where only the result is known.
        """
        with self.writing():
            run = run or self._begin(plan)
            query = "UPDATE runs SET finished = 1, plan = ? WHERE id = ?"
            self._db.execute(query, (encode(plan).decode(), run))
            self.extend(run, result, record)
            return run

    def add(self, run: int, games: Iterable[tuple[Result, bytes]]) -> None:
        """Keep results with their packed records. A game that is already here stays as it is."""
        rows = [(run, each.number, encode(each).decode(), record) for each, record in games]
        with self.writing():
            self._db.executemany(
                "INSERT OR IGNORE INTO games SELECT ?1, ?2, ?3, ?4 "
                "FROM runs WHERE id = ?1 AND NOT finished",
                rows,
            )

    def extend(self, run: int, result: Result, record: bytes) -> None:
        """Add a game to a run that has no schedule, and whose plan knows its bots."""
        with self.writing():
            row = run, result.number, encode(result).decode(), record
            self._db.execute("INSERT INTO games VALUES (?, ?, ?, ?)", row)

    def save_league(self, league: int, state: str) -> int:
        """Returns its number, which is a new one in place of 0."""
        with self.writing():
            query = "INSERT OR REPLACE INTO leagues VALUES (?, ?)"
            return self._db.execute(query, (league or None, state)).lastrowid or 0

    def leagues(self) -> dict[int, str]:
        with self._explained():
            query = "SELECT id, state FROM leagues ORDER BY id"
            return dict(self._db.execute(query)) if self._version() >= 2 else {}

    def keep(self, content: bytes) -> str:
        """Keep a file, once however often it is given. Returns what `kept` finds it by."""
        name = digest(content)
        with self.writing():
            if not self._db.execute("SELECT 1 FROM files WHERE digest = ?", (name,)).fetchone():
                row = name, zlib.compress(content, 1)
                self._db.execute("INSERT INTO files VALUES (?, ?)", row)
        return name

    def kept(self, name: str) -> bytes:
        with self._explained():
            row = self._db.execute("SELECT content FROM files WHERE digest = ?", (name,)).fetchone()
        try:
            return zlib.decompress(row[0] if row else b"")
        except zlib.error:
            raise SparringError(f"The store {self.path} is damaged: it has lost a file.") from None

    def finish(self, run: int, games: int) -> None:
        """Games beyond `games` were under way when an SPRT ended, and are no part of the run."""
        with self.writing():
            self._db.execute("DELETE FROM games WHERE run = ? AND number >= ?", (run, games))
            self._db.execute("UPDATE runs SET finished = 1 WHERE id = ?", (run,))

    def runs(self) -> list[Run]:
        return self._runs("ORDER BY id")

    def run(self, run: int) -> Run:
        if 0 < run < 2**63 and (found := self._runs("WHERE id = ?", run)):
            return found[0]
        raise UsageError(f"There is no run {run} in {self.path}. `sparring runs` lists them.")

    def results(self, run: int, since: int = 0) -> Iterator[Result]:
        with self._explained():
            query = "SELECT result FROM games WHERE run = ? AND number >= ? ORDER BY number"
            for (result,) in self._db.execute(query, (run, since)):
                yield self._decode(run, result)

    def result(self, run: int, number: int) -> Result | None:
        with self._explained():
            query = "SELECT result FROM games WHERE run = ? AND number = ?"
            row = self._db.execute(query, (run, number)).fetchone()
            return self._decode(run, row[0]) if row else None

    def newest(self, count: int) -> list[tuple[int, int]]:
        """The run and number of the games that were stored last."""
        with self._explained():
            query = "SELECT run, number FROM games ORDER BY rowid DESC LIMIT ?"
            return self._db.execute(query, (count,)).fetchall()

    def games(self, run: int) -> Iterator[tuple[Result, Record]]:
        """Those that have a record. Of a game played online, only the result may be known."""
        with self._explained():
            query = "SELECT result, record FROM games WHERE run = ? ORDER BY number"
            for result, record in self._db.execute(query, (run,)):
                if record:
                    yield self._decode(run, result), Record.unpack(record)

    def record(self, run: int, number: int) -> Record | None:
        packed = self._packed_record(run, number)
        return Record.unpack(packed) if packed else None

    def _packed_record(self, run: int, number: int) -> bytes:
        with self._explained():
            query = "SELECT record FROM games WHERE run = ? AND number = ?"
            row = self._db.execute(query, (run, number)).fetchone()
            return row[0] if row else b""

    def _decode(self, run: int, text: str) -> Result:
        """A result that was stored without its digest gets it from the record."""
        result = _decode_result(text)
        if result.digest:
            return result
        digest = packed_digest(self._packed_record(run, result.number))
        return msgspec.structs.replace(result, digest=digest)

    def _begin(self, plan: Plan) -> int:
        started = datetime.now(UTC).isoformat(timespec="seconds")
        query = "INSERT INTO runs (started, plan) VALUES (?, ?)"
        return self._db.execute(query, (started, encode(plan).decode())).lastrowid or 0

    def _runs(self, clause: str, *values: int) -> list[Run]:
        count = "SELECT count(*) FROM games WHERE run = id"
        query = f"SELECT id, started, finished, plan, ({count}) FROM runs {clause}"
        with self._explained():
            return [
                Run(
                    number,
                    datetime.fromisoformat(started),
                    bool(finished),
                    msgspec.json.decode(plan, type=Plan),
                    games,
                )
                for number, started, finished, plan, games in self._db.execute(query, values)
            ]

    def _set_up(self) -> None:
        if not self._version():
            self._use_write_ahead_log()
            with self._transaction():
                self._upgrade()
        # A commit survives any crash of ours. A power cut may cost the last games, never the file.
        self._db.execute("PRAGMA synchronous = NORMAL")

    def _upgrade(self) -> None:
        """Within a transaction, as another process may have been faster."""
        version = self._version()
        for statement in itertools.chain(*_UPGRADES[version:]):
            self._db.execute(statement)
        if version < VERSION:
            self._db.execute(f"PRAGMA user_version = {VERSION}")

    def _version(self) -> int:
        """Raises unless the file is blank or ours, before anything is written to it."""
        application, version, tables = self._db.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) "
            "FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if not (application or version or tables):
            return 0
        if application != _APPLICATION_ID:
            raise self._foreign()
        check_version(f"The store {self.path}", version, VERSION)
        return int(version)

    def _use_write_ahead_log(self) -> None:
        """SQLite does not wait for the lock that this needs."""
        from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_fixed

        Retrying(
            retry=retry_if_exception(
                lambda error: getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_BUSY
            ),
            stop=stop_after_delay(_BUSY_SECONDS),
            wait=wait_fixed(0.01),
            reraise=True,
        )(self._db.execute, "PRAGMA journal_mode = WAL")

    def _refuse_if_read_only(self) -> None:
        if self._read_only:
            raise SparringError(
                f"Cannot add to the store {self.path}: it or its folder is read-only. "
                "Name another file, or a copy of it, with --db."
            )

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._explained(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def _foreign(self) -> SparringError:
        return SparringError(f"{self.path} is not a Sparring store. Name another file with --db.")

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise SparringError(f"Cannot use {self.path}: {error.strerror}.") from None
        except msgspec.DecodeError as error:
            raise SparringError(f"The store {self.path} is damaged: {error}.") from None
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_NOTADB:
                raise self._foreign() from None
            full = code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
            hint = " Is the disk full? The games stored so far are safe." if full else ""
            raise SparringError(f"Cannot use the store {self.path}: {error}.{hint}") from None
