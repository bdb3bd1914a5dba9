"""`sparring generals eval`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from sparring.cli import flags
from sparring.cli.train_flags import even
from sparring.core.console import Table, plain_console, print_table
from sparring.core.errors import UsageError
from sparring.core.text import counted, one_line
from sparring.games.generals.cli.online import log

if TYPE_CHECKING:
    from sparring.arena.workers.pools import Pool
    from sparring.games.generals.puzzles.puzzle import Puzzle

OPPONENTS = ("random", "metrics", "rusher", "turtle", "expander", "citytaker", "planner")
_STRONG_UNDO = 0.012
_AGREEMENT = {
    "top1": "top-1 agreement",
    "top5": "top-5 agreement",
    "unmasked_own": "unmasked choice from an own tile",
    "unmasked_legal": "unmasked choice legal",
    "straight_on": "walking straight on would agree",
}


def evaluate(
    bot: flags.Bot,
    data: Annotated[
        Path | None, Option(metavar="DATASET", help="Compare its moves with these games.")
    ] = None,
    split: Annotated[
        str, Option(metavar="NAME", help="The split to compare with: test, validation or train.")
    ] = "test",
    replays: Annotated[
        int, Option(min=1, metavar="N", help="Compare with at most this many games.")
    ] = 100,
    puzzles: Annotated[
        int,
        Option(
            min=0,
            metavar="N",
            help="Puzzles of each kind, from the 500 of the held-out half. 0 leaves them out.",
        ),
    ] = 100,
    against: Annotated[
        list[str] | None,
        Option(
            metavar="BOT",
            help=f"An opponent. Repeatable. Default: {', '.join(OPPONENTS)}.",
        ),
    ] = None,
    games: Annotated[
        int,
        Option(
            min=0,
            metavar="N",
            callback=even,
            help="Games against each opponent, two on each map. 0 leaves them out.",
        ),
    ] = 40,
    seed: Annotated[int, Option(metavar="S", help="The same seed gives the same games.")] = 0,
    settings: flags.Settings = None,
    maps: flags.Maps = None,
    workers: flags.Workers = None,
    cluster: flags.Cluster = None,
    as_json: flags.Json = False,
) -> None:
    """Evaluate a bot on recorded games, on the puzzles, and against other bots.

    Example: sparring generals eval resnet --data games.data --against metrics --games 100
    """
    if not (data or puzzles or games):
        raise UsageError("There is nothing to measure: give --data, --puzzles or --games.")

    from sparring.arena.bots.specs import parse_bots
    from sparring.arena.pairings import play_pairings
    from sparring.arena.pool import open_pool
    from sparring.core.registry import load_game
    from sparring.games.generals.learn.datasets import provenance
    from sparring.games.generals.learn.datasets.dataset import Dataset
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
            sides = agreement.recorded_sides(dataset, split, replays, seed)
            log(f"Comparing with the games of the {split} split.")
            report["agreement"] = {"split": split, **agreement.agreement(bot, sides, pool, seed)}
        if puzzles:
            log("Setting the puzzles.")
            chosen = _held_out_half(puzzles)
            training["puzzles"] = provenance.on_puzzles(spec, chosen)._asdict()
            report["puzzles"] = _examine(bot, chosen, pool, seed)
        played = {}
        for name in opponents if games else ():
            log(f"Playing {name}.")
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
    if as_json:
        print(json.dumps(report))
    else:
        _show(report)


def _held_out_half(count: int) -> list["Puzzle"]:
    from sparring.games.generals.puzzles import suite

    held_out = [puzzle for puzzle in suite.load() if puzzle.half == "held-out"]
    groups = ([p for p in held_out if p.kind == kind][:count] for kind in ("kill", "defence"))
    return [puzzle for group in groups for puzzle in group]


def _examine(bot: str, chosen: list["Puzzle"], pool: "Pool", seed: int) -> dict[str, Any]:
    from sparring.games.generals.puzzles import reports, runner

    attempts = runner.run_puzzles(bot, chosen, pool, seed)
    scores = reports.scores(list(zip(chosen, attempts, strict=True)))
    keys = "puzzles", "solved", "score", "faults"
    return {kind: {key: score[key] for key in keys} for kind, score in scores.items()}


def _show(report: dict[str, Any]) -> None:
    from sparring.games.generals.learn.evaluation.play import format_score

    def section(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        print(f"\n{title}")
        print_table(plain_console(), Table(title, header, rows))

    print(one_line(report["bot"]))
    training = report["training"]
    if found := report["agreement"]:
        section(
            f"On {counted(found['moves'], 'move')} of the {found['split']} split"
            f"{_faults(found['faults'])}\n{training['agreement']['remark']}",
            ("figure", "share"),
            [(name, _percent(found[key])) for key, name in _AGREEMENT.items()],
        )
    if report["puzzles"]:
        rows = [
            (name, _percent(p["score"]), f"{p['solved']} of {p['puzzles']}{_faults(p['faults'])}")
            for name, p in zip(("kills", "checks"), report["puzzles"].values(), strict=True)
        ]
        title = f"On the puzzles\n{training['puzzles']['remark']}"
        section(title, ("kind", "score", "solved"), rows)
    if habits := report["habits"]:
        section(
            f"Of its {counted(habits['moves'], 'move')} in the games below",
            ("habit", "share", "strong players"),
            [
                ("undoing its last move", _percent(habits["undo"]), _percent(_STRONG_UNDO)),
                ("walking back and forth", _percent(habits["back_and_forth"]), ""),
            ],
        )
        rows = [(name, format_score(r), _tally(r)) for name, r in report["against"].items()]
        section("In play", ("opponent", "score (95% interval)", "games"), rows)


def _tally(result: dict[str, Any]) -> str:
    return f"+{result['wins']} ={result['draws']} -{result['losses']}{_faults(result['faults'])}"


def _percent(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.1%}"


def _faults(count: int) -> str:
    return f", with {counted(count, 'fault')}" if count else ""
