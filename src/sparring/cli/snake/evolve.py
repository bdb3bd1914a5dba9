"""`sparring snake evolve`."""

import shlex
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from sparring.cli import flags
from sparring.core.errors import SparringError
from sparring.core.text import one_line

if TYPE_CHECKING:
    from sparring.games.snake.evolved.senses import Frame
    from sparring.neat import Run

_HEADER = "generation", "best", "mean", "champion", "species", "hidden", "links", "seconds"
_PICTURE_SECONDS = 60


def evolve(
    out: Annotated[
        Path,
        Argument(
            metavar="FOLDER", help="For the champion, pictures and a checkpoint to go on from."
        ),
    ],
    generations: Annotated[
        int, Option(min=1, metavar="N", help="Stop at this many generations in all.")
    ] = 200,
    frame: Annotated[
        str | None,
        Option(metavar="head|board", help="Three turns (the default), or four directions."),
    ] = None,
    boards: Annotated[
        str | None,
        Option(
            metavar="WxH:GAMES,...", help="Give a net its fitness. Default: 6x6:8,8x8:4,10x10:2."
        ),
    ] = None,
    held_out: Annotated[
        str | None,
        Option(metavar="WxH:GAMES,...", help="Choose the champion. Default: 10x10:200,14x14:8."),
    ] = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="NEAT's settings, in TOML.")] = None,
    neat: Annotated[
        list[str] | None, Option("--neat", metavar="KEY=VALUE", help="One of NEAT's settings.")
    ] = None,
    seed: flags.Seed = None,
    workers: flags.Workers = None,
    cluster: flags.Cluster = None,
) -> None:
    """Evolve a player with NEAT. Run it again to go on; whatever is left out stays as it was.

    Example: sparring snake evolve my-snake --generations 50
    """
    from sparring.arena.specs import settings
    from sparring.games.snake.evolved.senses import MOVE_NAMES, input_names
    from sparring.games.snake.evolved.trials import SETTINGS, Trials
    from sparring.neat import Run, Settings, evolve

    folder = out.expanduser()
    checkpoint = folder / "checkpoint.json"
    earlier = Run.load(checkpoint) if checkpoint.exists() else None
    given = {"frame": frame, "boards": boards, "held_out": held_out}
    chosen = {key: value for key, value in given.items() if value is not None}
    trials = Trials.parse((earlier.notes if earlier else {}) | chosen, "evolution")
    rates = earlier.population.settings if earlier else SETTINGS
    rates = Settings.load(config, rates) if config else rates
    rates = rates.changed(settings(neat or (), "--neat"))
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SparringError(f"Cannot make the folder {folder}: {error.strerror}.") from None

    watcher = _Watcher(folder, trials.frame)
    try:
        run = evolve(
            trials.fitness,
            len(input_names(trials.frame)),
            len(MOVE_NAMES[trials.frame]),
            rates,
            generations=generations,
            judge=trials.judge,
            seed=seed,
            workers=workers,
            cluster=cluster,
            checkpoint=checkpoint,
            notes=trials.model_dump(),
            watch=watcher.show,
        )
    except KeyboardInterrupt as stop:
        stop.add_note("Run the same command to go on.")
        raise
    watcher.save(run)
    watcher.draw(run)
    print(one_line(str(folder / "champion.json")))


class _Watcher:
    """Prints a row for each generation, and keeps the folder's files up to date."""

    def __init__(self, folder: Path, frame: "Frame") -> None:
        self._folder, self._frame, self._rows = folder, frame, 0
        self._began = self._drawn = time.monotonic()
        self._saved: float | None = None

    def show(self, run: "Run") -> None:
        last, now = run.history[-1], time.monotonic()
        row = [last.number, *(f"{each:.4f}" for each in (last.best, last.mean, last.champion))]
        row += len(last.species), f"{last.hidden:.1f}", f"{last.links:.1f}", int(now - self._began)
        for cells in [row] if self._rows % 25 else [_HEADER, row]:
            print("".join(f"{cell:>10}" for cell in cells), file=sys.stderr)
        self._rows += 1
        if run.score != self._saved:
            self.save(run)
        if now > self._drawn + _PICTURE_SECONDS:
            self.draw(run)

    def save(self, run: "Run") -> None:
        assert run.champion
        command = shlex.join(["sparring", *sys.argv[1:]])
        run.champion.notes = {"game": "snake", "command": command, "score": run.score}
        run.champion.save(self._folder / "champion.json")
        self._saved = run.score

    def draw(self, run: "Run") -> None:
        from sparring.games.snake.evolved.senses import MOVE_NAMES, input_names
        from sparring.neat import draw, plot

        assert run.champion
        plot(run, self._folder / "curves.png")
        names = [*input_names(self._frame), *MOVE_NAMES[self._frame]]
        draw(run.champion, self._folder / "champion.png", names)
        self._drawn = time.monotonic()
