"""Keeping the bots of a run loaded, each where nothing that it does can reach another."""

import contextlib
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from time import perf_counter
from typing import Any

from sparring.arena.bots.host import Setting
from sparring.arena.bots.packed_process import packed_process
from sparring.arena.bots.players import Player, build_player
from sparring.arena.bots.process import BotProcess, isolated_player, server_for
from sparring.arena.bots.shared_interpreter import Interference, SharedPlayer
from sparring.arena.bots.specs import CODE, BotSpec, code_identity
from sparring.arena.faults import BUILD
from sparring.arena.versions.audit import Use
from sparring.arena.versions.snapshots import unpack
from sparring.arena.workers import watchdog
from sparring.arena.workers.subprocesses import call_together
from sparring.core.contract import Game
from sparring.core.errors import SparringError, UsageError

_MOST_PROCESSES = 64
"""Beyond this many, the bot that has waited longest is closed, and loaded again when needed."""
_MOST_MEMORY = 75
"""The same for packed bots, which share no memory, beyond this percentage of the machine's."""


class Players:
    """A bot is built once, and once more for each further seat that it fills in one game.

    Built-in bots play beside the referee. In a worker, each user's Python bot has a process of its
    own; in the calling process it has a `SharedPlayer`.
    """

    def __init__(
        self,
        game: Game[Any, Any],
        bots: Sequence[BotSpec],
        outputs: Path | None = None,
        game_data: Mapping[str, Path] = {},
    ) -> None:
        """For `outputs`, see `Auditor`, and for `game_data`, `packed_process`."""
        self._game, self._bots, self._outputs, self._game_data = game, bots, outputs, game_data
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
        for bot in bots:
            copies[bot] += 1
            self._seated.append(key := (bot, copies[bot]))
            if self._bots[bot].packing and key not in self._processes:  # They start side by side.
                self._processes[key] = packed_process(self._game, self._bots[bot], self._game_data)
                self._processes[key].launch()
        for seat, key in enumerate(self._seated):
            loaded = key in self._players
            self._players[key] = self._players.pop(key) if loaded else self._build(key, seat)
        if len(self._processes) > len(bots):
            self._make_room()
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
        closers = {key: process.close for key, process in self._processes.items()}
        closers |= {key: player.close for key, player in self._players.items()}
        self._players.clear()
        call_together(closers.values())

    def _make_room(self) -> None:
        import psutil

        idle = [key for key in self._players if key in self._processes and key not in self._seated]
        while idle and (
            len(idle) + len(self._seated) > _MOST_PROCESSES
            or (self._bots[idle[0][0]].packing and psutil.virtual_memory().percent > _MOST_MEMORY)
        ):
            self._players.pop(key := idle.pop(0)).close()
            del self._processes[key]

    def _build(self, key: tuple[int, int], seat: int) -> Player:
        spec, cells = self._bots[key[0]], watchdog.cells
        self._check_code(spec)
        watchdog.keep_time_fairly()
        cells[watchdog.SEAT], cells[watchdog.STEP] = seat, BUILD
        cells[watchdog.DEADLINE] = perf_counter() + watchdog.FOREVER
        try:
            if spec.packing:
                return isolated_player(self._processes[key])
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
        for part, expected in spec.identity.items() if not spec.packing else ():
            name = part.removeprefix(CODE)
            if name != part and code_identity(self._game, name) != {part: expected}:
                raise SparringError(
                    f"A worker has another version of the bot {name}. "
                    "Install the same Sparring everywhere."
                )
