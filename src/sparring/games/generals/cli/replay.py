"""`sparring generals replay`."""

from __future__ import annotations

import json
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sparring.cli import flags
from sparring.cli.inputs import game_files
from sparring.core import outputs
from sparring.core.errors import SparringError, UsageError
from sparring.core.files import make_folder
from sparring.core.paths import expanded
from sparring.core.text import counted, one_line

if TYPE_CHECKING:
    from sparring.games.generals.replays import Playback, Replay, ReplayError

_EXTENSIONS = re.compile(r"(\.(gior|gioreplay|wire|json|gz|bz2|xz|zst))+$", re.IGNORECASE)
_ENDS = {
    "capture": "won by capture",
    "deathtouch": "won by deathtouch",
    "afk": "won by surrender",
    "idle": "won by the stall check",
    "all_dead": "nobody survived",
    "double_kill": "drawn by a double kill",
    "limit": "drawn at the limit",
}
_STRONGHOLDS = "Its strongholds are played as ordinary tiles, which the live server may not do."


class Format(StrEnum):
    GIOR = "gior"
    GIOREPLAY = "gioreplay"
    GIF = "gif"


def replay(
    paths: Annotated[
        list[str],
        typer.Argument(
            metavar="PATH...",
            help="Replay files, folders, .zip and .tar.* archives; or run:N, a stored run.",
        ),
    ],
    at: Annotated[
        int | None, typer.Option(min=0, metavar="T", help="Print the board at this half-turn.")
    ] = None,
    player: Annotated[
        int | None, typer.Option(min=0, help="With --at or a GIF: show only what this player sees.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(help="Save as this .gior, .gioreplay or .gif; with --format, in this folder."),
    ] = None,
    kind: Annotated[
        Format | None,
        typer.Option(
            "--format",
            case_sensitive=False,
            help="Save each game in this format, under its own name.",
        ),
    ] = None,
    every: Annotated[
        int, typer.Option(min=1, help="The half-turns from one frame of a GIF to the next.")
    ] = 1,
    db: flags.Db = None,
    force: flags.Force = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print a line of JSON a game.")] = False,
) -> None:
    """Play replays through and report each; print a board, convert, or make a GIF.

    Example: sparring generals replay game.gior --out game.gif
    """
    from sparring.arena.runs.named import names_a_run

    out = out and expanded(out)
    files = [Path(path) for path in paths if not names_a_run(path)]
    inputs = [*game_files(files), *flags.store_files(db)] if out or kind else []
    rule = outputs.Outputs(force, inputs)
    kind, said = _format_for(out, kind) if out else kind, outputs.messages(out)
    saver = _Saver(out or Path(), kind, every, player, rule) if kind else None
    if player is not None and at is None and kind is not Format.GIF:
        raise UsageError("--player needs --at, or a GIF to save.")

    from sparring.games.generals import replays

    played = refused = 0

    def refuse(error: ReplayError) -> None:
        nonlocal refused
        refused += 1
        if as_json:
            print(json.dumps({"file": error.file, "error": error.cause}), file=said)
        else:
            print(one_line(str(error)), file=sys.stderr)

    for game in chain(*[_games_of(path, db, refuse) for path in paths]):
        if game.scenario.strongholds:
            print(one_line(f"Warning: {game.file}: {_STRONGHOLDS}"), file=sys.stderr)
        try:
            playback = replays.Playback(game)
            extra = {} if at is None else _position(playback.run(at), player)
            playback.run()
            if saver:
                extra["saved"] = str(saver.save(game))
        except SparringError as error:
            refuse(replays.ReplayError(game.file, str(error)))
            continue
        played += 1
        if as_json:
            checksum = replays.checksum(playback.board)
            print(json.dumps(_summary(playback) | {"checksum": checksum} | extra), file=said)
        else:
            print(_described(playback, extra), file=said)
    if played + refused > 1:
        print(f"{counted(played, 'game')} played, {refused:,} refused.", file=sys.stderr)
    raise typer.Exit(1 if refused else 0)


def _games_of(
    source: str, db: Path | None, refuse: Callable[[ReplayError], None]
) -> Iterator[Replay]:
    from sparring.arena.runs.named import names_a_run
    from sparring.games.generals.replays import read

    if not names_a_run(source):
        return read(Path(source), on_error=refuse)

    from sparring.games.generals.learn.datasets.sources import read_run

    return read_run(source, db)


def _position(playback: Playback, player: int | None) -> dict[str, Any]:
    from sparring.games.generals.text import render

    board = playback.board
    return {"at": board.turn, "board": render(board if player is None else board.view(player))}


def _summary(playback: Playback) -> dict[str, Any]:
    game, board = playback.replay, playback.board
    return {
        "file": game.file,
        "id": game.id,
        "version": game.scenario.version,
        "names": game.names,
        "half_turns": board.turn,
        "end": playback.end,
        "winners": board.winners,
        "land": board.total_land.tolist(),
        "army": board.total_army.tolist(),
    }


def _described(playback: Playback, extra: dict[str, Any]) -> str:
    game, board = playback.replay, playback.board
    winners = " and ".join(f"{game.names[player]} ({player})" for player in board.winners)
    result = f"{winners} {_ENDS[playback.end or '']}".lstrip()
    line = (
        f"{game.file}: {board.players} players on {board.width}×{board.height}, "
        f"{counted(board.turn, 'half-turn')}, {result}."
    )
    lines = [one_line(line + (f" Saved as {extra['saved']}." if "saved" in extra else ""))]
    if "board" in extra:
        key = ", ".join(f"{chr(ord('a') + at)} is {name}" for at, name in enumerate(game.names))
        lines += [one_line(f"Half-turn {extra['at']}; {key}."), extra["board"], ""]
    return "\n".join(lines)


@dataclass
class _Saver:
    """Writes each game to the file `out`, or under its own name in the folder `out`."""

    out: Path
    kind: Format
    every: int
    player: int | None
    rule: outputs.Outputs
    taken: set[str] = field(default_factory=set)

    def save(self, game: Replay) -> Path:
        from sparring.games.generals.replays.writing import LossWarning, encode

        path = self._path(game)
        make_folder(path.parent)
        if self.kind is Format.GIF:
            from sparring.games.generals.replays.animation import animate, mark

            self.rule.claim(path, outputs.has_near_start(mark(game, self.every, self.player)))
            animate(game, path, every=self.every, player=self.player)
            return path
        with warnings.catch_warnings(record=True, action="always", category=LossWarning) as losses:
            data = encode(game, f".{self.kind}", path)
        self.rule.claim(path, outputs.holds(data))
        with outputs.writing(path) as file:
            file.write(data)
        for loss in losses:
            print(one_line(f"Warning: {loss.message}"), file=sys.stderr)
        return path

    def _path(self, game: Replay) -> Path:
        if _is_one_file(self.out):
            if self.taken:
                raise SparringError(f"{self.out} holds one game. Give --out a folder and --format.")
            self.taken.add(self.out.name)
            return self.out
        stem = name = _EXTENSIONS.sub("", re.split(r"[/\\:]", game.file)[-1]) or "game"
        copies = 1
        while name.casefold() in self.taken:
            copies += 1
            name = f"{stem}-{copies}"
        self.taken.add(name.casefold())
        return self.out / f"{name}.{self.kind}"


def _format_for(out: Path, asked: Format | None) -> Format:
    named = _format_of(out)
    if named and asked and named is not asked:
        raise UsageError(f"--out names a .{named} file, but --format is {asked}.")
    if (kind := asked or named) is None:
        raise UsageError(
            "End --out in .gior, .gioreplay or .gif, or add --format for a folder or a stream."
        )
    if not _is_one_file(out):
        outputs.check_is_folder(out)
    return kind


def _is_one_file(out: Path) -> bool:
    return bool(_format_of(out)) or outputs.is_stream(out)


def _format_of(path: Path) -> Format | None:
    return next((kind for kind in Format if path.suffix.lower() == f".{kind}"), None)
