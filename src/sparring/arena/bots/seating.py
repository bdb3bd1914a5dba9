"""Keeping the bots of a run loaded, each where nothing that it does can reach another."""

import contextlib
import threading
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from time import perf_counter
from typing import Any

from sparring.arena.bots.host import Setting
from sparring.arena.bots.players import Player, build_player
from sparring.arena.bots.process import BotProcess, isolated_player, server_for
from sparring.arena.bots.shared_interpreter import Interference, SharedPlayer
from sparring.arena.bots.specs import CODE, BotSpec, code_identity
from sparring.arena.faults import BUILD
from sparring.arena.versions.audit import Use
from sparring.arena.versions.snapshots import unpack
from sparring.arena.workers import watchdog
from sparring.core.contract import Game
from sparring.core.errors import SparringError, UsageError

_MOST_PROCESSES = 64
"""Beyond this many, the bot that has waited longest is closed, and loaded again when needed."""


class Players:
    """A bot is built once, and once more for each further seat that it fills in one game.

    Built-in bots play beside the referee. In a worker, each user's Python bot has a process of its
    own; in the calling process it has a `SharedPlayer`.
    """

    def __init__(
        self, game: Game[Any, Any], bots: Sequence[BotSpec], outputs: Path | None = None
    ) -> None:
        self._game, self._bots, self._outputs = game, bots, outputs
        self._players: dict[tuple[int, int], Player] = {}
        self._processes: dict[tuple[int, int], BotProcess] = {}
        self._shared: dict[tuple[int, int], SharedPlayer] = {}
        self._interference = Interference()
        self._seated: list[tuple[int, int]] = []
        if watchdog.supervised and any(spec.is_users_python for spec in bots):
            server_for(game)

    def seat(self, bots: Sequence[int]) -> list[Player]:
        """A player for each seat. Raises `CannotStartError` or `UsageError`."""
        copies, self._seated = Counter[int](), []
        for seat, bot in enumerate(bots):
            copies[bot] += 1
            self._seated.append(key := (bot, copies[bot]))
            loaded = key in self._players
            self._players[key] = self._players.pop(key) if loaded else self._build(key, seat)
        for key in [key for key in self._players if key in self._processes][:-_MOST_PROCESSES]:
            self._players.pop(key).close()
        watchdog.keep_time_fairly()
        return [self._players[key] for key in self._seated]

    @property
    def lost_one(self) -> bool:
        """Whether the process of a seated bot was killed from outside, which is not its fault."""
        seated = filter(None, map(self._processes.get, self._seated))
        return any(process.was_killed_from_outside for process in seated)

    def uses(self) -> set[tuple[int, Use]]:
        """All the files that each seated bot has used here so far."""
        found = set()
        for key in self._seated:
            if process := self._processes.get(key):
                found |= {(key[0], use) for use in process.uses}
            if shared := self._shared.get(key):
                found |= {(key[0], use) for use in shared.auditor.uses}
        return found

    def refuse_interference(self) -> None:
        if len(self._shared) > 1 and (action := self._interference.find(self._shared.values())):
            raise UsageError(
                f"Bot {action}, which cannot be kept from the other bots in one process. "
                "Play with --workers 1 or more."
            )

    def close(self) -> None:
        closing = [threading.Thread(target=player.close) for player in self._players.values()]
        self._players.clear()
        for thread in closing:
            thread.start()
        for thread in closing:
            thread.join()

    def _build(self, key: tuple[int, int], seat: int) -> Player:
        spec, cells = self._bots[key[0]], watchdog.cells
        self._check_code(spec)
        watchdog.keep_time_fairly()
        cells[watchdog.SEAT], cells[watchdog.STEP] = seat, BUILD
        cells[watchdog.DEADLINE] = perf_counter() + watchdog.FOREVER
        try:
            if not spec.is_users_python:
                local = unpack(spec)[0]
                with contextlib.chdir(local.folder if local.folder.is_dir() else "."):
                    return build_player(self._game, local)
            others = {bot.home for bot in self._bots if bot.kind == "python"} - {spec.home}
            setting = Setting(self._outputs, [*others] if spec.kind == "python" else ())
            if not watchdog.supervised:
                self._shared[key] = SharedPlayer(self._game, spec, setting)
                return self._shared[key].load()
            self._processes[key] = BotProcess(self._game, spec, setting, forked=True)
            return isolated_player(self._processes[key])
        finally:
            cells[watchdog.DEADLINE] = cells[watchdog.EXCUSED] = 0

    def _check_code(self, spec: BotSpec) -> None:
        for part, expected in spec.identity.items():
            name = part.removeprefix(CODE)
            if name != part and code_identity(self._game, name) != {part: expected}:
                raise SparringError(
                    f"A worker has another version of the bot {name}. "
                    "Install the same Sparring everywhere."
                )
