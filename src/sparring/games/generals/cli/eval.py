"""`sparring generals eval`."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from sparring.cli import flags
from sparring.core.errors import UsageError
from sparring.core.text import counted, one_line
from sparring.games.generals.cli.train.flags import even

if TYPE_CHECKING:
    from sparring.arena.workers.pools import Pool
    from sparring.games.generals.puzzles.puzzle import Puzzle

OPPONENTS = ("random", "metrics", "rusher", "turtle", "expander", "citytaker", "planner")
_STRONG_UNDO = 0.012


def evaluate(
    bot: flags.Bot,
    data: Annotated[
        Path | None, Option(metavar="DATASET", help="Compare its moves with these games.")
    ] = None,
    split: Annotated[str, Option(metavar="NAME", help="test, validation or train.")] = "test",
    replays: Annotated[
        int, Option(min=1, metavar="N", help="Compare with at most this many games.")
    ] = 100,
    puzzles: Annotated[
        int, Option(min=0, metavar="N", help="Of each kind, from the 500 of the held-out half.")
    ] = 100,
    against: Annotated[
        list[str] | None,
        Option(metavar="BOT", help="An opponent. Default: each of our scripted bots."),
    ] = None,
    games: Annotated[
        int, Option(min=0, metavar="N", callback=even, help="Against each opponent, two a map.")
    ] = 40,
    seed: Annotated[int, Option(metavar="S", help="The same seed gives the same games.")] = 0,
    settings: flags.Settings = None,
    maps: flags.Maps = None,
    workers: flags.Workers = None,
    cluster: flags.Cluster = None,
    as_json: flags.Json = False,
) -> None:
    """Mark a bot on recorded games, on the puzzles, and against other bots.

    Example: sparring generals eval resnet --data games.data --against metrics --games 100
    """
    if not (data or puzzles or games):
        raise UsageError("There is nothing to measure: give --data, --puzzles or --games.")

    from sparring.arena.bots.specs import parse_bots
    from sparring.arena.pairings import play_pairings
    from sparring.arena.pool import open_pool
    from sparring.core.registry import load_game
    from sparring.games.generals.learn import provenance
    from sparring.games.generals.learn.dataset import Dataset
    from sparring.games.generals.learn.evaluation import agreement, play

    options, opponents = flags.game_options(settings, maps), dict.fromkeys(against or OPPONENTS)
    # A typing error in any of them shows at once.
    spec, *_ = parse_bots(load_game("generals", options), [bot, *opponents])
    report: dict[str, Any] = {"bot": bot, "agreement": None, "puzzles": None, "habits": None}
    training = report["training"] = dict[str, Any](agreement=None, puzzles=None)
    with open_pool(workers, cluster) as pool:
        if data:
            dataset = Dataset(data)
            training["agreement"] = provenance.on_split(spec, dataset, split)._asdict()
            parts = agreement.parts(dataset, split, replays, seed)
            _note(f"Comparing with the games of the {one_line(split)} split.")
            report["agreement"] = {"split": split, **agreement.agreement(bot, parts, pool, seed)}
        if puzzles:
            _note("Setting the puzzles.")
            chosen = _held_out_half(puzzles)
            training["puzzles"] = provenance.on_puzzles(spec, chosen)._asdict()
            report["puzzles"] = _examine(bot, chosen, pool, seed)
        played = {}
        for name in opponents if games else ():
            _note(f"Playing {one_line(name)}.")
            [played[name]] = play_pairings(
                "generals",
                [(bot, name)],
                games=games,
                seed=seed,
                pool=pool,
                options=options,
                records=True,
            )
    report["habits"] = play.habits(played.values()) if played else None
    report["against"] = {name: play.result(pairing) for name, pairing in played.items()}
    print(json.dumps(report) if as_json else "\n".join(_lines(report)))


def _note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _held_out_half(count: int) -> list["Puzzle"]:
    from sparring.games.generals.puzzles import suite

    held_out = [puzzle for puzzle in suite.load() if puzzle.half == "held-out"]
    groups = ([p for p in held_out if p.kind == kind][:count] for kind in ("kill", "defence"))
    return [puzzle for group in groups for puzzle in group]


def _examine(bot: str, chosen: list["Puzzle"], pool: "Pool", seed: int) -> dict[str, Any]:
    from sparring.games.generals.puzzles import exam, reports

    scores = reports.scores(list(zip(chosen, exam.examine(bot, chosen, pool, seed), strict=True)))
    keys = "puzzles", "solved", "score", "faults"
    return {kind: {key: score[key] for key in keys} for kind, score in scores.items()}


def _lines(report: dict[str, Any]) -> Iterator[str]:
    from sparring.games.generals.learn.evaluation.play import spelt

    def row(name: str, share: float | None, remark: str = "", faults: int = 0) -> str:
        figure = "n/a" if share is None else f"{share:.1%}"
        return f"  {name:<34}{figure:>7}  {remark}{_faults(faults)}".rstrip()

    yield one_line(report["bot"])
    if marks := report["agreement"]:
        split, faults = marks["split"], _faults(marks["faults"])
        yield f"\nOn {counted(marks['moves'], 'move')} of the {split} split{faults}"
        yield f"  {report['training']['agreement']['remark']}"
        yield row("top-1 agreement", marks["top1"])
        yield row("top-5 agreement", marks["top5"])
        yield row("unmasked choice from an own tile", marks["unmasked_own"])
        yield row("unmasked choice legal", marks["unmasked_legal"])
        yield row("walking straight on would agree", marks["straight_on"])
    if report["puzzles"]:
        yield "\nOn the puzzles"
        yield f"  {report['training']['puzzles']['remark']}"
        for name, each in zip(("kills", "checks"), report["puzzles"].values(), strict=True):
            yield row(name, each["score"], f"{each['solved']} of {each['puzzles']}", each["faults"])
    if habits := report["habits"]:
        yield f"\nOf its {counted(habits['moves'], 'move')} in the games below"
        yield row("undoing its last move", habits["undo"], f"strong players: {_STRONG_UNDO:.1%}")
        yield row("walking back and forth", habits["back_and_forth"])
        yield "\nIts score, with the 95% interval"
        for name, each in report["against"].items():
            tally = f"+{each['wins']} ={each['draws']} -{each['losses']}{_faults(each['faults'])}"
            yield f"  {one_line(name):<14} {spelt(each):>26}  {tally}"


def _faults(count: int) -> str:
    return f", with {counted(count, 'fault')}" if count else ""
