"""`sparring generals train-planner`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sparring.cli import flags
from sparring.cli.inputs import game_files
from sparring.core import outputs
from sparring.core.errors import SparringError, UsageError
from sparring.core.text import counted, one_line

if TYPE_CHECKING:
    from sparring.games.generals.bots.planner.training import Scores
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
        bool, typer.Option("--mark-only", help="Train nothing, and mark the shipped weights.")
    ] = False,
    simulated: Annotated[int, typer.Option(min=0, help="Games between bots to add.")] = 1200,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the examples.")] = 8,
    seed: Annotated[int, typer.Option(min=0, help="For the simulated games and sampling.")] = 0,
    force: flags.Force = False,
) -> None:
    """Train the planner's beliefs on three quarters of the games, and mark them on the rest.

    Example: sparring generals train-planner replays/ --out beliefs.npz
    """
    if mark_only == (out is not None):
        raise UsageError("Give either --out FILE, to train, or --mark-only.")
    if out is not None:
        out, files = out.expanduser(), game_files(paths)
        mark = outputs.fingerprint(("beliefs", simulated, epochs, seed), files)
        outputs.Outputs(force, files).claim(out, outputs.is_marked_archive(mark))

    import numpy as np

    from sparring.games.generals.bots.planner import insight, training

    exam: list[Replay] = []
    lessons = _sort(paths, exam)
    if out is None:
        models = insight.load(insight.SHIPPED)
        for _ in lessons:
            pass
    else:
        rng = np.random.default_rng(seed)
        _note(f"Reading the replays, then simulating {counted(simulated, 'game')}.")
        examples = training.collect(chain(lessons, training.simulate(simulated, rng)), rng)
        if examples is None:
            raise SparringError("There is nothing to train on: add games, or raise --simulated.")
        scenes, moments = len(examples.tiles), len(examples.armies)
        _note(f"Training on {counted(scenes, 'scene')} and {counted(moments, 'moment')}.")
        models = training.fit(examples, epochs, rng)
        with outputs.staged(out) as scratch:
            insight.save(models, scratch)
            outputs.mark_archive(scratch, mark)
        _note(f"Saved {one_line(str(out))}.")
    print(_report(training.score(exam, models)), file=outputs.messages(out))


def _sort(paths: list[Path], exam: list[Replay]) -> Iterator[Replay]:
    """The duels to train on. Those held out are added to `exam`."""
    from sparring.games.generals.bots.planner.training import held_out, is_duel
    from sparring.games.generals.replays import read

    duels = others = 0
    for replay in read(*paths, on_error=lambda error: _note(one_line(str(error)))):
        if not is_duel(replay):
            others += 1
            continue
        duels += 1
        if held_out(replay):
            exam.append(replay)
        else:
            yield replay
    if not duels:
        raise SparringError("Found no game of two players under the plain rules.")
    _note(f"Read {counted(duels, 'duel')} ({len(exam):,} held out) and left out {others:,} more.")


def _note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _report(scores: Scores) -> str:
    lines = [f"Marked on {counted(scores.games, 'held-out game')}, from both sides."]
    if scores.searches:
        lines += ["", "after contact   cases   found   tiles   lift   95% interval"]
    for search in scores.searches:
        lines.append(
            f"{search.after:>13} {search.cases:>7,} {search.found:>7,} {search.tiles:>7.1f}"
            f" {search.lift:>6.2f}   {search.low:.2f} to {search.high:.2f}"
        )
    if scores.guesses:
        lines += ["", "guess             error    blind   mean guess/truth, by fifths"]
    for guess in scores.guesses:
        fifths = "  ".join(f"{said:.2f}/{truth:.2f}" for said, truth in guess.calibration)
        lines.append(f"{guess.name:<14} {guess.error:>8.3f} {guess.blind_error:>8.3f}   {fifths}")
    return "\n".join(lines)
