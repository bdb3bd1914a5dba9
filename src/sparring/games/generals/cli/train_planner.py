"""`sparring generals train-planner`."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sparring.cli import flags
from sparring.cli.inputs import game_files
from sparring.cli.train_flags import need_extra
from sparring.core import outputs
from sparring.core.console import Table, plain_console, print_table
from sparring.core.errors import SparringError, UsageError
from sparring.core.paths import expanded
from sparring.core.text import counted
from sparring.games.generals.cli.online import log
from sparring.games.generals.cli.train_judge import keep_installed

if TYPE_CHECKING:
    from sparring.games.generals.learn.beliefs.scores import Scores
    from sparring.games.generals.replays import Replay


def train_planner(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...", readable=False, help="Replays of duels: files, folders or archives."
        ),
    ],
    out: Annotated[Path | None, typer.Option(help="Save the weights as this .npz file.")] = None,
    mark_only: Annotated[
        bool, typer.Option("--mark-only", help="Train nothing, and evaluate the shipped weights.")
    ] = False,
    simulated: Annotated[
        int, typer.Option(min=0, help="Games between bots to train on too.")
    ] = 1200,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the examples.")] = 8,
    seed: Annotated[int, typer.Option(min=0, help="The seed of those games, and of sampling.")] = 0,
    force: flags.Force = False,
) -> None:
    """Train the kit's beliefs on 3/4 of the games, and evaluate them on the rest.

    Example: sparring generals train-planner replays/ --out beliefs.npz
    """
    if mark_only == (out is not None):
        raise UsageError("Give either --out FILE, to train, or --mark-only.")
    if out is not None:
        out, files = expanded(out), game_files(paths)
        keep_installed(out)
        mark = outputs.fingerprint(("beliefs", simulated, epochs, seed), files)
        outputs.Outputs(force, files).claim(out, outputs.is_marked_archive(mark))
        need_extra()

    import numpy as np

    from sparring.games.generals.kit.belief import model
    from sparring.games.generals.learn.beliefs.examples import collect
    from sparring.games.generals.learn.beliefs.scores import score
    from sparring.games.generals.learn.beliefs.simulation import simulate

    test_games: list[Replay] = []
    train_games = _split(paths, test_games)
    if out is None:
        models = model.load(model.SHIPPED)
        for _ in train_games:
            pass
    else:
        from sparring.games.generals.learn.beliefs.fitting import fit

        rng = np.random.default_rng(seed)
        log(f"Reading the replays, then simulating {counted(simulated, 'game')}.")
        examples = collect(chain(train_games, simulate(simulated, rng)), rng)
        if examples is None:
            raise SparringError("There is nothing to train on: add games, or raise --simulated.")
        log(f"Training on {len(examples.tiles):,} tile and {len(examples.armies):,} army examples.")
        models = fit(examples, epochs, rng)
        with outputs.staged(out) as scratch:
            model.save(models, scratch)
            outputs.mark_archive(scratch, mark)
        log(f"Saved {out}.")
    scores, console = score(test_games, models), plain_console(file=outputs.messages(out))
    console.print(f"Evaluated on {counted(scores.games, 'held-out game')}, from both sides.")
    for table in _tables(scores):
        if table.rows:
            console.print()
            print_table(console, table)


def _split(paths: list[Path], test_games: list[Replay]) -> Iterator[Replay]:
    """The duels to train on. Those held out are added to `test_games`."""
    from sparring.games.generals.learn.beliefs.examples import held_out, is_duel
    from sparring.games.generals.replays import read

    duels = others = 0
    for replay in read(*paths, on_error=lambda error: log(str(error))):
        if not is_duel(replay):
            others += 1
            continue
        duels += 1
        if held_out(replay):
            test_games.append(replay)
        else:
            yield replay
    if not duels:
        raise SparringError("Found no game of two players under the plain rules.")
    log(f"Read {counted(duels, 'duel')} ({len(test_games):,} held out) and left out {others:,}.")


def _tables(scores: Scores) -> Iterator[Table]:
    header = ["after contact", "cases", "found", "tiles", "lift", "95% interval"]
    rows = [
        [f"{count:,}" for count in (s.after, s.cases, s.found)]
        + [f"{s.tiles:.1f}", f"{s.lift:.2f}", f"{s.low:.2f} to {s.high:.2f}"]
        for s in scores.searches
    ]
    yield Table("The enemy general", header, rows)
    guesses = []
    for guess in scores.guesses:
        fifths = " ".join(f"{said:.2f}/{truth:.2f}" for said, truth in guess.calibration)
        guesses.append([guess.name, f"{guess.error:.3f}", f"{guess.baseline_error:.3f}", fifths])
    yield Table("Estimates", ["guess", "error", "baseline", "mean guess/truth, by fifths"], guesses)
