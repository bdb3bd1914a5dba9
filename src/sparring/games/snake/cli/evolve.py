"""`sparring snake evolve`."""

import shlex
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from sparring.cli import flags
from sparring.core.files import make_folder
from sparring.core.outputs import Outputs, is_plot
from sparring.core.paths import expanded
from sparring.core.privacy import without_paths
from sparring.core.progress import Progress
from sparring.core.text import one_line

if TYPE_CHECKING:
    from sparring.games.snake.kit.features import Frame
    from sparring.neat import Run

_PICTURE_SECONDS = 60


def evolve(
    out: Annotated[
        Path,
        Argument(
            metavar="FOLDER", help="The folder for the champion, its pictures and a checkpoint."
        ),
    ],
    generations: Annotated[
        int, Option(min=1, metavar="N", help="Stop at this many generations in all.")
    ] = 200,
    frame: Annotated[
        str | None,
        Option(
            metavar="head|board",
            help="The net's moves: three turns from the head (the default), or four directions "
            "on the board.",
        ),
    ] = None,
    boards: Annotated[
        str | None,
        Option(
            metavar="WxH:GAMES,...",
            help="The games that give a net its fitness. Default: 6x6:8,8x8:4,10x10:2.",
        ),
    ] = None,
    held_out: Annotated[
        str | None,
        Option(
            metavar="WxH:GAMES,...",
            help="The fixed validation games that pick the champion. Default: 10x10:200,14x14:8.",
        ),
    ] = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="NEAT's settings, in TOML.")] = None,
    neat: Annotated[
        list[str] | None,
        Option("--neat", metavar="KEY=VALUE", help="Change one of NEAT's settings."),
    ] = None,
    seed: flags.Seed = None,
    workers: flags.Workers = None,
    cluster: flags.Cluster = None,
    force: flags.Force = False,
) -> None:
    """Evolve a player with NEAT. Run it again to go on; whatever is left out stays as it was.

    Example: sparring snake evolve my-snake --generations 50
    """
    from sparring.arena.bots.specs import settings
    from sparring.games.snake.learn.fitness import SETTINGS, Evaluation
    from sparring.neat import Settings, evolve
    from sparring.neat.evolution import open_run

    folder = expanded(out)
    checkpoint = folder / "checkpoint.json"
    given = {"frame": frame, "boards": boards, "held_out": held_out}
    chosen = {key: value for key, value in given.items() if value is not None}
    Evaluation.parse(chosen, "evolution")  # First, or a typo would look like a different run.
    earlier = _claim(folder, Outputs(force, [config] if config else []), chosen, seed)
    evaluation = Evaluation.parse((earlier.notes if earlier else {}) | chosen, "evolution")
    neat_settings = earlier.population.settings if earlier else SETTINGS
    neat_settings = Settings.load(config, neat_settings) if config else neat_settings
    neat_settings = neat_settings.changed(settings(neat or (), "--neat"))
    make_folder(folder)
    if earlier is None:
        open_run(None, *evaluation.shape, neat_settings, seed).save(checkpoint)

    try:
        with Progress("Generations", generations) as progress:
            reporter = _Reporter(folder, evaluation.frame, progress)
            run = evolve(
                evaluation.fitness,
                *evaluation.shape,
                neat_settings,
                generations=generations,
                judge=evaluation.validation_score,
                seed=seed,
                workers=workers,
                cluster=cluster,
                checkpoint=checkpoint,
                notes=evaluation.model_dump(),
                watch=reporter.show,
            )
    except KeyboardInterrupt as stop:
        stop.add_note("Run the same command to go on.")
        raise
    reporter.save(run)
    reporter.draw(run)
    print(one_line(str(folder / "champion.json")))


def _claim(
    folder: Path, outputs: Outputs, chosen: dict[str, str], seed: int | None
) -> "Run | None":
    """The run to go on from, if the folder holds it."""
    from sparring.games.snake.learn.fitness import Evaluation
    from sparring.neat import Genome, Run
    from sparring.neat.evolution import open_run

    def fits(path: Path) -> Run:
        shape = Evaluation.parse(Run.load(path).notes | chosen, str(path)).shape
        return open_run(path, *shape, None, seed)

    def is_its_champion(path: Path) -> bool:
        if run is None:
            return False
        genome = Genome.load(path)  # A generation behind, if the run was killed.
        scores = [generation.champion for generation in run.history]
        return genome == run.champion or genome.notes.get("score") in scores

    goes_on = outputs.claim_in(folder, "checkpoint.json", fits)
    run = Run.load(folder / "checkpoint.json") if goes_on else None
    outputs.claim_in(folder, "champion.json", is_its_champion)
    for name in "curves.png", "champion.png":
        outputs.claim_in(folder, name, lambda path: goes_on and is_plot(path))
    return run


class _Reporter:
    """Prints a line for each generation, and keeps the folder's files up to date."""

    def __init__(self, folder: Path, frame: "Frame", progress: Progress) -> None:
        self._folder, self._frame, self._progress = folder, frame, progress
        self._drawn = time.monotonic()
        self._saved: float | None = None

    def show(self, run: "Run") -> None:
        last = run.history[-1]
        self._progress.say(
            f"generation {last.number}: best {last.best:.4f}, mean {last.mean:.4f}, "
            f"champion {last.champion:.4f}, {len(last.species)} species, "
            f"{last.hidden:.1f} hidden, {last.links:.1f} links"
        )
        self._progress.update(last.number)
        if run.score != self._saved:
            self.save(run)
        if time.monotonic() > self._drawn + _PICTURE_SECONDS:
            self.draw(run)

    def save(self, run: "Run") -> None:
        assert run.champion
        command = without_paths(shlex.join(["sparring", *sys.argv[1:]]))
        run.champion.notes = {"game": "snake", "command": command, "score": run.score}
        run.champion.save(self._folder / "champion.json")
        self._saved = run.score

    def draw(self, run: "Run") -> None:
        from sparring.games.snake.kit.features import MOVE_NAMES, input_names
        from sparring.neat import draw, plot

        assert run.champion
        plot(run, self._folder / "curves.png")
        names = [*input_names(self._frame), *MOVE_NAMES[self._frame]]
        draw(run.champion, self._folder / "champion.png", names)
        self._drawn = time.monotonic()
