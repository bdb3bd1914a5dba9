"""A replay as an animated GIF, written a frame at a time so that any length fits in memory."""

from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np
from PIL import GifImagePlugin, Image, ImageColor

from sparring.core.outputs import fingerprint, writing
from sparring.games.generals import picture
from sparring.games.generals.replays.playback import Playback
from sparring.games.generals.replays.replay import Replay

_FRAME_MS, _LAST_FRAME_MS = 80, 3000
_UNCHANGED = 255
_KEEP_FRAME = 1


def mark(replay: Replay, every: int, player: int | None) -> bytes:
    """The comment by which the GIF of this game, drawn in this way, is known."""
    scenario = msgspec.json.encode(replay.scenario)
    return fingerprint(
        (scenario, replay.moves.tolist(), replay.afks.tolist(), every, player)
    ).encode()


def animate(replay: Replay, path: Path, *, every: int = 1, player: int | None = None) -> None:
    """One frame each `every` half-turns: the whole board, or only what `player` sees."""
    palette = _palette()
    shown = None
    with writing(path) as file:
        for image, last in _frames(replay, every, player):
            frame = image.quantize(palette=palette, dither=Image.Dither.NONE)
            pixels = np.asarray(frame)
            if shown is None:
                info = {"loop": 0, "comment": mark(replay, every, player)}
                file.writelines(GifImagePlugin.getheader(frame, info=info)[0])
            else:
                frame = Image.fromarray(np.where(pixels == shown, np.uint8(_UNCHANGED), pixels))
            shown = pixels
            duration = _LAST_FRAME_MS if last else _FRAME_MS
            file.writelines(
                GifImagePlugin.getdata(
                    frame, duration=duration, transparency=_UNCHANGED, disposal=_KEEP_FRAME
                )
            )
        file.write(b";")


def _frames(replay: Replay, every: int, player: int | None) -> Iterator[tuple[Image.Image, bool]]:
    playback = Playback(replay)
    board = playback.board
    tile = max(14, min(28, 840 // max(board.width, board.height)))
    while True:
        yield picture.draw(board if player is None else board.view(player), tile=tile), board.over
        if board.over:
            return
        playback.run(board.turn + every)


def _palette() -> Image.Image:
    """Each background, and its blends with each foreground: text and emblems keep smooth edges."""
    backgrounds, (dark, light) = (
        np.array([ImageColor.getrgb(colour) for colour in colours])
        for colours in (picture.BACKGROUNDS, picture.FOREGROUNDS)
    )
    blends = [backgrounds + share * (dark - backgrounds) for share in (0, 0.125, 0.25, 0.375, 0.5)]
    blends += [backgrounds + share * (light - backgrounds) for share in (0.2, 0.4, 0.6, 0.8)]
    palette = Image.new("P", (1, 1))
    palette.putpalette(np.vstack([*blends, light]).round().astype(np.uint8).tobytes())
    return palette
